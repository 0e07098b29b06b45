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
  // `rewriter` may be null if the instruction is a machine's and has no virtual register.
  Checker(Rewriter* rewriter, const Function& function, const Instr& instr, Asker asker,
          std::optional<Illegal>& fault)
      : rewriter_(rewriter),
        function_(function),
        subtarget_(function.subtarget()),
        description_(function.description()),
        instr_(instr),
        infos_(operand_infos(instr)),
        asker_(asker),
        fault_(fault) {}

  void run(std::span<const Draft::Slot> slots) {
    if (!subtarget_.has_opcode(*instr_.info)) {
      lacks("opcode");
    } else if (check_operands(slots)) {
      if (auto illegal = subtarget_.target->hooks.check_legal(function_, instr_, asker_)) {
        fault_ = std::move(illegal);
      } else if (instr_.is(kHasLimits)) {
        check_limits();
      }
    }
  }

 private:
  // Each check is false if it has set `fault_`.
  bool check_operands(std::span<const Draft::Slot> slots) {
    const int count = instr_.explicit_count, results = instr_.results;
    const bool has_new_result = slots.empty() || (results != 0 && slots[0].is_new);
    bool clobbers_early = false;
    for (int index = 0; index < results; ++index)
      clobbers_early |= instr_.operands[index].has(Operand::kEarlyClobber);
    for (int index = 0; index < count; ++index) {
      const bool is_new = slots.empty() || slots[index].is_new;
      if (!is_new && !has_new_result) continue;
      const OperandInfo* info = static_cast<size_t>(index) < infos_.size() ? &infos_[index] : nullptr;
      if (is_new && !check_operand(index, info)) return false;
      if (info != nullptr && info->tied_to >= 0
              ? !check_tie(index, instr_.operands[info->tied_to])
              : clobbers_early && index >= results && !check_unclobbered(index))
        return false;
    }
    return true;
  }

  bool check_operand(int index, const OperandInfo* info) {
    if (info == nullptr || info->kind == OperandKind::kAny) return check_untyped(index);
    const Operand& operand = instr_.operands[index];
    if (!subtarget_.on_all(info->settable) && info->has_neutral && !is_neutral(*info, operand) &&
        (info->hints == 0 || number_at(index) != info->neutral))
      return illegal("encoding", index, "that cannot be encoded on this CPU");
    if (!is_field(*info)) {
      const ClassId wanted = info->classes[subtarget_.mode];
      // llc's passes work on a register that the CPU lacks, and so may a rule.
      if (asker_ == Asker::kEncoder && operand.is_physical() && is_described(description_, operand.reg) &&
          !subtarget_.on_all(description_.registers[operand.reg.id].cpus))
        return lacks("register", operand.reg);
      if (operand.is_reg()) return fits_class(operand, *info, wanted) || wrong_class(index, wanted);
      const bool is_address =
          operand.kind == Operand::kFrameIndex && instr_.is(kMayLoad | kMayStore) && holds_address(*info);
      return info->kind == OperandKind::kSource || is_address ||
             illegal("operand", index, "must be a register", wanted);
    }
    if (!operand.is_imm() && (info->kind != OperandKind::kImmediate || operand.is_reg()))
      return illegal("operand", index, "must be a number");
    const int64_t value = number_at(index);
    const bool is_in_range =
        info->kind == OperandKind::kEnum
            ? std::ranges::any_of(info->values, [&](const EnumValue& each) { return each.value == value; })
            : (value >= info->min && value <= info->max) || !(operand.is_imm() || operand.is_symbol());
    return is_in_range || illegal("range", index, "that is out of range");
  }

  int64_t number_at(int index) const {
    return instr_.operands[index].value & ~(asker_ == Asker::kEncoder ? infos_[index].hints : 0);
  }

  [[gnu::noinline]] bool check_limits() {
    for (int index = 0; std::cmp_less(index, std::min<size_t>(infos_.size(), instr_.explicit_count));
         ++index) {
      if (infos_[index].limits.empty() || !instr_.operands[index].is_imm()) continue;
      if (const OperandLimit* limit = subtarget_.broken_limit(infos_[index], number_at(index)))
        return beyond(*limit, index);
    }
    return true;
  }

  [[gnu::noinline]] bool check_unclobbered(int index) {
    const Operand& operand = instr_.operands[index];
    if (!operand.is_reg() || (asker_ == Asker::kEncoder && operand.has(Operand::kUndef))) return true;
    for (const Operand& result : instr_.operands.first(instr_.results)) {
      if (!result.has(Operand::kEarlyClobber) || !overlap(description_, result.reg, operand.reg)) continue;
      // The register allocator shares a part of a source that holds no value.
      const bool may_be_unused = operand.is_physical() && result.is_physical() &&
                                 !description_.covers(result.reg.id, operand.reg.id);
      if (may_be_unused && asker_ == Asker::kEncoder) continue;
      illegal("early_clobber", index, "is overwritten before it is read");
      fault_->is_tolerated = may_be_unused;
      return false;
    }
    return true;
  }

  static bool holds_address(const OperandInfo& info) {
    return info.name.view().find("data") == std::string_view::npos;
  }

  [[gnu::noinline]] bool illegal(std::string_view label, int index, std::string_view what,
                                 ClassId repair = kNoClass) {
    const bool is_unchecked = std::cmp_less(index, infos_.size()) && infos_[index].is_unchecked;
    fault_ = {.label = label,
              .operand = index,
              .repair_class = repair,
              .is_tolerated = is_unchecked && (label == "range" || label == "class")};
    if (asker_ != Asker::kRewriter)
      fault_->reason = fmt::format("{} is {}, but {}", operand_title(instr_, index),
                                   print_operand(function_, instr_.operands[index]), what);
    return false;
  }

  [[gnu::noinline]] bool wrong_class(int index, ClassId wanted) {
    if (asker_ == Asker::kRewriter || wanted == kNoClass)
      return illegal("class", index, "must be a register", wanted);
    return illegal("class", index,
                   fmt::format("must be of class {}", description_.classes[wanted].name.view()), wanted);
  }

  [[gnu::noinline]] bool beyond(const OperandLimit& limit, int index) {
    fault_ = {.label = "range", .is_tolerated = infos_[index].is_unchecked};
    if (asker_ == Asker::kRewriter) return false;
    std::string ranges;
    for (const auto& [min, max, step] : limit.ranges)
      ranges += fmt::format("{}{}..{}{}", ranges.empty() ? "" : ", ", min, max,
                            step == 1 ? "" : fmt::format(" in steps of {}", step));
    fault_->reason = fmt::format("{} {} is outside {} on this CPU", infos_[index].name.view(),
                                 instr_.operands[index].value, ranges);
    return false;
  }

  [[gnu::noinline]] bool lacks(std::string_view label, Reg reg = {}) {
    fault_ = {.label = label, .is_tolerated = instr_.is(kUnchecked)};
    if (asker_ != Asker::kRewriter)
      fault_->reason =
          fmt::format("{} has no {}", subtarget_.cpu_name.empty() ? "some CPU" : subtarget_.cpu_name,
                      reg == Reg{} ? std::string(instr_.opcode) : function_.register_name(reg));
    return false;
  }

  [[gnu::noinline]] bool check_tie(int index, const Operand& result) {
    const Operand& operand = instr_.operands[index];
    const bool is_two_address =
        !result.is_virtual() || function_.field("tiedOpsRewritten") == "true" || !rewriter_->is_ssa();
    return (operand.is_reg() && (is_two_address ? operand.same_value(result) : operand.is_virtual())) ||
           illegal("tie", index, "must share the result's register",
                   is_two_address ? kNoClass : class_of(*rewriter_, result));
  }

  // The operands of COPY and its kin, and of generic opcodes.
  [[gnu::noinline]] bool check_untyped(int index) {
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
    if (rewriter_->hooks.is_per_lane(function_, operand.reg) &&
        !rewriter_->hooks.is_per_lane(function_, result.reg) && !is_lane_mask(result)) {
      return illegal("per_lane", index, "the result is not per lane");
    }
    const auto has_width = [&](const Operand& side) {
      return function_.bits(side) > 16 && !(side.is_virtual() && function_.kind(side.reg).type.text != 0);
    };
    if (bits != 0 && has_width(operand) && has_width(result) && function_.bits(operand) != bits)
      return illegal("class", index, "has another width");
    if (!has_part(operand, operand.subreg)) return illegal("class", index, "its class has no such part");
    return !is_sequence || (bits != 0 && has_part(result, instr_.operands[index + 1].subreg)) ||
           illegal("operand", index, "has no place in the result");
  }

  // Such as an odd pair of a scalar tuple.
  bool has_part(const Operand& whole, SubRegId part) const {
    const ClassId own = whole.is_virtual() ? function_.kind(whole.reg).reg_class : kNoClass;
    if (part == 0 || own == kNoClass || description_.class_of_part(own, part) != kNoClass) return true;
    return std::ranges::all_of(description_.classes[own].members, [&](PhysRegId reg) {
      return std::ranges::count(description_.registers[reg].parts, part, &SubRegister::index) != 0;
    });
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
    const ClassId reg_class = class_of(*rewriter_, whole);
    if (reg_class == kNoClass || bits == 0 || bits == description_.classes[reg_class].bits) return reg_class;
    const std::optional<SubRegId> part = description_.subreg_at(0, bits);
    return part ? description_.class_of_part(reg_class, *part) : kNoClass;
  }

  bool fits_physically(Reg reg, const OperandInfo& info, const ClassInfo& required) {
    if (reg.id >= description_.registers.size()) return false;
    // The target's own check says where a constant register, or none, may stand.
    if (reg == Reg{}) {
      return info.kind == OperandKind::kRegister &&
             (info.has_neutral || required.contains(0) || instr_.is(kMayLoad | kMayStore));
    }
    return required.contains(reg.id) || (info.kind == OperandKind::kSource && asker_ != Asker::kEncoder &&
                                         description_.registers[reg.id].is_constant);
  }

  bool fits_class(const Operand& operand, const OperandInfo& info, ClassId wanted) {
    if (wanted == kNoClass) return true;
    const ClassInfo& required = description_.classes[wanted];
    if (!operand.is_virtual()) return fits_physically(operand.reg, info, required);
    const RegisterKind& kind = function_.kind(operand.reg);
    return (operand.subreg == 0 && required.contains_class(kind.reg_class)) ||
           narrow_to(operand, kind, wanted);
  }

  [[gnu::noinline]] bool narrow_to(const Operand& operand, const RegisterKind& kind, ClassId wanted) {
    ClassId own = kind.reg_class != kNoClass ? kind.reg_class : rewriter_->hooks.class_for(function_, kind);
    if (own == kNoClass && function_.text(kind.name) == "_" && operand.subreg == 0 &&
        kind.type.bits() <= description_.classes[wanted].bits) {
      own = description_.common_subclass(wanted, wanted);
    }
    if (own != kNoClass) own = narrowed(own, operand.subreg, wanted);
    if (own != kNoClass) rewriter_->give_class(operand.reg, own);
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

  Rewriter* rewriter_;
  const Function& function_;
  const Subtarget& subtarget_;
  const Description& description_;
  const Instr& instr_;
  std::span<const OperandInfo> infos_;
  Asker asker_;
  std::optional<Illegal>& fault_;
};

}  // namespace

std::optional<Illegal> find_illegal(Rewriter& rewriter, const Instr& instr,
                                    std::span<const Draft::Slot> slots, bool explains) {
  std::optional<Illegal> fault;
  Checker(&rewriter, rewriter.function, instr, explains ? Asker::kExplainer : Asker::kRewriter, fault)
      .run(slots);
  return fault;
}

std::optional<Illegal> find_unencodable(const Function& function, const Instr& instr) {
  std::optional<Illegal> fault;
  Checker(nullptr, function, instr, Asker::kEncoder, fault).run({});
  return fault;
}

}  // namespace remir
