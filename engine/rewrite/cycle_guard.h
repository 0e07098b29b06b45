#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <vector>

#include "engine/base/diagnostic.h"
#include "engine/mir/function.h"
#include "engine/rewrite/step.h"

namespace remir {

// Ends a step whose rules never come to rest.
class CycleGuard {
 public:
  CycleGuard(const Function& function, const std::vector<Instr*>& instrs) : function_(function) {
    for (const Instr* instr : instrs) limit_ += 8 + 2 * instr->explicit_count;
  }

  void count(const RuleEntry& rule, const Instr& root) {
    if (++count_ + kRemembered > limit_) last_.push_back(rule.name);
    if (count_ < limit_) return;
    throw InputError(function_.file(), root.source,
                     fmt::format("the rules do not come to rest after {} rewrites in '{}'; one lap is: {}",
                                 count_, function_.name(), lap()));
  }

  void take_back(size_t rewrites) { count_ -= rewrites; }

 private:
  static constexpr size_t kRemembered = 96;

  std::string lap() const {
    size_t period = 1;
    while (period < last_.size() / 3 && !std::equal(last_.begin() + period, last_.end(), last_.begin()))
      ++period;
    std::string text;
    for (size_t index = 0; index <= period; ++index)
      text += fmt::format("{}{}", index == 0 ? "" : " -> ", last_[index]);
    return text;
  }

  const Function& function_;
  size_t limit_ = 1000;
  size_t count_ = 0;
  std::vector<std::string_view> last_;
};

}  // namespace remir
