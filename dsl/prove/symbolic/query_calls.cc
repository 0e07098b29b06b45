#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <ranges>
#include <string>
#include <utility>

#include "dsl/prove/symbolic/calls.h"
#include "engine/expr/lookup_table.h"
#include "engine/mir/instr.h"

namespace remir::prove::twin {
namespace {

// What `address` is a multiple of.
Term alignment_of(Scene& s, Datum& address, const std::string& name) {
  const Term alignment = s.graph.apply("shl", {s.graph.integer(1), s.graph.variable(name + " alignment", 5)});
  const Term low_bits = s.graph.apply("sub", {alignment, s.graph.integer(1)});
  s.assumptions.add(
      s.graph.equal(s.graph.apply("bit_and", {s.input(address, 0, 32), low_bits}), s.graph.integer(0)));
  return alignment;
}

// The instruction of a memory operand, if its operand 1 is the address.
Line* accessor(Scene& s, Term memory) {
  Line* line = s.line(memory, Scene::kMemory);
  return line != nullptr && type_letters(s.layout(*line).name.view()) == "ap" ? line : nullptr;
}

}  // namespace

Term function_field(Scene& s, Arguments a) {
  const std::string name = question(s, "field", a);
  const Term word = some_word(s, name);
  s.header_fields[word] = word_of(a[0]);
  return perhaps(s, name, word);
}

Term opcode(Scene& s, Line& line, Arguments /*a*/) {
  if (!s.vocabulary.only_compares_opcodes) return s.graph.word(s.opcode(line).name.view());
  const auto as_seen = [&](const OpcodeInfo& info) {
    return std::string(std::ranges::count(s.vocabulary.words, info.name.view()) != 0 ? info.name.view()
                                                                                     : kOtherWord);
  };
  return s.graph.word(as_seen(s.ask(line, "among" + s.vocabulary.listing, as_seen)));
}

Term mode_field(Scene& s, Arguments a) {
  const int index = s.description().find_mode_field(word_of(a[0]));
  if (index < 0) return s.graph.undefined();
  const std::string field(s.description().mode_fields[index].name.view());
  const Term value = s.mode(field);
  return value->is_constant() ? value : perhaps(s, "mode." + field, value);
}

Term join(Scene& s, Arguments a) {
  std::string text;
  for (const Term argument : a) {
    const Term part = s.settled(argument);
    if (part->is_undefined()) return part;
    if (s.held(part) != nullptr) return some_word(s, question(s, "word", a));
    text += part->shape.kind == Value::kInt && part->is_constant() ? to_string(part->constant)
                                                                   : std::string(word_of(part));
    if (part->shape.kind != Value::kInt && part->shape.kind != Value::kWord)
      throw Undecided("a name depends on a value");
  }
  return s.graph.word(text);
}

Term has_flags(Scene& s, Line& line, Arguments a) {
  Term all = s.graph.truth(true);
  for (const std::string_view name : kValueFlags) {
    if ((a[1]->constant.low() & instr_flag_named(name)) != 0) all = s.graph.both(all, s.flag(line, name));
  }
  return all;
}

Term has_flag(Scene& s, Line& line, Arguments a) { return s.flag(line, word_of(a[1])); }
// Only a generic access is sure to have a memory operand.
Term mem(Scene& s, Line& line, Arguments /*a*/) {
  const Term memory = s.handle(Scene::kMemory, line);
  return s.layout(line).is(kGeneric) ? memory : perhaps(s, line.name + " memory", memory);
}

Term memory_slice(Scene& s, Arguments a) { return a[0]->is_undefined() ? a[0] : s.new_list(); }

Term memory_size(Scene& s, Arguments a) {
  if (a[0]->is_undefined()) return a[0];
  Line* line = s.line(a[0], Scene::kMemory);
  if (line == nullptr) throw Undecided("the rule asks about a slice of a memory operand");
  return s.graph.integer(s.memory_bits(*line) / 8);
}

Term memory_address_space(Scene& s, Arguments a) {
  if (a[0]->is_undefined()) return a[0];
  Line* line = accessor(s, a[0]);
  if (line == nullptr) return doubtful_number(s, "address_space", a);
  return s.graph.integer(s.ask_type(s.operand(*line, 1), &RegisterType::address_space).address_space);
}

Term memory_align(Scene& s, Arguments a) {
  Line* line = accessor(s, a[0]);
  return line == nullptr ? doubtful_number(s, "align", a) : alignment_of(s, s.operand(*line, 1), line->name);
}

Term stack_align(Scene& s, Held value, Arguments /*a*/) {
  if (!s.is_kind(*value.datum, Datum::kFrameIndex)) return s.graph.undefined();
  return perhaps(s, value.datum->name + " alignment", alignment_of(s, *value.datum, value.datum->name));
}

Term is_undef(Scene& s, Arguments a) {
  const Held* value = s.held(a[0]);
  if (value == nullptr || value->datum->producer != nullptr)
    return s.graph.variable(question(s, "is_undef", a), 0);
  Datum& datum = *value->datum;
  if (datum.is_undef == nullptr) datum.is_undef = s.graph.variable(datum.name + " is undef", 0);
  return datum.is_undef;
}

Term known(Scene& s, Arguments a) { return s.graph.known(a[0]); }
Term empty_list(Scene& s, Arguments /*a*/) { return s.new_list(); }
Term push(Scene& s, Arguments a) { return s.list(a[0])->push_back(a[1]), a[0]; }

Term count(Scene& s, Arguments a) {
  return s.list(a[0]) == nullptr ? s.graph.undefined() : s.graph.integer(s.list(a[0])->size());
}

Term item(Scene& s, Arguments a) {
  const std::vector<Term>* items = s.list(a[0]);
  if (items == nullptr) return s.graph.undefined();
  std::vector<unsigned> indices(items->size());
  std::iota(indices.begin(), indices.end(), 0);
  const std::optional<unsigned> index = s.one_of(a[1], indices);
  return index ? (*items)[*index] : s.graph.undefined();
}

Term look_up(Scene& s, Arguments a) {
  TermGraph& g = s.graph;
  const LookupTable& table = a[0]->constant.as_table();
  const Arguments keys = a.subspan(1, table.key_count);
  std::vector<std::pair<Term, Term>> cases;
  for (const LookupTable::Row& row : table.rows) {
    Term fits = g.truth(true);
    for (size_t column = 0; column < keys.size() && !fits->is(false); ++column) {
      const uint16_t cell = row.keys[column];
      const bool is_plain = keys[column]->is_constant() || cell == LookupTable::kAnyKey;
      fits = g.both(fits, is_plain ? g.truth(table.fits(keys[column]->constant, cell))
                                   : g.holds(g.equal(keys[column], g.constant(table.cells[cell]))));
    }
    if (fits->is(false)) continue;
    if (row.needs_opcode && !s.is_on(s.description().find_opcode(table.cells[row.value].as_name())->cpus))
      continue;
    cases.emplace_back(fits, g.constant(table.cells[row.value]));
    if (fits->is(true)) break;
  }
  Term value = g.undefined();
  for (const auto& [fits, then] : cases | std::views::reverse) value = g.choose(fits, then, value);
  for (const Term key : keys) value = g.choose(g.known(key), value, g.undefined());
  return value;
}

}  // namespace remir::prove::twin
