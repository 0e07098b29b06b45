#include "engine/safety/drafting.h"

#include <fmt/core.h>

#include "engine/analysis/effects.h"
#include "engine/match/operands.h"
#include "engine/match/users.h"
#include "engine/mir/printer.h"
#include "engine/safety/to_operand.h"

namespace remir {
namespace {

constexpr uint16_t kFlagsOfAUse = Operand::kKilled | Operand::kUndef | Operand::kRenamable;

Operand implicit_operand(PhysRegId reg, uint16_t flags) {
  return {
      .kind = Operand::kRegister, .flags = static_cast<uint16_t>(flags | Operand::kImplicit), .reg = {reg}};
}

bool lists(const Description& description, const Table<PhysRegId>& registers, Reg reg) {
  return std::ranges::any_of(registers,
                             [&](PhysRegId listed) { return overlap(description, {listed}, reg); });
}

// The draft's implicit operand for the same register and role, or -1.
int implicit_twin(const Match& m, const Draft& draft, const Operand& operand) {
  for (size_t index = draft.instr.explicit_count; operand.is_physical() && index < draft.operands.size();
       ++index) {
    const Operand& twin = draft.operands[index];
    if (twin.is_def() == operand.is_def() && m.rewriter.description.covers(twin.reg.id, operand.reg.id)) {
      // A carry in the upper half of the implicit register would move.
      const Table<RegisterInfo>& registers = m.rewriter.description.registers;
      if (registers[twin.reg.id].units[0] == registers[operand.reg.id].units[0])
        return static_cast<int>(index);
    }
  }
  return -1;
}

void carry_explicit(Match& m, Draft& draft, const Instr& old, int from) {
  const Operand& operand = old.operands[from];
  const OperandInfo* info = operand_info(old, from);
  const int to = carried_index(info, from == 0 && old.results == 1, *draft.instr.info);
  // The rule answers for a source that it names, but no field may be lost unseen.
  const bool is_accounted_for = m.instrs[draft.matched].named[from] && info != nullptr &&
                                (info->kind == OperandKind::kSource || info->kind == OperandKind::kRegister);
  if (to >= 0) {
    draft.operands[to] = operand;
    draft.slots[to] = {.reader = operand.is_def() ? nullptr : draft.edited,
                       .is_filled = true,
                       .is_new = true,
                       .is_stated = true};
  } else if (const int twin = implicit_twin(m, draft, operand); twin >= 0) {
    draft.operands[twin].flags |= operand.flags & (Operand::kDead | Operand::kUndef);
    draft.slots[twin].is_stated = true;
  } else if (!operand.is_def() && !is_accounted_for && (info == nullptr || !is_neutral(*info, operand))) {
    m.refuse("legal.operand", [&] {
      return fmt::format("{} is {}, and {} has no place for it", operand_title(old, from),
                         print_operand(m.function, operand), draft.instr.opcode);
    });
  }
}

void carry_implicit(Match& m, Draft& draft, const Instr& old) {
  const Description& description = m.rewriter.description;
  for (const Operand& operand : old.implicit_operands()) {
    const auto& usual = operand.is_def() ? old.info->implicit_defs : old.info->implicit_uses;
    if (lists(description, usual, operand.reg) || implicit_twin(m, draft, operand) >= 0) continue;
    draft.insert(draft.operands.size(), operand,
                 {.reader = operand.is_def() ? nullptr : draft.edited, .is_filled = true, .is_stated = true});
  }
}

void set_modifier(Draft& draft, ModifierBits bits, bool is_set) {
  int64_t& value = draft.operands[bits.operand].value;
  if (draft.instr.info->operands[bits.operand].kind == OperandKind::kFlag) {
    value = is_set ? 1 : 0;
  } else {
    value = is_set ? value | bits.mask : value & ~int64_t{bits.mask};
  }
  draft.slots[bits.operand].is_new = true;
}

void apply_modifiers(Match& m, Draft& draft, int index) {
  const Draft::Slot slot = draft.slots[index];
  const OperandInfo* info = operand_info(draft.instr, index);
  const auto is_kept = [&](ModifierBits bits) {
    return slot.keeps_modifiers || draft.slots[bits.operand].keeps_modifiers;
  };
  const auto bits_of = [&](ModifierBits bits) -> int64_t {
    if (!bits.exists() || !is_kept(bits)) return 0;
    const int64_t value = draft.operands[bits.operand].value;
    return draft.instr.info->operands[bits.operand].kind == OperandKind::kFlag ? (value != 0 ? bits.mask : 0)
                                                                               : value & bits.mask;
  };
  const bool has_outer_abs = info != nullptr && bits_of(info->abs) != 0;
  const bool toggles = slot.neg && !has_outer_abs;
  if ((toggles && (info == nullptr || !info->neg.exists())) ||
      (slot.abs && (info == nullptr || !info->abs.exists()))) {
    m.refuse("legal.modifier", [&] {
      return fmt::format("{} takes no {}", operand_title(draft.instr, index),
                         toggles && !slot.abs ? "neg" : "abs");
    });
    return;
  }
  if (info == nullptr) return;
  if (info->neg.exists() && (toggles || !is_kept(info->neg))) {
    const int64_t outer = bits_of(info->neg);
    set_modifier(draft, info->neg, toggles && outer == 0);
    // Each half of a packed source toggles by itself.
    if (outer != 0 && outer != info->neg.mask)
      draft.operands[info->neg.operand].value |= ~outer & info->neg.mask;
  }
  if (info->abs.exists() && (slot.abs || !is_kept(info->abs))) set_modifier(draft, info->abs, slot.abs);
}

RegisterKind kind_for_result(Match& m, const Draft& draft, int index) {
  const OperandInfo* info = operand_info(draft.instr, index);
  ClassId wanted = info == nullptr ? kNoClass : info->classes[m.function.subtarget().mode];
  if (wanted != kNoClass) wanted = m.rewriter.description.common_subclass(wanted, wanted);
  return wanted == kNoClass ? RegisterKind{} : m.function.kind_of_class(wanted);
}

// Such code also runs in the lanes that are otherwise inactive, where any other register may be live.
bool runs_in_all_lanes(const Match& m) {
  return std::ranges::any_of(m.root->operands, [&](const Operand& operand) {
    return operand.is_def() && operand.is_physical() &&
           m.rewriter.hooks.is_per_lane(m.function, operand.reg) && is_reserved(m.function, operand.reg);
  });
}

bool is_free(Match& m, Reg reg) {
  Rewriter& rewriter = m.rewriter;
  if (rewriter.hooks.is_per_lane(m.function, reg) && runs_in_all_lanes(m)) return false;
  const auto aliases = [&](Reg other) { return overlap(rewriter.description, reg, other); };
  const auto mentions = [&](const Instr& instr) {
    return std::ranges::any_of(instr.operands, aliases, &Operand::reg);
  };
  return std::ranges::none_of(m.fresh_registers, aliases) &&
         std::ranges::none_of(m.instrs, [&](const Matched& line) { return mentions(*line.instr); }) &&
         std::ranges::none_of(m.placed, [&](const Draft* draft) { return mentions(draft->instr); }) &&
         !is_reserved(m.function, reg) && is_scratch(m.function, reg.id) &&
         !rewriter.physical().is_live_before(*m.root, reg) &&
         !rewriter.physical().is_live_after(*m.root, reg);
}

}  // namespace

void start_draft(Draft& draft, const OpcodeInfo& opcode) {
  draft.instr = {.info = &opcode,
                 .opcode = opcode.name.view(),
                 .results = opcode.results,
                 .explicit_count = static_cast<uint16_t>(opcode.operands.size())};
  draft.next_use = opcode.results;
  const size_t count = opcode.operands.size() + opcode.implicit_defs.size() + opcode.implicit_uses.size();
  draft.operands.resize(count);
  draft.slots.assign(count, {.is_filled = true, .is_new = true});
  Operand* operand = draft.operands.data();
  Draft::Slot* slot = draft.slots.data();
  for (const OperandInfo& info : opcode.operands) {
    *operand++ = info.kind == OperandKind::kRegister ? Operand::use({info.neutral_register})
                                                     : Operand::immediate(info.neutral);
    slot++->is_filled = info.has_neutral || info.is_part_of_value;
  }
  for (const PhysRegId reg : opcode.implicit_defs) *operand++ = implicit_operand(reg, Operand::kDef);
  for (const PhysRegId reg : opcode.implicit_uses) *operand++ = implicit_operand(reg, 0);
  draft.sync();
}

void start_edit(Match& m, Draft& draft, size_t matched, const OpcodeInfo& opcode) {
  Instr& old = *m.instrs[matched].instr;
  draft.edited = &old;
  draft.matched = matched;
  draft.has_memory = true;
  if (&opcode == old.info) {
    draft.instr = old;
    draft.operands.assign(old.operands.begin(), old.operands.end());
    draft.slots.resize(old.operands.size());
    Draft::Slot* slot = draft.slots.data();
    for (const Operand& operand : old.operands) {
      slot->reader = operand.is_def() ? nullptr : &old;
      slot->is_filled = slot->is_stated = true;
      ++slot;
    }
    draft.sync();
    return;
  }
  start_draft(draft, opcode);
  draft.instr.memory = old.memory;
  for (int index = 0; index < old.explicit_count; ++index) carry_explicit(m, draft, old, index);
  carry_implicit(m, draft, old);
}

void fill(Match& m, Draft& draft, int index, const Bound& value) {
  const OperandInfo* info = operand_info(draft.instr, index);
  const bool is_result = index < draft.instr.results;
  Operand operand = value.operand;
  operand.tied_to = draft.operands[index].tied_to;
  if (is_result) {
    if (!operand.is_reg() || value.neg || value.abs) {
      m.refuse("legal.operand", [&] { return operand_title(draft.instr, index) + " must be a register"; });
      return;
    }
    operand.flags =
        (operand.flags & (Operand::kRenamable | (operand.subreg != 0 ? Operand::kUndef : 0))) | Operand::kDef;
    if (info != nullptr && info->is_early_clobber) operand.flags |= Operand::kEarlyClobber;
  } else {
    operand.flags &= operand.is_def() ? uint16_t{Operand::kRenamable} : kFlagsOfAUse;
  }
  if (info != nullptr && info->kind == OperandKind::kSource && !is_result) {
    const std::span<Operand> explicit_operands(draft.operands.data(), draft.instr.explicit_count);
    if (const std::optional<Illegal> illegal =
            m.rewriter.hooks.write_source(*draft.instr.info, explicit_operands, index, operand)) {
      m.refuse("legal." + std::string(illegal->label), [&] { return illegal->reason; });
    }
  } else {
    draft.operands[index] = operand;
  }
  Draft::Slot& slot = draft.slots[index];
  slot = {.reader = is_result ? nullptr : value.reader,
          .writer = value.writer,
          .is_filled = true,
          .is_new = true,
          .is_stated = true,
          .is_set = true,
          .keeps_modifiers = slot.keeps_modifiers || (info != nullptr && info->owner >= 0),
          .neg = value.neg,
          .abs = value.abs,
          .overwrites = value.overwrites};
  if (value.awaits_class && is_result)
    draft.operands[index].reg = fresh_register(m, kind_for_result(m, draft, index));
}

void finish_draft(Match& m, Draft& draft) {
  for (int index = 0, end = draft.instr.explicit_count; index < end; ++index) {
    const Draft::Slot& slot = draft.slots[index];
    if (slot.is_filled && !slot.is_set) continue;
    if (m.is_refused) return;
    if (index < draft.instr.results && !slot.is_filled)
      fill(m, draft, index, {.operand = Operand::use({}), .awaits_class = true});
    if (!slot.is_filled) {
      m.refuse("legal.operand", [&] { return operand_title(draft.instr, index) + " is not given"; });
    } else if (const OperandInfo* info = operand_info(draft.instr, index);
               index >= draft.instr.results && (info == nullptr || info->owner < 0)) {
      apply_modifiers(m, draft, index);
    }
  }
}

Reg fresh_register(Match& m, const RegisterKind& kind) {
  if (kind.reg_class == kNoClass && kind.type.text == 0) {
    m.refuse("legal.class", [] {
      return std::string("a new register needs a class or a type here, as in %t:CLASS or %t(s32)");
    });
    return {};
  }
  if (kind.reg_class == kNoClass || !m.rewriter.is_allocated())
    return m.fresh_registers.emplace_back(m.function.new_register(kind));
  const ClassInfo& reg_class = m.rewriter.description.classes[kind.reg_class];
  for (const PhysRegId member : reg_class.members) {
    if (is_free(m, {member})) return m.fresh_registers.emplace_back(Reg{member});
  }
  m.refuse("free_register",
           [&] { return fmt::format("no register of class {} is free here", reg_class.name.view()); });
  return {};
}

bool is_copy_to_itself(const Match& m, const Draft& draft) {
  return draft.forwards && draft.operands[0].is_physical() &&
         draft.operands[0].same_value(draft.operands[1]) && !has_symbol(m.function, *m.root);
}

Draft* draft_move(Match& m, const Bound& to, const Bound& from) {
  const Description& description = m.rewriter.description;
  const OpcodeInfo* opcode = &description.opcode(Common::kCopy);
  if (!from.operand.is_reg()) {
    const Reg reg = to.operand.reg;
    const ClassId reg_class = class_of(m.rewriter, to.operand);
    const bool is_generic = reg.is_virtual() && m.function.kind(reg).reg_class == kNoClass;
    opcode = is_generic              ? &description.opcode(Common::kConstant)
             : reg_class == kNoClass ? nullptr
                                     : m.rewriter.hooks.move_into(m.function.subtarget(), reg_class);
  }
  if (from.operand.is_physical() && !from.operand.same_value(to.operand) && m.rewriter.may_be_expanded()) {
    const OpcodeInfo* move =
        m.rewriter.hooks.move_into(m.function.subtarget(), class_of(m.rewriter, to.operand));
    if (move != nullptr) opcode = move;
  }
  if (opcode == nullptr) {
    m.refuse("legal.operand",
             [&] { return "no one move puts a constant in " + print_operand(m.function, to.operand); });
    return nullptr;
  }
  Draft& draft = *m.draft(m.new_draft());
  start_draft(draft, *opcode);
  fill(m, draft, 0, to);
  const auto source = std::ranges::find(draft.slots, false, &Draft::Slot::is_filled) - draft.slots.begin();
  const Value value =
      from.operand.is_imm() && opcode->is(kGeneric) ? Value::integer(from.operand.value) : m.keep(from);
  if (const std::optional<Bound> operand = m.is_refused ? std::nullopt : to_operand(m, draft, source, value))
    fill(m, draft, source, *operand);
  finish_draft(m, draft);
  return m.is_refused ? nullptr : &draft;
}

}  // namespace remir
