#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dsl/prove/symbolic/scene.h"

namespace remir::prove {

// The MIR of a witness as it grows, with the instructions that give its inputs their values.
class WitnessText {
 public:
  // The bits of a value, 32 at a time from the lowest.
  using Words = std::vector<uint32_t>;

  explicit WitnessText(Scene& scene) : s_(scene), description_(scene.description()) {}

  void put(const std::string& instr);
  void start_block(int number);
  size_t instr_count() const { return instr_count_; }
  std::string text() const;

  // Makes that key of the header name a register of the class.
  void set_field(const std::string& path, ClassId reg_class);

  std::string new_register();
  std::string new_stack_object();
  // `$vgpr8`: a member of the class that nothing else here uses.
  std::string new_physical(ClassId reg_class);
  std::string name_of(PhysRegId reg) const;
  // What follows the results, with the opcode's implicit operands.
  std::string instruction(const OpcodeInfo& opcode, std::span<const std::string> operands);
  // As TargetHooks::write_source, on the text of all the operands.
  void write_source(const OpcodeInfo& opcode, std::vector<std::string>& operands, int index,
                    const Operand& value) const;
  // The largest class of that size, in `bank` and `within` if they are given; kNoClass if there is none.
  ClassId class_for(unsigned bits, std::string_view bank, ClassId within = kNoClass);

  // These put what it needs, and return the right side of an instruction that makes the constant.
  std::string constant(ClassId reg_class, const Words& words);
  std::string constant(const RegisterType& type, std::string_view bank, const Words& words);
  // A new register of the class with that constant.
  std::string holding(ClassId reg_class, const Words& words);
  // Ends a block.
  void put_return(const std::vector<std::string>& registers);

 private:
  std::string move(const OpcodeInfo& opcode, int64_t number);

  Scene& s_;
  const Description& description_;
  std::vector<std::string> lines_;
  size_t instr_count_ = 0, register_count_ = 0, stack_object_count_ = 0;
  std::vector<PhysRegId> physical_;
  std::map<std::string, std::map<std::string, std::string>> fields_;  // by the outer key, then the inner
};

// What an operand that means nothing here is written as.
std::string neutral_text(const Description& description, const OperandInfo& info);

}  // namespace remir::prove
