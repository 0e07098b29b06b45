#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "dsl/prove/symbolic/calls.h"
#include "engine/mir/instr.h"

// A refusal of the engine ends the path, or is assumed away.
namespace remir::prove::twin {
namespace {

Line& draft_of(Scene& s, Term term) {
  if (s.line(term) == nullptr) throw PathEnds();
  return *s.line(term);
}

void give_bank(Scene& s, Datum& datum, ClassId reg_class) {
  const std::string_view bank = reg_class == kNoClass ? "" : s.description().classes[reg_class].bank.view();
  if (!bank.empty()) datum.banks = s.catalog.bank_bit(bank);
}

Line& new_draft(Scene& s, const OpcodeSet& opcodes, uint64_t flags) {
  Line& draft = s.new_line(opcodes);
  const OpcodeInfo& info = *opcodes.front();
  draft.is_draft = true;
  draft.is_any = false;
  draft.results = draft.next_use = info.results;
  draft.count = static_cast<int>(info.operands.size());
  for (const std::string_view name : kValueFlags) {
    if ((flags & instr_flag_named(name)) != 0) draft.flags[std::string(name)] = s.graph.truth(true);
  }
  return draft;
}

const OpcodeSet& opcode_named(Scene& s, std::string_view name) {
  const OpcodeInfo* info = s.description().find_opcode(name);
  if (info == nullptr) throw PathEnds();
  narrow(s.cpus, info->cpus);
  return s.catalog.only(*info);
}

// An operand for which the new opcode has no place by name.
void carry_dropped(Scene& s, Line& draft, int from) {
  Line& old = *draft.edited;
  const OperandInfo* info = s.operand_info(old, from);
  const bool is_result = from < s.results(old);
  Datum& datum = s.operand(old, from);
  const OpcodeInfo& opcode = s.layout(draft);
  for (const PhysRegId reg : (is_result ? opcode.implicit_defs : opcode.implicit_uses)) {
    const bool may_be_it = datum.reg != 0
                               ? s.description().overlap(reg, datum.reg)
                               : (datum.kinds & Datum::kPhysical) != 0 && datum.number == nullptr &&
                                     !s.description().registers[reg].is_reserved && s.either();
    if (may_be_it) return void((is_result ? draft.implicit_defs : draft.implicit_uses)[reg] = &datum);
  }
  if (is_result || (old.slots[from].is_named && info != nullptr && info->kind <= OperandKind::kSource))
    return;
  if (info == nullptr || !info->has_neutral) throw PathEnds();
  if (datum.number != nullptr) s.assumptions.add(s.graph.equal(datum.number, s.graph.integer(info->neutral)));
}

int index_in(Scene& s, Line& draft, const Value& key) {
  if (draft.edited == nullptr) return s.index_of(draft, key);
  Line& old = *draft.edited;
  const int from = s.index_of(old, key);
  const OperandInfo* info = from < 0 ? nullptr : s.operand_info(old, from);
  const int index =
      draft.keeps_opcode ? from : s.index_of(draft, info == nullptr ? key : Value::word(info->name.view()));
  if (info == nullptr || index < 0) return index;
  draft.slots[index].keeps_modifiers |= old.slots[from].keeps_modifiers;
  const OperandInfo& now = *s.operand_info(draft, index);
  for (const auto modifier : {&OperandInfo::neg, &OperandInfo::abs}) {
    if ((info->*modifier).exists() && (now.*modifier).exists() &&
        old.slots[(info->*modifier).operand].is_named) {
      draft.slots[(now.*modifier).operand].keeps_modifiers = true;
    }
  }
  return index;
}

// The integer that the engine writes for a number, where the instruction reads `width` bits.
Term written_number(Scene& s, const OperandInfo* info, unsigned width, Term value) {
  TermGraph& g = s.graph;
  const bool has_range = info != nullptr && info->kind == OperandKind::kImmediate;
  Term number = value;
  if (value->shape.kind == Value::kBool) number = g.choose(value, g.integer(1), g.integer(0));
  if (value->shape.kind == Value::kFloat) {
    const unsigned elements = info == nullptr ? 1 : info->type.elements;
    if (value->shape.width != 0 && value->shape.width != width / elements) throw PathEnds();
    const Term element =
        s.float_pattern(value, info == nullptr ? ValueType::kFloat : info->type.kind, width / elements);
    number =
        g.apply(width == 64 ? "signed" : "unsigned", {s.slice(std::vector(elements, element), 0, width)});
  } else if (value->shape.kind == Value::kBits) {
    const Term is_signed = has_range
                               ? g.both(g.truth(info->min < 0), g.apply("gt", {value, g.integer(info->max)}))
                               : g.truth(value->shape.width >= width);
    number = g.choose(is_signed, g.apply("signed", {value}), g.apply("unsigned", {value}));
  }
  const Int128 end = Int128{1} << (has_range ? 64 : width);
  if (has_range || value->shape.kind != Value::kBits || value->shape.width > width) {
    s.assumptions.add(g.apply("ge", {number, g.integer(has_range ? info->min : -end / 2)}));
    s.assumptions.add(g.apply("le", {number, g.integer(has_range ? info->max : end - 1)}));
  }
  s.assumptions.add(g.known(number));
  return number;
}

Datum& from_word(Scene& s, const OperandInfo* info, std::string_view word) {
  if (info == nullptr || info->kind != OperandKind::kEnum) {
    if (subreg_named(s.description(), word) == nullptr) throw PathEnds();
    return s.new_word(word);
  }
  const auto* named =
      std::ranges::find_if(info->values, [&](const EnumValue& each) { return each.name == word; });
  if (named == info->values.end()) throw PathEnds();
  return s.new_number(s.graph.integer(named->value));
}

Held to_operand(Scene& s, Line& draft, int index, Term value) {
  const OperandInfo* info = s.operand_info(draft, index);
  if (const Held* held = s.held(value)) {
    if (held->datum->word != kNextPiece) return *held;
    const unsigned bits = s.size(s.operand(draft, index - 1));
    const std::optional<SubRegId> part = s.description().subreg_at(held->datum->offset * bits, bits);
    if (!part) throw PathEnds();
    value = s.graph.word(s.description().subregs[*part].name.view());
  }
  if (value->shape.kind == Value::kWord) return *s.held(s.hold(from_word(s, info, word_of(value))));
  if (!is_number(value->shape.kind)) throw PathEnds();
  const OpcodeInfo& opcode = s.layout(draft);
  unsigned width = info == nullptr ? 0 : info->type.bits();
  if (width == 0 && (opcode.is(kMove) || opcode.name.view().ends_with("CONSTANT")))
    width = s.size(s.operand(draft, 0));
  return *s.held(
      s.hold(s.new_number(written_number(s, info, width == 0 ? 64 : std::min(width, 64U), value))));
}

void put(Scene& s, Line& draft, int index, Term value) {
  Held held = to_operand(s, draft, index, value->is_mixed ? s.settled(value) : value);
  const OperandInfo* info = s.operand_info(draft, index);
  if (held.datum->is_read_only && index < draft.results) throw Undecided("a result is marked `undef`");
  const bool wants_register =
      info != nullptr && (info->name.view().starts_with("src") || info->name == "addr");
  if (held.datum->number != nullptr && wants_register && s.layout(draft).is(kGeneric)) throw PathEnds();
  if (held.datum->kinds == Datum::kPhysical && s.layout(draft).is(kGeneric)) throw PathEnds();
  if (info != nullptr && is_field(*info)) {
    if (s.is_kind(*held.datum, Datum::kRegister)) throw PathEnds();
    const Term number = held.datum->number != nullptr
                            ? held.datum->number
                            : s.graph.apply("signed", {s.input(*held.datum, 0, 64)});
    held.datum = &s.new_number(written_number(s, info, 64, number));
    if (info->has_neutral && !draft.is_any && !s.is_on(info->settable)) {
      s.assumptions.add(s.graph.equal(number, s.graph.integer(info->neutral)));
    }
  } else if (const unsigned bits = s.class_bits(info); bits != 0 && held.datum->number == nullptr) {
    Datum& datum = *held.datum;
    const bool may_differ = datum.types != nullptr || datum.bits != bits;
    if (datum.is_fresh && index < draft.results && datum.banks == ~0U)
      give_bank(s, datum, info->classes[s.subtarget().mode]);
    if (datum.reg == 0 && may_differ && s.is_kind(datum, Datum::kRegister)) s.keep_storage(datum, bits);
  }
  Slot& slot = draft.slots[index];
  slot = {.datum = held.datum,
          .neg = held.neg,
          .abs = held.abs,
          .keeps_modifiers = slot.keeps_modifiers || (info != nullptr && info->owner >= 0)};
}

std::vector<Term> items_of(Scene& s, Term one_or_list) {
  return s.list(one_or_list) != nullptr ? *s.list(one_or_list) : std::vector{one_or_list};
}

void write_modifier(Scene& s, Line& draft, ModifierBits bits, Term now) {
  if (!bits.exists()) return s.assumptions.add(s.graph.equal(now, s.graph.integer(0)));
  if (s.operand_info(draft, bits.operand)->kind != OperandKind::kFlag) {
    const Term others = s.graph.apply(
        "bit_and", {s.operand(draft, bits.operand).number, s.graph.integer(~Int128{bits.mask})});
    now = s.graph.apply("bit_or", {others, now});
  }
  draft.slots[bits.operand].datum = &s.new_number(now);
}

// The value's own neg and abs go under those that the edit keeps.
void apply_modifiers(Scene& s, Line& draft, int index) {
  TermGraph& g = s.graph;
  const Slot slot = draft.slots[index];
  const OperandInfo* info = s.operand_info(draft, index);
  const ModifierBits neg = info == nullptr ? ModifierBits{} : info->neg;
  const ModifierBits abs = info == nullptr ? ModifierBits{} : info->abs;
  const auto kept = [&](ModifierBits bits) {
    const bool is_kept = bits.exists() && (slot.keeps_modifiers || draft.slots[bits.operand].keeps_modifiers);
    return is_kept ? s.modifier_bits(draft, bits) : g.integer(0);
  };
  const auto own = [&](Term is_set, ModifierBits bits) {
    return g.choose(is_set, g.integer(std::max<int>(bits.mask, 1)), g.integer(0));
  };
  if (slot.keeps_modifiers && slot.neg->is(false) && slot.abs->is(false)) return;
  const Term toggles = g.both(slot.neg, g.equal(kept(abs), g.integer(0)));
  write_modifier(s, draft, neg, g.apply("bit_xor", {kept(neg), own(toggles, neg)}));
  write_modifier(s, draft, abs, g.apply("bit_or", {kept(abs), own(slot.abs, abs)}));
}

// A class may be a choice among several of one size, or none.
std::string_view any_word(Term term) {
  if (term->kind != TermNode::kIf) return word_of(term);
  const std::string_view first = any_word(term->arguments[1]);
  return first.empty() ? any_word(term->arguments[2]) : first;
}

unsigned size_of_class(Scene& s, Term name) {
  const auto size = [&](Term word) {
    return s.class_bits(s.description().find_class(any_word(word), s.subtarget().mode));
  };
  std::vector<Term> arms = {name};
  for (size_t next = 0; next < arms.size(); ++next) {
    const Term arm = arms[next];
    if (arm->kind == TermNode::kIf) arms.insert(arms.end(), arm->arguments.begin() + 1, arm->arguments.end());
    if (arm->shape.kind == Value::kWord && size(arm) != size(name)) return size(s.settled(name));
  }
  return size(name);
}

void give_kind(Scene& s, Datum& datum, Term class_or_bank, Term type) {
  const unsigned bits = class_or_bank->is_undefined() ? 0 : size_of_class(s, class_or_bank);
  const ClassId named = bits != 0 && class_or_bank->is_constant()
                            ? s.description().find_class(word_of(class_or_bank), s.subtarget().mode)
                            : kNoClass;
  if (!type->is_undefined()) {
    const std::string_view text = word_of(s.settled(type));
    const bool is_mask = !s.catalog.mask_bank.empty() && any_word(class_or_bank) == s.catalog.mask_bank;
    datum.types = s.new_types(
        [&](const RegisterType& each) { return each.text == text && each.is_lane_mask == is_mask; });
    if (*datum.types == 0) throw Undecided(fmt::format("the prover does not know the type {}", text));
  } else if (named != kNoClass && s.is_mask_class(named)) {
    datum.types =
        s.new_types([](const RegisterType& each) { return each.is_lane_mask && !each.is_generic(); });
  } else if (bits != 0) {
    datum.types = nullptr;
    datum.bits = bits;
    give_bank(s, datum, named);
  }
}

}  // namespace

Term edit(Scene& s, Line& old, Arguments a) {
  s.layout(old);
  const bool keeps_opcode = a[1]->is_undefined() || s.opcode(old).name == word_of(a[1]);
  const bool keeps_flags = a[2]->constant.as_signed() < 0;
  Line& draft = new_draft(s, keeps_opcode ? s.catalog.only(s.layout(old)) : opcode_named(s, word_of(a[1])),
                          keeps_flags ? 0 : a[2]->constant.low());
  draft.edited = &old;
  draft.keeps_opcode = keeps_opcode;
  for (const std::string_view name : kValueFlags) {
    if (keeps_flags && (instr_flag_named(name) & kFastMathFlags) == 0 && s.layout(old).is(kGeneric)) {
      draft.flags[std::string(name)] = s.flag(old, name);
    }
  }
  if (draft.keeps_opcode) {
    draft.results = s.results(old);
    draft.count = s.operand_count(old);
    draft.is_any = old.is_any;
    return s.handle(Scene::kLine, draft);
  }
  for (int from = 0; from < s.operand_count(old); ++from) {
    const int to =
        carried_index(s.operand_info(old, from), from == 0 && s.results(old) == 1, s.layout(draft));
    if (to >= 0) {
      draft.slots[to].datum = &s.operand(old, from);
    } else {
      carry_dropped(s, draft, from);
    }
  }
  return s.handle(Scene::kLine, draft);
}

Term set(Scene& s, Arguments a) {
  Line& draft = draft_of(s, a[0]);
  const int index = index_in(s, draft, a[1]->constant);
  if (index < 0) throw PathEnds();
  return put(s, draft, index, a[2]), a[0];
}

Term set_if_present(Scene& s, Arguments a) {
  const Term value = s.settled(s.graph.choose(s.graph.known(a[2]), a[2], s.graph.undefined()));
  if (value->is_undefined()) return a[0];
  if (index_in(s, draft_of(s, a[0]), a[1]->constant) >= 0) return set(s, std::array{a[0], a[1], value});
  s.assumptions.add(
      s.graph.equal(value, value->shape.kind == Value::kWord ? s.graph.word("none") : s.graph.integer(0)));
  return a[0];
}

Term define(Scene& s, Arguments a) {
  Line& draft = draft_of(s, a[0]);
  for (const Term value : items_of(s, a[1])) {
    const int index = draft.next_result++;
    if (index == draft.results) {
      if (!s.layout(draft).is(kVariadicResults)) throw PathEnds();
      ++draft.results, ++draft.count, ++draft.next_use;
    }
    put(s, draft, index, value);
  }
  return a[0];
}

Term append(Scene& s, Arguments a) {
  Line& draft = draft_of(s, a[0]);
  for (const Term value : items_of(s, a[1])) {
    const int index = draft.next_use++;
    if (index >= draft.count && !s.layout(draft).is(kVariadic)) throw PathEnds();
    draft.count = std::max(draft.count, index + 1);
    put(s, draft, index, value);
  }
  return a[0];
}

Term add_implicit(Scene& s, Arguments a) {
  Line& draft = draft_of(s, a[0]);
  for (const Term value : items_of(s, a[1])) {
    const Held* held = s.held(value);
    if (held == nullptr) throw PathEnds();
    if (held->datum->reg == 0) {
      (a[2]->is(true) ? draft.listed_defs : draft.listed_uses).push_back(held->datum);
    } else if (a[2]->is(true) || held->reader != nullptr) {
      (a[2]->is(true) ? draft.implicit_defs : draft.implicit_uses)[held->datum->reg] = held->datum;
    }
  }
  return a[0];
}

Term place(Scene& s, Arguments a) {
  Line& draft = draft_of(s, a[0]);
  for (int index = draft.results; index < draft.count && !draft.keeps_opcode; ++index) {
    const OperandInfo* info = s.operand_info(draft, index);
    if (draft.slots[index].datum != nullptr) continue;
    if (info == nullptr || (!info->has_neutral && !info->is_part_of_value)) throw PathEnds();
    draft.slots[index].datum = &s.new_number(s.graph.integer(info->neutral));
  }
  for (int index = draft.results; index < draft.count; ++index) {
    const OperandInfo* info = s.operand_info(draft, index);
    if (draft.slots[index].neg != nullptr && (info == nullptr || info->owner < 0))
      apply_modifiers(s, draft, index);
  }
  s.placed.push_back(&draft);
  return a[0];
}

Term fresh(Scene& s, Arguments a) {
  Datum& datum = s.new_datum(fmt::format("new{}", s.data.size()));
  datum.kinds = Datum::kRegister;
  datum.is_fresh = true;
  datum.types =
      s.new_types([](const RegisterType& type) { return !type.is_generic() && !type.is_lane_mask; });
  give_kind(s, datum, a[0], a[1]);
  return s.hold(datum);
}

Term reclassed(Scene& s, Held value, Arguments a) {
  Datum& datum = *value.datum;
  if (datum.is_fresh) return give_kind(s, datum, a[1], a[2]), a[0];
  datum.is_reclassed = true;
  if (!a[2]->is_undefined()) throw Undecided("the rule changes the type of a register");
  const unsigned bits = a[1]->is_undefined() ? 0 : size_of_class(s, a[1]);
  if (bits == 0 || s.storage(datum) == bits) return a[0];
  if (datum.types == nullptr) throw Undecided("the rule changes the size of a register");
  // No well-formed instruction reads a generic register through a class of another size.
  throw PathEnds();
}

Term forward(Scene& s, Arguments a) {
  if (s.held(a[0]) == nullptr) throw PathEnds();
  Datum& result = *s.held(a[0])->datum;
  const Held* from = s.held(a[1]);
  if (result.is_fresh && result.types != nullptr && from != nullptr &&
      !s.ask_type(result, &RegisterType::is_generic).is_generic()) {
    s.keep_storage(result, s.storage(*from->datum));
  }
  if (from != nullptr && s.ask_type(result, &RegisterType::is_generic).is_generic())
    s.keep_kinds(*from->datum, Datum::kRegister | Datum::kImmediate);
  Line& copy = new_draft(s, opcode_named(s, "COPY"), 0);
  put(s, copy, 0, a[0]);
  put(s, copy, 1, a[1]);
  return place(s, std::array{s.handle(Scene::kLine, copy)}), a[0];
}

Term build(Scene& s, Arguments a) {
  return s.handle(Scene::kLine, new_draft(s, opcode_named(s, word_of(a[0])), a[1]->constant.low()));
}

Term required(Scene& s, Arguments a) {
  if (a[0]->is_undefined()) throw PathEnds();
  if (!a[0]->is_mixed) s.assumptions.add(s.graph.known(a[0]));
  return a[0];
}

Term overwritten(Scene& s, Held value, Arguments a) { return s.overwritten.push_back(value.datum), a[0]; }

}  // namespace remir::prove::twin
