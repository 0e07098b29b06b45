#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <string>
#include <vector>

#include "dsl/prove/symbolic/calls.h"

namespace remir::prove::twin {
namespace {

Term is_of_kind(Scene& s, Term term, uint8_t kinds) {
  if (const Held* value = s.held(term)) return s.graph.truth(s.is_kind(*value->datum, kinds));
  return s.graph.choose(s.graph.known(term), s.graph.truth(kinds == Datum::kImmediate), s.graph.undefined());
}

unsigned read_width(Scene& s, Datum& datum, ValueType type) {
  return type.bits() != 0 ? type.bits() : s.size(datum);
}

template <class Answer>
Term of_generic_type(Scene& s, Datum& datum, Answer answer) {
  if (!s.is_kind(datum, Datum::kVirtual)) return s.graph.undefined();
  datum.is_type_stated = true;
  const RegisterType found = s.ask_type(
      datum, [&](const RegisterType& each) { return each.is_generic() ? answer(each)->id + 1 : 0; });
  return found.is_generic() ? answer(found) : s.graph.undefined();
}

bool is_in_bank(Scene& s, Datum& datum, std::string_view bank) {
  if (bank == s.catalog.mask_bank) return s.is_lane_mask(datum);
  const uint32_t bit = s.catalog.bank_bit(bank);
  const bool is_in = !s.is_lane_mask(datum) && (datum.banks & bit) != 0 && (datum.banks == bit || s.either());
  datum.banks &= is_in ? bit : ~bit;
  return is_in;
}

// Any class of that size, or none.
Term some_class(Scene& s, const std::string& name, unsigned bits) {
  const Term which = s.graph.variable(name + " class", 12);
  Term word = s.graph.undefined();
  for (size_t id = 0; id < s.description().classes.size(); ++id) {
    if (s.class_bits(id) != bits) continue;
    word = s.graph.choose(s.graph.equal(which, s.graph.integer(id)),
                          s.graph.word(s.description().classes[id].name.view()), word);
  }
  return word;
}

Term slice_of(Scene& s, Held value, unsigned offset, unsigned bits) {
  Datum& datum = *value.datum;
  if (datum.number != nullptr) return s.graph.extract(datum.number, offset, bits);
  if (s.is_kind(datum, Datum::kImmediate))
    return offset + bits <= 64 ? s.input(datum, offset, bits) : s.graph.undefined();
  const unsigned width = s.is_kind(datum, Datum::kRegister) ? s.size(datum) : 0;
  if (offset == 0 && bits == width) return s.hold(value);
  if (bits == 0 || offset > width || bits > width - offset) return s.graph.undefined();
  Datum& part = s.new_datum(fmt::format("{}[{}, {}]", datum.name, offset, bits));
  part.kinds = datum.kinds;
  part.banks = datum.banks;
  part.bits = bits;
  part.whole = datum.whole != nullptr ? datum.whole : &datum;
  part.offset = datum.offset + offset;
  return s.graph.choose(s.graph.either(value.neg, value.abs), s.graph.undefined(),
                        s.hold({.datum = &part, .reader = value.reader}));
}

// `assume` gets the value's bits, and gives the answer.
template <class Assume>
Term of_known_bits(Scene& s, Held value, Assume assume) {
  Datum& datum = *value.datum;
  const bool is_bare =
      value.type.bits() == 0 && datum.types == nullptr && s.is_kind(datum, Datum::kImmediate);
  const unsigned width = is_bare ? 64 : read_width(s, datum, value.type);
  if (width > 64) return s.graph.undefined();
  if (width == 1) throw Undecided("the rule asks for the known bits of a truth value");
  const Term bits =
      datum.number != nullptr ? s.graph.extract(datum.number, 0, width) : s.input(datum, 0, width);
  const Term answer = assume(bits, width, fmt::format("{} known in {} bits", datum.name, width));
  return s.graph.choose(s.graph.either(value.neg, value.abs), s.graph.undefined(), answer);
}

// Any of the bits that are so may be known.
Term some_bits_that_are(Scene& s, Held value, bool is_set) {
  return of_known_bits(s, value, [&](Term bits, unsigned width, const std::string& name) {
    return s.graph.apply("bit_and",
                         {is_set ? bits : s.graph.apply("bit_not", {bits}), s.graph.variable(name, width)});
  });
}

Term with_selector(Scene& s, Held value, Arguments a) {
  if (a[1]->is_undefined()) return a[1];
  if (value.datum->convention.empty()) throw Undecided("the register with the selector has no meaning");
  const Term number = a[1]->shape.kind == Value::kInt ? a[1] : s.graph.apply("unsigned", {a[1]});
  value.datum = &s.new_register(fmt::format("{}[{}]", value.datum->name, number->id), value.datum->reg);
  value.datum->selector = number;
  return s.graph.choose(s.graph.apply("fits_signed", {number, s.graph.integer(32)}), s.hold(value),
                        s.graph.undefined());
}

}  // namespace

Term bank(Scene& s, Held value, Arguments /*a*/) {
  if (!s.is_kind(*value.datum, Datum::kRegister)) return s.graph.word("none");
  for (const Text& name : s.description().banks) {
    if (is_in_bank(s, *value.datum, name.view())) return s.graph.word(name.view());
  }
  return s.graph.word("none");
}

Term is_in(Scene& s, Held value, Arguments a) {
  Datum& datum = *value.datum;
  const std::string_view name = word_of(a[1]);
  if (!s.is_kind(datum, Datum::kRegister)) return s.graph.truth(false);
  if (std::ranges::count(s.description().banks, name, &Text::view) != 0)
    return s.graph.truth(is_in_bank(s, datum, name));
  const ClassId wanted = s.description().find_class(name, s.subtarget().mode);
  if (wanted == kNoClass || !s.answer(datum, fmt::format("is in {}", name))) return s.graph.truth(false);
  s.keep_storage(datum, s.class_bits(wanted));
  const ClassInfo& info = s.description().classes[wanted];
  const uint32_t bank = s.catalog.bank_bit(info.bank.view());
  if (s.is_mask_class(wanted)) {
    s.keep_types(datum, &RegisterType::is_lane_mask);
  } else if (!info.bank.empty()) {
    narrow(datum.banks, bank);
    const bool holds_masks = (bank & s.catalog.per_lane_banks) == 0;
    s.keep_types(datum, [&](const RegisterType& type) {
      return !type.is_lane_mask || (holds_masks && type.is_generic());
    });
  }
  return s.graph.truth(true);
}

Term subreg(Scene& s, Held value, Arguments /*a*/) {
  Datum& datum = *value.datum;
  const bool is_generic = datum.types != nullptr && s.ask_type(datum, &RegisterType::is_generic).is_generic();
  if (datum.whole == nullptr && datum.producer == nullptr && !is_generic &&
      s.is_kind(datum, Datum::kVirtual) && !s.answer(datum, "is whole")) {
    std::vector<unsigned> offsets;
    const unsigned bits = s.size(datum);
    for (const SubRegInfo& part : s.description().subregs) {
      if (part.bits == bits) offsets.push_back(part.offset);
    }
    datum.offset = offsets[s.paths.choose(offsets.size())];
    datum.whole = &s.new_datum(datum.name + " whole");
    datum.whole->kinds = Datum::kVirtual;
    datum.whole->answers["is whole"] = true;
    datum.whole->types =
        s.new_types([&](const RegisterType& type) { return type.bits >= datum.offset + bits; });
    if (*datum.whole->types == 0)
      datum.whole->types = nullptr, datum.whole->bits = std::bit_ceil(datum.offset + bits);
  }
  if (datum.whole == nullptr) return s.graph.word("none");
  const std::optional<SubRegId> index = s.description().subreg_at(datum.offset, s.size(datum));
  return index ? s.graph.word(s.description().subregs[*index].name.view()) : s.graph.undefined();
}

Term whole(Scene& s, Held value, Arguments a) {
  if (!s.is_kind(*value.datum, Datum::kRegister)) return s.graph.undefined();
  subreg(s, value, a);
  if (value.datum->whole != nullptr) value.datum = value.datum->whole, value.type = {};
  return s.hold(value);
}

Term slice(Scene& s, Arguments a) {
  if (const Held* value = s.held(a[0])) {
    if (a[1]->is_constant() || !s.is_kind(*value->datum, Datum::kRegister))
      return slice_of(s, *value, count_of(a[1]), count_of(a[2]));
    const std::optional<unsigned> offset = s.one_of(a[1], s.catalog.subreg_offsets);
    return offset ? slice_of(s, *value, *offset, count_of(a[2])) : s.graph.undefined();
  }
  return s.graph.apply("extract",
                       {a[0]->shape.kind == Value::kInt ? s.graph.extract(a[0], 0, 64) : a[0], a[1], a[2]});
}

Term part(Scene& s, Arguments a) {
  if (a[1]->shape.kind != Value::kWord)
    return s.held(a[0]) == nullptr ? s.graph.undefined() : with_selector(s, *s.held(a[0]), a);
  if (word_of(a[1]) == "none") return a[0];
  const SubRegInfo* named = subreg_named(s.description(), word_of(a[1]));
  if (named == nullptr) return s.graph.undefined();
  return slice(s, std::array{a[0], s.graph.integer(named->offset), s.graph.integer(named->bits)});
}

// An input of a REG_SEQUENCE has the bits of that part of its result, but may be any register.
Term piece(Scene& s, Line& line, Arguments a) {
  const SubRegInfo* named = subreg_named(s.description(), word_of(a[1]));
  if (named == nullptr || s.opcode(line).name != "REG_SEQUENCE") return s.graph.undefined();
  for (const auto& [offset, taken] : line.pieces) {
    if (offset == named->offset && taken->bits == named->bits)
      return s.hold({.datum = taken, .reader = &line});
  }
  Datum& input = s.new_datum(fmt::format("{}.{}", line.name, named->name.view()));
  input.kinds = Datum::kRegister;
  input.bits = named->bits;
  line.pieces.emplace_back(named->offset, &input);
  return s.hold({.datum = &input, .reader = &line});
}

Term operand_type(Scene& s, Held value, Arguments /*a*/) { return s.graph.word(type_name(value.type).text); }

Term constant(Scene& s, Arguments a) {
  const Held* held = s.held(a[0]);
  if (held == nullptr) return a[0]->shape.kind == Value::kHandle ? s.graph.undefined() : a[0];
  Datum& datum = *held->datum;
  if ((datum.kinds & (Datum::kRegister | Datum::kImmediate)) == 0) return s.graph.undefined();
  if (datum.kinds != Datum::kImmediate && !s.answer(datum, "is constant")) {
    s.keep_kinds(datum, Datum::kAnything & ~Datum::kImmediate);
    return s.graph.undefined();
  }
  s.keep_kinds(datum, Datum::kRegister | Datum::kImmediate);
  // Where the operand has no type, an immediate has 64 bits.
  const bool is_bare =
      held->type.bits() == 0 && datum.types == nullptr && s.is_kind(datum, Datum::kImmediate);
  const unsigned width = is_bare ? 64 : read_width(s, datum, held->type);
  if (width > 64) return s.graph.undefined();
  // A constant lane mask is the same in every lane.
  if (width == 1 && datum.kinds != Datum::kImmediate && s.is_lane_mask(datum) && datum.input.empty()) {
    datum.input = {s.graph.apply("sext", {s.graph.variable(datum.name, 1), s.graph.integer(s.lanes())})};
  }
  const Term bits =
      datum.number != nullptr ? s.graph.extract(datum.number, 0, width) : s.input(datum, 0, width);
  return s.graph.choose(s.graph.either(held->neg, held->abs), s.graph.undefined(), bits);
}

Term known_zeros(Scene& s, Held value, Arguments /*a*/) { return some_bits_that_are(s, value, false); }
Term known_ones(Scene& s, Held value, Arguments /*a*/) { return some_bits_that_are(s, value, true); }

Term known_sign_bits(Scene& s, Held value, Arguments /*a*/) {
  return of_known_bits(s, value, [&](Term bits, unsigned width, const std::string& name) {
    TermGraph& g = s.graph;
    const Term rest = g.apply("unsigned", {g.variable(name + " below the signs", 6)});
    const Term top = g.apply("ashr", {bits, rest});
    s.assumptions.add(g.apply("lt", {rest, g.integer(width)}));
    s.assumptions.add(g.either(g.equal(top, g.integer(0)), g.equal(top, g.integer(-1))));
    return g.apply("sub", {g.integer(width), rest});
  });
}

Term negated(Scene& s, Arguments a) {
  if (s.held(a[0]) == nullptr) return s.graph.apply("neg", {a[0]});
  Held value = *s.held(a[0]);
  return value.neg = s.graph.negation(value.neg), s.hold(value);
}

Term magnitude(Scene& s, Arguments a) {
  if (s.held(a[0]) == nullptr) return s.graph.apply("abs", {a[0]});
  Held value = *s.held(a[0]);
  return value.neg = s.graph.truth(false), value.abs = s.graph.truth(true), s.hold(value);
}

Term is_negated(Scene& /*s*/, Held value, Arguments /*a*/) { return value.neg; }
Term is_magnitude(Scene& /*s*/, Held value, Arguments /*a*/) { return value.abs; }
Term unmodified(Scene& s, Held value, Arguments /*a*/) { return value.neg = nullptr, s.hold(value); }

Term displaced(Scene& s, Arguments a) {
  const Held* value = s.held(a[0]);
  if (value == nullptr) return s.graph.apply("add", {a[0], a[1]});
  if (!s.is_kind(*value->datum, Datum::kImmediate | Datum::kSymbol)) return s.graph.undefined();
  const Term base = value->datum->number != nullptr
                        ? value->datum->number
                        : s.graph.apply("signed", {s.input(*value->datum, 0, 64)});
  const Term by = a[1]->shape.kind == Value::kInt ? a[1] : s.graph.apply("unsigned", {a[1]});
  Datum& sum = s.new_number(s.graph.apply("add", {base, by}));
  sum.kinds = value->datum->kinds;
  s.doubt("a symbol's offset may be relative to its place in the code");
  return s.graph.choose(s.graph.apply("fits_signed", {by, s.graph.integer(32)}), s.hold(sum),
                        s.graph.undefined());
}

Term selector(Scene& s, Held value, Arguments /*a*/) {
  if (value.datum->convention.empty()) s.doubt("the register with the selector has no meaning");
  return s.selector(*value.datum);
}

Term per_lane(Scene& s, Arguments a) {
  return s.held(a[0]) != nullptr ? s.per_lane(*s.held(a[0])->datum) : is_of_kind(s, a[0], Datum::kRegister);
}

Term sub(Scene& s, Arguments a) {
  Datum& index = s.new_word(kNextPiece);
  return index.offset = count_of(a[0]), s.hold(index);
}

Term sub_at(Scene& s, Arguments a) {
  const std::optional<unsigned> offset = s.one_of(a[0], s.catalog.subreg_offsets);
  const std::optional<SubRegId> index =
      offset ? s.description().subreg_at(*offset, count_of(a[1])) : std::nullopt;
  return index ? s.graph.word(s.description().subregs[*index].name.view()) : s.graph.undefined();
}

Term is_reg(Scene& s, Arguments a) { return is_of_kind(s, a[0], Datum::kRegister); }
Term is_virtual(Scene& s, Arguments a) { return is_of_kind(s, a[0], Datum::kVirtual); }
Term is_physical(Scene& s, Arguments a) { return is_of_kind(s, a[0], Datum::kPhysical); }
Term is_imm(Scene& s, Arguments a) { return is_of_kind(s, a[0], Datum::kImmediate); }
Term is_symbol(Scene& s, Arguments a) { return is_of_kind(s, a[0], Datum::kSymbol); }
Term is_frame_index(Scene& s, Arguments a) { return is_of_kind(s, a[0], Datum::kFrameIndex); }

Term value_width(Scene& s, Held value, Arguments /*a*/) {
  value.datum->is_type_stated = true;
  const bool is_whole = value.type.bits() == 0 || s.is_kind(*value.datum, Datum::kRegister);
  return s.graph.integer(read_width(s, *value.datum, is_whole ? ValueType{} : value.type));
}

Term register_class(Scene& s, Held value, Arguments /*a*/) {
  return s.is_kind(*value.datum, Datum::kRegister) ? some_class(s, value.datum->name, s.storage(*value.datum))
                                                   : s.graph.undefined();
}

Term class_for(Scene& s, Arguments a) {
  const unsigned bits = word_of(a[0]) == s.catalog.mask_bank ? s.lanes() : (count_of(a[1]) + 31) / 32 * 32;
  return some_class(s, fmt::format("{} {}", word_of(a[0]), bits), bits);
}

// An s1 that has no bank is a lane mask.
Term is_banked(Scene& s, Held value, Arguments /*a*/) {
  const auto is_truth = [](const RegisterType& each) { return each.bits == 1 && !each.is_lane_mask; };
  return s.graph.truth(is_truth(s.ask_type(*value.datum, is_truth)) || s.answer(*value.datum, "is banked"));
}

Term type(Scene& s, Held value, Arguments /*a*/) {
  return of_generic_type(s, *value.datum, [&](const RegisterType& each) { return s.graph.word(each.text); });
}

Term has_type(Scene& s, Held value, Arguments a) { return s.graph.equal(type(s, value, a), a[1]); }

Term elements(Scene& s, Held value, Arguments /*a*/) {
  return of_generic_type(s, *value.datum,
                         [&](const RegisterType& each) { return s.graph.integer(each.elements); });
}

Term address_space(Scene& s, Held value, Arguments /*a*/) {
  return of_generic_type(s, *value.datum,
                         [&](const RegisterType& each) { return s.graph.integer(each.address_space); });
}

}  // namespace remir::prove::twin
