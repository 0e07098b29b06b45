#pragma once

#include <span>
#include <string_view>

#include "engine/match/pass.h"
#include "engine/match/step.h"

namespace remir {

// A pass of rules, compiled or interpreted. What its arguments view outlives it.
class RulePass : public Pass {
 public:
  RulePass(std::string_view name, std::string_view doc, std::string_view target, std::span<const Step> steps)
      : name_(name), doc_(doc), target_(target), steps_(steps) {}

  std::string_view name() const override { return name_; }
  std::string_view doc() const override { return doc_; }
  std::string_view target() const override { return target_; }
  std::vector<std::string_view> rule_names() const override;
  void run(Function& function, PassRun& run) const override;

 private:
  std::string_view name_;
  std::string_view doc_;
  std::string_view target_;
  std::span<const Step> steps_;
};

}  // namespace remir
