#include "tools/remir/reduce/body.h"

#include <algorithm>

#include "engine/mir/body_reader.h"
#include "tools/remir/reduce/body_text.h"
#include "tools/remir/reduce/mending.h"

namespace remir::reduce {

BodyLine::BodyLine(const Function& function, Common opcode, std::vector<Operand> operands)
    : instr{.info = &function.description().opcode(opcode), .results = 1}, operands(std::move(operands)) {}

bool BodyLine::is_branch() const {
  return instr.is(kBranch) ||
         (!instr.is(kPhi) && std::ranges::count(operands, Operand::kBlock, &Operand::kind) != 0);
}

bool BodyLine::is_output(const Operand& operand) const {
  return is_return() && operand.is_use() && operand.has(Operand::kImplicit) &&
         (operand.is_virtual() || std::ranges::count(instr.info->implicit_uses, operand.reg.id) == 0);
}

void BodyBlock::drop() {
  is_dropped = true;
  edges.clear();
  for (BodyLine& line : lines) line.is_dropped = true;
}

Body::Body(const Function& function) : function(function) {
  for (const Block* source : function.blocks()) {
    BodyBlock block{.source = source, .edges = function.edges(*source), .live_ins = source->live_ins};
    for (const Instr* instr = source->first; instr != nullptr; instr = instr->next)
      block.lines.emplace_back(*instr);
    for (const Block* next : source->successors) {
      if (next->index == source->index + 1 && falls_through(*source)) block.falls_to = next;
    }
    blocks.push_back(std::move(block));
  }
}

void Body::clear_flags(uint16_t flags, const std::function<bool(Reg)>& of_register) {
  for (BodyLine& line : lines()) {
    for (Operand& operand : line.operands) {
      if (operand.is_reg() && of_register(operand.reg)) operand.flags &= ~flags;
    }
  }
}

std::string cut_bodies(const Dump& dump, Choice& choice, const std::function<void(Body&)>& cut) {
  Edits edits;
  for (const auto& function : dump.functions) {
    if (function == nullptr || !function->subtarget().is_supported() || function->blocks().empty()) continue;
    const size_t taken = choice.taken();
    Body body(*function);
    cut(body);
    if (choice.taken() == taken) continue;
    mend_virtual_registers(body);
    mend_physical_registers(body);
    write_body(body, edits);
  }
  return edited(dump.text(), edits);
}

}  // namespace remir::reduce
