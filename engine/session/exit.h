#pragma once

#include <cstdint>

namespace remir {

// How some work ended. It is the program's exit code.
enum class Exit : uint8_t {
  kDone = 0,
  kCheckFailed = 1,  // a failed test, a lint error, a counterexample
  kBadInput = 2,
  kUndecided = 3,
};

// When several apply, bad input wins, then a failed check.
inline Exit worse(Exit first, Exit second) {
  if (first == Exit::kDone || second == Exit::kDone) return first == Exit::kDone ? second : first;
  return first == Exit::kBadInput || second == Exit::kUndecided ? first : second;
}

}  // namespace remir
