#include "engine/strategy/cycle_guard.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/base/diagnostic.h"

namespace remir {
namespace {

// docs/language.md states these. A function gets the first two on top of one for each byte of its text.
constexpr size_t kSpareChanges = 1'000'000;   // of all passes
constexpr size_t kSpareOperands = 5'000'000;  // that one step writes
constexpr size_t kChangesPerInstr = 10'000;   // of one step that goes round

}  // namespace

GrowthGuard::GrowthGuard(const Function& function, size_t most_changes)
    : function_(function),
      change_limit_(kSpareChanges + function.source().size()),
      counted_(function.checkpoint()) {
  change_limit_ = std::min(change_limit_, counted_ + std::min(most_changes, change_limit_));
}

std::string GrowthGuard::passed_limit() {
  const Function::Checkpoint now = function_.checkpoint();
  if (now > change_limit_) return fmt::format("{} changes", change_limit_);
  function_.list_changes_since(std::min(std::exchange(counted_, now), now), changes_);
  for (const auto& [instr, inserted] : changes_) operands_ += inserted ? instr->operands.size() : 0;
  if (operands_ <= kSpareOperands) return "";
  const size_t limit = kSpareOperands + function_.source().size();
  return operands_ > limit ? fmt::format("{} new operands", limit) : "";
}

void GrowthGuard::check(const RuleEntry& rule, const Instr& root) {
  const std::string limit = passed_limit();
  if (limit.empty()) return;
  throw InputError(
      function_.file(), root.source,
      fmt::format("{} makes '{}' grow past the limit of {}", rule.name, function_.name(), limit));
}

CycleGuard::CycleGuard(const Function& function, const std::vector<Instr*>& instrs)
    : function_(function), growth_(function, kChangesPerInstr * (instrs.size() + 1)) {
  for (const Instr* instr : instrs) limit_ += 8 + (2 * instr->explicit_count);
}

void CycleGuard::count(const RuleEntry& rule, const Instr& root) {
  last_[count_++ % kRemembered] = rule.name;
  const std::string growth = growth_.passed_limit();
  if (count_ < limit_ && growth.empty()) return;
  throw InputError(
      function_.file(), root.source,
      fmt::format("the rules do not come to rest after {} rewrites in '{}'{}{}; one lap is: {}", count_,
                  function_.name(), growth.empty() ? "" : ", which grows past the limit of ", growth, lap()));
}

std::string CycleGuard::lap() const {
  std::vector<std::string_view> rules;
  for (size_t at = count_ - std::min(count_, kRemembered); at < count_; ++at)
    rules.push_back(last_[at % kRemembered]);
  size_t period = 1;
  while (period < rules.size() / 3 && !std::equal(rules.begin() + period, rules.end(), rules.begin()))
    ++period;
  std::string text;
  for (size_t index = 0; index <= period; ++index)
    text += fmt::format("{}{}", index == 0 ? "" : " -> ", rules[index % rules.size()]);
  return text;
}

}  // namespace remir
