#pragma once

#include <cstdint>
#include <string>

// Seeded random kernels, each one YAML document whose results all reach global memory.
namespace remir::r600 {

// Selected MIR with branches, loops that end, and direct and indirect accesses to its cells.
std::string kernel_with_cells(uint32_t seed);
// One block of generic MIR: arithmetic, compares, conversions and accesses to every address space.
std::string generic_kernel(uint32_t seed);

}  // namespace remir::r600
