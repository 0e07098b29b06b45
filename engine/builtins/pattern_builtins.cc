#include <fmt/core.h>

#include <bit>
#include <limits>
#include <utility>

#include "engine/builtins/builtins.h"
#include "engine/expr/ops.h"
#include "engine/match/match.h"
#include "engine/match/operands.h"
#include "engine/mir/printer.h"

namespace remir::builtins {
namespace {

constexpr int kTracked = Matched::OperandSet().size();

// Empty if only some of the bits are set, as for a negation of one half.
std::optional<bool> modifier_of(const Instr& instr, ModifierBits bits) {
  if (!bits.exists()) return false;
  const int64_t value = instr.operands[bits.operand].value;
  if (instr.info->operands[bits.operand].kind == OperandKind::kFlag) return value != 0;
  const int64_t set = value & bits.mask;
  return set == 0 || set == bits.mask ? std::optional(set != 0) : std::nullopt;
}

// It becomes Match::last_bound.
[[gnu::always_inline]] inline Bound& bind_operand(Match& m, Matched& line, int index) {
  Instr& instr = *line.instr;
  if (index < kTracked) line.named[index] = true;
  const Operand& written = instr.operands[index];
  Bound& bound = m.new_bound();
  bound.operand = written;
  if (written.is_physical()) bound.operand = read_operand(m.rewriter, instr, index);
  (written.is_def() ? bound.writer : bound.reader) = &instr;
  if (const OperandInfo* info = operand_info(instr, index)) bound.type = info->type;
  return bound;
}

// The index of `key`, with a note if there is none.
[[gnu::always_inline]] inline int find_key(Match& m, const Matched* line, In key) {
  const int index = line == nullptr ? -1 : line->index_of(key);
  if (index < 0 && line != nullptr && key.kind() == Value::kWord) {
    m.note([&] { return fmt::format("{} has no {}", line->instr->opcode, key.as_word()); });
  }
  return index;
}

Value operands_between(Match& m, In instr, int first, int end) {
  Value list = m.new_list();
  const OpcodeInfo& info = *m.instr(instr)->info;
  const bool is_turned = m.matched(instr)->is_commuted && turns_wholly(info);
  for (int index = first; index < end; ++index) {
    Matched& line = *m.matched(instr);
    const int turned = is_turned ? commuted_index(*line.instr->info, index) : index;
    bind_operand(m, line, turned);
    m.list(list)->push_back(m.last_bound());
  }
  return list;
}

bool has_expected_modifiers(const Matched& line, int index) {
  const OperandInfo& info = line.instr->info->operands[index];
  const OperandInfo& source = line.instr->info->operands[info.owner];
  const int64_t wanted = (source.neg.operand == index && line.negated[info.owner] ? source.neg.mask : 0) |
                         (source.abs.operand == index && line.under_abs[info.owner] ? source.abs.mask : 0);
  const Operand& operand = line.instr->operands[index];
  if (wanted == 0) return is_neutral(info, operand);
  return info.kind == OperandKind::kFlag ? operand.value != 0 : operand.value == (info.neutral | wanted);
}

// Whether something besides neg and abs changes how the source is read.
bool has_other_modifiers(const Instr& instr, int source) {
  for (int index = 0; std::cmp_less(index, operand_infos(instr).size()); ++index) {
    const OperandInfo& info = instr.info->operands[index];
    if (info.owner != source || info.is_part_of_value) continue;
    const int64_t signs = sign_bits(*instr.info, index);
    if (((instr.operands[index].value ^ info.neutral) & ~signs) != 0) return true;
  }
  return false;
}

bool holds_same_value(Match& m, const Bound& first, const Bound& second) {
  if (first.neg != second.neg || first.abs != second.abs || !first.operand.same_value(second.operand))
    return false;
  const Reg reg = first.operand.reg;
  if (!first.operand.is_reg() || is_stable(m.rewriter, reg)) return true;
  // Where each is taken: a reader takes it before it runs, and a result exists after its writer.
  const Bound* early = &first;
  const Bound* late = &second;
  const auto place = [&](const Bound* bound) {
    return bound->reader != nullptr ? bound->reader : bound->writer;
  };
  if (place(early) == nullptr || place(late) == nullptr) return true;
  // A result is compared with what is read or written before it as a register.
  if (place(early) == place(late)) return true;
  if (!m.rewriter.precedes(*place(early), *place(late))) std::swap(early, late);
  if (late->reader == nullptr) return true;
  if (early->reader != nullptr && writes(m.rewriter.description, *early->reader, reg)) return false;
  return write_between(m.rewriter, *place(early), *place(late), reg) == nullptr;
}

}  // namespace

Value root(Match& m) { return m.keep(*m.root); }

Value producer(Match& m, In value, In result) {
  Bound* used = m.bound(value);
  if (used == nullptr || used->reader == nullptr || !used->operand.is_reg() ||
      used->operand.has(Operand::kUndef)) {
    m.note([&] { return m.describe(value) + " is no register that an instruction defines"; });
    return {};
  }
  m.rewriter.has_looked_far |= used->reader != m.root;
  Instr* def = definition_of(m.rewriter, *used->reader, used->operand.reg);
  if (def == nullptr || def->info == nullptr) {
    m.note([&] {
      if (def != nullptr)
        return fmt::format("{} comes from {}, whose operands are not known", m.describe(value), def->opcode);
      return m.describe(value) + (used->operand.is_virtual()
                                      ? " has no single definition"
                                      : " has no whole definition in this block under the same lane mask");
    });
    return {};
  }
  const auto is_it = [&](const Operand& operand) {
    const auto is_implied = [&] {
      return operand.has(Operand::kImplicit) &&
             really_written(m.function, *def, operand) == used->operand.reg;
    };
    return operand.is_def() && (operand.reg == used->operand.reg || is_implied()) &&
           operand.subreg == used->operand.subreg;
  };
  const Int128 index = result.as_signed();
  if (index < 0 ? std::ranges::none_of(def->implicit_operands(), is_it)
                : index >= def->results || !is_it(def->operands[index])) {
    m.note([&] {
      return fmt::format("{} is not that whole result of {} at {}", m.describe(value), def->opcode,
                         m.rewriter.line_of(*def));
    });
    return {};
  }
  used->writer = def;
  return m.keep(*def);
}

Value is_opcode(Match& m, In instr, In name) {
  const Instr* held = m.instr(instr);
  if (held != nullptr && held->info->name == name.as_name()) return Value::boolean(true);
  if (m.is_explaining && !m.is_interpreted()) m.note([&] { return "found " + m.describe(instr); });
  return Value::boolean(false);
}

Value either_way(Match& m, In instr) {
  Matched& line = *m.matched(instr);
  const OpcodeInfo& info = *line.instr->info;
  if (info.commutes[0] >= 0 && info.commuted == info.id) line.is_commuted = m.choose(2) == 1;
  return instr;
}

Value pick_operand(Match& m, In instr, In any_use) {
  Matched& line = *m.matched(instr);
  const Instr& held = *line.instr;
  const bool is_narrowed =
      !std::exchange(line.has_picked, true) && &line == m.instrs.data() && !line.is_commuted;
  const OperandMask worth_trying = is_narrowed ? m.root_operands : kAllOperands;
  if (is_wide_phi(held) && m.rewriter.step->strategy == Strategy::kFixpoint) {
    m.note([] { return fmt::format("the PHI has more than {} inputs", kMostPhiInputs); });
    return {};
  }
  const auto suits = [&](int index) {
    if ((worth_trying & operand_bit(index)) == 0) return false;
    if (any_use.is_true())
      return held.operands[index].is_use() || held.operands[index].kind == Operand::kFrameIndex;
    return operand_info(held, index) != nullptr && is_source(*held.info, index);
  };
  const int first = held.results;
  if (held.explicit_count > std::numeric_limits<OperandMask>::digits) {
    // Counting those that suit, at each attempt, would take time by the square.
    const int index = first + static_cast<int>(m.choose(std::max(held.explicit_count - first, 1)));
    return index < held.explicit_count && suits(index) ? Value::integer(index) : Value();
  }
  OperandMask suiting = 0;
  for (OperandMask left = worth_trying; left != 0; left &= left - 1) {
    const int index = std::countr_zero(left);
    if (index >= held.explicit_count) break;
    if (index >= first && suits(index)) suiting |= operand_bit(index);
  }
  if (suiting == 0) return {};
  for (unsigned skipped = m.choose(std::popcount(suiting)); skipped != 0; --skipped) suiting &= suiting - 1;
  return Value::integer(std::countr_zero(suiting));
}

Value operand_count(Match& m, In instr) { return Value::integer(m.instr(instr)->explicit_count); }
Value result_count(Match& m, In instr) { return Value::integer(m.instr(instr)->results); }

Value result(Match& m, In instr, In index) {
  Matched& line = *m.matched(instr);
  if (index.as_signed() >= line.instr->results) return {};
  bind_operand(m, line, static_cast<int>(index.low()));
  return m.last_bound();
}

Value results_from(Match& m, In instr, In index) {
  return operands_between(m, instr, static_cast<int>(index.low()), m.instr(instr)->results);
}

Value operands_from(Match& m, In instr, In index) {
  return operands_between(m, instr, static_cast<int>(index.low()), m.instr(instr)->explicit_count);
}

Value source(Match& m, In instr, In key, In modifiers) {
  Matched* line = m.matched(instr);
  const int index = find_key(m, line, key);
  if (index < 0) return {};
  if (modifiers.low() != 0) {
    const OperandInfo* info = operand_info(*line->instr, index);
    const bool neg = (modifiers.low() & 1) != 0;
    const bool abs = (modifiers.low() & 2) != 0;
    if (info == nullptr || modifier_of(*line->instr, info->neg) != neg ||
        modifier_of(*line->instr, info->abs) != abs) {
      m.note([&] { return std::string("it has other modifiers"); });
      return {};
    }
    line->negated[index] = neg;
    line->under_abs[index] = abs;
  }
  bind_operand(m, *line, index);
  return m.last_bound();
}

Value modified_source(Match& m, In instr, In key) {
  Matched* line = m.matched(instr);
  const int index = find_key(m, line, key);
  if (index < 0) return {};
  Bound& bound = bind_operand(m, *line, index);
  if (const OperandInfo* info = operand_info(*line->instr, index)) {
    // A partial modifier counts as none here, so rest_is_neutral rejects it.
    line->negated[index] = bound.neg = modifier_of(*line->instr, info->neg).value_or(false);
    line->under_abs[index] = bound.abs = modifier_of(*line->instr, info->abs).value_or(false);
  }
  return m.last_bound();
}

Value bare_source(Match& m, In instr, In key) {
  Matched* line = m.matched(instr);
  const int index = find_key(m, line, key);
  if (index < 0) return {};
  if (index < kTracked) line->bare.set(index);
  Bound& bound = bind_operand(m, *line, index);
  // Other modifiers may pick any part of the register, so all of it is the value.
  if (bound.type.bits() < 32 && has_other_modifiers(*line->instr, index)) bound.type = {};
  return m.last_bound();
}

Value field(Match& m, In instr, In key) {
  Matched* line = m.matched(instr);
  const int index = find_key(m, line, key);
  if (index < 0) return {};
  const Operand& operand = bind_operand(m, *line, index).operand;
  const OperandInfo* info = operand_info(*line->instr, index);
  switch (operand.kind) {
    case Operand::kImmediate:
      if (info != nullptr && info->kind == OperandKind::kFlag) return Value::boolean(operand.value != 0);
      if (info != nullptr && info->kind == OperandKind::kEnum) {
        for (const EnumValue& named : info->values) {
          if (named.value == operand.value) return Value::word(named.name);
        }
      }
      return Value::integer(operand.value);
    case Operand::kTypedInteger: return Value::integer(operand.value);
    case Operand::kSubRegIndex: return subreg(m, m.last_bound());
    case Operand::kIntrinsic:
    case Operand::kIntPredicate:
    case Operand::kFloatPredicate: return Value::word(m.function.text(operand.name));
    default: return m.last_bound();
  }
}

Value implicit_use(Match& m, In instr, In reg) {
  Instr& held = *m.instr(instr);
  for (const Operand& operand : held.implicit_operands()) {
    if (!operand.is_use() ||
        (reg.is_defined() ? !overlap(m.rewriter.description, operand.reg, m.bound(reg)->operand.reg)
                          : !operand.is_virtual()))
      continue;
    Bound bound{.operand = operand, .reader = &held};
    if (operand.is_physical() && std::ranges::count(held.info->implicit_uses, operand.reg.id) != 0)
      bound.operand.reg = {m.rewriter.hooks.implied_part(m.function.subtarget(), operand.reg.id)};
    return m.keep(bound);
  }
  return {};
}

Value rest_is_neutral(Match& m, In instr, In frees_unnamed) {
  const Matched& line = *m.matched(instr);
  const Instr& held = *line.instr;
  if (frees_unnamed.is_true() && line.named == line.bare) return Value::boolean(true);
  const std::span<const OperandInfo> infos = operand_infos(held);
  for (size_t index = held.results, end = std::min<size_t>(held.explicit_count, kTracked); index < end;
       ++index) {
    if (line.named[index]) continue;
    const OperandInfo* info = index < infos.size() ? &infos[index] : nullptr;
    if (info != nullptr && info->is_part_of_value) continue;
    if (info != nullptr && info->owner >= 0 && line.named[info->owner]) {
      if (line.bare[info->owner] || has_expected_modifiers(line, static_cast<int>(index))) continue;
    } else if (frees_unnamed.is_true() || (info != nullptr && is_neutral(*info, held.operands[index]))) {
      continue;
    }
    m.note([&m, &held, info, index] {
      return fmt::format("{} is {}, which the pattern leaves out and is not neutral",
                         info == nullptr || info->name.empty() ? fmt::format("operand {}", index)
                                                               : std::string(info->name.view()),
                         print_operand(m.function, held.operands[index]));
    });
    return Value::boolean(false);
  }
  return Value::boolean(true);
}

Value has_flags(Match& m, In instr, In flags) {
  return Value::boolean((m.instr(instr)->flags & flags.low()) == flags.low());
}

Value same(Match& m, In first, In second) {
  if (first.kind() != Value::kHandle && second.kind() != Value::kHandle) {
    // A flag is set by any number but 0.
    if (first.kind() == Value::kBool && second.kind() == Value::kInt)
      return Value::boolean(first.is_true() == (second.raw() != 0));
    return ops::eq(first, second);
  }
  if (m.bound(first) != nullptr && m.bound(second) != nullptr)
    return Value::boolean(holds_same_value(m, *m.bound(first), *m.bound(second)));
  if (m.bound(first) != nullptr) return is_constant(m, first, second);
  if (m.bound(second) != nullptr) return is_constant(m, second, first);
  if (m.list(first) != nullptr && m.list(second) != nullptr) {
    return Value::boolean(std::ranges::equal(*m.list(first), *m.list(second),
                                             [&](In a, In b) { return same(m, a, b).is_true(); }));
  }
  return m.instr(first) == nullptr ? Value() : Value::boolean(m.instr(first) == m.instr(second));
}

Value is_constant(Match& m, In value, In expected) {
  if (m.bound(value) == nullptr) return same(m, value, expected);
  const Value found = constant(m, value);
  if (!found.is_defined()) return Value::boolean(false);
  m.note([&] { return "the constant is " + m.describe(found); });
  if (expected.kind() != Value::kFloat) return ops::eq(found, expected);
  // By pattern, so that 0.0 is not -0.0.
  const Bound& bound = *m.bound(value);
  const unsigned count = std::max<unsigned>(
      {bound.type.elements, 1,
       bound.operand.is_virtual() ? m.function.kind(bound.operand.reg).type.elements : 1U});
  const unsigned width = found.width() / count;
  const Value wanted = float_pattern(expected, bound.type.kind, width);
  bool is_equal = wanted.is_defined();
  for (unsigned element = 0; element < count; ++element) {
    is_equal = is_equal && Value::bits(width, found.raw() >> element * width).raw() == wanted.raw();
  }
  return Value::boolean(is_equal);
}

Value immediate(Match& m, In value) {
  const Bound* bound = m.bound(value);
  if (bound == nullptr) return {};
  if (bound->operand.kind == Operand::kTypedFloat)
    return Value::bits(bound->operand.bits, bound->operand.value);
  if (bound->operand.is_imm() || bound->operand.kind == Operand::kTypedInteger)
    return Value::integer(bound->operand.value);
  m.note([&] { return m.describe(value) + " is no immediate"; });
  return {};
}

Value is_register(Match& m, In value, In reg) {
  const Bound* bound = m.bound(value);
  return Value::boolean(bound != nullptr && bound->operand.is_reg() &&
                        bound->operand.reg == m.bound(reg)->operand.reg);
}

Value physical(Match& m, In name) {
  const std::optional<PhysRegId> found = register_named(m.rewriter.description, name);
  return found ? m.keep(Bound{.operand = Operand::use({*found})}) : Value();
}

}  // namespace remir::builtins
