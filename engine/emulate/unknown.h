#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "engine/emulate/decoded_function.h"

namespace remir {

// An instruction without a meaning, taken for some fixed function of all that it may read.
struct Unknown {
  struct Place {
    Location location;
    int operand = -1;  // if it is explicit
    unsigned bits = 0;
    bool is_lane_bit = false;
    bool commutes = false;  // with the other such source
  };

  uint64_t shape = 0;
  uint64_t texts = 0;  // of the operands that are no values
  std::vector<Place> sources, results;
  std::string_view space;  // that it loads from or stores to; empty for any
  bool is_per_lane = false;
  bool reads_other_lanes = false;
  bool reads_mode = false;
  bool reads_memory = false;
  bool stores = false;
  bool has_side_effects = false;
  bool writes_lane_mask = false;
  const Block* target = nullptr;  // to which it may jump
  bool always_jumps = false;
};

// Throws Undecided if not even that can be said of it.
Unknown describe_unknown(const Op& op, DecodedFunction& program);

// Stands for the operation, or the opcode with its modifiers. Nothing tells how the functions of two shapes
// are related.
uint64_t shape_of(const DecodedFunction& program, const Instr& instr);

}  // namespace remir
