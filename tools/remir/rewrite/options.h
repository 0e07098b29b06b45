#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "engine/match/pass.h"
#include "engine/mir/module.h"
#include "tools/remir/cli/command.h"
#include "tools/remir/cli/output_guard.h"
#include "tools/remir/inputs/input_files.h"

namespace remir {

// What one run of `rewrite` or `encode` is to do.
struct RewriteOptions {
  static constexpr uint64_t kNoLimit = std::numeric_limits<uint64_t>::max();

  std::vector<std::string> inputs;
  TargetOptions target;
  uint64_t jobs = 0;

  std::vector<const Pass*> passes;
  std::vector<std::string> disabled_rules;
  std::vector<std::string> functions;
  uint64_t max_rewrites = kNoLimit;
  bool reprint = false;
  bool verify = false;

  std::string emit = "mir";
  std::string output;
  std::string out_dir;
  bool in_place = false;
  bool diff = false;
  bool check = false;
  bool stats = false;
  bool json = false;

  // The flags that `rewrite` and `encode` share. `formats` are the choices of `--emit`.
  std::vector<Flag> common_flags(std::vector<std::string> formats, std::string_view emit_help);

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

}  // namespace remir
