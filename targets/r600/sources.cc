#include "targets/r600/sources.h"

#include <algorithm>
#include <cstdint>

#include "targets/r600/layout.h"
#include "targets/r600/registers.h"
#include "targets/r600/tables.h"

namespace remir::r600 {
namespace {

bool is_number(const Operand& value) {
  return value.is_imm() || value.kind == Operand::kTypedInteger || value.kind == Operand::kTypedFloat;
}

bool reads_literal(const Layout& layout, std::span<const Operand> operands) {
  return std::ranges::any_of(layout.sources, [&](const SourceLayout& source) {
    return operands[source.value].reg == special().literal[0];
  });
}

Illegal needs_register(std::string_view label, const char* reason, const OpcodeInfo& opcode, int index) {
  return {label, reason, index, opcode.operands[index].classes[0]};
}

}  // namespace

Operand literal_of(const Operand& value) {
  return is_number(value) ? Operand::immediate(static_cast<int32_t>(value.value)) : value;
}

Operand read_source(const Instr& instr, int index) {
  Operand value = instr.operands[index];
  const Layout& layout = layout_of(instr);
  const SourceLayout* source = layout.source_at(index);
  if (source == nullptr || !value.is_physical()) return value;
  if (const auto bits = inline_constant(value.reg)) return Operand::immediate(*bits);
  if (literal_slot(value.reg) >= 0 && layout.literal >= 0) return literal_of(instr.operands[layout.literal]);
  if (value.reg == special().constant) value.value = instr.operands[source->selector].value;
  return value;
}

std::optional<Illegal> write_source(const OpcodeInfo& opcode, std::span<Operand> operands, int index,
                                    const Operand& value) {
  const Layout& layout = layout_of(opcode);
  const SourceLayout* source = layout.source_at(index);
  if (source == nullptr) {
    operands[index] = value;
    return std::nullopt;
  }
  operands[index] = Operand::use({});
  operands[source->selector] = Operand::immediate(value.reg == special().constant ? value.value : -1);
  const bool is_literal_taken = reads_literal(layout, operands);
  if (layout.literal >= 0 && !is_literal_taken) operands[layout.literal] = Operand::immediate(0);

  if (value.is_reg()) {
    operands[index] = value;
    operands[index].value = 0;
    return std::nullopt;
  }
  if (!is_number(value) && value.kind != Operand::kGlobal) {
    return Illegal{"operand_kind", "an ALU source is a register, a number or a global"};
  }
  if (is_number(value) && (value.value < INT32_MIN || value.value > UINT32_MAX)) {
    return Illegal{"range", "a constant has 32 bits"};
  }
  const Operand literal = literal_of(value);
  if (const Reg reg = literal.is_imm() ? inline_register(literal.value) : Reg{}; reg.is_physical()) {
    operands[index].reg = reg;
    return std::nullopt;
  }
  if (layout.literal < 0) return needs_register("literal", "this opcode takes no literal", opcode, index);
  if (is_literal_taken && !operands[layout.literal].same_value(literal)) {
    return needs_register("literal", "an instruction has one literal, and this one is taken", opcode, index);
  }
  operands[index].reg = special().literal[0];
  operands[layout.literal] = literal;
  return std::nullopt;
}

std::optional<Illegal> check_sources(const Instr& instr) {
  for (const SourceLayout& source : layout_of(instr).sources) {
    const Operand& value = instr.operands[source.value];
    if (value.reg == special().constant &&
        !BufferConstant::selected_by(instr.operands[source.selector].value)) {
      return Illegal{"constant_selector", "the `sel` of `$alu_const` names no constant buffer"};
    }
    if (is_set(instr, source.relative) && !base_place(value.reg)) {
      return Illegal{"relative_base", "only a physical general register is read relative to `$ar_x`"};
    }
  }
  if (const int extra = ConstantReads().add(instr); extra >= 0) {
    return needs_register("constant_reads",
                          "an instruction reads at most two pairs of constant-buffer channels", *instr.info,
                          extra);
  }
  return std::nullopt;
}

}  // namespace remir::r600
