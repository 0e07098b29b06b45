#pragma once

#include <cstdint>
#include <vector>

#include "engine/base/diagnostic.h"
#include "engine/mir/function.h"

// Whether a function is well formed; see docs/validating.md. Its target is supported.
namespace remir {

enum class Scrutiny : uint8_t {
  kStructure,  // what the safety checks rely on
  kWhole,      // and that each instruction is known and legal
  // For a test's, which may have inputs that nothing defines. It may be illegal on purpose, for a pass to
  // mend, so that is only a warning.
  kFragment,
};

// At most a screenful. The function is left as it was.
std::vector<Diagnostic> find_faults(Function& function, Scrutiny scrutiny);

// Makes the first change to it throw InputError if its structure has a fault.
void validate_before_changes(Function& function);

}  // namespace remir
