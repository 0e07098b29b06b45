#include "dsl/authoring/explain/explanation.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "dsl/interpret/interpreter.h"
#include "engine/mir/printer.h"

namespace remir {
namespace {

// It survives the copy that clears a flag of the instruction.
using Identity = std::pair<const char*, std::string_view>;
Identity identity_of(const Instr& instr) { return {instr.source.data(), instr.opcode}; }

class Witness : public RewriteObserver {
 public:
  // A later attempt, on a function that has changed since, replaces an earlier one.
  void stopped(const Function& function, const Instr& root, const RuleEntry& rule,
               const Stop& stop) override {
    misses_[identity_of(root)].insert_or_assign({rule.name, rule.context}, Miss(function, root, rule, stop));
  }

  // Once its producer is erased, an instruction would print with that register's class.
  bool matched(const Function& function, std::span<const Instr* const> instrs,
               const RuleEntry& /*rule*/) override {
    matched_.clear();
    for (const Instr* instr : instrs) matched_[instr] = print_instr(function, *instr);
    return true;
  }

  void fired(const Function& function, const Instr& root, const RuleEntry& rule,
             std::span<const Function::Change> changes) override {
    Finding finding = finding_at(function, root);
    finding.instr = text_before(function, root);
    std::erase_if(finding.misses, [&](const Miss& miss) { return miss.name == rule.name; });
    finding.kind = rule.refuses ? Finding::kRefused : Finding::kFired;
    finding.rule = rule.name;
    if (rule_of(rule) != nullptr) finding.member = rule_of(rule)->member;
    finding.ordinal = findings_.size();
    note_changes(function, changes, finding);
    findings_.push_back(std::move(finding));
  }

  void rolled_back(const Function& /*function*/, size_t rewrites, std::string_view reason) override {
    for (auto finding = findings_.rbegin(); finding != findings_.rend(); ++finding) {
      if (finding->kind != Finding::kRefused && rewrites-- == 0) break;
      if (finding->kind == Finding::kFired) finding->kind = Finding::kTakenBack;
      if (finding->reason.empty()) finding->reason = reason;
    }
  }

  void failed(std::string_view message) {
    if (!findings_.empty() && findings_.back().kind == Finding::kRefused && findings_.back().reason.empty())
      findings_.back().reason = message;
  }

  std::vector<Finding> finish(const Function& function) {
    for (const Block* block : function.blocks()) {
      for (const Instr* instr = block->first; instr != nullptr; instr = instr->next) {
        if (!misses_.contains(identity_of(*instr))) continue;
        Finding& finding = findings_.emplace_back(finding_at(function, *instr));
        finding.ordinal = findings_.size();
        finding.standing = instr;
      }
    }
    std::ranges::sort(findings_, {}, [](const Finding& each) { return std::pair(each.line, each.ordinal); });
    return std::move(findings_);
  }

 private:
  Finding finding_at(const Function& function, const Instr& root) {
    Finding finding{.line = line_of(function, root), .instr = print_instr(function, root)};
    const auto tried = misses_.extract(identity_of(root));
    if (tried.empty()) return finding;
    for (auto& [rule, miss] : tried.mapped()) finding.misses.push_back(std::move(miss));
    const auto order = [](const Miss& miss) {
      return std::tuple(-miss.stage, -miss.stop.rank, miss.name,
                        miss.rule == nullptr ? std::string_view() : miss.rule->member);
    };
    std::ranges::sort(finding.misses, {}, order);
    std::set<std::string_view> seen;
    std::erase_if(finding.misses, [&](const Miss& miss) { return !seen.insert(miss.name).second; });
    std::ranges::sort(finding.misses, {}, [&](const Miss& miss) {
      return std::pair(-static_cast<int>(nearness_of(miss)), order(miss));
    });
    return finding;
  }

  std::string text_before(const Function& function, const Instr& instr) const {
    const auto found = matched_.find(&instr);
    if (found != matched_.end()) return found->second;
    return instr.is_from_source ? on_one_line(instr.source) : print_instr(function, instr);
  }

  void note_changes(const Function& function, std::span<const Function::Change> changes,
                    Finding& finding) const {
    std::set<const Instr*> made;
    std::vector<const Instr*> erased, added;
    for (const auto& [instr, inserted] : changes) {
      if (inserted && made.insert(instr).second && instr->block != nullptr) added.push_back(instr);
      if (!inserted && !made.contains(instr)) erased.push_back(instr);
    }
    std::ranges::sort(erased, {},
                      [&](const Instr* instr) { return std::pair(line_of(function, *instr), instr->order); });
    std::ranges::sort(added, {},
                      [](const Instr* instr) { return std::pair(instr->block->index, instr->order); });
    for (const Instr* instr : erased) {
      finding.before.push_back(text_before(function, *instr));
      finding.lines_before.push_back(line_of(function, *instr));
    }
    for (const Instr* instr : added) finding.after.push_back(print_instr(function, *instr));
  }

  std::map<Identity, std::map<std::pair<std::string_view, const void*>, Miss>> misses_;
  std::map<const Instr*, std::string> matched_;
  std::vector<Finding> findings_;
};

class Interrupter : public RewriteObserver {
 public:
  struct Arrived {
    const Instr* root;
  };

  explicit Interrupter(const Finding& goal) : goal_(goal) {}
  bool wants_near_misses() const override { return false; }

  bool matched(const Function& function, std::span<const Instr* const> instrs,
               const RuleEntry& rule) override {
    if (fired_ == goal_.ordinal && rule.name == goal_.rule &&
        print_instr(function, *instrs[0]) == goal_.instr)
      throw Arrived{instrs[0]};
    return true;
  }

  void fired(const Function& /*function*/, const Instr& /*root*/, const RuleEntry& /*rule*/,
             std::span<const Function::Change> /*changes*/) override {
    ++fired_;
  }

 private:
  const Finding& goal_;
  size_t fired_ = 0;
};

}  // namespace

Nearness nearness_of(const Miss& miss) {
  if (miss.is_refusal()) return Nearness::kPastPattern;
  if (miss.rule != nullptr) {
    const auto passed = std::span(miss.rule->clauses).first(miss.stop.rank + 1);
    if (passed.back().is_producer) return Nearness::kOtherProducer;
    if (miss.rule->roots.empty() && miss.stage <= 1 && std::ranges::none_of(passed, &Clause::is_producer))
      return Nearness::kAnyRoot;
  }
  return miss.stage == Miss::kInPattern ? Nearness::kInPattern : Nearness::kPastPattern;
}

Explanation explain(Function& function, const Session& session) {
  Witness witness;
  PassRun run{.observer = &witness};
  try {
    session.run_passes(function, run);
  } catch (const InputError& error) {
    witness.failed(error.diagnostics().front().message);
    std::ranges::copy(error.diagnostics(), std::back_inserter(run.warnings));
  }
  return {witness.finish(function), std::move(run.warnings)};
}

const Instr* run_up_to(const Finding& finding, Function& function, const Session& session) {
  Interrupter interrupter(finding);
  PassRun run{.observer = &interrupter};
  try {
    session.run_passes(function, run);
  } catch (const Interrupter::Arrived& arrived) {
    return arrived.root;
  }
  return nullptr;
}

}  // namespace remir
