#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "dsl/authoring/explain/test_cutter.h"
#include "dsl/interpret/rule_files.h"
#include "engine/base/text.h"
#include "engine/mir/opaque.h"
#include "engine/mir/printer.h"
#include "engine/session/verify.h"
#include "engine/validate/validate.h"
#include "tools/remir/commands/dumps.h"
#include "tools/remir/commands/explain_report.h"
#include "tools/remir/commands/flags.h"
#include "tools/remir/io/console.h"

namespace remir {
namespace {

constexpr size_t kMostFindingsInFull = 25;
constexpr size_t kMostMissesOfOne = 4;
constexpr uint64_t kNoLine = UINT64_MAX;

bool has_rule(const Pass& pass, std::string_view name) {
  return std::ranges::count(rule_names(std::array{&pass}, built_in()), name) != 0;
}

const Instr* instr_at(const Function& function, uint64_t line) {
  for (const Block* block : function.blocks()) {
    for (const Instr* instr = block->first; instr != nullptr; instr = instr->next) {
      if (line_of(function, *instr) == line) return instr;
    }
  }
  return nullptr;
}

std::set<uint64_t> lines_of_users(const Function& function, const Instr& instr) {
  std::set<uint64_t> lines;
  for (const Operand& result : instr.operands) {
    if (!result.is_def() || !result.is_virtual()) continue;
    for (const Instr* user : function.users(result.reg)) lines.insert(line_of(function, *user));
  }
  return lines;
}

std::string why_no_root(const Instr& instr, std::string_view rule) {
  if (instr.info == nullptr) return "its opcode or its operands are not known, so no rule matches it";
  return rule.empty() ? fmt::format("no rule has {} as its root", instr.opcode)
                      : fmt::format("{} is not tried on {}", rule, instr.opcode);
}

class ExplainCommand : public Command, DumpReader {
 public:
  std::vector<Flag> flags() override {
    return with_target_flags(
        selection_.with_flags(
            {{"INPUT", "", &paths_, "MIR files, folders of them, logs of -print-after-all, or -", true},
             {"--rule", "RULE", &rule_, "Only what this rule did"},
             {"--line", "N", &line_,
              "Only the instruction on this line, with every rule that was tried on it"},
             {"--function", "NAME", &function_, "Only this function"},
             {"--all", "", &shows_all_, "Every instruction, however many there are"},
             {"--as-test", "", &as_test_,
              "Cut each kind of case down to a test that can be pasted beside the rule"},
             {"--json", "", &as_json_, "Print the findings and the summary as JSON"}},
            session_),
        target_);
  }

  Exit run() override {
    if (as_test_ && as_json_) throw InputError("--as-test and --json exclude each other");
    if (has_line() && paths_.size() != 1) throw InputError("--line needs one input file");
    load_passes();
    const Exit exit = worse(read(paths_, target_), exit_);
    if (!has_visited_ && exit == Exit::kDone) {
      if (has_line()) throw InputError(fmt::format("line {} of {} holds no instruction", line_, paths_[0]));
      if (!function_.empty()) throw InputError(fmt::format("there is no function '{}'", function_));
    }
    print_end();
    return worse(exit, exit_);
  }

 private:
  bool has_line() const { return line_ != kNoLine; }

  void load_passes() {
    selection_.load(session_);
    built_in_count_ = selection_.pass_names.size() - std::ranges::count(selection_.pass_names, "none");
    for (const Pass*& pass : std::span(session_.passes).first(built_in_count_))
      pass = &shipped_.shipped(*pass);
    const std::vector<std::string_view> known = rule_names(session_.passes, built_in());
    if (!rule_.empty() && std::ranges::count(known, rule_) == 0)
      throw InputError(
          fmt::format("--rule: these passes have no rule '{}'{}", rule_, did_you_mean(rule_, known)));
  }

  std::vector<const Pass*> passes_for(const Target& target, size_t first = 0) const {
    std::vector<const Pass*> passes(session_.passes.begin() + first, session_.passes.end());
    std::erase_if(passes, [&](const Pass* pass) { return !pass->is_for(target); });
    return passes;
  }

  bool reads_logs() const override { return true; }

  bool wants(const Module& module, size_t index) const override {
    if (!has_line()) return true;
    const std::string_view source = module.function_source(index);
    return module.file().position(source.begin()).line <= line_ &&
           line_ <= module.file().position(source.end()).line;
  }

  std::string why_unfit(const Target& target) override {
    if (session_.passes.empty() || !passes_for(target).empty()) return "";
    return fmt::format("the rules are for {}, not {}", session_.passes[0]->target, target.name());
  }

  // Leaves what was asked for, and says whether anything is left.
  bool narrow(Finding& finding) const {
    if (!rule_.empty()) {
      std::erase_if(finding.misses, [&](const Miss& miss) { return miss.name != rule_; });
      return finding.rule == rule_ || !finding.misses.empty();
    }
    if (has_line()) return true;
    // A rule for `any` opcode is tried on everything, so that alone is not coming close.
    std::erase_if(finding.misses, [&](const Miss& miss) {
      return miss.stage == Miss::kInPattern &&
             (finding.kind != Finding::kMissed || miss.rule == nullptr || miss.rule->roots.empty());
    });
    const auto is_near = [](const Miss& miss) { return nearness_of(miss) == Nearness::kPastPattern; };
    const size_t near = std::ranges::count_if(finding.misses, is_near);
    const size_t kept =
        std::min(finding.misses.size(),
                 std::clamp<size_t>(near, finding.kind == Finding::kMissed ? 1 : 0, kMostMissesOfOne));
    finding.misses.erase(finding.misses.begin() + kept, finding.misses.end());
    return finding.kind != Finding::kMissed || !finding.misses.empty();
  }

  // A producer takes part in the matches at its users.
  void keep_line(std::vector<Finding>& findings, const std::set<uint64_t>& users) const {
    std::erase_if(findings, [&](const Finding& each) {
      const bool is_close_at_user = users.contains(each.line) && each.kind == Finding::kMissed &&
                                    nearness_of(each.misses[0]) == Nearness::kPastPattern;
      return each.line != line_ && std::ranges::count(each.lines_before, line_) == 0 && !is_close_at_user;
    });
  }

  Finish visit(const Module& module, size_t index, Function& function) override {
    const Instr* asked = has_line() ? instr_at(function, line_) : nullptr;
    if ((has_line() && asked == nullptr) || (!function_.empty() && function.name() != function_))
      return [] {};
    const std::set<uint64_t> users =
        asked == nullptr ? std::set<uint64_t>() : lines_of_users(function, *asked);
    validate_before_changes(function);
    Explanation explanation = explain(function, session_);
    std::vector<Finding> kept;
    for (Finding& finding : explanation.findings) {
      if (narrow(finding)) kept.push_back(std::move(finding));
    }
    if (has_line()) keep_line(kept, users);
    return [this, &module, index, &function, asked, kept = std::move(kept),
            diagnostics = std::move(explanation.diagnostics)] {
      has_visited_ = true;
      report_once(function, diagnostics);
      if (asked != nullptr && kept.empty())
        nothing_found_ = fmt::format("{}:{}: {}\n  {}\n", module.file().path(), line_,
                                     print_instr(function, *asked), why_no_root(*asked, rule_));
      for (const Finding& finding : kept)
        as_test_ ? add_test(module, index, function, finding) : add(function, finding);
    };
  }

  void report_once(const Function& function, std::span<const Diagnostic> diagnostics) {
    for (const Instr* instr : function.opaque_instrs()) {
      if (opaque_.emplace(instr->opcode).second) report(opaque_warning(function, *instr));
    }
    for (const Diagnostic& each : diagnostics) {
      if (each.severity != Severity::kError) continue;
      exit_ = Exit::kBadInput;
      if (++failures_ <= kMostFindingsInFull || shows_all_) report(each);
    }
  }

  void add(const Function& function, const Finding& finding) {
    const std::string& path = function.file().path();
    summary_.add(path, finding);
    ++count_;
    if (as_json_) {
      Json json = finding_json(path, function.name(), finding);
      add_stage_in_log(function, json);
      findings_.push_back(json);
    } else if (shows_all_ || has_line()) {
      print_result(finding_text(path, stage_in_log(function), finding));
    } else if (const Interest interest = interest_of(finding); interest != Interest::kOnlyCounted) {
      HeldBack& group = held_back_[interest];
      if (++group.count <= kMostFindingsInFull)
        group.text += finding_text(path, stage_in_log(function), finding);
    }
  }

  TestGoal goal_of(const Finding& finding) const {
    if (finding.kind == Finding::kFired)
      return {fmt::format("{} fires", finding.rule), RuleTest::kExpect, std::string(finding.rule)};
    if (finding.kind == Finding::kMissed) {
      const Miss& miss = finding.misses[0];
      return {fmt::format("{} stops at {}", miss.name, miss.stop.label), RuleTest::kStopsAt, miss.place()};
    }
    // What follows names registers and lines.
    const std::string_view start =
        std::string_view(finding.reason).substr(0, finding.reason.find_first_of("(%\"\\"));
    return {reason_of(finding), RuleTest::kFailsWith, std::string(trim(start))};
  }

  void add_test(const Module& module, size_t index, const Function& function, const Finding& finding) {
    TestGoal goal = goal_of(finding);
    int& attempts_left = attempts_left_.try_emplace(goal.name, 8).first->second;
    if (attempts_left-- <= 0) return;
    const Target& target = *function.subtarget().target;
    const std::string_view rule = finding.kind == Finding::kMissed ? finding.misses[0].name : finding.rule;
    std::vector<const Pass*> passes = passes_for(target, built_in_count_);
    if (std::ranges::none_of(passes, [&](const Pass* pass) { return has_rule(*pass, rule); })) {
      passes = {*std::ranges::find_if(
          session_.passes, [&](const Pass* pass) { return pass->is_for(target) && has_rule(*pass, rule); })};
      goal.run = passes[0]->name;
    }
    goal.passes = passes;
    const std::unique_ptr<Function> earlier =
        finding.standing != nullptr ? nullptr : read_again(module, index);
    const Instr* root = earlier == nullptr ? finding.standing : run_up_to(finding, *earlier, session_);
    const std::optional<std::string> test =
        root == nullptr ? std::nullopt : cut_test(earlier ? *earlier : function, *root, goal, built_in());
    if (!test) return uncut_.try_emplace(goal.name, finding.line), void();
    attempts_left = 0;
    uncut_.erase(goal.name);
    print_result(fmt::format("{}{}", count_++ == 0 ? "" : "\n", *test));
  }

  void print_end() {
    if (failures_ > kMostFindingsInFull && !shows_all_)
      print_message(fmt::format("the passes failed in {}\n", count_of(failures_, "function")));
    if (as_json_)
      return print_result(Json::object({{"findings", findings_}, {"summary", summary_.json()}}).dump());
    for (const auto& [name, line] : uncut_) {
      report(Diagnostic(
          Severity::kWarning,
          fmt::format("no test shows that {} (line {}): it depends on the IR block, or on another pass", name,
                      line)));
    }
    if (count_ == 0 && as_test_)
      throw InputError(nothing_found_.empty() ? "there is no case to make a test of"
                                              : std::string(trim(nothing_found_)));
    if (count_ == 0)
      return print_result(nothing_found_.empty() ? "no rule came close on any instruction\n"
                                                 : nothing_found_);
    if (as_test_ || has_line()) return;
    std::string text;
    size_t shown = 0;
    for (const auto& [interest, group] : held_back_) {
      if (shown + group.count > kMostFindingsInFull) break;
      shown += group.count;
      text += group.text;
    }
    print_result(text + (shown == 0 && !shows_all_ ? "" : "\n") + summary_.text());
    if (shown != count_ && !shows_all_)
      print_message(
          fmt::format("{}; --line N shows one in full, and --all every one\n", count_of(count_, "finding")));
  }

  struct HeldBack {
    size_t count = 0;
    std::string text;
  };

  std::vector<std::string> paths_;
  Session session_{built_in()};
  PassSelection selection_;
  TargetOptions target_;
  std::string rule_, function_;
  uint64_t line_ = kNoLine;
  bool shows_all_ = false, as_test_ = false, as_json_ = false;

  RuleFiles shipped_{built_in(), true};
  size_t built_in_count_ = 0;  // the session's first passes are those of --passes

  ExplainSummary summary_;
  Json findings_ = Json::array();
  std::map<Interest, HeldBack> held_back_;
  std::string nothing_found_;
  size_t count_ = 0, failures_ = 0;
  bool has_visited_ = false;
  std::set<std::string> opaque_;
  std::map<std::string, int> attempts_left_;  // by the test's name
  std::map<std::string, uint64_t> uncut_;
  Exit exit_ = Exit::kDone;
};

}  // namespace

const Usage kExplainCommand{"explain", "Say what each rule did to an instruction, or which clause stopped it",
                            "remir explain --rules mul_to_shift.rules kernel.mir\n"
                            "remir explain --passes gcn-peephole kernel.mir --line 52 --as-test",
                            make_command<ExplainCommand>};

}  // namespace remir
