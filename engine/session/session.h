#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/emulate/equivalence.h"
#include "engine/match/registry.h"
#include "engine/mir/module.h"
#include "engine/session/exit.h"

// Reads, rewrites, verifies and prints functions; see docs/library.md.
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
  std::optional<Equivalence> verification;

  bool is_changed = false;
  std::string text;                 // if it changed, and Form::kText is wanted
  std::unique_ptr<Function> model;  // if Form::kModel is; as it was read, if `verify` held it back
};

struct ModuleResult {
  Exit exit = Exit::kDone;  // kDone only if no function failed or was skipped
  std::string text;         // the whole file
  std::vector<Diagnostic> diagnostics;
  uint64_t rewrites = 0;
};

enum class Form : uint8_t { kText, kModel };

// What is to be done to each function. Any number of threads may use one. Bad input is part of a result.
struct Session {
  FunctionResult rewrite(const Module& module, size_t function, Form form, uint64_t most_rewrites) const;
  // Each function in turn.
  ModuleResult rewrite(const Module& module) const;
  // Only runs the passes that are for its target, with the limit and observer of `run`. Throws InputError.
  void run_passes(Function& function, PassRun& run) const;
  // Why none of the passes can run on that machine; empty if one can.
  std::string why_unfit(const Subtarget& subtarget) const;

  const Registry& registry;
  std::vector<const Pass*> passes;
  std::vector<std::string> disabled_rules;
  std::vector<std::string> functions;  // if not empty, the others stay as they are
  bool verify = false;                 // a function that is not found to run as before stays as it was
  bool reprint = false;                // every instruction is printed from the model
  RewriteObserver* observer = nullptr;
  std::vector<std::shared_ptr<const void>> owners;  // of the passes that are not the registry's
};

}  // namespace remir
