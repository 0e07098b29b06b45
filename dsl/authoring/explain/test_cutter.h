#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "dsl/ir/program.h"
#include "engine/match/registry.h"

namespace remir {

// What a test is to show.
struct TestGoal {
  std::string name;
  RuleTest::Outcome outcome;
  std::string expected;  // the rule that fires, `rule.label`, or a failure's text
  std::span<const Pass* const> passes;
  std::string_view run;  // the name for the test's `run`, if it needs one
};

// The text of a passing test with as little of the function around `root` as keeps the outcome; nothing if
// the outcome depends on more than a test can hold, such as the IR block.
std::optional<std::string> cut_test(const Function& function, const Instr& root, const TestGoal& goal,
                                    const Registry& registry);

}  // namespace remir
