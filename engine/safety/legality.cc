#include "engine/safety/legality.h"

#include <fmt/core.h>

#include <utility>

#include "engine/match/operands.h"
#include "engine/mir/printer.h"
#include "engine/safety/to_operand.h"

namespace remir {
namespace {

// A class with fewer would leave the register allocator no choice.
constexpr size_t kFewestMembers = 8;

class Checker {
 public:
  Checker(Rewriter& rewriter, const Instr& instr, bool explains)
      : rewriter_(rewriter),
        function_(rewriter.function),
        description_(rewriter.description),
        instr_(instr),
        explains_(explains) {}

  // Each check is false if it has set `fault`.
  bool check_operand(int index, const OperandInfo* info) {
    if (info == nullptr || info->kind == OperandKind::kAny) return check_untyped(index);
    const Operand& operand = instr_.operands[index];
    if (info->has_neutral && !function_.subtarget().on_all(info->settable) && !is_neutral(*info, operand))
      return illegal("encoding", index, "cannot be encoded on this CPU");
    if (!is_field(*info)) {
      const ClassId wanted = info->classes[function_.subtarget().mode];
      if (operand.is_reg()) return fits_class(operand, *info, wanted) || wrong_class(index, wanted);
      const bool is_address =
          operand.kind == Operand::kFrameIndex && instr_.is(kMayLoad | kMayStore) && holds_address(*info);
      return info->kind == OperandKind::kSource || is_address ||
             illegal("operand", index, "must be a register", wanted);
    }
    if (!operand.is_imm() && (info->kind != OperandKind::kImmediate || operand.is_reg()))
      return illegal("operand", index, "must be a number");
    const bool is_in_range = info->kind == OperandKind::kEnum
                                 ? std::ranges::count(info->values, operand.value, &EnumValue::value) != 0
                                 : info->kind == OperandKind::kFlag ||
                                       !(operand.is_imm() || operand.is_symbol()) ||
                                       (operand.value >= info->min && operand.value <= info->max);
    return is_in_range || illegal("range", index, "is out of range");
  }

  // What holds between an operand and the results.
  bool check_against_results(int index, const OperandInfo* info) {
    const Operand& operand = instr_.operands[index];
    if (info != nullptr && info->tied_to >= 0) return check_tie(index, instr_.operands[info->tied_to]);
    if (!operand.is_reg()) return true;
    for (const Operand& result : instr_.operands.first(instr_.results)) {
      if (result.has(Operand::kEarlyClobber) && overlap(description_, result.reg, operand.reg))
        return illegal("early_clobber", index, "is overwritten before it is read");
    }
    return true;
  }

  std::optional<Illegal> fault;

 private:
  static bool holds_address(const OperandInfo& info) {
    return info.name.view().find("data") == std::string_view::npos;
  }

  [[gnu::noinline]] bool illegal(std::string_view label, int index, std::string_view what,
                                 ClassId repair = kNoClass) {
    fault = {.label = label, .operand = index, .repair_class = repair};
    if (explains_)
      fault->reason = fmt::format(
          "{} is {}, but {}", operand_title(instr_, index), print_operand(function_, instr_.operands[index]),
          label == "range" || label == "encoding" ? fmt::format("that {}", what) : std::string(what));
    return false;
  }

  [[gnu::noinline]] bool wrong_class(int index, ClassId wanted) {
    if (!explains_ || wanted == kNoClass) return illegal("class", index, "must be a register", wanted);
    return illegal("class", index,
                   fmt::format("must be of class {}", description_.classes[wanted].name.view()), wanted);
  }

  bool check_tie(int index, const Operand& result) {
    const Operand& operand = instr_.operands[index];
    const bool is_two_address =
        !result.is_virtual() || function_.field("tiedOpsRewritten") == "true" || !rewriter_.is_ssa();
    return (operand.is_reg() && (is_two_address ? operand.same_value(result) : operand.is_virtual())) ||
           illegal("tie", index, "must share the result's register",
                   is_two_address ? kNoClass : class_of(rewriter_, result));
  }

  // The operands of COPY and its kin, and of generic opcodes.
  bool check_untyped(int index) {
    const Operand& operand = instr_.operands[index];
    if (instr_.is(kGeneric)) {
      const OperandInfo* info = operand_info(instr_, index);
      const bool is_typed =
          operand.is_virtual() && operand.subreg == 0 && function_.kind(operand.reg).type.text != 0;
      const bool wants_register = operand.is_imm() && info != nullptr &&
                                  (info->name.view().starts_with("src") || info->name == "addr");
      return (operand.is_reg() ? is_typed : !wants_register) ||
             illegal("operand", index, "must be a typed virtual register");
    }
    const bool is_sequence = instr_.is(Common::kRegSequence);
    const bool is_input = is_sequence || instr_.is(Common::kPhi) ? index % 2 == 1
                          : instr_.is(Common::kInsertSubreg)
                              ? index == 1 || index == 2
                              : index == 1 && (instr_.is(Common::kCopy, Common::kExtractSubreg));
    if (!is_input) return true;
    const Operand& result = instr_.operands[0];
    const unsigned bits = is_sequence                              ? piece_bits(index)
                          : instr_.is(Common::kCopy, Common::kPhi) ? function_.bits(result)
                                                                   : 0;
    if (!operand.is_reg() || (!instr_.is(Common::kCopy) && !operand.is_virtual())) {
      return illegal("operand", index, "must be a virtual register", class_like(result, bits));
    }
    if (rewriter_.hooks.is_per_lane(function_, operand.reg) &&
        !rewriter_.hooks.is_per_lane(function_, result.reg) && !is_lane_mask(result)) {
      return illegal("per_lane", index, "the result is not per lane");
    }
    const auto has_width = [&](const Operand& side) {
      return function_.bits(side) > 16 && !(side.is_virtual() && function_.kind(side.reg).type.text != 0);
    };
    if (bits != 0 && has_width(operand) && has_width(result) && function_.bits(operand) != bits)
      return illegal("class", index, "has another width");
    return !is_sequence || bits != 0 || illegal("operand", index, "has no place in the result");
  }

  bool is_lane_mask(const Operand& operand) const {
    return operand.is_virtual() && function_.bits(operand) == 1;
  }

  unsigned piece_bits(int index) const {
    const SubRegInfo* part = sequence_place(description_, instr_, index);
    return part != nullptr && part->offset + part->bits <= function_.bits(instr_.operands[0]) ? part->bits
                                                                                              : 0;
  }

  // The class of a piece of `bits` bits of `whole`.
  ClassId class_like(const Operand& whole, unsigned bits) const {
    const ClassId reg_class = class_of(rewriter_, whole);
    if (reg_class == kNoClass || bits == 0 || bits == description_.classes[reg_class].bits) return reg_class;
    const std::optional<SubRegId> part = description_.subreg_at(0, bits);
    return part ? description_.class_of_part(reg_class, *part) : kNoClass;
  }

  bool fits_class(const Operand& operand, const OperandInfo& info, ClassId wanted) {
    if (wanted == kNoClass) return true;
    const ClassInfo& required = description_.classes[wanted];
    if (!operand.is_virtual()) {
      if (operand.reg.id >= description_.registers.size()) return false;
      // The target's own check says where a constant register, or none, may stand.
      return operand.reg == Reg{}
                 ? info.kind == OperandKind::kRegister &&
                       (info.has_neutral || required.contains(0) || instr_.is(kMayLoad | kMayStore))
                 : required.contains(operand.reg.id) || (info.kind == OperandKind::kSource &&
                                                         description_.registers[operand.reg.id].is_constant);
    }
    const RegisterKind& kind = function_.kind(operand.reg);
    if (operand.subreg == 0 && kind.reg_class != kNoClass && required.contains_class(kind.reg_class))
      return true;
    ClassId own = kind.reg_class != kNoClass ? kind.reg_class : rewriter_.hooks.class_for(function_, kind);
    if (own == kNoClass && function_.text(kind.name) == "_" && operand.subreg == 0 &&
        kind.type.bits() <= required.bits) {
      own = description_.common_subclass(wanted, wanted);
    }
    if (own != kNoClass) own = narrowed(own, operand.subreg, wanted);
    if (own != kNoClass) rewriter_.give_class(operand.reg, own);
    return own != kNoClass;
  }

  ClassId narrowed(ClassId own, SubRegId subreg, ClassId wanted) const {
    const auto suits = [&](ClassId whole) {
      const ClassId part = subreg == 0 ? whole : description_.class_of_part(whole, subreg);
      return part != kNoClass && description_.classes[wanted].contains_class(part);
    };
    if (suits(own)) return own;
    ClassId best = subreg == 0 ? description_.common_subclass(own, wanted) : kNoClass;
    const auto size = [&](ClassId of) {
      return of == kNoClass ? 0 : description_.classes[of].members.size();
    };
    for (ClassId other = 0; subreg != 0 && other < description_.classes.size(); ++other) {
      if (description_.classes[own].contains_class(other) && description_.classes[other].is_allocatable &&
          size(other) > size(best) && suits(other))
        best = other;
    }
    return size(best) >= kFewestMembers || best == wanted ? best : kNoClass;
  }

  Rewriter& rewriter_;
  Function& function_;
  const Description& description_;
  const Instr& instr_;
  bool explains_;
};

}  // namespace

std::optional<Illegal> find_illegal(Rewriter& rewriter, const Instr& instr,
                                    std::span<const Draft::Slot> slots, bool explains) {
  const Subtarget& subtarget = rewriter.function.subtarget();
  if (!subtarget.has_opcode(*instr.info)) {
    return Illegal{"opcode",
                   fmt::format("{} has no {}", subtarget.cpu_name.empty() ? "some CPU" : subtarget.cpu_name,
                               instr.opcode)};
  }
  Checker checker(rewriter, instr, explains);
  const bool has_new_result = slots.empty() || (instr.results != 0 && slots[0].is_new);
  const std::span<const OperandInfo> infos = operand_infos(instr);
  for (int index = 0; index < instr.explicit_count; ++index) {
    const bool is_new = slots.empty() || slots[index].is_new;
    if (!is_new && !has_new_result) continue;
    const OperandInfo* info = std::cmp_less(index, infos.size()) ? &infos[index] : nullptr;
    if ((is_new && !checker.check_operand(index, info)) ||
        (index >= instr.results && !checker.check_against_results(index, info)))
      return std::move(checker.fault);
  }
  return rewriter.hooks.check_legal(rewriter.function, instr);
}

}  // namespace remir
