#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "tools/remir/commands/command.h"
#include "tools/remir/io/console.h"
#include "tools/remir/io/json.h"
#include "tools/remir/prove/family_proofs.h"
#include "tools/remir/prove/rule_selection.h"
#include "tools/remir/reports/proof_report.h"

namespace remir {
namespace {

constexpr uint64_t kLongestTimeLimit = 86400;

uint64_t line_of(const Rule& rule) { return rule.file->position(rule.source.begin()).line; }

Json as_json(const RuleFamily& family, const FamilyVerdict& result) {
  const Rule& rule = family.first();
  return Json::object({{"file", rule.file->path()},
                       {"line", line_of(rule)},
                       {"rule", rule.name},
                       {"verdict", kProofOutcomes[result.verdict.kind].name},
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
    std::array<size_t, kProofOutcomes.size()> counts{};
    Json verdicts = Json::array();
    prove_families(selection_.families, std::chrono::seconds(seconds_), threads_,
                   [&](const RuleFamily& family, const FamilyVerdict& result) {
                     ++counts[result.verdict.kind];
                     exit = worse(exit, kProofOutcomes[result.verdict.kind].exit);
                     if (is_json_) return verdicts.push_back(as_json(family, result));
                     const Rule& rule = family.first();
                     print_result(fmt::format("{}:{}: {}", rule.file->path(), line_of(rule),
                                              proof_text(family, result)));
                   });
    if (is_json_) print_result(Json::object({{"rules", verdicts}}).dump());
    std::string summary = count_of(selection_.families.size(), "rule");
    for (size_t kind = 0; kind < counts.size(); ++kind) {
      if (counts[kind] != 0) summary += fmt::format(", {} {}", counts[kind], kProofOutcomes[kind].name);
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
  uint64_t seconds_ = kSecondsToProve;
  uint64_t threads_ = 0;
  bool is_json_ = false;
  RuleSelection selection_;
};

}  // namespace

const Usage kProveCommand{"prove", "Prove rules right for all values, or find a counterexample",
                          "remir prove my.rules\nremir prove --passes gcn-fold-omod --rule fold_omod",
                          make_command<ProveCommand>};

}  // namespace remir
