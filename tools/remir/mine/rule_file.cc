#include "tools/remir/mine/rule_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>

#include "dsl/authoring/format/format.h"
#include "dsl/authoring/lint/lint.h"
#include "dsl/authoring/suite/expectation.h"
#include "dsl/authoring/suite/test_runner.h"
#include "engine/base/count_of.h"
#include "tools/library/remir.h"
#include "tools/remir/mine/example.h"
#include "tools/remir/mine/rule_text.h"

namespace remir::mine {
namespace {

std::string test_text(const std::string& name, const Example& example, const std::string& outcome) {
  return fmt::format("\ntest \"{}\" {} {{\n  given {{\n{}  }}\n  {}\n}}\n", name, example.machine_text(),
                     with_margin(example.given, "    "), outcome);
}

// A file's name may hold a line break, which would end the comment.
std::string place_text(const Place& place) {
  std::string name = std::filesystem::path(place.path).filename();
  std::ranges::replace_if(name, [](unsigned char letter) { return letter < ' '; }, '?');
  return fmt::format("{}:{}", name, place.line);
}

std::string text_with_tests(const FoundRule& rule, const std::string& name) {
  const Draft& draft = rule.draft;
  std::string text =
      fmt::format("/// Saves about {} and {} at {}, such as {}.\n{}", count_of(rule.saving.bytes, "byte"),
                  count_of(rule.saving.cycles, "cycle"), count_of(rule.count, "place"),
                  place_text(rule.place), rule_text(draft, name));
  text +=
      test_text(name, Example(draft.tree),
                fmt::format("expect {{\n{}  }}", with_margin(rule.loaded->rewritten(draft.tree), "    ")));
  const std::vector<std::string> labels = labels_of(draft);
  for (size_t index = 0; index < labels.size(); ++index) {
    text += test_text(fmt::format("{} needs {}", name, labels[index]),
                      Example(draft.tree, draft.clauses[index].breach),
                      fmt::format("stops at {}.{}", name, labels[index]));
  }
  return text + "\n";
}

bool passes_checks(const std::string& rules) {
  const std::unique_ptr<LoadedRules> loaded = LoadedRules::of(rules);
  if (loaded == nullptr) return false;
  const Program& program = *loaded->program;
  const auto passes = [&](const RuleTest& test) {
    return run_test(std::array{loaded->pass}, *program.target, test, built_in(), false).verdict ==
           TestResult::kPassed;
  };
  const auto is_error = [](const Diagnostic& finding) { return finding.severity == Severity::kError; };
  return std::ranges::all_of(program.tests, passes) &&
         std::ranges::none_of(lint_rules(std::array{&program}, built_in()), is_error);
}

std::string heading_for(std::string_view text) {
  return fmt::format("// Written by remir mine, which replaces it unless it has been edited ({:016x}).\n",
                     Name(text).id);
}

}  // namespace

bool is_as_written(std::string_view text) {
  const size_t start = text.find('\n') + 1;
  return text.substr(0, start) == heading_for(text.substr(start));
}

RuleFile rule_file_of(const std::vector<FoundRule>& rules) {
  RuleFile file;
  std::string texts;
  std::map<std::string, int> counts;
  for (const FoundRule& rule : rules) {
    const std::string stem = name_for(rule.draft);
    const std::string name = counts[stem] == 0 ? stem : fmt::format("{}_{}", stem, counts[stem] + 1);
    const std::string longer = texts + text_with_tests(rule, name);
    if (!passes_checks(longer)) continue;
    texts = longer;
    ++counts[stem];
    file.entries.push_back({name, &rule});
  }
  file.text = format_rules(SourceFile("found.rules", LoadedRules::file_text(texts)));
  file.text.insert(0, heading_for(file.text));
  return file;
}

}  // namespace remir::mine
