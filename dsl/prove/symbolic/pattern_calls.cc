#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "dsl/prove/symbolic/calls.h"
#include "engine/mir/target_hooks.h"

namespace remir::prove::twin {
namespace {

Held operand_at(Scene& s, Line& line, int index) {
  const OperandInfo* info = s.operand_info(line, index);
  Datum& datum = s.operand(line, index);
  line.slots[index].is_named = true;
  return {.datum = &datum, .type = info == nullptr ? ValueType{} : info->type, .reader = &line};
}

Term operands_between(Scene& s, Line& line, int first, int end) {
  std::vector<Term> items;
  const bool is_turned = line.is_commuted && turns_wholly(s.layout(line));
  for (int index = first; index < end; ++index)
    items.push_back(s.hold(operand_at(s, line, is_turned ? commuted_index(s.layout(line), index) : index)));
  return s.new_list(std::move(items));
}

// Without a number yet, the operand takes that one, so that its meaning folds.
void require_number(Scene& s, Line& line, int index, Term number) {
  if (!line.slots.contains(index) || line.slots[index].datum == nullptr) {
    line.slots[index].datum = &s.new_number(number);
  } else {
    s.assumptions.add(s.graph.equal(s.operand(line, index).number, number));
  }
}

Term modified(Scene& s, Line& line, int index, Term neg, Term abs) {
  Slot& slot = line.slots[index];
  if (slot.neg != nullptr) s.doubt("the rule looks twice at one source's modifiers");
  if (slot.neg == nullptr) slot.neg = neg, slot.abs = abs;
  return s.hold(operand_at(s, line, index));
}

// What the pattern says of the modifiers that lie in operand `index`.
void require_modifiers(Scene& s, Line& line, int index) {
  const OperandInfo& info = *s.operand_info(line, index);
  const OperandInfo& owner = *s.operand_info(line, info.owner);
  const Slot source = line.slots[info.owner];
  const bool is_free = source.keeps_modifiers || (line.slots.contains(index) && line.slots[index].is_named);
  Term number = s.graph.integer(info.neutral);
  for (const auto& [bits, is_set] : {std::pair(owner.neg, source.neg), std::pair(owner.abs, source.abs)}) {
    if (bits.operand != index || is_set == nullptr) continue;
    const Term wanted = s.graph.choose(is_set, s.graph.integer(bits.mask), s.graph.integer(0));
    if (is_free && std::popcount(bits.mask) == 1)
      s.assumptions.add(s.graph.equal(s.modifier_bits(line, bits), wanted));
    if (is_free && std::popcount(bits.mask) > 1) s.doubt("the rule names a packed source's modifiers twice");
    number = s.graph.apply("bit_or", {number, wanted});
  }
  if (!is_free) require_number(s, line, index, number);
}

// Whether `other` may be what the register held before `result` was put there.
bool may_be_earlier_value(Scene& s, const Held& other, const Held& result) {
  const Line* writer = result.datum->producer;
  return writer != nullptr && writer == result.reader && (other.reader != &s.root() || writer == &s.root());
}

Term same_values(Scene& s, const Held& a, const Held& b) {
  if (a.datum->number != nullptr && b.datum->number != nullptr)
    return s.graph.equal(a.datum->number, b.datum->number);
  if (!a.datum->word.empty() || !b.datum->word.empty()) return s.graph.truth(a.datum->word == b.datum->word);
  if (a.datum != b.datum) {
    if (!s.answer(*a.datum, "is " + b.datum->name)) return s.graph.truth(false);
    if (may_be_earlier_value(s, a, b) || may_be_earlier_value(s, b, a)) {
      if (b.datum->in_register_of == nullptr) a.datum->in_register_of = b.datum;
      for (Datum* each : {a.datum, b.datum}) s.keep_kinds(*each, Datum::kRegister);
    } else {
      s.unify(*a.datum, *b.datum);
    }
  }
  return s.graph.both(s.graph.equal(a.neg, b.neg), s.graph.equal(a.abs, b.abs));
}

// The register that a field of the function's header names, if a meaning says what it holds.
Term header_register(Scene& s, Term name) {
  const auto field = s.header_fields.find(
      name->kind == TermNode::kIf && name->arguments[1]->is_undefined() ? name->arguments[2] : name);
  if (field == s.header_fields.end() || !s.catalog.has_convention("field." + field->second)) return nullptr;
  Datum& datum = s.new_datum(field->second);
  datum.kinds = Datum::kPhysical;
  datum.types =
      s.new_types([](const RegisterType& type) { return !type.is_generic() && !type.is_lane_mask; });
  datum.convention = "field." + field->second;
  const Term exists = s.graph.both(s.graph.known(name), s.graph.variable(datum.name + " is a register", 0));
  return s.graph.choose(exists, s.hold(datum), s.graph.undefined());
}

}  // namespace

Term producer(Scene& s, Held used, Arguments a) {
  Datum& datum = *used.datum;
  if (used.reader == nullptr || !s.is_kind(datum, Datum::kRegister)) return s.graph.undefined();
  if (datum.producer != nullptr) return s.handle(Scene::kLine, *datum.producer);
  if (!s.answer(datum, "has a producer")) return s.graph.undefined();
  Line& line = s.new_line(s.catalog.all_opcodes());
  line.awaited = {&datum, count_of(a[1])};
  return s.handle(Scene::kLine, line);
}

Term peer(Scene& s, Line& /*next*/, Arguments /*a*/) {
  Line& line = s.new_line(s.catalog.all_opcodes());
  line.is_peer = true;
  return s.handle(Scene::kLine, line);
}

Term is_opcode(Scene& s, Line& line, Arguments a) {
  const std::string_view name = word_of(a[1]);
  const auto is_it = [&](const OpcodeInfo& opcode) { return opcode.name == name ? "yes" : ""; };
  if (s.ask(line, fmt::format("is {}", name), is_it).name != name) return s.graph.truth(false);
  line.is_any = false;
  return s.graph.truth(true);
}

Term pick_operand(Scene& s, Line& line, Arguments a) {
  std::vector<int> indices;
  for (int index = s.results(line); index < s.operand_count(line); ++index) {
    const OperandInfo* info = s.operand_info(line, index);
    const OperandKind kind = info == nullptr ? OperandKind::kAny : info->kind;
    if ((info != nullptr && is_source(s.layout(line), index)) ||
        (a[1]->is(true) && (kind == OperandKind::kRegister || kind == OperandKind::kAny)))
      indices.push_back(index);
  }
  const int index = indices[s.paths.choose(indices.size())];
  if (a[1]->is(true)) s.keep_kinds(s.operand(line, index), Datum::kRegister | Datum::kFrameIndex);
  return s.graph.integer(index);
}

Term source(Scene& s, Line& line, int index, Arguments a) {
  const int wanted = count_of(a[2]);
  if (wanted == 0) return s.hold(operand_at(s, line, index));
  const OperandInfo* info = s.operand_info(line, index);
  const bool neg = (wanted & 1) != 0;
  const bool abs = (wanted & 2) != 0;
  if (info == nullptr || (neg && !info->neg.exists()) || (abs && !info->abs.exists()))
    return s.graph.undefined();
  return modified(s, line, index, s.graph.truth(neg), s.graph.truth(abs));
}

Term modified_source(Scene& s, Line& line, int index, Arguments /*a*/) {
  const OperandInfo* info = s.operand_info(line, index);
  const auto unknown = [&](ModifierBits OperandInfo::* modifier, std::string_view name) {
    if (info == nullptr || !(info->*modifier).exists()) return s.graph.truth(false);
    return s.graph.variable(fmt::format("{}.{} {}", line.name, info->name.view(), name), 0);
  };
  Held& value =
      *s.held(modified(s, line, index, unknown(&OperandInfo::neg, "neg"), unknown(&OperandInfo::abs, "abs")));
  value.neg = line.slots[index].neg;
  value.abs = line.slots[index].abs;
  return s.hold(value);
}

Term bare_source(Scene& s, Line& line, int index, Arguments /*a*/) {
  line.slots[index].keeps_modifiers = true;
  Held value = operand_at(s, line, index);
  if (value.type.bits() == 0 || value.type.bits() >= 32) return s.hold(value);
  // Other modifiers may pick any part of the register, so all of it is the value.
  const Term is_plain = s.has_only_signs(line, index);
  const bool is_narrow = is_plain->is(true) || s.either();
  s.assumptions.add(is_plain, is_narrow);
  if (!is_narrow) value.type = {};
  return s.hold(value);
}

Term immediate(Scene& s, Held value, Arguments /*a*/) {
  Datum& datum = *value.datum;
  if (datum.number != nullptr) return datum.number;
  if (!s.is_kind(datum, Datum::kImmediate)) return s.graph.undefined();
  const std::string_view reader = value.reader == nullptr ? "" : s.layout(*value.reader).name.view();
  if (reader == "G_FCONSTANT") return s.input(datum, 0, std::min(s.size(datum), 64U));
  if (reader == "G_CONSTANT")
    return s.graph.apply("signed", {s.input(datum, 0, std::min(s.size(datum), 128U))});
  const unsigned width = value.type.bits() == 0 ? 64 : std::min(value.type.bits(), 64U);
  const Term pattern = s.input(datum, 0, width);
  if (width == 64) return s.graph.apply("signed", {pattern});
  return s.graph.choose(s.graph.variable(datum.name + " is unsigned", 0),
                        s.graph.apply("unsigned", {pattern}), s.graph.apply("signed", {pattern}));
}

Term field(Scene& s, Line& line, int index, Arguments a) {
  const Held value = operand_at(s, line, index);
  Datum& datum = *value.datum;
  const OperandInfo* info = s.operand_info(line, index);
  if (!datum.word.empty()) return s.graph.word(datum.word);
  if (info != nullptr && info->kind == OperandKind::kFlag)
    return s.graph.apply("ne", {datum.number, s.graph.integer(0)});
  if (info != nullptr && info->kind == OperandKind::kEnum) {
    Term word = s.graph.word(info->values[0].name.view());
    for (size_t i = 1; i < info->values.size(); ++i) {
      word = s.graph.choose(s.graph.equal(datum.number, s.graph.integer(info->values[i].value)),
                            s.graph.word(info->values[i].name.view()), word);
    }
    return word;
  }
  const bool is_number = s.layout(line).name != "G_FCONSTANT" && s.is_kind(datum, Datum::kImmediate);
  return is_number ? immediate(s, value, a) : s.hold(value);
}

// It only ever stands alone in a check, so it may simply assume what it asks.
Term rest_is_neutral(Scene& s, Line& line, Arguments a) {
  const auto is_named = [&](int index) { return line.slots.contains(index) && line.slots[index].is_named; };
  const int count = a[1]->is(true) ? static_cast<int>(s.layout(line).operands.size()) : s.operand_count(line);
  for (int index = s.results(line); index < count; ++index) {
    const OperandInfo* info = s.operand_info(line, index);
    if (info != nullptr && info->is_part_of_value) continue;
    if (info != nullptr && info->owner >= 0 && is_named(info->owner)) {
      require_modifiers(s, line, index);
    } else if (!is_named(index) && !a[1]->is(true)) {
      if (info == nullptr || !info->has_neutral) throw PathEnds();
      if (info->kind == OperandKind::kRegister) {
        line.slots[index].datum = &s.new_register(line.name + ".neutral", info->neutral_register);
      } else {
        require_number(s, line, index, s.graph.integer(info->neutral));
      }
    }
  }
  return s.graph.truth(true);
}

Term is_constant(Scene& s, Arguments a) {
  const Held* held = s.held(a[0]);
  if (held == nullptr) return same(s, a);
  const Term found = constant(s, a);
  if (found->is_undefined()) return s.graph.truth(false);
  Term wanted = a[1];
  if (wanted->shape.kind == Value::kFloat) {
    const unsigned count =
        std::max<unsigned>(held->type.elements, s.ask_type(*held->datum, &RegisterType::elements).elements);
    const Term element = s.float_pattern(wanted, held->type.kind, found->shape.width / count);
    if (element->is_undefined()) return s.graph.truth(false);
    wanted = s.slice(std::vector(count, element), 0, found->shape.width);
  }
  return s.graph.both(s.graph.known(found), s.graph.equal(found, wanted));
}

Term same(Scene& s, Arguments a) {
  if (a[0]->shape.kind != Value::kHandle && a[1]->shape.kind != Value::kHandle) {
    const bool is_flag = a[0]->shape.kind == Value::kBool && a[1]->shape.kind == Value::kInt;
    return s.graph.equal(a[0], is_flag ? s.graph.apply("ne", {a[1], s.graph.integer(0)}) : a[1]);
  }
  if (s.held(a[0]) != nullptr && s.held(a[1]) != nullptr) return same_values(s, *s.held(a[0]), *s.held(a[1]));
  if (s.held(a[0]) != nullptr) return is_constant(s, a);
  if (s.held(a[1]) != nullptr) return is_constant(s, std::array{a[1], a[0]});
  if (s.list(a[0]) != nullptr && s.list(a[1]) != nullptr) {
    Term all = s.graph.truth(s.list(a[0])->size() == s.list(a[1])->size());
    for (size_t i = 0; !all->is(false) && i < s.list(a[0])->size(); ++i) {
      all = s.graph.both(all, same(s, std::array{(*s.list(a[0]))[i], (*s.list(a[1]))[i]}));
    }
    return all;
  }
  if (a[0] == a[1]) return s.graph.truth(true);
  throw Undecided("the rule asks whether two instructions are one");
}

Term is_register(Scene& s, Held value, Arguments a) {
  if (s.held(a[1]) == nullptr) return s.graph.truth(false);
  Datum& datum = *value.datum;
  const PhysRegId reg = s.held(a[1])->datum->reg;
  if (datum.reg != 0) return s.graph.truth(datum.reg == reg);
  if ((datum.kinds & Datum::kPhysical) == 0 || !s.answer(datum, fmt::format("is register {}", reg)))
    return s.graph.truth(false);
  s.keep_kinds(datum, Datum::kPhysical);
  if (reg == 0) return s.doubt("the rule matches $noreg"), s.graph.truth(true);
  if (datum.types != nullptr) datum.types = nullptr, datum.bits = s.description().registers[reg].bits;
  datum.reg = reg;
  datum.convention = s.catalog.convention_of(reg);
  if (datum.producer == nullptr && value.reader != nullptr && datum.convention.empty())
    s.unify(s.implicit_use(*value.reader, reg), datum);
  return s.graph.truth(true);
}

Term physical(Scene& s, Arguments a) {
  if (const Term named = header_register(s, a[0])) return named;
  const Term word = s.settled(a[0]);
  if (word->is_undefined() || s.held(word) != nullptr) return word;
  const std::optional<PhysRegId> reg = register_named(s.description(), Value::word(word_of(word)));
  return reg ? s.hold(s.new_register(
                   fmt::format("${}", word_of(word).substr(word_of(word).starts_with('$') ? 1 : 0)), *reg))
             : s.graph.undefined();
}

Term implicit_use(Scene& s, Line& line, Arguments a) {
  if (s.held(a[1]) == nullptr) throw Undecided("the rule matches an implicit virtual register");
  const PhysRegId reg = s.held(a[1])->datum->reg;
  // The engine takes the part that the opcode reads, which a producer then has to define whole.
  for (const PhysRegId listed : s.layout(line).implicit_uses) {
    if (listed != reg && s.description().overlap(listed, reg))
      return s.hold(
          {.datum = &s.implicit_use(line, s.catalog.target.hooks.implied_part(s.subtarget(), listed)),
           .reader = &line});
  }
  return s.hold({.datum = &s.implicit_use(line, reg), .reader = &line});
}

Term root(Scene& s, Arguments /*a*/) { return s.handle(Scene::kLine, s.root()); }

Term either_way(Scene& s, Line& line, Arguments a) {
  const OpcodeInfo& info = s.layout(line);
  line.is_commuted = info.commutes[0] >= 0 && info.commuted == info.id && !s.either();
  return a[0];
}

Term operand_count(Scene& s, Line& line, Arguments /*a*/) { return s.graph.integer(s.operand_count(line)); }
Term result_count(Scene& s, Line& line, Arguments /*a*/) { return s.graph.integer(s.results(line)); }

Term result(Scene& s, Line& line, Arguments a) {
  return count_of(a[1]) < s.results(line) ? s.hold(operand_at(s, line, count_of(a[1]))) : s.graph.undefined();
}

Term results_from(Scene& s, Line& line, Arguments a) {
  return operands_between(s, line, count_of(a[1]), s.results(line));
}

Term operands_from(Scene& s, Line& line, Arguments a) {
  const bool has_fixed_total =
      !s.layout(line).is(kVariadic) || !type_letters(s.layout(line).name.view()).empty();
  if (!has_fixed_total) throw Undecided("a list may have any length");
  return operands_between(s, line, count_of(a[1]), s.operand_count(line));
}

}  // namespace remir::prove::twin
