#pragma once

#include <cstddef>

// Together these keep one function under 1 GB of memory. docs/mir.md states them.
namespace remir::limits {

inline constexpr size_t kFunctionsPerFile = 10'000'000;
inline constexpr size_t kKeysPerFunction = 1'000;
inline constexpr size_t kBlocksPerFunction = 500'000;
inline constexpr size_t kInstrsPerFunction = 1'000'000;
inline constexpr size_t kRegistersPerFunction = 1'000'000;
inline constexpr size_t kStackObjectsPerFunction = 500'000;
inline constexpr size_t kOperandsPerFunction = 5'000'000;  // with memory operands, live-ins and successors
inline constexpr size_t kOperandsPerInstr = 30'000;
inline constexpr size_t kUnknownNamesPerFunction = 30'000;  // of physical registers, and of subregisters

}  // namespace remir::limits
