#include "dsl/prove/symbolic/whole_masks.h"

#include <algorithm>
#include <vector>

namespace remir::prove {
namespace {

// Each one more may double the questions to the solver.
constexpr size_t kMostRelatedMasks = 8;

// `bits` is a combination of this lane's bits in the masks before `rest`, and `lanes` are those that have it.
void exclude_impossible(Scene& s, const Oracle& oracle, std::span<const WaveMask> rest, Term bits,
                        Term lanes) {
  TermGraph& g = s.graph;
  if (!oracle(bits)) return s.assumptions.add(g.equal(lanes, g.integer(0)));
  if (rest.empty()) return;
  const WaveMask& mask = rest.front();
  for (const bool is_set : {false, true}) {
    const Term is_other = g.holds(is_set ? g.negation(mask.own_bit) : mask.own_bit);
    exclude_impossible(s, oracle, rest.subspan(1), g.both(bits, g.negation(is_other)),
                       g.apply("bit_and", {lanes, is_set ? mask.word : g.apply("bit_not", {mask.word})}));
  }
}

}  // namespace

bool sees_other_lanes(const Scene& scene, std::span<const Term> terms) {
  if (std::ranges::none_of(scene.masks, &WaveMask::written)) return false;
  const std::vector<Term> below = terms_below(terms);
  return std::ranges::any_of(scene.masks, [&](const WaveMask& mask) {
    return mask.written != nullptr && std::ranges::count(below, mask.word) != 0;
  });
}

std::unordered_map<Term, Term> equal_masks(Scene& scene, const Oracle& oracle) {
  TermGraph& g = scene.graph;
  std::unordered_map<Term, Term> same;
  std::vector<const WaveMask*> distinct;
  for (const WaveMask& mask : scene.masks) {
    if (!mask.clears_inactive_lanes) continue;
    const auto earlier = std::ranges::find_if(distinct, [&](const WaveMask* other) {
      return !oracle(g.negation(g.holds(g.equal(mask.own_bit, other->own_bit))));
    });
    if (earlier == distinct.end()) {
      distinct.push_back(&mask);
    } else {
      same[mask.written] = (*earlier)->written;
    }
  }
  return same;
}

void relate_masks(Scene& scene, const Oracle& oracle, std::span<const Term> choices) {
  std::vector<WaveMask> masks = scene.masks;
  std::erase_if(masks, [&](const WaveMask& mask) {
    const std::vector<Term> below = terms_below({&mask.word, 1});
    return !mask.word->is_total || std::ranges::find_first_of(below, choices) != below.end();
  });
  masks.resize(std::min(masks.size(), kMostRelatedMasks));
  const Term active = scene.active_lanes();
  exclude_impossible(scene, oracle, masks, scene.graph.apply("bit", {active, scene.lane()}), active);
}

void fill_other_lanes(Scene& scene, Assignment& values) {
  for (const WaveMask& mask : scene.masks) {
    if (mask.written == nullptr || scene.lanes() == 1) continue;
    const Term number = scene.lane()->arguments[0];
    Assignment in_lane = values;
    UInt128 bits = 0;
    for (unsigned lane = 0; lane < scene.lanes(); ++lane) {
      in_lane[number] = value_for(number, lane);
      if (value_of(mask.own_bit, in_lane).is_true()) bits |= UInt128{1} << lane;
    }
    values[mask.word] = value_for(mask.word, bits);
  }
}

}  // namespace remir::prove
