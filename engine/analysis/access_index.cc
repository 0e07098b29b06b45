#include "engine/analysis/access_index.h"

#include <iterator>

namespace remir {

Instr* Accessors::first_in(Point from, Point to) const {
  const auto found = instrs_.upper_bound(from);
  return found != instrs_.end() && point_at(**found) < to ? *found : nullptr;
}

Instr* Accessors::last_in(Point from, Point to) const {
  const auto after = instrs_.lower_bound(to);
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
  for (const Block* block : function.blocks()) {
    for (Instr* instr = block->first; instr != nullptr; instr = instr->next) add(*instr);
  }
}

void AccessIndex::add(Instr& instr) {
  scratch_.clear();
  list_effects(function_, instr, access_, scratch_);
  for (const Resource resource : scratch_) {
    Accessors*& accessors = by_resource_[resource];
    if (accessors == nullptr) accessors = &lists_.emplace_back(resource, memory_);
    accessors->add(instr);
    by_instr_.emplace(&instr, accessors);
  }
}

void AccessIndex::remove(Instr& instr) {
  const auto [first, end] = by_instr_.equal_range(&instr);
  for (auto entry = first; entry != end; ++entry) entry->second->remove(instr);
  by_instr_.erase(first, end);
}

bool AccessIndex::may_touch(Resource accessed, Resource asked) const {
  if (accessed == kMemory || asked == kMemory) return accessed == asked;
  if (accessed == kAnyRegister || !is_described(function_, {asked})) return true;
  if (accessed == kAnyReservedRegister) return is_reserved(function_, {asked});
  return function_.description().overlap(accessed, asked);
}

AccessorList AccessIndex::touching(Resource resource) {
  Aliases& aliases = aliases_[resource];
  for (; aliases.checked < lists_.size(); ++aliases.checked) {
    const Accessors& accessors = lists_[aliases.checked];
    if (may_touch(accessors.resource, resource)) aliases.lists.push_back(&accessors);
  }
  return aliases.lists;
}

}  // namespace remir
