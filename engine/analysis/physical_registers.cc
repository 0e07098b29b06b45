#include "engine/analysis/physical_registers.h"

#include <algorithm>
#include <array>
#include <optional>

#include "engine/analysis/live_outs.h"
#include "engine/analysis/path_search.h"
#include "engine/mir/target_hooks.h"

namespace remir {

class PhysicalRegisters::Indexes final : public FunctionObserver {
 public:
  explicit Indexes(Function& function) : function_(function), paths_(function), live_outs_(function) {
    function.add_observer(*this);
  }
  ~Indexes() override { function_.remove_observer(*this); }

  void inserted(Instr& instr) override {
    for (std::optional<AccessIndex>& index : by_access_) {
      if (index) index->add(instr);
    }
    paths_.note_change(*instr.block);
  }
  void erasing(Instr& instr) override {
    for (std::optional<AccessIndex>& index : by_access_) {
      if (index) index->remove(instr);
    }
  }
  void live_ins_changed(Block& /*block*/) override { live_outs_.forget(); }

  AccessorList touching(Access access, Resource resource) {
    if (resource == Reg().id) return {};
    std::optional<AccessIndex>& index = by_access_[static_cast<size_t>(access)];
    if (!index) index.emplace(function_, access);
    return index->touching(resource);
  }

  // With no `from`, since the entry.
  Instr* between(const Instr* from, const Instr& to, Access access, Resource resource) {
    if (from != nullptr && from->next == &to) return nullptr;
    const AccessorList accessors = touching(access, resource);
    if (from != nullptr && from->block == to.block) return first_in(accessors, point_at(*from), point_at(to));
    Instr* found = from == nullptr ? nullptr : first_in(accessors, point_at(*from), end_of(*from->block));
    if (found == nullptr) found = last_in(accessors, start_of(*to.block), point_at(to));
    return found != nullptr ? found
                            : paths_.find(accessors, {access, resource},
                                          from == nullptr ? nullptr : from->block, *to.block);
  }

  bool is_live(const Block& block, Point from, Reg reg) {
    if (reg.is_physical() && is_reserved(function_, reg)) return true;
    const Readers readers = readers_from(block, from, reg, 1);
    return readers.is_live_out || !readers.instrs.empty();
  }

  Readers readers_from(const Block& block, Point from, Reg reg, size_t limit);

 private:
  // Where a unit of the register loses the value that it has.
  struct Lifetime {
    uint16_t unit;
    Point end;
  };
  std::vector<Lifetime> lifetimes(const Block& block, Point from, Reg reg);
  Instr* lane_mask_write(Reg reg, Point from, Point to);
  bool goes_to_caller(const Block& block, Reg reg) const;
  bool has_unit(Resource resource, uint16_t unit) const {
    return !is_described(function_, {resource}) ||
           std::ranges::binary_search(function_.description().registers[resource].units, unit);
  }

  Function& function_;
  std::array<std::optional<AccessIndex>, 3> by_access_;
  PathSearch paths_;
  LiveOuts live_outs_;
};

// The first that changes which lanes of `reg` are written. A call leaves the mask as it found it.
Instr* PhysicalRegisters::Indexes::lane_mask_write(Reg reg, Point from, Point to) {
  const TargetHooks& hooks = function_.subtarget().target->hooks;
  if (!hooks.is_per_lane(function_, reg)) return nullptr;
  AccessorList writers = touching(Access::kWrite, hooks.lane_mask_register(function_.subtarget()).id);
  std::erase_if(writers, [](const Accessors* list) { return list->resource >= kAnyReservedRegister; });
  return first_in(writers, from, to);
}

bool PhysicalRegisters::Indexes::goes_to_caller(const Block& block, Reg reg) const {
  const Instr* last = block.last;
  while (last != nullptr && last->is_debug) last = last->previous;
  // A conditional return may stand before a branch.
  for (; last != nullptr && (last->in_bundle || last->is(kTerminator | kReturn)); last = last->previous) {
    if (last->is(kReturn)) return is_kept_for_caller(function_, *last, reg.id);
  }
  return false;
}

std::vector<PhysicalRegisters::Indexes::Lifetime> PhysicalRegisters::Indexes::lifetimes(const Block& block,
                                                                                        Point from, Reg reg) {
  std::vector<Lifetime> units;
  for (const uint16_t unit : function_.description().registers[reg.id].units)
    units.push_back({unit, end_of(block)});
  // Under another lane mask, a write leaves the value in some lanes.
  const Instr* mask_write = lane_mask_write(reg, from, end_of(block));
  for (const Accessors* writers : touching(Access::kOverwrite, reg.id)) {
    const Instr* writer =
        writers->first_in(from, mask_write == nullptr ? end_of(block) : point_at(*mask_write));
    for (Lifetime& lifetime : units) {
      if (writer != nullptr && has_unit(writers->resource, lifetime.unit))
        lifetime.end = std::min(lifetime.end, point_at(*writer));
    }
  }
  return units;
}

PhysicalRegisters::Readers PhysicalRegisters::Indexes::readers_from(const Block& block, Point from, Reg reg,
                                                                    size_t limit) {
  if (!reg.is_physical()) return {};
  const std::vector<Lifetime> units =
      is_described(function_, reg) ? lifetimes(block, from, reg) : std::vector<Lifetime>{{0, end_of(block)}};
  Readers readers;
  for (const Accessors* list : touching(Access::kRead, reg.id)) {
    Point end = from;
    for (const Lifetime& lifetime : units) {
      if (!is_described(function_, reg) || has_unit(list->resource, lifetime.unit))
        end = std::max(end, lifetime.end);
    }
    // The instruction that overwrites it may read it first.
    if (end != end_of(block)) ++end.second;
    Point at = from;
    for (size_t count = 0; count < limit; ++count) {
      Instr* reader = list->first_in(at, end);
      if (reader == nullptr) break;
      readers.instrs.push_back(reader);
      at = point_at(*reader);
    }
  }
  std::ranges::sort(readers.instrs, {}, &Instr::order);
  readers.instrs.erase(std::unique(readers.instrs.begin(), readers.instrs.end()), readers.instrs.end());
  readers.instrs.resize(std::min(readers.instrs.size(), limit));
  readers.reaches_end = std::ranges::count(units, end_of(block), &Lifetime::end) != 0;
  if (!readers.reaches_end) return readers;

  // Where llc has dropped the branch around a masked block, the lanes that skip it keep a value that only a
  // later block lists.
  const bool is_always_live = is_reserved(function_, reg) || goes_to_caller(block, reg);
  const bool lanes_skip_ahead = !is_always_live && block.successors.size() == 1 &&
                                lane_mask_write(reg, start_of(block), end_of(block)) != nullptr;
  readers.is_live_out = std::ranges::any_of(units, [&](const Lifetime& lifetime) {
    return lifetime.end == end_of(block) &&
           (is_always_live || live_outs_.leaves(block, lifetime.unit) ||
            (lanes_skip_ahead && live_outs_.enters_later_block(block, lifetime.unit)));
  });
  return readers;
}

PhysicalRegisters::PhysicalRegisters(Function& function) : indexes_(std::make_unique<Indexes>(function)) {}
PhysicalRegisters::~PhysicalRegisters() = default;

Instr* PhysicalRegisters::last_write_before(const Instr& at, Reg reg) {
  return last_in(indexes_->touching(Access::kWrite, reg.id), start_of(*at.block), point_at(at));
}

PhysicalRegisters::Readers PhysicalRegisters::readers_after(const Instr& at, Reg reg, size_t limit) {
  return indexes_->readers_from(*at.block, point_at(at), reg, limit);
}

bool PhysicalRegisters::is_live_after(const Instr& at, Reg reg) {
  return indexes_->is_live(*at.block, point_at(at), reg);
}

bool PhysicalRegisters::is_live_before(const Instr& at, Reg reg) {
  return indexes_->is_live(*at.block, {at.block->index, at.order - 1}, reg);
}

bool PhysicalRegisters::is_live_into(const Block& block, Reg reg) {
  return indexes_->is_live(block, start_of(block), reg);
}

Instr* PhysicalRegisters::write_between(const Instr& from, const Instr& to, Reg reg) {
  return indexes_->between(&from, to, Access::kWrite, reg.id);
}

Instr* PhysicalRegisters::read_between(const Instr& from, const Instr& to, Reg reg) {
  return indexes_->between(&from, to, Access::kRead, reg.id);
}

Instr* PhysicalRegisters::store_between(const Instr& from, const Instr& to) {
  return indexes_->between(&from, to, Access::kWrite, kMemory);
}

Instr* PhysicalRegisters::load_between(const Instr& from, const Instr& to) {
  return indexes_->between(&from, to, Access::kRead, kMemory);
}

Instr* PhysicalRegisters::write_since_entry(const Instr& at, Reg reg) {
  return indexes_->between(nullptr, at, Access::kWrite, reg.id);
}

}  // namespace remir
