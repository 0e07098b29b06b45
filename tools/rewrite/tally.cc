#include "tools/rewrite/tally.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "tools/cli/console.h"

namespace remir {
namespace {

constexpr std::array<std::string_view, 4> kStatuses{"changed", "unchanged", "skipped", "failed"};

}  // namespace

std::string_view FileRecord::status() const {
  if (has_failed) return "failed";
  if (is_skipped()) return "skipped";
  return changed > 0 ? "changed" : "unchanged";
}

Tally::Tally(const RewriteOptions& options)
    : options_(options), unseen_functions_(options.functions.begin(), options.functions.end()) {
  for (const std::string_view status : kStatuses) files_by_status_[status] = 0;
}

void Tally::note(const Diagnostic& diagnostic) {
  if (diagnostic.severity == Severity::kWarning && !warned_.insert(diagnostic.message).second) return;
  report(diagnostic);
  if (options_.json) json_diagnostics_.push_back(diagnostic);
}

void Tally::add(const FunctionResult& result, FileRecord& record) {
  for (const Diagnostic& diagnostic : result.diagnostics) note(diagnostic);
  for (const auto& [opcode, warning] : result.opaque) {
    if (warned_.insert(opcode).second) note(warning);
  }
  exit_ = worse(exit_, result.exit);
  record.has_failed |= result.exit != Exit::kDone;
  ++record.functions;
  record.changed += result.is_changed ? 1 : 0;
  record.rewrites += result.rewrites;
  if (!result.why_skipped.empty() && record.skipped++ == 0) record.why_skipped = result.why_skipped;

  found_same_ += result.inputs_run > 0 ? 1 : 0;
  found_different_ += result.exit == Exit::kCheckFailed ? 1 : 0;
  inputs_run_ += result.inputs_run;
  if (!result.why_undecided.empty()) ++undecided_by_cause_[result.why_undecided];

  unseen_functions_.erase(result.name);
  rewrites_ += result.rewrites;
  for (const auto& [rule, count] : result.fired) fired_[rule] += count;
  if (result.rewrites > 0 && rewrites_ == options_.max_rewrites) {
    last_rewrite_ = fmt::format("{} in function {} of {}", result.last_rule, result.name, record.path);
  }
}

void Tally::fail(std::span<const Diagnostic> errors, FileRecord& record) {
  for (const Diagnostic& error : errors) note(error);
  record.has_failed = true;
  exit_ = Exit::kBadInput;
}

void Tally::add(const FileRecord& record) {
  ++files_by_status_[record.status()];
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
  if (options_.is_batch()) {
    text += "; files:";
    for (const std::string_view status : kStatuses) {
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

void Tally::print_stats() const {
  std::vector<std::pair<std::string_view, uint64_t>> rules(fired_.begin(), fired_.end());
  std::ranges::sort(rules, {},
                    [](const auto& rule) { return std::pair(~rule.second, rule.first); });  // most first
  for (const auto& [rule, count] : rules) print_message(fmt::format("{:>9}  {}\n", count, rule));
}

void Tally::print_verification() const {
  uint64_t undecided = 0;
  std::string causes;
  for (const auto& [cause, count] : undecided_by_cause_) {
    undecided += count;
    causes += fmt::format("remir: {} undecided: {}\n", count, cause);
  }
  print_message(fmt::format("remir: verified: {} the same on {}, {} different, {} undecided\n{}",
                            count_of(found_same_, "function"), count_of(inputs_run_, "input"),
                            found_different_, undecided, causes));
}

void Tally::print_json() const {
  Json totals = Json::object(
      {{"functions", functions_}, {"changed_functions", changed_functions_}, {"rewrites", rewrites_}});
  for (const std::string_view status : kStatuses) {
    totals.set(fmt::format("{}_files", status), files_by_status_.at(status));
  }
  Json rules = Json::object();
  for (const auto& [rule, count] : fired_) rules.set(rule, count);
  Json report = Json::object(
      {{"totals", totals}, {"rules", rules}, {"files", json_files_}, {"diagnostics", json_diagnostics_}});
  if (options_.verify) {
    Json undecided = Json::object();
    for (const auto& [cause, count] : undecided_by_cause_) undecided.set(cause, count);
    report.set("verified", Json::object({{"same", found_same_},
                                         {"inputs", inputs_run_},
                                         {"different", found_different_},
                                         {"undecided", undecided}}));
  }
  print_result(report.dump());
}

Exit Tally::conclude() {
  clear_progress();
  for (const std::string& name : unseen_functions_) {
    note({Severity::kError, fmt::format("--function: found no function '{}'", name)});
    exit_ = Exit::kBadInput;
  }
  if (options_.stats) print_stats();
  if (options_.is_batch() || options_.stats || (!options_.passes.empty() && functions_ > 0)) print_summary();
  if (options_.verify) print_verification();
  if (options_.json) print_json();
  return exit_;
}

}  // namespace remir
