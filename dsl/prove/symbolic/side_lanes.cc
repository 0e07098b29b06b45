#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "dsl/prove/symbolic/side.h"
#include "engine/mir/target_hooks.h"

// What reaches beyond the lane that a proof follows, or into the inactive ones.
namespace remir::prove {
namespace {

bool is_constant(const Datum& datum) {
  const auto answer = datum.answers.find("is constant");
  return (datum.kinds & Datum::kRegister) == 0 || (answer != datum.answers.end() && answer->second);
}

}  // namespace

const Content* Side::new_lane_mask() {
  const PhysRegId mask = s_.catalog.target.hooks.lane_mask_register(s_.subtarget()).id;
  return role_ == kAfter && mask != 0 ? written(mask) : nullptr;
}

Term Side::runs_in_lane(const Meaning& meaning) {
  const Content* mask = new_lane_mask();
  const bool is_everywhere = meaning.reach == Meaning::kEveryLane;
  const bool leaves_active_lanes =
      is_everywhere || (!meaning.is_scalar && mask != nullptr) ||
      std::ranges::count(meaning.steps, MeaningStep::kWriteLane, &MeaningStep::kind) != 0;
  if (leaves_active_lanes && !s_.follows_any_lane) throw NeedsAnyLane();
  if (!s_.follows_any_lane || meaning.is_scalar || is_everywhere) return g_.truth(true);
  return g_.apply("bit",
                  {mask != nullptr ? s_.slice(mask->pieces, 0, s_.lanes()) : s_.active_lanes(), lane()});
}

// A free register is only free in the active lanes.
void Side::keep_other_lanes(Datum& datum, Term runs, std::vector<Term>& pieces) {
  if (datum.whole != nullptr) throw Undecided("a part of a register is written beside inactive lanes");
  if (datum.is_fresh) {
    gaps.emplace_back(g_.both(runs, g_.negation(g_.apply("bit", {s_.active_lanes(), lane()}))),
                      "a new register is written in an inactive lane");
  }
  const Content* earlier = written(datum);
  unsigned low = 0;
  for (Term& piece : pieces) {
    const unsigned width = piece->shape.width;
    piece = g_.choose(runs, piece,
                      earlier != nullptr ? s_.slice(earlier->pieces, low, width)
                                         : g_.variable(fmt::format("{} held {}", datum.name, low), width));
    low += width;
  }
}

Term Side::lane_number(Term index) {
  return g_.apply("bit_and", {g_.extract(index, 0, 32), g_.integer(s_.lanes() - 1)});
}

Term Side::with_one_lane(Line& line, const MeaningStep& step, const std::vector<Term>& values) {
  if (datum_at(line, step.port).is_fresh) throw Undecided("one lane of a new register is written");
  const Term others = read(s_.operand(line, to_count(values[2]->constant)), 0, 32);
  return g_.choose(g_.equal(lane_number(values[0]), lane()), g_.extract(values[1], 0, 32), others);
}

// Later passes make what feeds these sources run in more lanes, so both sides must ask it for the same ones.
void Side::ask_for_more_lanes(const Application& at) {
  Effect asked{at.meaning->reach == Meaning::kWholeQuad   ? "what runs in whole quads"
               : at.meaning->reach == Meaning::kWholeWave ? "what runs in the whole wave"
                                                          : "what is copied in every lane",
               g_.truth(true)};
  for (const Meaning::Input& each : at.meaning->inputs) {
    if (each.port.view != Port::kBits || each.port.reg != 0) continue;
    Datum& source = datum_at(at.line, each.port);
    Datum& whole = Scene::identity(source.whole != nullptr ? *source.whole : source);
    if (!s_.is_kind(whole, Datum::kVirtual)) continue;
    if (whole.producer != nullptr || written(whole) != nullptr)
      throw Undecided("a computed value is needed in inactive lanes");
    for (const Term piece : read_all(source, 0, s_.size(source))) asked.values.push_back(piece);
  }
  if (!asked.values.empty()) effects.push_back(std::move(asked));
}

// The lanes that a copy into a virtual register leaves out are undefined, so they may as well have its
// source.
Datum* Side::uniform_source(Datum& datum) {
  Line* copy = datum.producer;
  if (role_ != kBefore || copy == nullptr || datum.kinds != Datum::kVirtual ||
      s_.opcode(*copy).name != "COPY")
    return nullptr;
  Datum& source = s_.operand(*copy, 1);
  const bool is_plain = !s_.is_lane_mask(source) && s_.size(source) > 1;
  return is_plain && s_.assumptions.resolved(s_.per_lane(source))->is(false) ? &source : nullptr;
}

// Only a constant, a copy of a uniform value, or a register that nothing here computes can be followed into
// another lane.
Term Side::read_lane(Datum& datum, Term lane, unsigned start, unsigned width) {
  if (is_constant(datum) || uniform_source(datum) != nullptr) return read(datum, start, width);
  Datum& whole = Scene::identity(datum.whole != nullptr ? *datum.whole : datum);
  if (whole.producer != nullptr || written(whole) != nullptr)
    throw Undecided("an instruction reads another lane");
  s_.doubt("it depends on other lanes");
  std::vector<Term> dwords;
  for (unsigned low = datum.offset + start; low < datum.offset + start + width; low += 32)
    dwords.push_back(
        g_.function(fmt::format("{} at bit {} in lane", whole.name, low), 32, {lane_number(lane)}));
  return s_.slice(dwords, 0, width);
}

}  // namespace remir::prove
