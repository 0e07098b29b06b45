#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/diagnostic.h"
#include "engine/mir/function.h"

namespace remir {

class RewriteObserver;

// One run of passes over one function: its limits, and what came of it.
struct PassRun {
  std::span<const std::string> disabled_rules;
  // Each committed rewrite takes one; at 0 the passes stop, quietly.
  uint64_t rewrites_left = std::numeric_limits<uint64_t>::max();
  RewriteObserver* observer = nullptr;

  std::map<std::string_view, uint64_t> fired;  // by rule
  std::string_view last_rule;
  std::vector<Diagnostic> warnings;
};

class Pass {
 public:
  virtual ~Pass() = default;
  virtual std::string_view name() const = 0;
  virtual std::string_view doc() const = 0;
  // The name of the target it is for; empty for any.
  virtual std::string_view target() const = 0;
  virtual std::vector<std::string_view> rule_names() const { return {}; }
  // May run on several functions at once. Throws InputError if the function cannot be done; the caller
  // then discards the changes.
  virtual void run(Function& function, PassRun& run) const = 0;
};

// The passes linked into this program, by name.
std::vector<const Pass*> registered_passes();
const Pass* find_pass(std::string_view name);

// A global of this type adds a pass to them.
struct PassRegistration {
  explicit PassRegistration(const Pass& pass);
};

}  // namespace remir
