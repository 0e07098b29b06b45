#include "engine/validate/validate.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "engine/match/operands.h"
#include "engine/mir/body_reader.h"
#include "engine/mir/opaque.h"
#include "engine/mir/printer.h"
#include "engine/safety/legality.h"
#include "engine/validate/faults.h"

namespace remir {
namespace {

constexpr size_t kMostFaults = 10;

// Another version of LLVM may give a machine's opcode other operands, but hardly one that all machines have.
void check_opaque(Faults& faults) {
  const Function& function = faults.function;
  for (const Instr* instr : function.opaque_instrs()) {
    const OpcodeInfo* opcode = function.description().find_opcode(instr->opcode);
    const bool is_common = opcode != nullptr && (opcode->is(kGeneric | kPhi) || instr->is(Common::kCopy));
    // Those with a variable number of operands may do without a result that their table has.
    const bool is_fixed = opcode == nullptr || !opcode->is(kVariadic) || has_layout_of(*instr, *opcode);
    if (is_common ? faults.scrutiny == Scrutiny::kWhole || !has_layout_of(*instr, *opcode)
                  : faults.scrutiny == Scrutiny::kWhole && is_fixed)
      faults.add(place_of(*instr, instr->opcode), why_opaque(function, *instr));
  }
}

void check_operands(Faults& faults) {
  for (const Block* block : faults.function.blocks()) {
    for (const Instr* instr = block->first; instr != nullptr; instr = instr->next) {
      if (instr->is(kGeneric | kMove | kVariadic)) check_generic_operands(faults, *instr);
      if (faults.scrutiny != Scrutiny::kWhole) continue;
      for (const Operand& operand : instr->implicit_operands()) {
        if (!operand.has(Operand::kOmitted)) continue;
        faults.add(instr->source,
                   fmt::format("{} lacks its 'implicit{} {}'", instr->opcode, operand.is_def() ? "-def" : "",
                               faults.function.register_name(operand.reg)));
      }
    }
  }
}

// A rule may make no such instruction, but llc does.
bool is_tolerated(const Rewriter& rewriter, const Instr& instr, const Illegal& illegal) {
  if (illegal.is_tolerated) return true;
  if (illegal.label == "opcode") return false;
  // Frame indices are eliminated, and ties made, wherever they stand. A bit that is not encoded is dropped.
  if (illegal.label == "encoding" ||
      std::ranges::count(instr.operands, Operand::kFrameIndex, &Operand::kind) != 0)
    return true;
  if (illegal.operand < 0) return false;
  const Operand& operand = instr.operands[illegal.operand];
  const OperandInfo* info = operand_info(instr, illegal.operand);
  if (illegal.label == "tie") return operand.is_virtual();
  if (info == nullptr || info->kind == OperandKind::kAny || instr.is(kGeneric)) return true;
  const bool is_special = operand.is_reg() && !operand.is_virtual() &&
                          (operand.reg == Reg{} || is_reserved(rewriter.function, operand.reg));
  return illegal.label == "class" ? is_special : !instr.is(kNamedOperands);
}

void check_legality(Faults& faults, Function& function) {
  // What a function may hold depends on its CPU.
  if (!std::has_single_bit(function.subtarget().cpus)) return;
  PassRun run;
  Rewriter rewriter(function, run);
  const Function::Checkpoint before = function.checkpoint();
  for (const Block* block : function.blocks()) {
    for (const Instr* instr = block->first; instr != nullptr; instr = instr->next) {
      if (instr->info == nullptr || instr->is_debug) continue;
      const std::optional<Illegal> illegal = find_illegal(rewriter, *instr, {}, true);
      // That check narrows classes.
      rewriter.roll_back(before);
      if (!illegal || is_tolerated(rewriter, *instr, *illegal)) continue;
      illegal->operand < 0 ? faults.add(instr->source, illegal->reason)
                           : faults.add(*instr, instr->operands[illegal->operand], illegal->reason);
    }
  }
  if (faults.scrutiny != Scrutiny::kFragment) return;
  for (Diagnostic& fault : faults.found) fault.severity = Severity::kWarning;
}

}  // namespace

void Faults::add(std::string_view where, std::string message) {
  if (found.size() < kMostFaults)
    found.emplace_back(Severity::kError, function.file(), where, std::move(message));
}

void Faults::add(const Instr& instr, const Operand& operand, std::string message) {
  add(operand.is_reg()                  ? place_of(instr, function.register_name(operand.reg))
      : operand.kind == Operand::kBlock ? place_of(instr, fmt::format("%bb.{}", operand.value))
                                        : instr.source,
      std::move(message));
}

std::vector<Diagnostic> find_faults(Function& function, Scrutiny scrutiny) {
  // llc throws such a body away.
  if (function.field("failedISel") == "true") return {};
  if (auto cut_off = suspect_cut_off(function, Severity::kError)) return {std::move(*cut_off)};
  Faults faults(function, scrutiny);
  check_opaque(faults);
  check_operands(faults);
  check_control_flow(faults);
  // These trust the operands and the edges.
  if (faults.found.empty()) check_registers(faults);
  if (faults.found.empty() && scrutiny != Scrutiny::kStructure) check_legality(faults, function);
  return std::move(faults.found);
}

void validate_before_changes(Function& function) {
  function.before_next_change([&function] {
    std::vector<Diagnostic> faults = find_faults(function, Scrutiny::kStructure);
    if (!faults.empty()) throw InputError(std::move(faults));
  });
}

}  // namespace remir
