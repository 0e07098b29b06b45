#include "tools/remir/batch/tally.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "tools/remir/io/console.h"

namespace remir {
namespace {

constexpr std::array<std::string_view, 5> kStatuses{"changed", "unchanged", "skipped", "failed", "undecided"};

}  // namespace

std::string_view FileRecord::status() const {
  if (has_failed) return "failed";
  if (is_skipped()) return "skipped";
  if (undecided > 0) return "undecided";
  return changed > 0 ? "changed" : "unchanged";
}

Tally::Tally(const RewriteOptions& options)
    : options_(options), unseen_functions_(options.functions.begin(), options.functions.end()) {
  for (const std::string_view status : kStatuses) files_by_status_[status] = 0;
}

void Tally::note(const Diagnostic& diagnostic) {
  report(diagnostic);
  if (options_.json) json_diagnostics_.push_back(diagnostic);
}

void Tally::note_once(const std::string& key, const Diagnostic& diagnostic) {
  if (noted_.insert(key).second) note(diagnostic);
}

void Tally::refuse(std::string message) {
  note({Severity::kError, std::move(message)});
  exit_ = Exit::kBadInput;
}

void Tally::add(const Equivalence& verification) {
  if (verification.verdict == Equivalence::kDifferent) {
    ++found_different_;
  } else if (verification.verdict == Equivalence::kUndecided) {
    ++found_undecided_;
    ++undecided_by_cause_[verification.cause];
  } else {
    ++found_same_;
    inputs_run_ += verification.inputs;
    changed_instructions_ += verification.changed_instructions;
    unreached_instructions_ += verification.unreached_instructions;
  }
}

void Tally::add(const FunctionResult& result, FileRecord& record) {
  const bool is_undecided = result.exit == Exit::kUndecided;
  for (const Diagnostic& each : result.diagnostics) {
    // The last one says that it is undecided, and another file may have a function of the same name.
    const bool is_verdict = is_undecided && &each == &result.diagnostics.back();
    each.severity == Severity::kWarning && !is_verdict ? note_once(each.message, each) : note(each);
  }
  for (const auto& [opcode, warning] : result.opaque) note_once(opcode, warning);
  exit_ = worse(exit_, result.taken_back > 0 ? Exit::kBadInput : result.exit);
  record.has_failed |= result.taken_back > 0 || (result.exit != Exit::kDone && !is_undecided);
  ++record.functions;
  record.changed += result.is_changed ? 1 : 0;
  record.undecided += is_undecided ? 1 : 0;
  record.rewrites += result.rewrites;
  record.taken_back += result.taken_back;
  if (!result.why_skipped.empty() && record.skipped++ == 0) record.why_skipped = result.why_skipped;
  if (!result.why_skipped.empty() && !options_.functions.empty())
    refuse(
        fmt::format("--function: '{}' of {} is skipped: {}", result.name, record.path, result.why_skipped));
  if (!result.unknown_cpu.empty() && noted_.insert(record.path + result.unknown_cpu).second)
    refuse(fmt::format("{}: {}", record.path, result.unknown_cpu));
  if (result.rewritten_as != nullptr) rewritten_targets_.insert(result.rewritten_as);
  if (result.verification) add(*result.verification);

  unseen_functions_.erase(result.name);
  taken_back_ += result.taken_back;
  rewrites_ += result.rewrites;
  for (const auto& [rule, count] : result.fired) fired_[rule] += count;
  if (result.rewrites > 0 && rewrites_ == options_.max_rewrites) {
    last_rewrite_ = fmt::format("{} in function {} of {}", result.last_rule, result.name, record.path);
  }
}

void Tally::fail(std::span<const Diagnostic> errors, FileRecord& record) {
  // A wrong option fails every file in the same words.
  for (const Diagnostic& error : errors) error.path.empty() ? note_once(error.message, error) : note(error);
  record.has_failed = true;
  exit_ = Exit::kBadInput;
}

void Tally::add(const FileRecord& record) {
  ++files_by_status_[record.status()];
  if (first_why_skipped_.empty() && !record.has_failed) first_why_skipped_ = record.why_skipped;
  if (record.is_skipped()) {
    ++files_by_why_skipped_[record.why_skipped];
  } else {
    functions_ += record.functions;
    changed_functions_ += record.changed;
    skipped_functions_ += record.skipped;
  }
  if (options_.check && record.changed > 0) exit_ = worse(exit_, Exit::kCheckFailed);

  if (options_.json) {
    Json file = Json::object({{"path", record.path},
                              {"status", record.status()},
                              {"functions", record.functions},
                              {"changed_functions", record.changed},
                              {"skipped_functions", record.skipped},
                              {"rewrites", record.rewrites}});
    if (record.taken_back > 0) file.set("taken_back", record.taken_back);
    if (options_.verify) file.set("undecided_functions", record.undecided);
    if (!record.why_skipped.empty()) file.set("why_skipped", record.why_skipped);
    if (options_.diff) file.set("diff", record.diff);
    json_files_.push_back(file);
  } else if (options_.diff) {
    print_result(record.diff);
  } else if (options_.check && record.changed > 0) {
    print_result(fmt::format("{}\n", record.path));
  }
}

void Tally::print_summary() const {
  std::string text = fmt::format("remir: {} in {} of {}", count_of(rewrites_, "rewrite"), changed_functions_,
                                 count_of(functions_, "function"));
  if (skipped_functions_ > 0) text += fmt::format(" ({} skipped for their CPU)", skipped_functions_);
  if (taken_back_ > 0) text += fmt::format(", {} taken back", count_of(taken_back_, "set"));
  if (options_.is_batch()) {
    text += "; files:";
    for (const std::string_view status : kStatuses) {
      if (status == "undecided" && !options_.verify) continue;
      text += fmt::format(" {} {},", files_by_status_.at(status), status);
    }
    text.pop_back();
  }
  text += '\n';
  for (const auto& [why, count] : files_by_why_skipped_) {
    text += fmt::format("remir: skipped {}: {}\n", count_of(count, "file"), why);
  }
  if (!last_rewrite_.empty()) text += fmt::format("remir: the last rewrite was {}\n", last_rewrite_);
  print_message(text);
}

void Tally::add(FunctionCost before, const RewriteCost& cost) {
  costs_.pairs.push_back({std::move(before), cost.after});
  for (const auto& [rule, change] : cost.rewrites) {
    ++costs_.rules[rule].rewrites;
    costs_.rules[rule].change.add(change);
  }
}

void Tally::print_stats() const {
  std::vector<std::pair<std::string_view, uint64_t>> rules(fired_.begin(), fired_.end());
  std::ranges::sort(rules, {},
                    [](const auto& rule) { return std::pair(~rule.second, rule.first); });  // most first
  for (const auto& [rule, count] : rules) print_message(fmt::format("{:>9}  {}\n", count, rule));
}

void Tally::print_verification() const {
  std::string text = fmt::format("remir: verified: {} the same on {}, {} different, {} undecided\n",
                                 count_of(found_same_, "function"), count_of(inputs_run_, "input"),
                                 found_different_, found_undecided_);
  if (changed_instructions_ > 0) {
    text += fmt::format("remir: {} of {} ran; {} reached by no input\n",
                        changed_instructions_ - unreached_instructions_,
                        count_of(changed_instructions_, "changed instruction"), unreached_instructions_);
  }
  for (const auto& [cause, count] : undecided_by_cause_)
    text += fmt::format("remir: {} undecided: {}\n", count, cause);
  print_message(text);
}

void Tally::print_json() const {
  Json totals = Json::object({{"functions", functions_},
                              {"changed_functions", changed_functions_},
                              {"rewrites", rewrites_},
                              {"taken_back", taken_back_}});
  for (const std::string_view status : kStatuses) {
    totals.set(fmt::format("{}_files", status), files_by_status_.at(status));
  }
  Json rules = Json::object();
  for (const auto& [rule, count] : fired_) rules.set(rule, count);
  Json report = Json::object({{"exit", static_cast<int>(exit_)},
                              {"totals", totals},
                              {"rules", rules},
                              {"files", json_files_},
                              {"diagnostics", json_diagnostics_}});
  if (options_.verify) {
    Json undecided = Json::object();
    for (const auto& [cause, count] : undecided_by_cause_) undecided.set(cause, count);
    report.set("verified", Json::object({{"same", found_same_},
                                         {"inputs", inputs_run_},
                                         {"different", found_different_},
                                         {"undecided", undecided},
                                         {"changed_instructions", changed_instructions_},
                                         {"unreached_instructions", unreached_instructions_}}));
  }
  if (options_.cost) report.set("cost", costs_.json());
  print_result(report.dump());
}

void Tally::check_work_was_done() {
  for (const std::string& name : unseen_functions_)
    refuse(fmt::format("--function: found no function '{}'", name));
  if (rewritten_targets_.empty()) {
    if (!first_why_skipped_.empty())
      refuse(fmt::format("nothing was done, since every file was skipped: {}", first_why_skipped_));
    return;
  }
  // One list of passes may serve the dumps of several targets, so this is no error.
  for (const Pass* pass : options_.passes) {
    if (std::ranges::none_of(rewritten_targets_, [&](const Target* each) { return pass->is_for(*each); }))
      note({Severity::kWarning, fmt::format("{} is for {}, and ran on nothing", pass->name, pass->target)});
  }
}

Exit Tally::conclude() {
  clear_progress();
  check_work_was_done();
  if (options_.stats) print_stats();
  if (options_.cost && !options_.json && !costs_.pairs.empty()) print_message(costs_.text(Stream::kMessages));
  if (options_.is_batch() || options_.stats || (!options_.passes.empty() && functions_ > 0)) print_summary();
  if (options_.verify) print_verification();
  if (options_.json) print_json();
  return exit_;
}

}  // namespace remir
