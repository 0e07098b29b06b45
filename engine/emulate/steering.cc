#include "engine/emulate/steering.h"

#include <algorithm>
#include <deque>

namespace remir {
namespace {

std::vector<Op*> decisions_in(BlockCode& block, bool is_direct) {
  std::vector<Op*> decisions;
  for (Op& op : block.ops) {
    if (op.decision && op.decision->is_direct == is_direct) decisions.push_back(&op);
  }
  return decisions;
}

bool has_same_blocks(const Function& source, const Function& rewritten) {
  return std::ranges::equal(source.blocks(), rewritten.blocks(), [](const Block* one, const Block* other) {
    return std::ranges::equal(one->successors, other->successors, {}, &Block::index, &Block::index);
  });
}

// Structured control flow puts a block between a branch and its second arm.
bool leads_to_wanted(const Block& block, const Changes& changes, int depth) {
  return changes.is_wanted_in(block) ||
         (depth > 0 && std::ranges::any_of(block.successors, [&](const Block* next) {
            return leads_to_wanted(*next, changes, depth - 1);
          }));
}

}  // namespace

Steering::Steering(DecodedFunction& source, DecodedFunction& rewritten) {
  if (!has_same_blocks(source.function(), rewritten.function())) return;
  const bool is_same_stage = source.has_virtual_registers() == rewritten.has_virtual_registers();
  const auto is_moved = [](const Op* op) { return op->change == Op::kMoved; };
  for (const Block* block : source.function().blocks()) {
    for (const bool is_direct : {true, false}) {
      const std::vector<Op*> own = decisions_in(source.blocks()[block->index], is_direct);
      const std::vector<Op*> other = decisions_in(rewritten.blocks()[block->index], is_direct);
      const bool may_be_reordered = own.size() > 1 && (!is_same_stage || std::ranges::any_of(own, is_moved));
      if (own.size() != other.size() || may_be_reordered) continue;
      for (size_t i = 0; i < own.size(); ++i) {
        own[i]->decision->site = other[i]->decision->site = static_cast<int32_t>(sites_.size());
        sites_.push_back({block});
      }
    }
  }
}

void Steering::choose_path(uint64_t seed, const Changes& changes) {
  for (Site& site : sites_) {
    site.flips.clear();
    for (Outcome& outcome : site.outcomes) outcome.times = 0;
  }
  measure_distances(changes, !is_path_new_ && ++idle_paths_ % 4 != 0);
  is_choosing_ = true;
  is_path_new_ = false;
  random_ = seed;
  last_choice_.reset();
}

// An outcome is worth trying if it is new. When retrying, so is any near a change that is wanted: that may
// take several outcomes at once.
void Steering::measure_distances(const Changes& changes, bool retries) {
  std::deque<std::pair<uint32_t, uint32_t>> queue;
  for (uint32_t index = 0; index < sites_.size(); ++index) {
    Site& site = sites_[index];
    const bool is_open = retries && leads_to_wanted(*site.block, changes, 2);
    for (Outcome& outcome : site.outcomes) outcome.distance = is_open || !outcome.is_tried ? 0 : kFar;
    if (site.outcomes[0].distance == 0 || site.outcomes[1].distance == 0) queue.emplace_back(index, 0);
  }
  for (; !queue.empty(); queue.pop_front()) {
    const auto [index, distance] = queue.front();
    for (const Choice& arrival : sites_[index].arrivals) {
      Outcome& outcome = sites_[arrival.site].outcomes[arrival.outcome ? 1 : 0];
      if (outcome.distance != kFar) continue;
      outcome.distance = distance + 1;
      queue.emplace_back(arrival.site, distance + 1);
    }
  }
}

bool Steering::choose(const Site& site, bool natural) {
  const auto& [no, yes] = site.outcomes;
  random_ = mix(random_, 1);
  if (no.is_tried != yes.is_tried) return no.is_tried;
  if (!no.is_tried) return natural;
  // In a loop, the other outcome is the way out.
  if (no.times != yes.times && (no.times + yes.times > 1 || random_ % 4 != 0)) return yes.times < no.times;
  if (no.distance != yes.distance && no.times == 0 && yes.times == 0) {
    if (random_ % (std::max(no.distance, yes.distance) == kFar ? 16 : 4) != 0)
      return yes.distance < no.distance;
  }
  return (random_ >> 32 & 1) != 0;
}

LaneMask Steering::flips(uint32_t site, size_t time, LaneMask holds, LaneMask active) {
  Site& at = sites_[site];
  if (!is_choosing_) return time < at.flips.size() ? at.flips[time] : 0;
  if (last_choice_ && std::ranges::count(at.arrivals, *last_choice_) == 0)
    at.arrivals.push_back(*last_choice_);
  const bool chosen = choose(at, holds != 0);
  Outcome& outcome = at.outcomes[chosen ? 1 : 0];
  is_path_new_ |= !outcome.is_tried;
  outcome.is_tried = true;
  ++outcome.times;
  last_choice_ = {site, chosen};
  return at.flips.emplace_back(chosen ? active & ~holds : holds);
}

}  // namespace remir
