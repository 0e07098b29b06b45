#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "engine/session/verify.h"
#include "tools/remir/commands/command.h"
#include "tools/remir/io/console.h"
#include "tools/remir/io/json.h"
#include "tools/remir/prove/family_proofs.h"
#include "tools/remir/prove/rule_selection.h"

namespace remir {
namespace {

constexpr uint64_t kLongestTimeLimit = 86400;

struct Outcome {
  std::string_view name;
  Colour colour;
  Exit exit;
};

// By Verdict::Kind.
constexpr std::array<Outcome, 4> kOutcomes{{
    {"proved", Colour::kGreen, Exit::kDone},
    {"never fires", Colour::kRed, Exit::kCheckFailed},
    {"undecided", Colour::kYellow, Exit::kUndecided},
    {"refuted", Colour::kRed, Exit::kCheckFailed},
}};

uint64_t line_of(const Rule& rule) { return rule.file->position(rule.source.begin()).line; }

std::string as_text(const RuleFamily& family, const FamilyVerdict& result) {
  const Rule& rule = family.first();
  const Verdict& verdict = result.verdict;
  const Outcome& outcome = kOutcomes[verdict.kind];
  std::string text = fmt::format("{}:{}: {}: {}", rule.file->path(), line_of(rule), rule.name,
                                 paint(Stream::kResults, outcome.colour, outcome.name));
  if (result.member != nullptr && !result.member->member.empty()) text += " for " + result.member->member;
  switch (verdict.kind) {
    case Verdict::kProved:
      if (family.members.size() > 1)
        text += " for " + count_of(family.members.size() - result.idle_members, "member");
      if (result.idle_members != 0) text += fmt::format("; {} more can never fire", result.idle_members);
      return text + "\n";
    case Verdict::kNeverFires:
      return text + ": nothing satisfies its pattern and its where on a CPU that has what it emits\n";
    case Verdict::kUndecided: return text + ": " + verdict.detail + "\n";
    case Verdict::kRefuted: break;
  }
  return fmt::format("{} by this counterexample\n{}\n{}\n", text, indented(verdict.detail), verdict.test);
}

Json as_json(const RuleFamily& family, const FamilyVerdict& result) {
  const Rule& rule = family.first();
  return Json::object({{"file", rule.file->path()},
                       {"line", line_of(rule)},
                       {"rule", rule.name},
                       {"verdict", kOutcomes[result.verdict.kind].name},
                       {"members", family.members.size()},
                       {"member", result.member == nullptr ? Json() : Json(result.member->member)},
                       {"detail", result.verdict.detail},
                       {"test", result.verdict.test},
                       {"milliseconds", static_cast<int64_t>(result.seconds * 1000)}});
}

class ProveCommand : public Command {
 public:
  std::vector<Flag> flags() override {
    return {{"RULES", "", &paths_, "Rule files"},
            {.names = "--passes",
             .value_name = "A,B",
             .variable = &passes_,
             .help = "Built-in passes whose rules to prove",
             .splits_at_commas = true},
            {.names = "--rule",
             .value_name = "RULE",
             .variable = &rules_,
             .help = "Only this rule; may be repeated",
             .splits_at_commas = true},
            {"--timeout", "SECONDS", &seconds_,
             "The time limit for each member of a rule's family; 20 by default"},
            {"--json", "", &is_json_, "Print the verdicts as JSON"},
            {"-j,--jobs", "N", &threads_, "How many rules to prove at a time; by default one for each core"}};
  }

  Exit run() override {
    if (seconds_ == 0 || seconds_ > kLongestTimeLimit)
      throw InputError(fmt::format("--timeout takes 1 to {} seconds", kLongestTimeLimit));
    select();
    Exit exit = Exit::kDone;
    std::array<size_t, kOutcomes.size()> counts{};
    Json verdicts = Json::array();
    prove_families(selection_.families, std::chrono::seconds(seconds_), threads_,
                   [&](const RuleFamily& family, const FamilyVerdict& result) {
                     ++counts[result.verdict.kind];
                     exit = worse(exit, kOutcomes[result.verdict.kind].exit);
                     if (is_json_) return verdicts.push_back(as_json(family, result));
                     print_result(as_text(family, result));
                   });
    if (is_json_) print_result(Json::object({{"rules", verdicts}}).dump());
    std::string summary = count_of(selection_.families.size(), "rule");
    for (size_t kind = 0; kind < counts.size(); ++kind) {
      if (counts[kind] != 0) summary += fmt::format(", {} {}", counts[kind], kOutcomes[kind].name);
    }
    print_message(summary + "\n");
    return exit;
  }

 private:
  void select() {
    if (paths_.empty() && passes_.empty()) throw InputError("nothing to prove: give rule files or --passes");
    for (const std::string& name : passes_) selection_.add_pass(name);
    for (const std::string& path : paths_) selection_.add_file(path);
    std::vector<std::string_view> names;
    names.reserve(selection_.families.size());
    for (const RuleFamily& family : selection_.families) names.push_back(family.first().name);
    if (names.empty()) throw InputError("nothing to prove: no rule there emits anything");
    for (const std::string& name : rules_) {
      if (std::ranges::count(names, name) == 0)
        throw InputError(fmt::format("--rule: there is no rule '{}'{}", name, did_you_mean(name, names)));
    }
    std::erase_if(selection_.families, [&](const RuleFamily& family) {
      return !rules_.empty() && std::ranges::count(rules_, family.first().name) == 0;
    });
  }

  std::vector<std::string> paths_;
  std::vector<std::string> passes_;
  std::vector<std::string> rules_;
  uint64_t seconds_ = 20;
  uint64_t threads_ = 0;
  bool is_json_ = false;
  RuleSelection selection_;
};

}  // namespace

const Usage kProveCommand{"prove", "Prove rules right for all values, or find a counterexample",
                          "remir prove my.rules\nremir prove --passes gcn-fold-omod --rule fold_omod",
                          make_command<ProveCommand>};

}  // namespace remir
