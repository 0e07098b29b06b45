#include "passes/allocate/assignment.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <map>
#include <optional>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "engine/analysis/effects.h"
#include "engine/base/diagnostic.h"
#include "engine/mir/target_hooks.h"

namespace remir::allocate {
namespace {

// Part `index` of a group's register must be in this class.
using Demand = std::pair<SubRegId, ClassId>;

// Virtual registers that copies join, each at its place in one physical register.
struct Group {
  std::vector<uint32_t> members;
  ClassId reg_class = kNoClass;  // of a member that fills the register
  std::vector<Demand> demands;   // sorted
  std::vector<LiveRange> lanes;
  std::vector<std::pair<SubRegId, PhysRegId>> hints;
  Slot begin = std::numeric_limits<Slot>::max();
  Slot end = 0;
  PhysRegId chosen = 0;
};

struct Place {
  uint32_t group;
  SubRegId index;
};

class Assignment {
 public:
  Assignment(const Function& function, const Lanes& lanes, const Liveness& liveness)
      : function_(function),
        description_(function.description()),
        hooks_(function.subtarget().target->hooks),
        lanes_(lanes),
        liveness_(liveness),
        groups_(function.register_count()) {
    for (uint32_t index = 0; index < groups_.size(); ++index) start_group(Reg::of_virtual(index));
  }

  void join_copies() {
    for_each_instr([&](const Instr& instr) {
      if (!is_plain_copy(instr) || !instr.operands[0].is_virtual() || !instr.operands[1].is_virtual()) return;
      const auto to = place_of(instr.operands[0]);
      const auto from = place_of(instr.operands[1]);
      if (to && from && function_.bits(instr.operands[0]) == function_.bits(instr.operands[1]))
        join(*to, *from);
    });
  }

  void gather_hints(const Preference& preference) {
    const auto hint = [&](const Operand& operand, PhysRegId reg) {
      if (const auto place = operand.is_virtual() && reg != 0 ? place_of(operand) : std::nullopt) {
        auto& hints = groups_[place->group].hints;
        if (std::ranges::find(hints, std::pair(place->index, reg)) == hints.end())
          hints.emplace_back(place->index, reg);
      }
    };
    for_each_instr([&](const Instr& instr) {
      for (size_t index = 0; index < instr.operands.size(); ++index) {
        if (!instr.operands[index].is_virtual()) continue;
        if (is_plain_copy(instr) && index < 2 && instr.operands[1 - index].is_physical())
          hint(instr.operands[index], instr.operands[1 - index].reg.id);
        if (preference) hint(instr.operands[index], preference(instr, index));
      }
    });
  }

  // Hints go to the shortest ranges first. The rest is a scan in layout order, of the widest tuples first, so
  // that single registers fill the gaps. Returns a register that found no room.
  std::optional<Reg> scan() {
    std::vector<Group*> order;
    for (Group& group : groups_)
      if (!group.members.empty()) order.push_back(&group);
    std::ranges::sort(order, {},
                      [](const Group* group) { return std::pair(group->end - group->begin, group); });
    for (Group* group : order) follow_hints(*group);
    std::ranges::sort(order, {}, [&](const Group* group) {
      const bool is_scarce = description_.classes[group->reg_class].members.size() <= 4;
      return std::tuple(!is_scarce, -static_cast<int>(group->lanes.size()), group->begin, group);
    });
    for (Group* group : order) {
      const auto& members = description_.classes[group->reg_class].members;
      if (group->chosen == 0 &&
          std::none_of(members.begin(), members.end(), [&](PhysRegId reg) { return take(*group, reg); }))
        return Reg::of_virtual(group->members.front());
    }
    return std::nullopt;
  }

  std::vector<PhysRegId> result() const {
    std::vector<PhysRegId> registers;
    registers.reserve(places_.size());
    for (const Place& place : places_) registers.push_back(part(groups_[place.group].chosen, place.index));
    return registers;
  }

 private:
  template <class Visit>
  void for_each_instr(const Visit& visit) const {
    for (const Block* block : function_.blocks())
      for (const Instr* instr = block->first; instr != nullptr; instr = instr->next)
        if (!instr->is_debug) visit(*instr);
  }

  PhysRegId part(PhysRegId reg, SubRegId index) const {
    return index == 0 || reg == 0 ? reg : description_.part_of(reg, index);
  }

  void start_group(Reg reg) {
    places_.push_back({reg.index(), 0});
    if (function_.def_count(reg) == 0 && function_.user_count(reg) == 0) return;
    Group& group = groups_[reg.index()];
    group.members = {reg.index()};
    group.reg_class = function_.kind(reg).reg_class;
    group.demands = {{0, group.reg_class}};
    for (uint32_t lane = 0; lane < lanes_.count(reg); ++lane) {
      const LiveRange& range = group.lanes.emplace_back(liveness_.range(lanes_.variable(reg, lane)));
      if (range.empty()) continue;
      group.begin = std::min(group.begin, range.begin());
      group.end = std::max(group.end, range.end());
    }
  }

  std::optional<Place> place_of(const Operand& operand) const {
    const Place& place = places_[operand.reg.index()];
    const auto index =
        lanes_.span(operand).is_partial ? std::nullopt : description_.compose(place.index, operand.subreg);
    return index ? std::optional(Place{place.group, *index}) : std::nullopt;
  }

  uint32_t first_lane(SubRegId index) const {
    return index == 0 ? 0 : description_.subregs[index].offset / 32;
  }

  // Lays one group inside the other so that the two places coincide, if nothing forbids it.
  void join(Place first, Place second) {
    if (first.group == second.group) return;
    const auto weight = [&](const Place& place) {
      return std::pair(groups_[place.group].lanes.size(), groups_[place.group].members.size());
    };
    if (weight(first) < weight(second)) std::swap(first, second);
    Group& outer = groups_[first.group];
    Group& inner = groups_[second.group];
    const uint32_t offset = first_lane(first.index) - first_lane(second.index);
    if (first_lane(first.index) < first_lane(second.index) ||
        offset + inner.lanes.size() > outer.lanes.size())
      return;
    const auto index = inner.lanes.size() == outer.lanes.size()
                           ? 0
                           : description_.subreg_at(32 * offset, 32 * inner.lanes.size());
    if (!index) return;
    std::vector<Demand> demands = outer.demands;
    for (const auto& [within, reg_class] : inner.demands) {
      const auto composed = description_.compose(*index, within);
      if (!composed) return;
      demands.emplace_back(*composed, reg_class);
    }
    std::ranges::sort(demands);
    demands.erase(std::unique(demands.begin(), demands.end()), demands.end());
    if (!can_be_met(outer.reg_class, demands)) return;
    for (size_t lane = 0; lane < inner.lanes.size(); ++lane)
      if (outer.lanes[offset + lane].conflicts(inner.lanes[lane])) return;

    for (size_t lane = 0; lane < inner.lanes.size(); ++lane)
      outer.lanes[offset + lane].add(inner.lanes[lane]);
    for (const uint32_t member : inner.members) {
      places_[member] = {first.group, description_.compose(*index, places_[member].index).value_or(0)};
      outer.members.push_back(member);
    }
    outer.demands = std::move(demands);
    outer.begin = std::min(outer.begin, inner.begin);
    outer.end = std::max(outer.end, inner.end);
    inner = {};
  }

  bool meets(PhysRegId reg, const std::vector<Demand>& demands) const {
    return std::ranges::all_of(demands, [&](const Demand& demand) {
      return description_.classes[demand.second].contains(part(reg, demand.first));
    });
  }

  bool can_be_met(ClassId reg_class, const std::vector<Demand>& demands) {
    const auto [known, is_new] = feasible_.try_emplace(demands);
    const auto& members = description_.classes[reg_class].members;
    if (is_new)
      known->second = std::any_of(members.begin(), members.end(),
                                  [&](PhysRegId reg) { return meets(reg, demands) && is_usable(reg); });
    return known->second;
  }

  bool is_usable(PhysRegId reg) {
    const auto [known, is_new] = usable_.try_emplace(reg);
    if (is_new) known->second = !is_reserved(function_, {reg}) && is_scratch(function_, reg);
    return known->second;
  }

  LiveRange& occupied(uint16_t unit) {
    const auto [known, is_new] = units_.try_emplace(unit);
    if (is_new) {
      known->second = liveness_.range(unit);
      for (const Slot call : liveness_.calls)
        if (!known->second.covers(call)) known->second.add(call, call + 1, unit);
    }
    return known->second;
  }

  void follow_hints(Group& group) {
    const auto& members = description_.classes[group.reg_class].members;
    for (const auto& hint : group.hints) {
      const auto* whole = std::find_if(members.begin(), members.end(),
                                       [&](PhysRegId reg) { return part(reg, hint.first) == hint.second; });
      if (whole != members.end() && take(group, *whole)) return;
    }
  }

  bool take(Group& group, PhysRegId reg) {
    if (!meets(reg, group.demands) || !is_usable(reg)) return false;
    const auto units_of = [&](size_t lane) -> const Table<uint16_t>& {
      return description_.registers[lanes_.piece(reg, lane, group.lanes.size())].units;
    };
    for (size_t lane = 0; lane < group.lanes.size(); ++lane) {
      if (units_of(lane).empty()) return false;
      for (const uint16_t unit : units_of(lane))
        if (occupied(unit).conflicts(group.lanes[lane])) return false;
    }
    for (size_t lane = 0; lane < group.lanes.size(); ++lane)
      for (const uint16_t unit : units_of(lane)) occupied(unit).add(group.lanes[lane]);
    group.chosen = reg;
    return true;
  }

  const Function& function_;
  const Description& description_;
  const TargetHooks& hooks_;
  const Lanes& lanes_;
  const Liveness& liveness_;
  std::vector<Group> groups_;
  std::vector<Place> places_;  // by virtual register
  std::map<std::vector<Demand>, bool> feasible_;
  std::unordered_map<PhysRegId, bool> usable_;
  std::unordered_map<uint16_t, LiveRange> units_;
};

[[noreturn]] void refuse(const Function& function, const Lanes& lanes, const Liveness& liveness, Reg reg) {
  const auto mentions = function.def_count(reg) != 0 ? function.defs(reg) : function.users(reg);
  const LiveRange& range = liveness.range(lanes.variable(reg, 0));
  const bool spans_call = std::ranges::any_of(liveness.calls, [&](Slot call) { return range.covers(call); });
  const std::string name = function.register_name(reg);
  throw InputError(
      function.file(), mentions.front()->source,
      spans_call
          ? fmt::format("cannot assign registers: {} lives across a call, and nothing is saved or spilled",
                        name)
          : fmt::format("cannot assign registers: no register of {} is free for {}, and nothing is spilled",
                        function.text(function.kind(reg).name), name));
}

}  // namespace

std::vector<PhysRegId> choose_registers(const Function& function, const Lanes& lanes,
                                        const Liveness& liveness, const Preference& preference) {
  Assignment joined(function, lanes, liveness);
  joined.join_copies();
  joined.gather_hints(preference);
  if (!joined.scan()) return joined.result();
  // Joined ranges are longer and their classes narrower, so the copies may be what makes it fit.
  Assignment apart(function, lanes, liveness);
  if (const auto homeless = apart.scan()) refuse(function, lanes, liveness, *homeless);
  return apart.result();
}

}  // namespace remir::allocate
