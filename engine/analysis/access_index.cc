#include "engine/analysis/access_index.h"

#include <algorithm>
#include <iterator>

#include "engine/mir/target_hooks.h"

namespace remir {

Accessors::Set::const_iterator Accessors::seek(Point point) const {
  constexpr int kMostSteps = 6;
  for (int steps = 0; steps < kMostSteps; ++steps) {
    if (finger_ != instrs_.end() && point_at(**finger_) < point) {
      ++finger_;
      if (finger_ == instrs_.end() || point_at(**finger_) >= point) return finger_;
    } else if (finger_ == instrs_.begin() || point_at(**std::prev(finger_)) < point) {
      return finger_;
    } else {
      --finger_;
    }
  }
  return finger_ = instrs_.lower_bound(point);
}

bool Accessors::add(Instr& instr) {
  const size_t before = instrs_.size();
  finger_ = instrs_.insert(seek(point_at(instr)), &instr);
  return instrs_.size() != before;
}

void Accessors::remove(Instr& instr) {
  const auto found = seek(point_at(instr));
  if (found != instrs_.end() && *found == &instr) finger_ = instrs_.erase(found);
}

Instr* Accessors::first_in(Point from, Point to) const {
  auto found = seek(from);
  if (found != instrs_.end() && point_at(**found) == from) ++found;
  return found != instrs_.end() && point_at(**found) < to ? *found : nullptr;
}

Instr* Accessors::last_in(Point from, Point to) const {
  const auto after = seek(to);
  return after != instrs_.begin() && point_at(**std::prev(after)) > from ? *std::prev(after) : nullptr;
}

Instr* first_in(const AccessorList& list, Point from, Point to) {
  Instr* first = nullptr;
  for (const Accessors* accessors : list) {
    if (Instr* found = accessors->first_in(from, to)) to = point_at(*(first = found));
  }
  return first;
}

Instr* last_in(const AccessorList& list, Point from, Point to) {
  Instr* last = nullptr;
  for (const Accessors* accessors : list) {
    if (Instr* found = accessors->last_in(from, to)) from = point_at(*(last = found));
  }
  return last;
}

AccessIndex::AccessIndex(const Function& function, Access access) : function_(function), access_(access) {
  if (const Target* target = function.subtarget().target; target != nullptr && access == Access::kRead)
    put_off_ = {target->hooks.lane_mask_register(function.subtarget()).id, target->hooks.mode_register().id};
  add_all();
}

void AccessIndex::add_all() {
  for (const Block* block : function_.blocks()) {
    for (Instr* instr = block->first; instr != nullptr; instr = instr->next) add(*instr);
  }
}

void AccessIndex::add(Instr& instr) {
  scratch_.clear();
  list_effects(function_, instr, access_, scratch_);
  for (const Resource resource : scratch_) {
    if (resource == put_off_[0] || resource == put_off_[1]) continue;
    Accessors*& accessors = by_resource_[resource];
    if (accessors == nullptr) accessors = &lists_.emplace_back(resource, memory_);
    if (accessors->add(instr)) by_instr_.emplace(&instr, accessors);
  }
}

void AccessIndex::remove(Instr& instr) {
  const auto [first, end] = by_instr_.equal_range(&instr);
  if (first == end) return;
  for (auto entry = first; entry != end; ++entry) entry->second->remove(instr);
  by_instr_.erase(first, end);
}

AccessorList AccessIndex::touching(Resource resource) {
  if (std::ranges::any_of(put_off_,
                          [&](Resource each) { return each != 0 && may_touch(function_, each, resource); })) {
    put_off_ = {};
    add_all();
  }
  Aliases& aliases = aliases_[resource];
  for (; aliases.checked < lists_.size(); ++aliases.checked) {
    const Accessors& accessors = lists_[aliases.checked];
    if (may_touch(function_, accessors.resource, resource)) aliases.lists.push_back(&accessors);
  }
  return aliases.lists;
}

}  // namespace remir
