#include "engine/rewrite/operands.h"

#include <array>

namespace remir {
namespace {

// Far more than compilers make, and it keeps a look at an operand constant in time.
constexpr int kMaxConstantSteps = 48;

uint64_t low_bits(uint64_t value, unsigned bits) {
  return bits >= 64 ? value : value & ((uint64_t{1} << bits) - 1);
}

bool is_described(const Description& description, Reg reg) {
  return reg.is_physical() && reg.id < description.registers.size();
}

// Whether a short walk back from `at` comes to `stop` without passing what may write `reg`.
bool is_unwritten_since(const Rewriter& rewriter, const Instr& at, const Instr* stop, Reg reg) {
  const Instr* reached = at.previous;
  for (int steps = 0; steps < kNearby && reached != stop && reached != nullptr; ++steps)
    reached = reached->previous;
  if (reached != stop) return false;
  std::vector<Reg> hidden_defs;
  std::vector<Reg> hidden_uses;
  for (const Instr* before = at.previous; before != stop; before = before->previous) {
    if (before->info == nullptr || before->is(kCall | kHasSideEffects | kMayStore) ||
        !before->info->hidden_defs.empty())
      return false;
    const bool lists_all = before->operands.size() >= before->explicit_count +
                                                          before->info->implicit_defs[0].size() +
                                                          before->info->implicit_uses[0].size();
    rewriter.hooks.hidden_effects(rewriter.function, *before, hidden_defs, hidden_uses);
    if (!lists_all || !hidden_defs.empty() || writes(rewriter.description, *before, reg)) return false;
  }
  return true;
}

class ConstantFinder {
 public:
  ConstantFinder(Rewriter& rewriter, std::vector<Instr*>* passed) : rewriter_(rewriter), passed_(passed) {}

  std::optional<uint64_t> find(const Instr& user, const Operand& operand, unsigned offset, unsigned bits) {
    if (operand.is_imm() || operand.kind == Operand::kTypedInteger || operand.kind == Operand::kTypedFloat) {
      if (offset + bits > 64) return std::nullopt;
      return low_bits(static_cast<uint64_t>(operand.value) >> offset, bits);
    }
    if (!operand.is_reg() || operand.has(Operand::kUndef) || ++steps_ > kMaxConstantSteps)
      return std::nullopt;
    Instr* def = definition_of(rewriter_, user, operand.reg);
    if (def == nullptr || def->results != 1 || !passes_constants(*def)) return std::nullopt;
    const Operand& result = def->operands[0];
    if (result.reg != operand.reg || result.subreg != 0) return std::nullopt;
    if (operand.subreg != 0) {
      if (operand.subreg >= rewriter_.description.subregs.size()) return std::nullopt;
      offset += rewriter_.description.subregs[operand.subreg].offset;
    }
    if (passed_ != nullptr && result.is_physical()) passed_->push_back(def);
    return defined_by(*def, offset, bits);
  }

 private:
  std::optional<uint64_t> defined_by(const Instr& def, unsigned offset, unsigned bits) {
    const Function& function = rewriter_.function;
    if (const int from = move_source(def); from >= 0) {
      const Operand source = read_operand(rewriter_, def, from);
      const unsigned width = function.bits(def.operands[0]);
      // A copy between widths converts, as between a lane mask and a truth value.
      if (offset + bits > width || (source.is_reg() && function.bits(source) != width)) return std::nullopt;
      return find(def, source, offset, bits);
    }
    if (def.opcode == "G_CONSTANT" || def.opcode == "G_FCONSTANT")
      return find(def, def.operands[1], offset, bits);
    if (def.opcode != "REG_SEQUENCE") return std::nullopt;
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

int find_operand(const OpcodeInfo& opcode, std::string_view name) {
  struct Entry {
    const OpcodeInfo* opcode;
    const char* name;
    uint32_t length;
    int index;
  };
  thread_local std::array<Entry, 1024> cache;
  Entry& entry =
      cache[(opcode.id * 31 + reinterpret_cast<uintptr_t>(name.data()) * 0x9e3779b1 / 4096) % cache.size()];
  if (entry.opcode != &opcode || entry.name != name.data() || entry.length != name.size()) {
    entry = {&opcode, name.data(), static_cast<uint32_t>(name.size()), opcode.operand_index(name)};
  }
  return entry.index;
}

bool is_neutral(const OperandInfo& info, const Operand& operand) {
  if (!info.has_neutral) return false;
  if (operand.is_reg()) return info.kind == OperandKind::kRegister && operand.reg.id == info.neutral_register;
  if (!operand.is_imm()) return false;
  return info.kind == OperandKind::kFlag ? (operand.value != 0) == (info.neutral != 0)
                                         : operand.value == info.neutral;
}

int commuted_index(const OpcodeInfo& opcode, int index) {
  const auto [first, second] = opcode.commutes;
  if (index == first || index == second) return first + second - index;
  if (index >= static_cast<int>(opcode.operands.size())) return index;
  const int8_t owner = opcode.operands[index].owner;
  if (owner != first && owner != second) return index;
  const auto owned_by = [&](int source, int end) {
    return std::count_if(opcode.operands.begin(), opcode.operands.begin() + end,
                         [&](const OperandInfo& info) { return info.owner == source; });
  };
  for (int other = 0; other < static_cast<int>(opcode.operands.size()); ++other) {
    const int partner = first + second - owner;
    if (opcode.operands[other].owner == partner && owned_by(partner, other) == owned_by(owner, index))
      return other;
  }
  return -1;
}

Operand read_operand(const Rewriter& rewriter, const Instr& instr, int index) {
  const OperandInfo* info = instr.operands[index].is_physical() ? operand_info(instr, index) : nullptr;
  return info != nullptr && info->kind == OperandKind::kSource ? rewriter.hooks.read_source(instr, index)
                                                               : instr.operands[index];
}

bool overlap(const Description& description, Reg first, Reg second) {
  if (first == second) return first != Reg{};
  return is_described(description, first) && is_described(description, second) &&
         description.overlap(first.id, second.id);
}

bool writes(const Description& description, const Instr& instr, Reg reg) {
  return std::ranges::any_of(instr.operands, [&](const Operand& operand) {
    return operand.is_def() && overlap(description, operand.reg, reg);
  });
}

bool reads(const Description& description, const Instr& instr, Reg reg) {
  return std::ranges::any_of(instr.operands, [&](const Operand& operand) {
    return operand.is_use() && overlap(description, operand.reg, reg);
  });
}

bool is_stable(const Rewriter& rewriter, Reg reg) {
  if (reg.is_virtual()) return rewriter.function.def_count(reg) <= 1;
  return reg == Reg{} ||
         (is_described(rewriter.description, reg) && rewriter.description.registers[reg.id].is_constant);
}

const Instr* write_between(Rewriter& rewriter, const Instr& from, const Instr& to, Reg reg) {
  if (is_stable(rewriter, reg) || (reg.is_physical() && is_unwritten_since(rewriter, to, &from, reg)))
    return nullptr;
  rewriter.has_looked_far = true;
  if (!reg.is_virtual()) return rewriter.physical().write_between(from, to, reg);
  if (from.block == to.block && rewriter.function.def_count(reg) > kNearby) {
    // A walk is the shorter way, unless it passes more instructions than there are definitions.
    const Instr* at = from.next;
    for (uint32_t left = rewriter.function.def_count(reg); left != 0 && at != nullptr;
         --left, at = at->next) {
      if (at == &to) return nullptr;
      if (at->order < to.order && writes(rewriter.description, *at, reg)) return at;
    }
  }
  for (const Instr* def : rewriter.function.defs(reg)) {
    if (from.block != to.block ||
        (def->block == to.block && def->order > from.order && def->order < to.order))
      return def;
  }
  return nullptr;
}

Instr* definition_of(Rewriter& rewriter, const Instr& user, Reg reg) {
  if (reg.is_virtual()) {
    Instr* def = rewriter.function.only_def(reg);
    rewriter.has_looked_far |= def == nullptr;
    if (def == nullptr || user.is(kPhi)) return def;
    const bool comes_first = def->block == user.block ? def->order < user.order
                                                      : rewriter.is_ssa() || rewriter.precedes(*def, user);
    return comes_first ? def : nullptr;
  }
  if (is_stable(rewriter, reg) || is_unwritten_since(rewriter, user, nullptr, reg)) return nullptr;
  Instr* def = rewriter.physical().last_write_before(user, reg);
  if (def == nullptr || def->info == nullptr || def->in_bundle || rewriter.hooks.writes_conditionally(*def))
    return nullptr;
  const Reg lanes = rewriter.hooks.lane_mask_register(rewriter.function.subtarget());
  const bool is_masked =
      rewriter.hooks.is_per_lane(rewriter.function, reg) || reads(rewriter.description, *def, lanes);
  if (is_masked &&
      (writes(rewriter.description, *def, lanes) || write_between(rewriter, *def, user, lanes) != nullptr))
    return nullptr;
  return def;
}

int move_source(const Instr& instr) {
  if (!instr.is(kMove) || instr.results != 1) return -1;
  int source = -1;
  for (int index = 1; index < instr.explicit_count; ++index) {
    const OperandInfo* info = operand_info(instr, index);
    if (info != nullptr && (info->is_part_of_value || is_neutral(*info, instr.operands[index]))) continue;
    if (source >= 0 || (info != nullptr && info->has_neutral)) return -1;
    source = index;
  }
  // Any other implicit operand may mean an indexed move.
  const size_t usual = instr.info->implicit_uses[0].size() + (instr.opcode == "COPY" ? 1 : 0);
  const std::span<Operand> implicit = instr.implicit_operands();
  return implicit.size() > usual || std::ranges::any_of(implicit, &Operand::is_def) ? -1 : source;
}

int sequence_input(const Description& description, const Instr& sequence, unsigned& offset, unsigned bits) {
  for (int index = 1; index + 1 < sequence.explicit_count; index += 2) {
    const Operand& where = sequence.operands[index + 1];
    const auto subreg = static_cast<size_t>(where.is_imm() ? where.value : where.subreg);
    if (subreg == 0 || subreg >= description.subregs.size()) continue;
    const SubRegInfo& part = description.subregs[subreg];
    if (part.offset > offset || offset + bits > part.offset + part.bits) continue;
    offset -= part.offset;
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

unsigned read_width(const Function& function, const Operand& operand, ValueType type) {
  if (type.bits() != 0) return type.bits();
  if (operand.is_reg()) return function.bits(operand);
  return operand.bits != 0 ? operand.bits : 64;
}

}  // namespace remir
