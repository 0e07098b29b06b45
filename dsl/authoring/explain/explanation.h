#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "dsl/authoring/suite/miss.h"
#include "engine/session/session.h"

namespace remir {

// What the rules made of one instruction.
struct Finding {
  enum Kind : uint8_t {
    kMissed,
    kFired,
    kTakenBack,  // it fired, and a `spread` step rolled it back
    kRefused,    // a `refuse` rule matched
  };

  Kind kind = kMissed;
  uint64_t line = 0;
  std::string instr;
  std::vector<Miss> misses;  // one for each rule that was tried and did not fire, the nearest first

  // Unless it is kMissed:
  std::string_view rule;
  std::string member;
  size_t ordinal = 0;  // how many rules fired in the function before it
  std::vector<std::string> before, after;
  std::vector<uint64_t> lines_before;
  std::string reason;  // of kTakenBack and kRefused

  const Instr* standing = nullptr;  // of kMissed: the instruction in the function as the passes left it
};

// How much a miss says, from least to most.
enum class Nearness : uint8_t {
  kOtherProducer,  // an operand's producer is another opcode, or it has none
  kAnyRoot,        // the rule takes nearly any instruction as far as this
  kInPattern,
  kPastPattern,
};
Nearness nearness_of(const Miss& miss);

struct Explanation {
  std::vector<Finding> findings;        // by line, then in the order in which they happened
  std::vector<Diagnostic> diagnostics;  // an error, if the passes failed
};

// Runs the session's passes on the function.
Explanation explain(Function& function, const Session& session);

// Runs them on a fresh copy up to the moment before `finding`, which is no kMissed, and returns its root.
const Instr* run_up_to(const Finding& finding, Function& function, const Session& session);

}  // namespace remir
