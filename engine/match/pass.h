#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/diagnostic.h"
#include "engine/match/step.h"
#include "engine/mir/function.h"

namespace remir {

class RewriteObserver;
struct Registry;

// One run of passes over one function: its limits, and what came of it.
struct PassRun {
  const Registry* registry = nullptr;  // has the externs, and the passes that steps name
  std::span<const std::string> disabled_rules;
  // Each committed rewrite takes one; at 0 the passes stop, quietly.
  uint64_t rewrites_left = std::numeric_limits<uint64_t>::max();
  RewriteObserver* observer = nullptr;

  std::map<std::string_view, uint64_t> fired;  // by rule
  std::string_view last_rule;
  std::vector<Diagnostic> warnings;
};

// The text of a `.rules` file that is compiled into a program, for `import`, `explain` and `prove`.
struct ShippedFile {
  std::string_view path;  // `gcn/peephole/clamp.rules`
  std::string_view text;
};

// Steps of rules, compiled or interpreted, or else a function in C++. See run_pass.
struct Pass {
  bool is_for(const Target& machine) const { return target.empty() || target == machine.name(); }

  std::string_view name, doc;
  std::string_view target;  // empty for any
  void (*transform)(Function& function, PassRun& run) = nullptr;
  std::span<const Step> steps;
  const ShippedFile* file = nullptr;  // that defines it, if it is compiled
};

}  // namespace remir
