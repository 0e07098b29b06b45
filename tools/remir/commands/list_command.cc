#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>

#include "dsl/authoring/suite/expectation.h"
#include "dsl/authoring/suite/miss.h"
#include "dsl/interpret/rule_files.h"
#include "engine/base/text.h"
#include "tools/remir/commands/command.h"
#include "tools/remir/evidence/evidence.h"
#include "tools/remir/io/console.h"
#include "tools/remir/io/json.h"

namespace remir {
namespace {

constexpr std::array<std::string_view, 6> kStrategyNames{"once",   "bottom_up", "fixpoint",
                                                         "spread", "run",       "finish_selection"};

constexpr std::array<std::string_view, 3> kStageTexts{"", " if ssa", " if allocated"};

constexpr std::array<std::string_view, 3> kEvidenceTexts{"proved", "verified by running its tests",
                                                         "neither proved nor verified"};

struct ListedPass {
  std::string_view name, target, doc;
  const PassDefinition* definition;  // null for one in C++
};

// A member of each family, with their number.
std::vector<std::pair<const Rule*, size_t>> families_of(const StepDefinition& step) {
  std::vector<std::pair<const Rule*, size_t>> families;
  std::map<std::string_view, size_t> index;
  for (const Rule* rule : step.rules) {
    const auto [found, is_new] = index.emplace(rule->name, families.size());
    if (is_new) families.emplace_back(rule, 0);
    ++families[found->second].second;
  }
  return families;
}

std::span<const StepDefinition> steps_of(const ListedPass& pass) {
  return pass.definition == nullptr ? std::span<const StepDefinition>() : pass.definition->steps;
}

std::string text_of(const ListedPass& pass, bool with_rules) {
  std::string text =
      fmt::format("{} ({})\n{}", paint(Stream::kResults, Colour::kBold, pass.name),
                  pass.target.empty() ? "any target" : pass.target, with_margin(trim(pass.doc), "  "));
  if (!with_rules) return text;
  for (const StepDefinition& step : steps_of(pass)) {
    text += fmt::format("  {}{}{}{}\n", kStrategyNames[static_cast<size_t>(step.strategy)],
                        step.pass.empty() ? "" : " ", step.pass,
                        kStageTexts[static_cast<size_t>(step.options.stage)]);
    for (const auto& [rule, members] : families_of(step)) {
      text += "    " + paint(Stream::kResults, Colour::kCyan, rule->name);
      if (members > 1) text += fmt::format(", a family of {}", members);
      if (const std::optional<Evidence> evidence = evidence_for(*rule))
        text += fmt::format(", {}", kEvidenceTexts[static_cast<size_t>(*evidence)]);
      if (rule->priority != 0) text += fmt::format(", priority {}", rule->priority);
      text += '\n' + with_margin(trim(rule->doc), "      ");
    }
  }
  return text + '\n';
}

// A line for each pass, with as much of its comment as fits.
std::string overview_of(std::span<const ListedPass> passes) {
  constexpr size_t kColumns = 100;
  size_t width = 0;
  for (const ListedPass& pass : passes) width = std::max(width, pass.name.size() + 2);
  std::string text;
  for (const ListedPass& pass : passes) {
    std::string doc = on_one_line(pass.doc);
    if (width + doc.size() > kColumns)
      doc = doc.substr(0, doc.rfind(' ', kColumns - std::min(width + 2, kColumns))) + " …";
    text += paint(Stream::kResults, Colour::kBold, pass.name);
    text += doc.empty() ? "\n" : fmt::format("{:{}}{}\n", "", width - pass.name.size(), doc);
  }
  return text;
}

// One that has no rules and that another pass runs is only a step of that.
void drop_steps(std::vector<ListedPass>& passes) {
  std::set<std::string_view> run;
  for (const ListedPass& pass : passes) {
    for (const StepDefinition& step : steps_of(pass)) run.insert(step.pass);
  }
  std::erase_if(
      passes, [&](const ListedPass& pass) { return pass.definition == nullptr && run.contains(pass.name); });
}

Json json_of(const ListedPass& pass) {
  Json steps = Json::array();
  for (const StepDefinition& step : steps_of(pass)) {
    Json rules = Json::array();
    for (const auto& [rule, members] : families_of(step)) {
      const std::optional<Evidence> evidence = evidence_for(*rule);
      rules.push_back(Json::object({{"name", rule->name},
                                    {"doc", rule->doc},
                                    {"members", members},
                                    {"evidence", evidence ? Json(name_of(*evidence)) : Json()},
                                    {"priority", rule->priority},
                                    {"path", rule->file->path()},
                                    {"line", rule->file->position(rule->source.begin()).line}}));
    }
    Json json =
        Json::object({{"strategy", kStrategyNames[static_cast<size_t>(step.strategy)]}, {"rules", rules}});
    if (!step.pass.empty()) json.set("pass", step.pass);
    steps.push_back(json);
  }
  return Json::object({{"name", pass.name}, {"target", pass.target}, {"doc", pass.doc}, {"steps", steps}});
}

class ListCommand : public Command {
 public:
  std::vector<Flag> flags() override {
    return {{"PASS", "", &names_, "Built-in passes or .rules files, to show with their rules"},
            {"--all", "", &shows_all_,
             "Every built-in pass with its rules, also those that are only steps of others"},
            {"--brief", "", &is_brief_, "Leave the rules out"},
            {"--json", "", &as_json_, "Print it as JSON"}};
  }

  Exit run() override {
    if (shows_all_ && !names_.empty()) throw InputError("--all takes no names");
    if (names_.empty()) {
      for (const auto& [name, pass] : built_in().passes) add_built_in(pass);
    }
    for (const std::string& name : names_)
      name.ends_with(".rules") ? add_file(name) : add_built_in(built_in().pass(name));
    if (names_.empty() && !shows_all_ && !is_brief_ && !as_json_) {
      drop_steps(passes_);
      print_result(overview_of(passes_));
      print_message("'remir list PASS' shows a pass's rules\n");
      return Exit::kDone;
    }
    Json json = Json::array();
    std::string text;
    for (const ListedPass& pass : passes_) {
      if (as_json_) json.push_back(json_of(pass));
      if (!as_json_) text += text_of(pass, !is_brief_);
    }
    print_result(as_json_ ? json.dump() : text);
    return Exit::kDone;
  }

 private:
  void add_built_in(const Pass& pass) {
    const bool has_rules = !is_brief_ && pass.file != nullptr;
    passes_.push_back({pass.name, pass.target, pass.doc,
                       has_rules ? files_.load(*pass.file).find_pass(pass.name) : nullptr});
  }

  void add_file(const std::string& path) {
    const Program& program = files_.load(path);
    for (const PassDefinition& pass : program.passes) {
      if (pass.file == program.files[0].get() || std::ranges::count(program.default_passes, &pass) != 0)
        passes_.push_back({pass.name, program.target->name(), pass.doc, &pass});
    }
  }

  std::vector<std::string> names_;
  bool shows_all_ = false, is_brief_ = false, as_json_ = false;

  RuleFiles files_{built_in()};
  std::vector<ListedPass> passes_;
};

}  // namespace

const Usage kListCommand{"list", "Show the passes, or a pass's rules",
                         "remir list\nremir list gcn-fold-omod\nremir list my.rules",
                         make_command<ListCommand>};

}  // namespace remir
