#include "dsl/authoring/explain/test_cutter.h"

#include <fmt/core.h>

#include <algorithm>

#include "dsl/authoring/explain/excerpt.h"
#include "dsl/authoring/suite/expectation.h"
#include "dsl/authoring/suite/test_runner.h"

namespace remir {
namespace {

std::string in_quotes(std::string_view text) {
  std::string out = "\"";
  for (const char letter : text) out += letter == '"' || letter == '\\' || letter == '\n' ? '_' : letter;
  return out + '"';
}

class Cutter {
 public:
  Cutter(const Function& function, const Instr& root, const TestGoal& goal, const Registry& registry)
      : function_(function), root_(root), goal_(goal), registry_(registry) {
    const Subtarget& subtarget = function.subtarget();
    const Description& description = subtarget.description();
    const int cpu = description.find_cpu(subtarget.cpu_name);
    if (cpu >= 0) cpus_.push_back(subtarget.cpu_name);
    if (subtarget.mode != description.cpus[std::max(cpu, 0)].default_mode)
      features_ = fmt::format("+{}", description.modes[subtarget.mode].feature.view());
  }

  std::optional<std::string> cut() {
    for (Excerpt& excerpt : excerpts_around(function_, root_)) {
      if (!shows_goal(excerpt)) continue;
      drop_needless(excerpt, excerpt.header);
      drop_needless(excerpt, excerpt.mode);
      drop_needless(excerpt, excerpt.instrs);
      shows_goal(excerpt);
      return text_of(excerpt);
    }
    return std::nullopt;
  }

 private:
  template <class Item>
  void drop_needless(const Excerpt& excerpt, std::vector<Item>& items) {
    for (size_t index = items.size(); index-- > 0;) {
      const Item item = items[index];
      if constexpr (std::is_pointer_v<Item>) {
        if (item == &root_) continue;
      }
      items.erase(items.begin() + index);
      if (!shows_goal(excerpt)) items.insert(items.begin() + index, item);
    }
  }

  bool shows_goal(const Excerpt& excerpt) {
    const std::string given = excerpt.text(function_, root_);
    const bool expects = goal_.outcome == RuleTest::kExpect;
    const SourceFile file("<test>", given + (expects ? "" : goal_.expected));
    const RuleTest test{.file = &file,
                        .source = file.text(),
                        .cpus = cpus_,
                        .mode = {excerpt.mode.begin(), excerpt.mode.end()},
                        .features = features_,
                        .given = file.text().substr(0, given.size()),
                        .outcome = goal_.outcome,
                        .expected = file.text().substr(given.size())};
    const TestResult result = run_test(goal_.passes, *function_.subtarget().target, test, registry_);
    expectation_ = result.better_expectation.value_or("");
    return expects ? result.better_expectation && result.fired.contains(goal_.expected)
                   : result.verdict == TestResult::kPassed;
  }

  std::string text_of(const Excerpt& excerpt) const {
    std::string text = "test " + in_quotes(goal_.name);
    if (!cpus_.empty()) text += fmt::format(" on {}", cpus_[0]);
    std::string mode;
    for (const auto& [key, value] : excerpt.mode)
      mode += fmt::format("{}{}: {}", mode.empty() ? "" : ", ", key, value);
    if (!mode.empty()) text += fmt::format(" with mode {{ {} }}", mode);
    if (!features_.empty()) text += " with features " + in_quotes(features_);
    if (!goal_.run.empty()) text += fmt::format(" run {}", goal_.run);
    text += fmt::format(" {{\n  given {{\n{}  }}\n  ", with_margin(excerpt.text(function_, root_), "    "));
    switch (goal_.outcome) {
      case RuleTest::kExpect:
        return text + fmt::format("expect {{\n{}  }}\n}}\n", with_margin(expectation_, "    "));
      case RuleTest::kStopsAt: return text + fmt::format("stops at {}\n}}\n", goal_.expected);
      default: return text + fmt::format("fails with {}\n}}\n", in_quotes(goal_.expected));
    }
  }

  const Function& function_;
  const Instr& root_;
  const TestGoal& goal_;
  const Registry& registry_;
  std::vector<std::string_view> cpus_;
  std::string features_;
  std::string expectation_;
};

}  // namespace

std::optional<std::string> cut_test(const Function& function, const Instr& root, const TestGoal& goal,
                                    const Registry& registry) {
  return Cutter(function, root, goal, registry).cut();
}

}  // namespace remir
