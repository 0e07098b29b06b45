#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <vector>

#include "engine/session/session.h"
#include "tools/remir/io/input_files.h"
#include "tools/remir/io/output_guard.h"

namespace remir {

// What one run of `rewrite` or `encode` is to do.
struct RewriteOptions : Session {
  static constexpr uint64_t kNoLimit = std::numeric_limits<uint64_t>::max();

  RewriteOptions(const Registry& registry, std::string emit) : Session{registry}, emit(std::move(emit)) {}

  std::vector<std::string> inputs;
  TargetOptions target;
  uint64_t jobs = 0;
  uint64_t max_rewrites = kNoLimit;

  std::string emit;
  std::string output;
  std::string out_dir;
  bool in_place = false;
  bool diff = false;
  bool check = false;
  bool stats = false;
  bool cost = false;
  bool json = false;

  bool emits_code() const { return emit != "mir"; }
  // Several inputs, or a folder.
  bool is_batch() const;
  // The file that receives the result for `input`; "-" for stdout; empty if it is not written.
  std::string destination(const InputFile& input) const;
  Content content() const {
    return in_place ? Content::kEdit : emits_code() ? Content::kProduct : Content::kMir;
  }
  // The files to work on; `warn` is told what was passed over. Throws InputError if the options contradict
  // each other, or a result would destroy a file.
  std::vector<InputFile> plan(const std::function<void(const Diagnostic&)>& warn) const;
};

// Works through the inputs' functions in parallel, and writes and reports in their order, so the output
// is the same for any number of threads.
Exit run_batch(const RewriteOptions& options);

}  // namespace remir
