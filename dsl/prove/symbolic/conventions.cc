#include "dsl/prove/symbolic/conventions.h"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "dsl/prove/symbolic/side.h"

namespace remir::prove {
namespace {

// What the rule has seen of it so far is tied to the value.
void give_value(Scene& s, Datum& datum, Term value) {
  unsigned low = 0;
  for (const Term seen : std::exchange(datum.input, {value})) {
    s.assumptions.add(s.graph.equal(seen, s.slice(datum.input, low, seen->shape.width)));
    low += seen->shape.width;
  }
  datum.has_given_value = true;
  datum.types = nullptr;
  datum.bits = value->shape.width;
}

void give_address(Scene& s, Datum& datum) {
  const std::string name = "stack.address";
  if (datum.has_given_value || !s.catalog.has_convention(name) || !s.is_kind(datum, Datum::kFrameIndex))
    return;
  give_value(s, datum, Side(s, Side::kKept, nullptr).by_convention(name, datum.name, {&datum}));
}

std::vector<Datum*> operands_for(Scene& s, Arguments arguments) {
  std::vector<Datum*> operands;
  for (const Term argument : arguments) {
    if (argument->is_undefined()) throw Undecided("an extern is given an unknown value");
    operands.push_back(s.held(argument) != nullptr ? s.held(argument)->datum : &s.new_number(argument));
    give_address(s, *operands.back());
  }
  return operands;
}

Term answer_of(Scene& s, const std::string& name, Arguments arguments) {
  const std::string call = question(s, name, arguments);
  Side side(s, Side::kKept, nullptr);
  Term answer = side.by_convention(name, call, operands_for(s, arguments));
  if (!side.marks.empty()) answer = s.settled(answer);
  if (side.marks.contains("operand") && !answer->is_undefined()) {
    Datum& datum = s.new_datum(call);
    datum.kinds = Datum::kRegister | Datum::kFrameIndex;
    give_value(s, datum, answer);
    answer = s.hold(datum);
  }
  return side.marks.contains("exact") ? answer : perhaps(s, call, answer);
}

std::optional<Term> cell_at(Scene& s, const std::string& name, Arguments indices, uint8_t kinds) {
  if (!s.catalog.has_convention(name)) return std::nullopt;
  for (const Term index : indices) {
    if (!is_number(index->shape.kind)) throw PathEnds();
    s.assumptions.add(s.graph.known(index));
  }
  Datum& datum = s.new_datum(question(s, name, indices));
  datum.kinds = kinds;
  datum.bits = Side::kCellBits;
  datum.cell = Side(s, Side::kKept, nullptr).by_convention(name, datum.name, operands_for(s, indices));
  return s.hold(datum);
}

// A member whose number is a constant is the register of that name.
std::optional<Term> member_as_cell(Scene& s, Arguments a) {
  if (a[1]->is_constant() || !a[1]->is_total) return std::nullopt;
  const std::optional<Term> cell =
      cell_at(s, fmt::format("cell.{}", word_of(a[0])), a.subspan(1), Datum::kPhysical);
  if (!cell) return cell;
  TermGraph& g = s.graph;
  const ClassId reg_class = s.description().find_class(word_of(a[0]), s.subtarget().mode);
  const Term end = g.integer(s.description().classes[reg_class].members.size());
  return g.choose(g.both(g.apply("ge", {a[1], g.integer(0)}), g.apply("lt", {a[1], end})), *cell,
                  g.undefined());
}

}  // namespace

std::optional<Term> call_by_convention(Scene& s, BuiltinId id, Arguments a) {
  if (id == BuiltinId::class_member) return member_as_cell(s, a);
  if (id == BuiltinId::read_cell || id == BuiltinId::write_cell)
    return cell_at(s, fmt::format("cells.{}", word_of(a[0])), std::vector(*s.list(a[2])), Datum::kVirtual);
  if (builtin_of(id).view != Builtin::kDoubtful) return std::nullopt;
  const std::string name = fmt::format("builtin.{}", builtin_of(id).name);
  if (!s.catalog.has_convention(name)) return std::nullopt;
  const bool is_object = s.held(a[0]) != nullptr && s.is_kind(*s.held(a[0])->datum, Datum::kFrameIndex);
  return is_object ? answer_of(s, name, a) : s.graph.undefined();
}

bool may_clobber(Scene& s, PhysRegId reg) {
  const auto allows = [&](const OpcodeInfo* opcode) {
    const std::string_view name = opcode->name.view();
    return s.catalog.has_convention(fmt::format("clobber.{}.{}", name.substr(0, name.find('_')),
                                                s.description().registers[reg].name.view()));
  };
  return std::ranges::all_of(*s.root().opcodes, allows);
}

// An analysis is known by the meaning "extern.NAME", which says what its answer is if it has one.
Term twin::external(Scene& s, Arguments a) {
  const std::string name = fmt::format("extern.{}", word_of(a[0]));
  if (!s.catalog.has_convention(name))
    throw Undecided(fmt::format("the extern {} has no meaning", word_of(a[0])));
  return answer_of(s, name, std::vector(*s.list(a[1])));
}

}  // namespace remir::prove
