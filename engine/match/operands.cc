#include "engine/match/operands.h"

namespace remir {
namespace {

// Far more than compilers make, and it keeps a look at an operand constant in time.
constexpr int kMaxConstantSteps = 48;

uint64_t low_bits(uint64_t value, unsigned bits) {
  return bits >= 64 ? value : value & ((uint64_t{1} << bits) - 1);
}

// Whether a short walk back from `at` comes to `stop` without passing what may write `reg`.
bool is_unwritten_since(const Rewriter& rewriter, const Instr& at, const Instr* stop, Reg reg) {
  const Instr* reached = at.previous;
  for (int steps = 0; steps < kNearby && reached != stop && reached != nullptr; ++steps)
    reached = reached->previous;
  if (reached != stop) return false;
  std::vector<Resource> written;
  for (const Instr* before = at.previous; before != stop; before = before->previous) {
    // Most of these walks pass nothing but the copies of a function's arguments.
    if (before->operands.size() == 2 && before->info != nullptr && before->is(Common::kCopy) &&
        before->operands[0].is_virtual())
      continue;
    written.clear();
    list_effects(rewriter.function, *before, Access::kWrite, written);
    for (const Resource resource : written) {
      if (may_touch(rewriter.function, resource, reg.id)) return false;
    }
  }
  return true;
}

class ConstantFinder {
 public:
  ConstantFinder(Rewriter& rewriter, std::vector<Instr*>* passed) : rewriter_(rewriter), passed_(passed) {}

  std::optional<uint64_t> find(const Instr& first_user, const Operand& first, unsigned offset,
                               unsigned bits) {
    const Function& function = rewriter_.function;
    const Instr* user = &first_user;
    Operand of_hook;
    for (const Operand* operand = &first;;) {
      if (is_literal(*operand)) {
        if (offset + bits > 64) return std::nullopt;
        return low_bits(static_cast<uint64_t>(operand->value) >> offset, bits);
      }
      const Instr* def = step_to_definition(*user, *operand, offset);
      if (def == nullptr) return std::nullopt;
      const int from = move_source(*def);
      if (from < 0) return defined_by(*def, offset, bits);
      operand = &def->operands[from];
      if (operand->is_physical()) operand = &(of_hook = read_operand(rewriter_, *def, from));
      const unsigned width = function.bits(def->operands[0]);
      // A copy between widths converts, as between a lane mask and a truth value.
      if (offset + bits > width || (operand->is_reg() && function.bits(*operand) != width))
        return std::nullopt;
      user = def;
    }
  }

 private:
  // Null unless it passes constants. `offset` becomes one in the whole result.
  const Instr* step_to_definition(const Instr& user, const Operand& operand, unsigned& offset) {
    if (!operand.is_reg() || operand.has(Operand::kUndef) || ++steps_ > kMaxConstantSteps) return nullptr;
    Instr* def = definition_of(rewriter_, user, operand.reg);
    if (def == nullptr || def->results != 1 || !passes_constants(*def)) return nullptr;
    const Operand& result = def->operands[0];
    if (result.reg != operand.reg || result.subreg != 0) return nullptr;
    if (operand.subreg != 0) {
      if (operand.subreg >= rewriter_.description.subregs.size()) return nullptr;
      offset += rewriter_.description.subregs[operand.subreg].offset;
    }
    if (passed_ != nullptr && result.is_physical()) passed_->push_back(def);
    return def;
  }

  // `def` is no move.
  std::optional<uint64_t> defined_by(const Instr& def, unsigned offset, unsigned bits) {
    if (def.is(Common::kConstant, Common::kFloatConstant)) return find(def, def.operands[1], offset, bits);
    if (!def.is(Common::kRegSequence)) return std::nullopt;
    if (const int input = sequence_input(rewriter_.description, def, offset, bits); input >= 0) {
      return find(def, def.operands[input], offset, bits);
    }
    if (bits < 32) return std::nullopt;
    const std::optional<uint64_t> low = defined_by(def, offset, bits / 2);
    const std::optional<uint64_t> high = low ? defined_by(def, offset + bits / 2, bits / 2) : std::nullopt;
    return high ? std::optional(*low | *high << bits / 2) : std::nullopt;
  }

  Rewriter& rewriter_;
  std::vector<Instr*>* passed_;
  int steps_ = 0;
};

}  // namespace

const Instr* write_between(Rewriter& rewriter, const Instr& from, const Instr& to, Reg reg) {
  if (is_stable(rewriter, reg) || (reg.is_physical() && is_unwritten_since(rewriter, to, &from, reg)))
    return nullptr;
  rewriter.has_looked_far = true;
  if (!reg.is_virtual()) return rewriter.physical().write_between(from, to, reg);
  if (from.block != to.block) return rewriter.function.any_def(reg);
  if (rewriter.function.def_count(reg) > kNearby) {
    // A walk is the shorter way, unless it passes more instructions than there are definitions.
    const Instr* at = from.next;
    for (uint32_t left = rewriter.function.def_count(reg); left != 0 && at != nullptr;
         --left, at = at->next) {
      if (at == &to) return nullptr;
      if (at->order < to.order && writes(rewriter.description, *at, reg)) return at;
    }
  }
  for (const Instr* def : rewriter.function.defs(reg)) {
    if (def->block == to.block && def->order > from.order && def->order < to.order) return def;
  }
  return nullptr;
}

Instr* physical_definition_of(Rewriter& rewriter, const Instr& user, Reg reg) {
  if (is_stable(rewriter, reg) || is_unwritten_since(rewriter, user, nullptr, reg)) return nullptr;
  const auto only_keeps_books = [&](const Instr& instr) {
    return instr.is(kMove) && !instr.in_bundle && !really_writes(rewriter.function, instr, reg) &&
           !rewriter.hooks.is_pinned(rewriter.function, instr) && writes(rewriter.description, instr, reg);
  };
  Instr* def = rewriter.physical().last_write_before(user, reg);
  for (int passed = 0; def != nullptr && only_keeps_books(*def); ++passed)
    def = passed < kNearby ? rewriter.physical().last_write_before(*def, reg) : nullptr;
  if (def == nullptr || def->info == nullptr || def->in_bundle || rewriter.hooks.writes_conditionally(*def))
    return nullptr;
  const Reg lanes = rewriter.hooks.lane_mask_register(rewriter.function.subtarget());
  const auto is_mask = [&](PhysRegId used) { return overlap(rewriter.description, {used}, lanes); };
  // What a scalar instruction makes of the mask, as it changes it, holds in all lanes.
  const bool is_masked =
      rewriter.hooks.is_per_lane(rewriter.function, reg) ||
      (std::ranges::any_of(def->info->implicit_uses, is_mask) && rewriter.hooks.runs_per_lane(*def));
  if (is_masked && (really_writes(rewriter.function, *def, lanes) ||
                    write_between(rewriter, *def, user, lanes) != nullptr))
    return nullptr;
  return def;
}

int move_source(const Instr& instr) {
  if (!instr.is(kMove) || instr.results != 1) return -1;
  const bool is_plain = instr.explicit_count == 2 && instr.info->operands.size() == 2 &&
                        !instr.info->operands[1].has_neutral && !instr.info->operands[1].is_part_of_value;
  int source = is_plain ? 1 : -1;
  for (int index = 1; !is_plain && index < instr.explicit_count; ++index) {
    const OperandInfo* info = operand_info(instr, index);
    if (info != nullptr && (info->is_part_of_value || is_neutral(*info, instr.operands[index]))) continue;
    if (source >= 0 || (info != nullptr && info->has_neutral)) return -1;
    source = index;
  }
  // Any other implicit operand may mean an indexed move.
  const std::span<Operand> implicit = instr.implicit_operands();
  if (implicit.empty()) return source;
  const size_t usual = instr.info->implicit_uses.size() + (instr.is(Common::kCopy) ? 1 : 0);
  return implicit.size() > usual || std::ranges::any_of(implicit, &Operand::is_def) ? -1 : source;
}

const SubRegInfo* sequence_place(const Description& description, const Instr& sequence, int input) {
  if (input + 1 >= sequence.explicit_count) return nullptr;
  const Operand& where = sequence.operands[input + 1];
  const auto subreg = static_cast<size_t>(where.is_imm() ? where.value : where.subreg);
  return subreg == 0 || subreg >= description.subregs.size() ? nullptr : &description.subregs[subreg];
}

int sequence_input(const Description& description, const Instr& sequence, unsigned& offset, unsigned bits) {
  for (int index = 1; index + 1 < sequence.explicit_count; index += 2) {
    const SubRegInfo* part = sequence_place(description, sequence, index);
    if (part == nullptr || part->offset > offset || offset + bits > part->offset + part->bits) continue;
    offset -= part->offset;
    return index;
  }
  return -1;
}

std::optional<uint64_t> constant_of(Rewriter& rewriter, const Instr& user, const Operand& operand,
                                    unsigned bits, std::vector<Instr*>* passed) {
  if (bits == 0 || bits > 64) return std::nullopt;
  return ConstantFinder(rewriter, passed).find(user, operand, 0, bits);
}

ClassId class_of(const Rewriter& rewriter, const Operand& operand) {
  const Description& description = rewriter.description;
  if (operand.is_physical())
    return operand.reg.id < description.registers.size()
               ? description.registers[operand.reg.id].smallest_class
               : kNoClass;
  if (!operand.is_virtual()) return kNoClass;
  const RegisterKind& kind = rewriter.function.kind(operand.reg);
  const ClassId whole =
      kind.reg_class != kNoClass ? kind.reg_class : rewriter.hooks.class_for(rewriter.function, kind);
  return whole == kNoClass || operand.subreg == 0 ? whole : description.class_of_part(whole, operand.subreg);
}

}  // namespace remir
