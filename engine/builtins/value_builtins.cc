#include <fmt/core.h>

#include <utility>

#include "engine/base/text_builder.h"
#include "engine/builtins/builtins.h"
#include "engine/expr/ops.h"
#include "engine/match/match.h"
#include "engine/match/operands.h"
#include "engine/match/users.h"
#include "engine/mir/printer.h"

namespace remir::builtins {
namespace {

// `answer` of the operand behind the handle. One that goes on after making a handle takes a copy.
template <class Answer>
Value of_value(Match& m, In value, Answer answer) {
  const Bound* bound = m.bound(value);
  return bound == nullptr ? Value() : answer(*bound);
}

template <class Test>
Value operand_is(Match& m, In value, Test test) {
  const Bound* bound = m.bound(value);
  if (bound == nullptr) return value.is_defined() ? Value::boolean(test(Operand::immediate(0))) : Value();
  return Value::boolean(test(bound->operand));
}

template <class Answer>
Value of_type(Match& m, In value, Answer answer) {
  return of_value(m, value, [&](const Bound& bound) {
    if (!bound.operand.is_virtual()) return Value();
    const LowLevelType& type = m.function.kind(bound.operand.reg).type;
    return type.text == 0 ? Value() : answer(type);
  });
}

template <class Answer>
Value of_stack_object(Match& m, In value, Answer answer) {
  return of_value(m, value, [&](const Bound& bound) {
    if (bound.operand.kind != Operand::kFrameIndex) return Value();
    const StackObject* found = m.function.stack_object(bound.operand.value);
    return found == nullptr ? Value() : answer(*found);
  });
}

std::optional<int64_t> small_number(In value) {
  const Value read = value.kind() == Value::kInt ? value : ops::unsigned_(value);
  if (read.kind() != Value::kInt || read.as_signed() != static_cast<int32_t>(read.as_signed()))
    return std::nullopt;
  return static_cast<int64_t>(read.as_signed());
}

Value class_word(const Match& m, ClassId reg_class) {
  return reg_class == kNoClass ? Value() : Value::word(m.rewriter.description.classes[reg_class].name);
}

Value named(Match& m, Operand::Kind kind, In name) {
  if (name.kind() != Value::kWord) return {};
  return m.keep(Bound{.operand = {.kind = kind, .name = m.function.intern(name.as_word())}});
}

Value slice_of(Match& m, Bound bound, unsigned offset, unsigned bits) {
  Operand& operand = bound.operand;
  if (operand.is_imm() && offset + bits <= 64) {
    return Value::bits(bits, static_cast<uint64_t>(operand.value) >> offset);
  }
  const Description& description = m.rewriter.description;
  const unsigned width = operand.is_reg() ? m.function.bits(operand) : 0;
  if (offset == 0 && bits == width) return m.keep(bound);
  if (offset + bits > width || bound.neg || bound.abs) return {};
  if (operand.subreg != 0) offset += description.subregs[operand.subreg].offset;
  const std::optional<SubRegId> index = description.subreg_at(offset, bits);
  if (!index) return {};
  if (operand.is_virtual()) {
    operand.subreg = *index;
  } else if (operand.reg = {description.part_of(operand.reg.id, *index)}; operand.reg == Reg{}) {
    return {};
  }
  operand.flags &= ~Operand::kKilled;
  bound.type = {};
  return m.keep(bound);
}

bool is_none(In word) { return word.as_name() == "none"; }

// Those of the value that the rule matched, up to `limit`.
std::optional<Users> users_of_value(Match& m, In value, size_t limit) {
  const Bound* bound = m.bound(value);
  if (bound == nullptr || !bound->operand.is_reg()) return std::nullopt;
  const Reg reg = bound->operand.reg;
  const Instr* def = bound->writer;
  if (def == nullptr && bound->reader != nullptr) def = definition_of(m.rewriter, *bound->reader, reg);
  if (def == nullptr) {
    m.note([&] { return m.describe(value) + " has no single definition"; });
    return std::nullopt;
  }
  m.note([&] { return describe_users(m.rewriter, *def, reg); });
  return users_of(m.rewriter, *def, reg, limit);
}

bool is_in_class_or_bank(Rewriter& rewriter, const Operand& operand, Name name) {
  if (same_text(rewriter.bank_of(operand.reg), name.text)) return true;
  const Description& description = rewriter.description;
  const ClassId wanted =
      description.is_bank(name) ? kNoClass : description.find_class(name, rewriter.function.subtarget().mode);
  if (wanted == kNoClass) return false;
  if (!operand.is_virtual())
    return operand.reg.id < description.registers.size() &&
           description.classes[wanted].contains(operand.reg.id);
  const ClassId own = class_of(rewriter, operand);
  return own != kNoClass && description.classes[wanted].contains_class(own);
}

// `%5:vgpr(s64)`, as its definition shows it.
std::string with_kind(Match& m, const Operand& operand) {
  const std::string name = print_operand(m.function, operand);
  if (!operand.is_reg()) return name + ", which is no register";
  const std::string_view bank = m.rewriter.bank_of(operand.reg);
  const std::string of_bank = bank.empty() ? "" : fmt::format(", of bank {}", bank);
  if (!operand.is_virtual()) return name + of_bank;
  const RegisterKind& kind = m.function.kind(operand.reg);
  return fmt::format("{}:{}{}{}", name, m.function.text(kind.name),
                     kind.type.text == 0 ? "" : fmt::format("({})", m.function.text(kind.type.text)),
                     kind.reg_class == kNoClass ? "" : of_bank);
}

}  // namespace

Value constant(Match& m, In value) {
  if (value.kind() != Value::kHandle) return value;
  return of_value(m, value, [&](const Bound& bound) {
    m.rewriter.has_looked_far |= bound.reader != m.root;
    const unsigned bits = read_width(m.function, bound.operand, bound.type);
    const std::optional<uint64_t> found =
        bound.neg || bound.abs
            ? std::nullopt
            : m.constant(bound.reader != nullptr ? *bound.reader : *m.root, bound.operand, bits);
    if (!found) m.note([&] { return m.describe(value) + " is no known constant"; });
    return found ? Value::bits(bits, *found) : Value();
  });
}

Value negated(Match& m, In value) {
  if (value.kind() != Value::kHandle) return ops::neg(value);
  return of_value(m, value, [&](Bound bound) { return bound.neg = !bound.neg, m.keep(bound); });
}

Value magnitude(Match& m, In value) {
  if (value.kind() != Value::kHandle) return ops::abs(value);
  return of_value(m, value, [&](Bound bound) { return bound.neg = false, bound.abs = true, m.keep(bound); });
}

Value is_negated(Match& m, In value) {
  return of_value(m, value, [](const Bound& bound) { return Value::boolean(bound.neg); });
}
Value is_magnitude(Match& m, In value) {
  return of_value(m, value, [](const Bound& bound) { return Value::boolean(bound.abs); });
}

Value unmodified(Match& m, In value) {
  return of_value(m, value, [&](Bound bound) { return bound.neg = bound.abs = false, m.keep(bound); });
}

Value displaced(Match& m, In value, In offset) {
  if (value.kind() != Value::kHandle) return ops::add(value, offset);
  return of_value(m, value, [&](Bound bound) {
    Operand& operand = bound.operand;
    const std::optional<int64_t> by = small_number(offset);
    if (!by || !(operand.is_imm() || operand.is_symbol()) ||
        __builtin_add_overflow(operand.value, *by, &operand.value))
      return Value();
    return m.keep(bound);
  });
}

Value part(Match& m, In value, In index) {
  if (is_none(index)) return value;
  if (const SubRegInfo* named_part = subreg_named(m.rewriter.description, index.as_name()))
    return slice(m, value, Value::integer(named_part->offset), Value::integer(named_part->bits));
  return of_value(m, value, [&](Bound bound) {
    const std::optional<int64_t> chosen = small_number(index);
    if (!chosen || !bound.operand.is_physical()) return Value();
    return bound.operand.value = *chosen, m.keep(bound);
  });
}

Value slice(Match& m, In value, In offset, In bits) {
  if (value.kind() != Value::kHandle)
    return ops::extract(value.kind() == Value::kInt ? Value::bits(64, value.raw()) : value, offset, bits);
  const std::optional<int64_t> from = small_number(offset);
  const std::optional<int64_t> width = small_number(bits);
  if (from.value_or(-1) < 0 || width.value_or(0) <= 0) return {};
  return of_value(m, value, [&](const Bound& bound) { return slice_of(m, bound, *from, *width); });
}

Value whole(Match& m, In value) {
  return of_value(m, value, [&](Bound bound) {
    if (std::exchange(bound.operand.subreg, 0) != 0) bound.type = {};
    return bound.operand.is_reg() ? m.keep(bound) : Value();
  });
}

Value subreg(Match& m, In value) {
  return of_value(m, value, [&](const Bound& bound) {
    const SubRegId index = bound.operand.subreg;
    if (index >= m.rewriter.description.subregs.size()) return Value();
    return index == 0 ? Value::word("none") : Value::word(m.rewriter.description.subregs[index].name);
  });
}

Value selector(Match& m, In value) {
  return of_value(m, value, [](const Bound& bound) { return Value::integer(bound.operand.value); });
}

Value piece(Match& m, In sequence, In subreg) {
  Instr* instr = m.instr(sequence);
  const SubRegInfo* wanted = subreg_named(m.rewriter.description, subreg.as_name());
  if (instr == nullptr || wanted == nullptr || !instr->is(Common::kRegSequence)) return {};
  unsigned offset = wanted->offset;
  const int input = sequence_input(m.rewriter.description, *instr, offset, wanted->bits);
  return input < 0 ? Value()
                   : slice_of(m, {.operand = instr->operands[input], .reader = instr}, offset, wanted->bits);
}

Value sub(Match& m, In index) {
  const std::optional<int64_t> number = small_number(index);
  return number ? m.keep(Bound{.operand = {.kind = Operand::kSubRegIndex, .value = *number}}) : Value();
}

Value sub_at(Match& m, In offset, In bits) {
  const std::optional<SubRegId> index =
      m.rewriter.description.subreg_at(small_number(offset).value_or(-1), small_number(bits).value_or(0));
  return index ? Value::word(m.rewriter.description.subregs[*index].name.view()) : Value();
}

Value register_number(Match& m, In value) {
  return of_value(m, value, [&](const Bound& bound) {
    const Table<RegisterInfo>& registers = m.rewriter.description.registers;
    return bound.operand.is_physical() && bound.operand.reg.id < registers.size()
               ? Value::integer(registers[bound.operand.reg.id].encoding)
               : Value();
  });
}

Value int_predicate(Match& m, In name) { return named(m, Operand::kIntPredicate, name); }
Value float_predicate(Match& m, In name) { return named(m, Operand::kFloatPredicate, name); }
Value intrinsic(Match& m, In name) { return named(m, Operand::kIntrinsic, name); }

Value symbol(Match& m, In value, In target_flags) {
  return of_value(m, value, [&](Bound bound) {
    if (target_flags.kind() != Value::kWord || !bound.operand.is_symbol()) return Value();
    return bound.operand.target_flags = m.function.intern(target_flags.as_word()), m.keep(bound);
  });
}

Value frame_index(Match& m, In number) {
  const std::optional<int64_t> index = small_number(number);
  return index ? m.keep(Bound{.operand = {.kind = Operand::kFrameIndex, .value = *index}}) : Value();
}

Value is_reg(Match& m, In value) {
  return operand_is(m, value, [](const Operand& operand) { return operand.is_reg(); });
}
Value is_virtual(Match& m, In value) {
  return operand_is(m, value, [](const Operand& operand) { return operand.is_virtual(); });
}
Value is_physical(Match& m, In value) {
  return operand_is(m, value, [](const Operand& operand) { return operand.is_physical(); });
}
Value is_imm(Match& m, In value) {
  return operand_is(m, value, [](const Operand& operand) { return operand.is_imm(); });
}
Value is_symbol(Match& m, In value) {
  return operand_is(m, value, [](const Operand& operand) { return operand.is_symbol(); });
}
Value is_undef(Match& m, In value) {
  return operand_is(m, value, [](const Operand& operand) { return operand.has(Operand::kUndef); });
}

Value is_frame_index(Match& m, In value) {
  return operand_is(m, value, [](const Operand& operand) { return operand.kind == Operand::kFrameIndex; });
}

Value per_lane(Match& m, In value) {
  return operand_is(m, value, [&](const Operand& operand) {
    return operand.is_reg() && m.rewriter.hooks.is_per_lane(m.function, operand.reg);
  });
}

Value value_width(Match& m, In value) {
  return of_value(m, value, [&](const Bound& bound) {
    const unsigned bits =
        read_width(m.function, bound.operand, bound.operand.is_reg() ? ValueType{} : bound.type);
    return bits == 0 ? Value() : Value::integer(bits);
  });
}

Value register_class(Match& m, In value) {
  return of_value(m, value,
                  [&](const Bound& bound) { return class_word(m, class_of(m.rewriter, bound.operand)); });
}

Value bank(Match& m, In value) {
  return of_value(m, value, [&](const Bound& bound) {
    return Value::word(bound.operand.is_reg() ? m.rewriter.bank_of(bound.operand.reg) : "none");
  });
}

Value is_banked(Match& m, In value) {
  return operand_is(m, value, [&](const Operand& operand) {
    return operand.is_virtual() && m.rewriter.is_banked(operand.reg);
  });
}

Value is_in(Match& m, In value, In class_or_bank) {
  return of_value(m, value, [&](const Bound& bound) {
    const bool is_member = bound.operand.is_reg() && class_or_bank.kind() == Value::kWord &&
                           is_in_class_or_bank(m.rewriter, bound.operand, class_or_bank.as_name());
    // A `where` may fail because it is one.
    if (m.is_explaining && (!is_member || m.is_interpreted())) {
      m.note([&] {
        return fmt::format(
            "found {}, {}in {}", with_kind(m, bound.operand), is_member ? "" : "not ",
            class_or_bank.kind() == Value::kWord ? class_or_bank.as_word() : "an unknown class");
      });
    }
    return Value::boolean(is_member);
  });
}

Value class_for(Match& m, In bank, In bits) {
  const std::optional<int64_t> width = small_number(bits);
  if (bank.kind() != Value::kWord || width.value_or(0) <= 0) return {};
  TextBuilder type;
  const RegisterKind kind{.name = m.function.intern(bank.as_word()),
                          .type = m.function.type_named((type << 's' << *width).view())};
  return class_word(m, m.rewriter.hooks.class_for(m.function, kind));
}

Value type(Match& m, In value) {
  return of_type(m, value, [&](const LowLevelType& type) { return Value::word(m.function.text(type.text)); });
}
Value has_type(Match& m, In value, In wanted) {
  return of_value(m, value, [&](const Bound& bound) {
    const NameId own = bound.operand.is_virtual() ? m.function.kind(bound.operand.reg).type.text : 0;
    if (own != 0 && same_text(m.function.text(own), wanted.as_word())) return Value::boolean(true);
    m.note([&] {
      return fmt::format("found {}, not the type {}", with_kind(m, bound.operand), wanted.as_word());
    });
    return Value::boolean(false);
  });
}
Value elements(Match& m, In value) {
  return of_type(m, value,
                 [](const LowLevelType& type) { return Value::integer(std::max<int>(type.elements, 1)); });
}
Value address_space(Match& m, In value) {
  return of_type(m, value, [](const LowLevelType& type) { return Value::integer(type.address_space); });
}

Value operand_type(Match& m, In value) {
  return of_value(m, value, [&](const Bound& bound) { return Value::word(type_name(bound.type)); });
}

Value stack_index(Match& m, In value) {
  return of_stack_object(m, value, [](const StackObject& object) { return Value::integer(object.index); });
}
Value stack_offset(Match& m, In value) {
  return of_stack_object(m, value, [](const StackObject& object) { return Value::integer(object.offset); });
}
Value stack_size(Match& m, In value) {
  return of_stack_object(m, value, [](const StackObject& object) { return Value::integer(object.size); });
}
Value stack_align(Match& m, In value) {
  return of_stack_object(m, value,
                         [](const StackObject& object) { return Value::integer(object.alignment); });
}

Value stack_local_offset(Match& m, In value) {
  return of_stack_object(m, value, [](const StackObject& object) {
    return object.local_offset ? Value::integer(*object.local_offset) : Value();
  });
}

Value one_user(Match& m, In value) {
  const std::optional<Users> users = users_of_value(m, value, 2);
  return Value::boolean(users && users->count == 1 && !users->may_be_more);
}

Value user_count(Match& m, In value) {
  const std::optional<Users> users = users_of_value(m, value, 1024);
  return users && !users->may_be_more ? Value::integer(users->count) : Value();
}

Value unused(Match& m, In value) {
  const std::optional<Users> users = users_of_value(m, value, 1);
  return Value::boolean(users && users->is_none());
}

Value live_after(Match& m, In value) {
  return of_value(m, value, [&](const Bound& bound) {
    return bound.operand.is_physical()
               ? Value::boolean(m.rewriter.physical().is_live_after(*m.root, bound.operand.reg))
               : Value();
  });
}

Value live_before(Match& m, In value) {
  return of_value(m, value, [&](const Bound& bound) {
    return bound.operand.is_physical()
               ? Value::boolean(m.rewriter.physical().is_live_before(*m.root, bound.operand.reg))
               : Value();
  });
}

}  // namespace remir::builtins
