#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/mir/function.h"

// What GCN code costs; see docs/cost.md.
namespace remir::gcn {

// The figures that add up. A difference of two is one too.
struct Work {
  int64_t instructions = 0, bytes = 0, cycles = 0;

  void add(const Work& other, int64_t times = 1) {
    instructions += times * other.instructions;
    bytes += times * other.bytes;
    cycles += times * other.cycles;
  }
  bool operator==(const Work&) const = default;
};

struct Cost {
  Work work;
  int64_t vgprs = 0, agprs = 0, sgprs = 0;
  int64_t occupancy = 0;     // waves on a SIMD; 0 for a function that is called
  bool is_estimate = false;  // of the instructions, bytes, registers and occupancy

  bool operator==(const Cost&) const = default;
};

// Empty if `cost_of` can take a function for this machine.
std::string why_not_costed(const Subtarget& subtarget);
Cost cost_of(const Function& function);
// Of one run of it.
Work work_of(const Function& function, const Instr& instr);
// How often each block is taken to run, by its index.
std::vector<int64_t> block_weights(const Function& function);

}  // namespace remir::gcn
