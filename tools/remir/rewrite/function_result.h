#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tools/remir/cli/command.h"
#include "tools/remir/cli/diff.h"
#include "tools/remir/rewrite/options.h"
#include "tools/remir/verify/verify.h"

namespace remir {

// What came of one function. Unless its exit is kDone, it holds no change.
struct FunctionResult {
  std::string_view source;
  bool is_read = false;
  std::string name;
  Exit exit = Exit::kDone;
  std::string why_skipped;               // empty unless the passes are not for its target or CPU
  std::string unknown_cpu;               // the message, if it is skipped for a CPU that LLVM lacks too
  const Target* rewritten_as = nullptr;  // null unless passes ran on it
  std::vector<Diagnostic> diagnostics;
  std::vector<std::pair<std::string, Diagnostic>> opaque;  // opcodes that no rule could look into

  std::map<std::string_view, uint64_t> fired;
  std::string_view last_rule;
  uint64_t rewrites = 0;
  uint64_t taken_back = 0;  // sets of a `spread` step; the other rewrites stand

  std::optional<Verification> verification;

  bool is_changed = false;
  std::string text;                 // if it changed, and MIR is wanted
  std::vector<LineEdit> edits;      // for --diff
  std::unique_ptr<Function> model;  // if code is wanted
};

// Why none of the passes can run on that machine; empty if one can.
std::string why_unfit(const Subtarget& subtarget, const RewriteOptions& options);

// Reads, rewrites, verifies and prints one function, with at most `budget` rewrites. Bad input is part of
// the result.
FunctionResult rewrite_function(const Module& module, size_t index, const RewriteOptions& options,
                                uint64_t budget);

}  // namespace remir
