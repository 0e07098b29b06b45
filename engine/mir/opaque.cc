#include "engine/mir/opaque.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "engine/mir/printer.h"

namespace remir {
namespace {

// By a table of bits, since a branch on either kind would mostly be guessed wrong.
bool fits(const Operand& operand, OperandKind kind) {
  constexpr auto bit = [](OperandKind one) { return 1U << static_cast<unsigned>(one); };
  constexpr unsigned kTakeNumbers =
      bit(OperandKind::kImmediate) | bit(OperandKind::kFlag) | bit(OperandKind::kEnum);
  const unsigned refusing = operand.is_reg() * kTakeNumbers | operand.is_imm() * bit(OperandKind::kRegister);
  return (refusing & bit(kind)) == 0;
}

// -1 if they all fit.
int first_misfit(const Instr& instr, const OpcodeInfo& opcode) {
  if (!opcode.is(kNamedOperands)) return -1;
  for (size_t i = 0; i < std::min<size_t>(opcode.operands.size(), instr.explicit_count); ++i) {
    if (!fits(instr.operands[i], opcode.operands[i].kind)) return static_cast<int>(i);
  }
  return -1;
}

bool has_count_of(const Instr& instr, const OpcodeInfo& opcode) {
  const size_t declared = opcode.operands.size();
  if (instr.explicit_count < declared) return false;
  if (opcode.is(kVariadic | kVariadicResults)) return true;
  // Any instruction may carry these after its own.
  return std::ranges::all_of(instr.explicit_operands().subspan(declared), [](const Operand& extra) {
    return extra.kind == Operand::kRegisterMask || extra.kind == Operand::kMcSymbol ||
           extra.kind == Operand::kOther;
  });
}

}  // namespace

void count_operands(Instr& instr) {
  const std::span<const Operand> operands = instr.operands;
  size_t results = 0, count = operands.size();
  while (results < count && operands[results].is_def() && !operands[results].has(Operand::kImplicit))
    ++results;
  while (count > results && operands[count - 1].has(Operand::kImplicit)) --count;
  instr.results = results;
  instr.explicit_count = count;
}

bool has_layout_of(const Instr& instr, const OpcodeInfo& opcode) {
  const bool has_results = opcode.is(kVariadic | kVariadicResults) ? instr.results >= opcode.results
                                                                   : instr.results == opcode.results;
  return has_results && has_count_of(instr, opcode) && first_misfit(instr, opcode) < 0;
}

std::string why_opaque(const Function& function, const Instr& instr) {
  const Description& description = function.description();
  const OpcodeInfo* opcode = description.find_opcode(instr.opcode);
  if (opcode == nullptr) {
    return fmt::format("{} has no opcode {}", description.name.view(), instr.opcode);
  }
  if (!has_count_of(instr, *opcode)) {
    return fmt::format("{} has {} explicit operands here, not {}", instr.opcode, instr.explicit_count,
                       opcode->operands.size());
  }
  if (const int index = first_misfit(instr, *opcode); index >= 0) {
    return fmt::format("{} takes no '{}' as its {}", instr.opcode,
                       print_operand(function, instr.operands[index]), opcode->operands[index].name.view());
  }
  if (!has_layout_of(instr, *opcode)) {
    return fmt::format("{} has {} results here, not {}", instr.opcode, instr.results, opcode->results);
  }
  return fmt::format("{} names a register or subregister here that {} lacks", instr.opcode,
                     description.name.view());
}

Diagnostic opaque_warning(const Function& function, const Instr& instr) {
  const bool is_in_file = function.file().contains(instr.opcode.begin());
  return {Severity::kWarning, function.file(), is_in_file ? instr.opcode : instr.source,
          why_opaque(function, instr) +
              ", so such instructions are left as they are (a slip, or another version of LLVM?)"};
}

}  // namespace remir
