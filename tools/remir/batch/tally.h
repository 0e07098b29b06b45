#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "tools/remir/batch/batch.h"
#include "tools/remir/cost/comparison.h"
#include "tools/remir/cost/rewrite_cost.h"
#include "tools/remir/io/json.h"

namespace remir {

// What came of one file.
struct FileRecord {
  std::string path;
  uint64_t functions = 0;
  uint64_t changed = 0;
  uint64_t skipped = 0;
  uint64_t undecided = 0;
  uint64_t rewrites = 0;
  uint64_t taken_back = 0;
  std::string why_skipped;  // of its first skipped function
  bool has_failed = false;  // in whole or in part
  std::string diff;

  bool is_skipped() const { return !has_failed && !why_skipped.empty() && skipped == functions; }
  std::string_view status() const;
};

// Reports a run's diagnostics as they come, and its counts at the end.
class Tally {
 public:
  explicit Tally(const RewriteOptions& options);

  void add(const FunctionResult& result, FileRecord& record);
  void add(const FileRecord& record);
  void add(FunctionCost before, const RewriteCost& cost);
  void fail(std::span<const Diagnostic> errors, FileRecord& record);
  void note(const Diagnostic& diagnostic);
  uint64_t rewrites() const { return rewrites_; }
  Exit conclude();

 private:
  void note_once(const std::string& key, const Diagnostic& diagnostic);
  void refuse(std::string message);
  void add(const Equivalence& verification);
  void check_work_was_done();
  void print_summary() const;
  void print_stats() const;
  void print_verification() const;
  void print_json() const;

  const RewriteOptions& options_;
  Exit exit_ = Exit::kDone;
  uint64_t functions_ = 0;
  uint64_t changed_functions_ = 0;
  uint64_t skipped_functions_ = 0;  // of files that were not skipped whole
  uint64_t rewrites_ = 0;
  uint64_t taken_back_ = 0;
  std::set<const Target*> rewritten_targets_;
  std::string first_why_skipped_;
  std::map<std::string_view, uint64_t> files_by_status_;
  std::map<std::string, uint64_t> files_by_why_skipped_;
  std::map<std::string_view, uint64_t> fired_;
  uint64_t found_same_ = 0;
  uint64_t found_different_ = 0;
  uint64_t found_undecided_ = 0;
  uint64_t inputs_run_ = 0;
  // Of the functions that were found the same.
  uint64_t changed_instructions_ = 0;
  uint64_t unreached_instructions_ = 0;
  std::map<std::string, uint64_t> undecided_by_cause_;
  std::string last_rewrite_;
  std::set<std::string> unseen_functions_;
  std::set<std::string> noted_;
  Comparison costs_;
  Json json_files_ = Json::array();
  Json json_diagnostics_ = Json::array();
};

}  // namespace remir
