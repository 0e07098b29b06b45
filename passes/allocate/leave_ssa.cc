#include "passes/allocate/leave_ssa.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <vector>

#include "engine/analysis/dominators.h"
#include "engine/base/diagnostic.h"

namespace remir::allocate {
namespace {

class SsaExit {
 public:
  explicit SsaExit(Function& function) : function_(function), dominators_(function) {}

  void run() {
    for (Block* block : function_.blocks()) lower_phis(*block);
    for (Block* block : function_.blocks()) {
      for (Instr *instr = block->first, *next = nullptr; instr != nullptr; instr = next) {
        next = instr->next;
        if (!lower_tuple_builder(*instr)) join_ties(*instr);
      }
    }
  }

 private:
  [[noreturn]] void refuse(const Instr& instr, std::string_view reason) const {
    throw InputError(function_.file(), instr.source, fmt::format("cannot assign registers: {}", reason));
  }

  void copy(const Instr& origin, Block& block, Instr* before, const Operand& to, Operand from) {
    if (!from.is_reg()) refuse(origin, fmt::format("{} takes only registers", origin.opcode));
    const Instr* def = from.is_virtual() && from.reg != to.reg ? function_.only_def(from.reg) : nullptr;
    if (def != nullptr && def->opcode == "IMPLICIT_DEF") from.flags |= Operand::kUndef;
    function_.insert(make_copy(function_, origin, to, from), block, before);
  }

  static Instr* first_terminator(const Block& block) {
    Instr* first = nullptr;
    for (Instr* at = block.last; at != nullptr && (at->is(kTerminator) || at->is_debug); at = at->previous)
      if (!at->is_debug) first = at;
    return first;
  }

  // Outside a loop's header a PHI's result is dead in every predecessor, so they can write it directly. No
  // copy then stands at the join, where the lanes of a divergent branch may not have met again yet.
  void lower_phis(Block& block) {
    std::vector<Instr*> phis;
    Instr* body = block.first;
    for (; body != nullptr && (body->is(kPhi) || body->is_debug); body = body->next)
      if (!body->is_debug) phis.push_back(body);
    if (phis.empty()) return;
    const bool is_header = std::ranges::any_of(
        block.predecessors, [&](Block* from) { return dominators_.dominates(block, *from); });
    std::vector<Reg> carriers;
    for (const Instr* phi : phis) {
      const Reg result = phi->operands[0].reg;
      carriers.push_back(is_header ? function_.new_register(RegisterKind(function_.kind(result))) : result);
      if (is_header) copy(*phi, block, body, Operand::def(result), Operand::use(carriers.back()));
    }
    for (size_t index = 0; index < phis.size(); ++index) {
      Instr& phi = *phis[index];
      for (size_t at = 1; at + 1 < phi.operands.size(); at += 2)
        feed(phi, carriers[index], phi.operands[at], phi.operands[at + 1]);
    }
    for (Instr* phi : phis) function_.erase(*phi);
  }

  void feed(const Instr& phi, Reg carrier, const Operand& input, const Operand& edge) {
    Block* from = edge.kind == Operand::kBlock ? function_.block_numbered(edge.value) : nullptr;
    if (from == nullptr) refuse(phi, "each input of a PHI needs its block");
    const Instr* def = input.is_virtual() ? function_.only_def(input.reg) : nullptr;
    if (def != nullptr && def->block == from && def->is(kTerminator))
      refuse(phi, fmt::format("the terminator {} defines an input, and must be lowered first", def->opcode));
    copy(phi, *from, first_terminator(*from), Operand::def(carrier), input);
  }

  bool lower_tuple_builder(Instr& instr) {
    const auto operands = instr.explicit_operands();
    const auto index_at = [&](size_t at) {
      return operands[at].kind == Operand::kSubRegIndex ? operands[at].subreg
                                                        : static_cast<SubRegId>(operands[at].value);
    };
    const auto part = [&](Operand whole, size_t at) {
      const Description& description = function_.description();
      const auto index = index_at(at) < description.subregs.size()
                             ? description.compose(whole.subreg, index_at(at))
                             : std::nullopt;
      if (!index) refuse(instr, "it names no such subregister");
      whole.subreg = *index;
      return whole;
    };
    const auto emit = [&](const Operand& to, const Operand& from) {
      copy(instr, *instr.block, &instr, to, from);
    };
    if (instr.opcode == "REG_SEQUENCE") {
      for (size_t at = 1; at + 1 < operands.size(); at += 2) emit(part(operands[0], at + 1), operands[at]);
    } else if ((instr.opcode == "INSERT_SUBREG" || instr.opcode == "SUBREG_TO_REG") && operands.size() == 4) {
      if (operands[1].is_reg()) emit(operands[0], operands[1]);
      emit(part(operands[0], 3), operands[2]);
    } else if (instr.opcode == "EXTRACT_SUBREG" && operands.size() == 3) {
      emit(operands[0], part(operands[1], 2));
    } else {
      return false;
    }
    function_.erase(instr);
    return true;
  }

  static int tie_of(const Instr& instr, size_t index) {
    if (!instr.operands[index].is_use()) return -1;
    if (instr.operands[index].tied_to >= 0) return instr.operands[index].tied_to;
    return instr.info != nullptr && index < instr.info->operands.size() ? instr.info->operands[index].tied_to
                                                                        : -1;
  }

  void join_ties(Instr& instr) {
    std::vector<Operand> operands;
    for (size_t index = 0; index < instr.operands.size(); ++index) {
      const int tie = tie_of(instr, index);
      if (tie < 0 || static_cast<size_t>(tie) >= instr.operands.size()) continue;
      const Operand& result = instr.operands[tie];
      const Operand& input = instr.operands[index];
      if (input.same_value(result) || !(input.is_virtual() || result.is_virtual())) continue;
      const auto reads_result = [&](const Operand& other) {
        return other.is_use() && other.reg == result.reg;
      };
      if (std::ranges::any_of(instr.operands, reads_result))
        refuse(instr, "its tied result is also another of its inputs");
      copy(instr, *instr.block, &instr, result, input);
      if (operands.empty()) operands.assign(instr.operands.begin(), instr.operands.end());
      operands[index].reg = result.reg;
      operands[index].subreg = result.subreg;
    }
    if (!operands.empty()) function_.replace(instr, function_.make(instr, operands));
  }

  Function& function_;
  Dominators dominators_;
};

}  // namespace

void leave_ssa(Function& function) { SsaExit(function).run(); }

Instr& make_copy(Function& function, const Instr& origin, Operand to, Operand from) {
  const bool is_undefined = from.has(Operand::kUndef);
  const OpcodeInfo* info = function.description().find_opcode(is_undefined ? "IMPLICIT_DEF" : "COPY");
  std::array operands{Operand::def(to.reg), Operand::use(from.reg, from.subreg)};
  operands[0].subreg = to.subreg;
  const Instr prototype{.info = info,
                        .opcode = info->name.view(),
                        .debug_location = origin.debug_location,
                        .source = origin.source};
  return function.make(prototype, std::span(operands).first(is_undefined ? 1 : 2));
}

}  // namespace remir::allocate
