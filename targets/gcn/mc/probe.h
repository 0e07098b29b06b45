#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

namespace remir::gcn {

// Asks MC's encoder and disassembler what one CPU can encode. Opcodes are MC's numbers for those of MIR.
class Probe {
 public:
  explicit Probe(std::string_view cpu);
  ~Probe();

  // Whether it stands for one machine instruction on some CPU. One that a pass expands (`SI_IF`, `COPY`) or
  // that is lowered while printing (`SI_CALL`) does not, and nothing below applies to it.
  bool is_machine_instruction(unsigned opcode) const;
  // The opcode that encodes it, if this CPU has the instruction.
  std::optional<unsigned> real_opcode(unsigned opcode) const;
  // Whether the bytes change when the immediate `operand` goes from `neutral` to `value`.
  bool reaches_encoding(unsigned opcode, unsigned operand, int64_t value, int64_t neutral = 0) const;
  // By its `-mattr` name.
  bool has_feature(std::string_view name) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace remir::gcn
