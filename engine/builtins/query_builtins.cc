#include <fmt/core.h>

#include <array>

#include "engine/base/text.h"
#include "engine/base/text_builder.h"
#include "engine/builtins/builtins.h"
#include "engine/expr/ops.h"
#include "engine/match/match.h"
#include "engine/match/users.h"
#include "engine/mir/memory_operand.h"

namespace remir::builtins {
namespace {

const OpcodeInfo* opcode_of(Match& m, In instr_or_opcode) {
  if (instr_or_opcode.kind() == Value::kWord)
    return m.rewriter.description.find_opcode(instr_or_opcode.as_name());
  const Instr* instr = m.instr(instr_or_opcode);
  return instr == nullptr ? nullptr : instr->info;
}

Value attribute_value(const Attribute* attribute) {
  if (attribute == nullptr) return {};
  return attribute->word.empty() ? Value::integer(attribute->number) : Value::word(attribute->word);
}

template <class Answer>
Value of_memory(Match& m, In memory, Answer answer) {
  const MemOperand* held = m.memory(memory);
  return held == nullptr ? Value() : answer(MemOperand(*held));
}

Value has_memory_flag(Match& m, In memory, uint8_t flag) {
  return of_memory(m, memory,
                   [&](const MemOperand& held) { return Value::boolean((held.flags & flag) != 0); });
}

Value optional_word(std::optional<std::string_view> text) { return text ? Value::word(*text) : Value(); }

}  // namespace

Value opcode(Match& m, In instr) {
  return m.instr(instr) == nullptr ? Value() : Value::word(m.instr(instr)->opcode);
}

Value opcode_attribute(Match& m, In instr_or_opcode, In name) {
  const OpcodeInfo* info = opcode_of(m, instr_or_opcode);
  return info == nullptr ? Value() : attribute_value(find_attribute(info->attributes, name.as_name()));
}

Value has_operand(Match& m, In instr_or_opcode, In name) {
  const OpcodeInfo* info = opcode_of(m, instr_or_opcode);
  return info == nullptr || name.kind() != Value::kWord
             ? Value()
             : Value::boolean(info->operand_index(name.as_name()) >= 0);
}

Value operand_name(Match& m, In instr, In index) {
  const OpcodeInfo* info = opcode_of(m, instr);
  if (info == nullptr || index.kind() != Value::kInt) return {};
  return Value::word(index.raw() < info->operands.size() ? info->operands[index.low()].name.view() : "");
}

Value has_flag(Match& m, In instr, In name) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kAttributes{
      {{"nsz", "no-signed-zeros-fp-math"}, {"nnan", "no-nans-fp-math"}, {"ninf", "no-infs-fp-math"}}};
  const Instr* held = m.instr(instr);
  if (held == nullptr) return {};
  if ((held->flags & instr_flag_named(name.as_word())) != 0) return Value::boolean(true);
  for (const auto& [flag, attribute] : kAttributes) {
    if (flag == name.as_word()) return Value::boolean(m.function.attribute(attribute) == "true");
  }
  return Value::boolean(false);
}

Value has_property(Match& m, In instr, In flags) {
  return m.instr(instr) == nullptr ? Value() : Value::boolean(m.instr(instr)->is(flags.low()));
}

Value is_dead(Match& m, In instr) {
  return m.instr(instr) == nullptr ? Value() : Value::boolean(remir::is_dead(m.rewriter, *m.instr(instr)));
}

Value same_block(Match& m, In first, In second) {
  if (m.instr(first) == nullptr || m.instr(second) == nullptr) return {};
  return Value::boolean(m.instr(first)->block == m.instr(second)->block);
}

Value mem(Match& m, In instr) {
  const Instr* held = m.instr(instr);
  if (held != nullptr && held->memory.size() == 1) return m.keep(held->memory[0]);
  m.note([&] { return m.describe(instr) + " has no single memory operand"; });
  return {};
}

Value memory_size(Match& m, In memory) {
  return of_memory(m, memory, [](const MemOperand& held) {
    return held.bits == 0 ? Value() : Value::integer((held.bits + 7) / 8);
  });
}

Value memory_align(Match& m, In memory) {
  return of_memory(m, memory, [](const MemOperand& held) { return Value::integer(held.alignment); });
}
Value memory_address_space(Match& m, In memory) {
  return of_memory(m, memory, [](const MemOperand& held) { return Value::integer(held.address_space); });
}
Value memory_is_volatile(Match& m, In memory) { return has_memory_flag(m, memory, MemOperand::kVolatile); }
Value memory_is_atomic(Match& m, In memory) { return has_memory_flag(m, memory, MemOperand::kAtomic); }
Value memory_is_invariant(Match& m, In memory) { return has_memory_flag(m, memory, MemOperand::kInvariant); }
Value memory_is_nontemporal(Match& m, In memory) {
  return has_memory_flag(m, memory, MemOperand::kNonTemporal);
}

Value memory_slice(Match& m, In memory, In offset, In bytes) {
  return of_memory(m, memory, [&](const MemOperand& held) {
    const Value limit = Value::integer(32);
    if (!ops::fits_unsigned(offset, limit).is_true() || !ops::fits_unsigned(bytes, limit).is_true())
      return Value();
    return m.keep(slice_memory(m.function, held, offset.low(), bytes.low()));
  });
}

Value mode_field(Match& m, In name) {
  const int index = name.kind() == Value::kWord ? m.rewriter.description.find_mode_field(name.as_name()) : -1;
  if (index < 0) return {};
  const Reg mode = m.rewriter.hooks.mode_register();
  if (const Instr* write =
          mode.is_physical() ? m.rewriter.physical().write_since_entry(*m.root, mode) : nullptr) {
    m.note([&] {
      return fmt::format("the mode is unknown after {} at {}", write->opcode, m.rewriter.line_of(*write));
    });
    return {};
  }
  const std::optional<bool> on_entry = m.rewriter.mode_field(index);
  return on_entry ? Value::boolean(*on_entry) : Value();
}

Value cpu_attribute(Match& m, In name) {
  return attribute_value(m.function.subtarget().attribute(name.as_name()));
}

Value has_opcode(Match& m, In name) {
  const OpcodeInfo* info = opcode_of(m, name);
  return Value::boolean(info != nullptr && m.function.subtarget().has_opcode(*info));
}

Value function_attribute(Match& m, In key) {
  return key.kind() == Value::kWord ? optional_word(m.function.attribute(key.as_word())) : Value();
}
Value function_field(Match& m, In path) {
  return path.kind() == Value::kWord ? optional_word(m.function.field(path.as_word())) : Value();
}
Value calling_convention(Match& m) { return Value::word(m.function.calling_convention()); }
Value is_allocated(Match& m) { return Value::boolean(m.rewriter.is_allocated()); }

Value has_feature(Match& m, In name) {
  if (name.kind() != Value::kWord) return {};
  bool is_on = false;
  for (std::string_view rest = m.function.subtarget().features; !rest.empty();) {
    const std::string_view feature = take_until(rest, ',');
    if (!feature.empty() && feature.substr(1) == name.as_word()) is_on = feature[0] == '+';
  }
  return Value::boolean(is_on);
}

Value operating_system(Match& m) {
  std::string_view rest = m.function.subtarget().triple;
  for (int part = 0; part < 2; ++part)
    rest = rest.find('-') == std::string_view::npos ? "" : rest.substr(rest.find('-') + 1);
  return m.word(rest.substr(0, rest.find('-')));
}

Value external(Match& m, In name, In arguments) {
  ExternAnalysis* analysis = m.rewriter.analysis(name.as_word());
  if (analysis == nullptr)
    throw InputError(fmt::format("no analysis in this program supplies the extern '{}'", name.as_word()));
  return analysis->call(m, std::vector<Value>(*m.list(arguments)));
}

Value join(Match& m, In first, In second) {
  if (!first.is_defined() || !second.is_defined()) return {};
  TextBuilder text;
  for (const Value* part : {&first, &second}) {
    if (part->kind() == Value::kWord) {
      text << part->as_word();
    } else if (part->kind() == Value::kInt && part->raw() <= UINT32_MAX) {
      text << part->low();
    } else {
      text << m.describe(*part);
    }
  }
  return m.word(text.view());
}

Value known(Match& /*m*/, In anything) { return Value::boolean(anything.is_defined()); }
Value empty_list(Match& m) { return m.new_list(); }

Value push(Match& m, In list, In anything) {
  m.list(list)->push_back(anything);
  return list;
}

Value count(Match& m, In list) {
  return m.list(list) == nullptr ? Value() : Value::integer(m.list(list)->size());
}

Value item(Match& m, In list, In index) {
  const std::vector<Value>* items = m.list(list);
  const bool is_number = index.kind() == Value::kInt || index.kind() == Value::kBits;
  return items == nullptr || !is_number || index.raw() >= items->size() ? Value() : (*items)[index.low()];
}

}  // namespace remir::builtins
