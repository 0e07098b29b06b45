#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "engine/emulate/meaning.h"
#include "engine/mir/function.h"

namespace remir {

struct EquivalenceOptions {
  uint64_t inputs = 0;  // 0 suits the number to the function's size
  uint64_t seed = 0;
  uint64_t max_steps = 0;  // 0 suits it likewise
};

struct Equivalence {
  enum Verdict : uint8_t { kNoDifference, kDifferent, kUndecided };

  Verdict verdict = kNoDifference;
  uint64_t inputs = 0;                        // that were compared; each is a state of the whole wave
  uint64_t lanes = 0;                         // active ones, over all those inputs
  std::map<std::string, uint64_t> discarded;  // by what the source does on them
  uint64_t steered = 0;                       // those of `inputs` on which compares were overruled
  uint64_t changed_instructions = 0;          // erased and moved ones too
  uint64_t unreached_instructions = 0;        // those of them that no input reached
  std::string cause;                          // why it is undecided
  std::string difference;                     // lines: the place and both values, then the input
};

// Runs both on the same inputs. `rewritten` may do anything that `source` leaves open.
Equivalence check_equivalence(const Function& source, const Function& rewritten, const Meanings& meanings,
                              const EquivalenceOptions& options = {});

}  // namespace remir
