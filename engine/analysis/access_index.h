#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <memory_resource>
#include <set>
#include <unordered_map>
#include <utility>
#include <vector>

#include "engine/analysis/effects.h"

namespace remir {

// A place between or at the instructions of a block: its index, then Instr::order.
using Point = std::pair<uint32_t, uint64_t>;
inline Point point_at(const Instr& instr) { return {instr.block->index, instr.order}; }
inline Point start_of(const Block& block) { return {block.index, 0}; }
inline Point end_of(const Block& block) { return {block.index, UINT64_MAX}; }

// The instructions that access one resource, in the order of the text. Ranges leave out both ends.
class Accessors {
 public:
  Accessors(Resource resource, std::pmr::memory_resource& memory) : resource(resource), instrs_(&memory) {}
  Accessors(const Accessors&) = delete;

  bool add(Instr& instr);  // whether it is new
  void remove(Instr& instr);
  bool empty() const { return instrs_.empty(); }
  Instr* first_in(Point from, Point to) const;
  Instr* last_in(Point from, Point to) const;

  const Resource resource;

 private:
  // Renumbering a block keeps the order of its instructions, so the set stays sorted.
  struct Earlier {
    using is_transparent = void;
    static Point point(Point point) { return point; }
    static Point point(const Instr* instr) { return point_at(*instr); }
    bool operator()(const auto& left, const auto& right) const { return point(left) < point(right); }
  };
  using Set = std::pmr::set<Instr*, Earlier>;

  // The first at or after `point`.
  Set::const_iterator seek(Point point) const;

  Set instrs_;
  // Where the last search ended. A pass goes down the function, so the next mostly ends close by.
  mutable Set::const_iterator finger_ = instrs_.end();
};

using AccessorList = std::vector<const Accessors*>;
Instr* first_in(const AccessorList& list, Point from, Point to);
Instr* last_in(const AccessorList& list, Point from, Point to);

// Who makes one kind of access to each resource.
class AccessIndex {
 public:
  AccessIndex(const Function& function, Access access);

  void add(Instr& instr);
  void remove(Instr& instr);
  // Of `resource`, memory or a register, and of all that may stand for part of it.
  AccessorList touching(Resource resource);

 private:
  // The lists that touch a resource, among the first `checked`.
  struct Aliases {
    AccessorList lists;
    size_t checked = 0;
  };
  void add_all();

  const Function& function_;
  Access access_;
  // Nearly every instruction reads the lane mask and the mode, so these are listed only once someone asks.
  std::array<Resource, 2> put_off_{};
  std::pmr::unsynchronized_pool_resource memory_;
  std::deque<Accessors> lists_;
  std::unordered_map<Resource, Accessors*> by_resource_;
  // A hook may judge an instruction by its surroundings, so its effects may differ by the time it is removed.
  std::pmr::unordered_multimap<const Instr*, Accessors*> by_instr_{&memory_};
  std::unordered_map<Resource, Aliases> aliases_;
  std::vector<Resource> scratch_;
};

}  // namespace remir
