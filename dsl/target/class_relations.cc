#include "dsl/target/class_relations.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <tuple>
#include <vector>

namespace remir::describe {
namespace {

void set_bit(std::vector<uint8_t>& bits, size_t index) {
  bits.resize(std::max(bits.size(), index / 8 + 1));
  bits[index / 8] |= 1U << (index % 8);
}

bool holds_all(const ClassModel& outer, const std::vector<PhysRegId>& registers) {
  return std::ranges::all_of(registers, [&](size_t reg) {
    return reg / 8 < outer.member_bits.size() && (outer.member_bits[reg / 8] >> (reg % 8) & 1) != 0;
  });
}

// For each register, the classes that hold it, the widest and of those the smallest first.
std::vector<std::vector<ClassId>> classes_by_register(const TargetModel& model) {
  std::vector<ClassId> order(model.classes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](ClassId id) {
    const ClassModel& each = model.classes[id];
    // MC also makes up classes, with long names, and puts wide registers in narrow classes.
    return std::tuple(-each.bits, each.members.size(), !each.is_allocatable, each.name.size(), id);
  });
  std::vector<std::vector<ClassId>> holders(model.registers.size());
  for (const ClassId id : order) {
    for (const PhysRegId reg : model.classes[id].members) holders[reg].push_back(id);
  }
  return holders;
}

std::vector<ClassPart> parts_of(const TargetModel& model, const ClassModel& whole,
                                const std::vector<std::vector<ClassId>>& holders) {
  std::vector<std::vector<PhysRegId>> by_index(model.subregs.size());
  for (const PhysRegId reg : whole.members) {
    for (const SubRegister& part : model.registers[reg].parts) by_index[part.index].push_back(part.reg);
  }
  std::vector<ClassPart> parts;
  for (size_t index = 1; index < by_index.size(); ++index) {
    const std::vector<PhysRegId>& registers = by_index[index];
    if (registers.empty() || registers.size() != whole.members.size()) continue;
    const std::vector<ClassId>& candidates = holders[registers.back()];
    const auto smallest =
        std::ranges::find_if(candidates, [&](ClassId id) { return holds_all(model.classes[id], registers); });
    if (smallest != candidates.end()) parts.push_back({static_cast<SubRegId>(index), *smallest});
  }
  return parts;
}

}  // namespace

void relate_classes(TargetModel& model) {
  for (ClassModel& each : model.classes) {
    for (const PhysRegId reg : each.members) set_bit(each.member_bits, reg);
  }
  const std::vector<std::vector<ClassId>> holders = classes_by_register(model);
  for (size_t reg = 0; reg < holders.size(); ++reg) {
    if (holders[reg].empty()) continue;
    model.registers[reg].smallest_class = holders[reg][0];
    model.registers[reg].bits = model.classes[holders[reg][0]].bits;
  }
  for (size_t id = 0; id < model.classes.size(); ++id) {
    ClassModel& inner = model.classes[id];
    set_bit(inner.subclass_bits, id);
    if (inner.members.empty()) continue;
    for (const ClassId candidate : holders[inner.members[0]]) {
      ClassModel& outer = model.classes[candidate];
      // A 16-bit source may be a whole scalar register.
      const bool has_its_width =
          outer.bits == inner.bits || (outer.bits < inner.bits && !outer.is_allocatable);
      if (has_its_width && holds_all(outer, inner.members)) set_bit(outer.subclass_bits, id);
    }
    inner.parts = parts_of(model, inner, holders);
  }
}

}  // namespace remir::describe
