#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/target/description.h"
#include "targets/gcn/mc/cpu.h"

namespace llvm {
class MCInst;
}  // namespace llvm

namespace remir::gcn {

// MC's encoder drops the bits that do not fit. This finds them first.
class OperandLimits {
 public:
  OperandLimits(const Cpu& cpu, const Description& description);

  // Why `inst` would encode to something other than it says. Its registers are still those of MIR, and
  // `opcode` names its operands.
  std::optional<std::string> check(const llvm::MCInst& inst, const OpcodeInfo& opcode);

 private:
  struct Place;
  struct FieldBits {
    uint32_t tried = 0;
    uint32_t encoded = 0;
  };

  std::optional<std::string> check_register(const Place& place);
  std::optional<std::string> check_source(const Place& place, std::optional<uint64_t>& literal) const;
  std::optional<std::string> check_field(const Place& place);
  bool has_register(PhysRegId reg);
  // Those of the `wanted` bits of an immediate that change the bytes.
  uint32_t encoded_bits(const Place& place, uint32_t wanted);

  const Cpu& cpu_;
  const Description& description_;
  unsigned register_mode_;
  std::vector<std::optional<bool>> registers_;
  std::unordered_map<uint64_t, FieldBits> fields_;  // by opcode and operand
};

}  // namespace remir::gcn
