#include <fmt/core.h>

#include "engine/builtins/builtins.h"
#include "engine/expr/ops.h"
#include "engine/match/operands.h"
#include "engine/safety/drafting.h"
#include "engine/safety/to_operand.h"

namespace remir::builtins {
namespace {

Value unknown(Match& m, std::string_view what) {
  m.is_known({}, what);
  return {};
}

const OpcodeInfo* find_opcode(Match& m, In name) {
  const OpcodeInfo* info = m.rewriter.description.find_opcode(name.as_name());
  if (info != nullptr) return info;
  m.refuse("legal.opcode", [&] {
    return "there is no opcode " +
           (name.kind() == Value::kWord ? std::string(name.as_word()) : m.describe(name));
  });
  return nullptr;
}

// Null after a refusal, so that each step of an emit does nothing then.
Draft* open(Match& m, In draft) { return m.is_refused ? nullptr : m.draft(draft); }

std::optional<RegisterKind> kind_named(Match& m, In class_or_bank, In type) {
  RegisterKind kind{.name = m.function.intern("_")};
  if (class_or_bank.kind() == Value::kWord) {
    const Name name = class_or_bank.as_name();
    const Description& description = m.rewriter.description;
    const ClassId reg_class = description.find_class(name, m.function.subtarget().mode);
    if (type.is_defined() && (name == "_" || description.is_bank(name))) {
      kind.name = m.function.intern(name.text);
    } else if (reg_class != kNoClass && description.classes[reg_class].is_allocatable) {
      kind = m.function.kind_of_class(m.rewriter.hooks.class_to_make(m.function.subtarget(), reg_class));
    } else {
      m.refuse("legal.class",
               [&] { return fmt::format("{} is no class that a virtual register can have", name.text); });
      return std::nullopt;
    }
  }
  if (type.kind() == Value::kWord) kind.type = m.function.type_named(type.as_word());
  return kind;
}

void put(Match& m, Draft& draft, int index, In value) {
  const std::optional<Bound> operand = to_operand(m, draft, index, value);
  if (!operand) return;
  if (operand->awaits_class && index >= draft.instr.results) {
    unknown(m, operand_title(draft.instr, index));
    return;
  }
  fill(m, draft, index, *operand);
  if (operand->awaits_class) *m.bound(value) = {.operand = Operand::use(draft.operands[index].reg)};
}

// The index in the draft of what the rule means by `key`, or -1.
int index_in(Match& m, Draft& draft, In key) {
  if (draft.edited == nullptr) return Matched{.instr = &draft.instr}.index_of(key);
  const Matched& line = m.instrs[draft.matched];
  const int old = line.index_of(key);
  int index = old;
  if (draft.instr.info != line.instr->info) {
    const OperandInfo* info = old < 0 ? nullptr : operand_info(*line.instr, old);
    index = Matched{.instr = &draft.instr}.index_of(info == nullptr ? key : Value::word(info->name));
  }
  const OperandInfo* info = old < 0 || index < 0 ? nullptr : operand_info(*line.instr, old);
  if (info != nullptr) {
    // Modifiers that the pattern looked at by themselves are the rule's to change.
    draft.slots[index].keeps_modifiers |= line.bare[old];
    const OperandInfo* now = operand_info(draft.instr, index);
    for (const auto modifier : {&OperandInfo::neg, &OperandInfo::abs}) {
      if ((info->*modifier).exists() && (now->*modifier).exists() && line.named[(info->*modifier).operand]) {
        draft.slots[(now->*modifier).operand].keeps_modifiers = true;
      }
    }
  }
  return index;
}

template <class Action>
Value for_each_item(Match& m, In draft, In anything, Action action) {
  const size_t count = m.list(anything) == nullptr ? 1 : m.list(anything)->size();
  for (size_t index = 0; index < count; ++index) {
    if (Draft* held = open(m, draft))
      action(*held, m.list(anything) == nullptr ? anything : Value((*m.list(anything))[index]));
  }
  return draft;
}

bool make_room(Match& m, Draft& draft, int index, bool is_allowed) {
  if (!is_allowed || draft.instr.explicit_count == UINT16_MAX) {
    return m.refuse("legal.operand",
                    [&] { return fmt::format("{} has no place for so many operands", draft.instr.opcode); });
  }
  draft.insert(index, {}, {});
  ++draft.instr.explicit_count;
  return true;
}

Value cell(Match& m, In name, In reg_class, In indices, bool is_write) {
  CellKey key{name.as_word()};
  for (const Value& index : *m.list(indices)) {
    if (index.kind() != Value::kInt && index.kind() != Value::kBits) return unknown(m, "a cell's index");
    key.indices.push_back(static_cast<int64_t>(index.low()));
  }
  if (m.rewriter.step->strategy != Strategy::kOnce) {
    m.refuse("cell", [] { return std::string("cells are only for a `once` step"); });
  }
  const std::optional<RegisterKind> kind = m.is_refused ? std::nullopt : kind_named(m, reg_class, {});
  if (!kind) return {};
  Cells& cells = m.rewriter.cells;
  return m.keep(
      Bound{.operand = Operand::use(is_write ? cells.write(m.function, *m.root->block, key, *kind)
                                             : cells.read(m.function, *m.root->block, key, *kind))});
}

void add_line(Match& m, Draft& draft) {
  m.placed.push_back(&draft);
  m.rewriter.cells.end_line();
}

}  // namespace

Value build(Match& m, In opcode, In flags) {
  const OpcodeInfo* info = m.is_refused ? nullptr : find_opcode(m, opcode);
  if (info == nullptr) return {};
  const Value draft = m.new_draft();
  start_draft(*m.draft(draft), *info);
  m.draft(draft)->stated_flags = flags.low();
  return draft;
}

Value edit(Match& m, In instr, In opcode, In flags) {
  if (m.is_refused || m.matched(instr) == nullptr) return unknown(m, "the instruction to edit");
  const OpcodeInfo* info = opcode.is_defined() ? find_opcode(m, opcode) : m.instr(instr)->info;
  if (info == nullptr) return {};
  const Value draft = m.new_draft();
  start_edit(m, *m.draft(draft), m.matched(instr) - m.instrs.data(), *info);
  m.draft(draft)->stated_flags =
      flags.as_signed() < 0 ? m.instr(instr)->flags & ~kFastMathFlags : flags.low();
  return draft;
}

Value required(Match& m, In anything) { return m.is_known(anything), anything; }

Value fresh(Match& m, In class_or_bank, In type) {
  if (!class_or_bank.is_defined() && !type.is_defined())
    return m.keep(Bound{.operand = Operand::use({}), .awaits_class = true});
  const std::optional<RegisterKind> kind = m.is_refused ? std::nullopt : kind_named(m, class_or_bank, type);
  return kind ? m.keep(Bound{.operand = Operand::use(fresh_register(m, *kind))}) : Value();
}

Value reclassed(Match& m, In value, In class_or_bank, In type) {
  if (m.is_refused || m.bound(value) == nullptr) return value;
  if (m.bound(value)->awaits_class) {
    const Value made = fresh(m, class_or_bank, type);
    if (!m.is_refused) *m.bound(value) = *m.bound(made);
    return value;
  }
  const Reg reg = m.bound(value)->operand.reg;
  if (!reg.is_virtual()) return value;
  const RegisterKind old = m.function.kind(reg);
  const Value kept_type =
      type.is_defined() || old.type.text == 0 ? type : Value::word(m.function.text(old.type.text));
  const Value kept_class =
      class_or_bank.is_defined() ? class_or_bank : Value::word(m.function.text(old.name));
  const std::optional<RegisterKind> kind = kind_named(m, kept_class, kept_type);
  if (!kind || (kind->name == old.name && kind->type.text == old.type.text)) return value;
  if (kind->reg_class != kNoClass) {
    m.rewriter.give_class(reg, kind->reg_class);
  } else {
    m.function.set_kind(reg, *kind);
  }
  m.reclassed_registers.push_back(reg);
  return value;
}

Value overwritten(Match& m, In value) {
  if (m.bound(value) == nullptr) return {};
  Bound bound = *m.bound(value);
  return bound.overwrites = true, m.keep(bound);
}

Value as_undef(Match& m, In value) {
  if (m.bound(value) == nullptr) return {};
  Bound bound = *m.bound(value);
  return bound.operand.flags |= Operand::kUndef, m.keep(bound);
}

Value define(Match& m, In draft, In value) {
  return for_each_item(m, draft, value, [&](Draft& held, In item) {
    const int index = held.next_result++;
    if (index == held.instr.results) {
      if (!make_room(m, held, index, held.instr.is(kVariadicResults))) return;
      ++held.instr.results;
      ++held.next_use;
    }
    put(m, held, index, item);
  });
}

Value set(Match& m, In draft, In key, In anything) {
  Draft* held = open(m, draft);
  if (held == nullptr) return {};
  const int index = index_in(m, *held, key);
  if (index >= 0) return put(m, *held, index, anything), draft;
  m.refuse("legal.operand", [&] {
    return fmt::format("{} has no operand {}", held->instr.opcode,
                       key.kind() == Value::kWord ? std::string(key.as_word()) : m.describe(key));
  });
  return {};
}

Value set_if_present(Match& m, In draft, In key, In anything) {
  Draft* held = open(m, draft);
  if (held == nullptr || !anything.is_defined()) return draft;
  const bool is_nothing = anything.kind() == Value::kWord
                              ? anything.as_word() == "none"
                              : anything.kind() != Value::kHandle && anything.raw() == 0;
  return is_nothing && index_in(m, *held, key) < 0 ? draft : set(m, draft, key, anything);
}

Value append(Match& m, In draft, In anything) {
  return for_each_item(m, draft, anything, [&](Draft& held, In item) {
    const int index = held.next_use++;
    // A call's register mask follows its operands.
    if (index < held.instr.explicit_count || make_room(m, held, index, held.instr.is(kVariadic | kCall)))
      put(m, held, index, item);
  });
}

Value add_implicit(Match& m, In draft, In value, In is_def) {
  return for_each_item(m, draft, value, [&](Draft& held, In item) {
    const Bound* bound = m.bound(item);
    if (bound == nullptr || !bound->operand.is_reg() || bound->awaits_class) {
      unknown(m, "an implicit operand");
      return;
    }
    Operand operand = bound->operand;
    operand.flags = Operand::kImplicit | (is_def.is_true() ? Operand::kDef : operand.flags & Operand::kUndef);
    const Draft::Slot slot{.reader = is_def.is_true() ? nullptr : bound->reader,
                           .is_filled = true,
                           .is_new = true,
                           .is_stated = true,
                           .overwrites = bound->overwrites};
    for (size_t index = held.instr.explicit_count; index < held.operands.size(); ++index) {
      const Operand& listed = held.operands[index];
      const bool is_twin =
          listed.reg == operand.reg ||
          (!held.slots[index].is_stated && overlap(m.rewriter.description, listed.reg, operand.reg));
      if (listed.is_def() != operand.is_def() || !is_twin) continue;
      held.slots[index] = slot;
      return;
    }
    held.insert(held.operands.size(), operand, slot);
  });
}

Value keep_implicit(Match& m, In draft) {
  for (const Operand& operand : m.root->implicit_operands()) {
    const auto& usual = operand.is_def() ? m.root->info->implicit_defs : m.root->info->implicit_uses;
    if (std::ranges::any_of(
            usual, [&](PhysRegId reg) { return overlap(m.rewriter.description, {reg}, operand.reg); }))
      continue;
    add_implicit(m, draft, m.keep(Bound{.operand = operand}), Value::boolean(operand.is_def()));
  }
  return draft;
}

Value access(Match& m, In draft, In memory) {
  Draft* held = open(m, draft);
  if (held == nullptr || m.memory(memory) == nullptr) return unknown(m, "the memory operand");
  held->instr.memory = m.function.keep({m.memory(memory), 1});
  held->has_memory = true;
  return draft;
}

Value place(Match& m, In draft) {
  Draft* held = open(m, draft);
  if (held == nullptr) return {};
  if (held->edited == nullptr && held->instr.is(kReturn | kCall) && m.root->is(kReturn | kCall))
    keep_implicit(m, draft);
  finish_draft(m, *held);
  add_line(m, *held);
  return draft;
}

Value forward(Match& m, In result, In anything) {
  if (m.is_refused || m.bound(result) == nullptr) return unknown(m, "the result");
  if (m.bound(result)->awaits_class) {
    const Value like = m.bound(anything) == nullptr ? Value() : register_class(m, anything);
    reclassed(m, result, required(m, like), {});
    if (m.is_refused) return {};
  }
  const Bound to = *m.bound(result);
  // Converted as COPY's source is, by the width of the result.
  Draft& copy = *m.draft(m.new_draft());
  start_draft(copy, m.rewriter.description.opcode(Common::kCopy));
  copy.operands[0] = to.operand;
  const std::optional<Bound> from = to_operand(m, copy, 1, anything);
  Draft* draft = from ? draft_move(m, to, *from) : nullptr;
  if (draft == nullptr) return {};
  draft->forwards = draft->instr.is(Common::kCopy) && !m.rewriter.cells.is_touched();
  add_line(m, *draft);
  return result;
}

Value read_cell(Match& m, In name, In reg_class, In indices) {
  return cell(m, name, reg_class, indices, false);
}
Value write_cell(Match& m, In name, In reg_class, In indices) {
  return cell(m, name, reg_class, indices, true);
}

Value refuse(Match& m, In message) {
  m.failure = message.kind() == Value::kWord && !message.as_word().empty() ? message.as_word() : m.rule->name;
  return message;
}

}  // namespace remir::builtins
