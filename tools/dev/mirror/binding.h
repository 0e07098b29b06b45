#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "dsl/prove/symbolic/scene.h"
#include "engine/mir/function.h"

namespace remir::prove {

// Lays a scene, as far as it has come, over the instructions that the engine matched.
class Binding {
 public:
  // The root is the first of `instrs`.
  Binding(Scene& scene, const Function& function, std::span<const Instr* const> instrs);

  // Whether the scene says nothing untrue of opcodes, kinds, types, banks and registers.
  bool fits = true;
  bool has_uncovered_type = false;
  // That the scene's numbers are those of the instructions.
  Term numbers;
  std::map<const Datum*, Operand> operands;

 private:
  void bind(Line& line, const Instr& instr);
  void bind(Datum& datum, const Operand& operand, const Instr& reader);
  void bind_register(Datum& datum, const Operand& operand, const Instr& reader);
  void bind_bits(Datum& datum, int64_t value);
  bool has_type(const Datum& datum, const Operand& operand);
  const Instr* definition(const Operand& operand, const Instr& reader) const;
  std::optional<int64_t> constant(const Operand& operand) const;

  Scene& s_;
  const Function& function_;
  std::span<const Instr* const> instrs_;
  std::vector<const Line*> bound_;
};

// As a rule sees it.
Operand operand_of(const Function& function, const Instr& instr, int index);

}  // namespace remir::prove
