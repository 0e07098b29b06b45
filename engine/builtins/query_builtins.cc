#include <fmt/core.h>

#include <array>

#include "engine/base/text.h"
#include "engine/base/text_builder.h"
#include "engine/builtins/builtins.h"
#include "engine/expr/lookup_table.h"
#include "engine/match/match.h"
#include "engine/match/users.h"
#include "engine/mir/memory_operand.h"

namespace remir::builtins {
namespace {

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
  return m.instr(instr) == nullptr ? Value() : Value::word(m.instr(instr)->info->name);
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

Value is_dead(Match& m, In instr) {
  return m.instr(instr) == nullptr ? Value() : Value::boolean(remir::is_dead(m.rewriter, *m.instr(instr)));
}

Value is_pure(Match& m, In instr) {
  return m.instr(instr) == nullptr ? Value() : Value::boolean(remir::is_pure(m.rewriter, *m.instr(instr)));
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

Value function_attribute(Match& m, In key) {
  return key.kind() == Value::kWord ? optional_word(m.function.attribute(key.as_word())) : Value();
}
Value function_field(Match& m, In path) {
  return path.kind() == Value::kWord ? optional_word(m.function.field(path.as_word())) : Value();
}
Value calling_convention(Match& m) { return Value::word(m.function.calling_convention()); }
Value cpu_name(Match& m) { return Value::word(m.function.subtarget().cpu_name); }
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

Value registers(Match& m, In list) {
  if (m.list(list) == nullptr) return {};
  const Value kept = m.new_list();
  for (const Value& each : *m.list(list)) {
    const Bound* bound = m.bound(each);
    if (bound != nullptr && bound->operand.is_reg() && bound->operand.reg.id != 0)
      m.list(kept)->push_back(each);
  }
  return kept;
}

Value look_up(Match& m, In table, In first, In second, In third, In fourth) {
  const auto& [name, key_count, cells, rows] = table.as_table();
  const std::array keys{&first, &second, &third, &fourth};
  const auto given = std::span(keys).first(key_count);
  const auto fits = [&](const Value* key, uint16_t cell) { return table.as_table().fits(*key, cell); };
  const bool are_known = std::ranges::all_of(given, &Value::is_defined);
  for (const LookupTable::Row& row : rows.first(are_known ? rows.size() : 0)) {
    if (!std::equal(given.begin(), given.end(), row.keys.begin(), fits)) continue;
    const Subtarget& subtarget = m.function.subtarget();
    CpuMask with_it = subtarget.cpus;
    if (row.needs_opcode)
      with_it &= subtarget.cpus_with(*m.rewriter.description.find_opcode(cells[row.value].as_name()));
    if (with_it == subtarget.cpus) return cells[row.value];
    if (with_it == 0) continue;
    m.note_missing_row(
        [&] { return fmt::format("the row of {} depends on the CPU, and none is named", name); });
    return {};
  }
  m.note_missing_row([&] {
    std::string text = fmt::format("{} has no row for ", name);
    for (const Value* key : given) text += m.describe(*key) + ", ";
    return text.substr(0, text.size() - 2);
  });
  return {};
}

}  // namespace remir::builtins
