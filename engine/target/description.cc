#include "engine/target/description.h"

#include <algorithm>
#include <bit>

namespace remir {
namespace {

template <class Id, class Entry>
std::optional<Id> look_up(const NameIndex& index, const Table<Entry>& entries, Name name) {
  const size_t mask = index.slots.size() - 1;
  for (size_t slot = NameIndex::first_slot(name) & mask; index.slots[slot] != NameIndex::kEmptySlot;
       slot = (slot + 1) & mask) {
    const uint32_t number = index.slots[slot] - 1;
    if (entries[number].name == name) return static_cast<Id>(number);
  }
  return std::nullopt;
}

template <class Entry>
int index_by_any_name(const Table<Entry>& entries, Name name) {
  const auto is_it = [&](const Text& text) { return text == name; };
  for (size_t i = 0; i < entries.size(); ++i) {
    if (is_it(entries[i].name) || std::ranges::any_of(entries[i].aliases, is_it)) return static_cast<int>(i);
  }
  return -1;
}

}  // namespace

bool Description::is_bank(Name bank_name) const {
  return std::ranges::any_of(banks, [&](const Text& bank) { return bank == bank_name; });
}

const OpcodeInfo* Description::find_opcode(Name opcode_name) const {
  const auto id = look_up<OpcodeId>(opcode_index, opcodes, opcode_name);
  return id ? &opcodes[*id] : nullptr;
}

std::optional<PhysRegId> Description::find_register(Name register_name) const {
  return look_up<PhysRegId>(register_index, registers, register_name);
}

std::optional<SubRegId> Description::find_subreg(Name subreg_name) const {
  return look_up<SubRegId>(subreg_index, subregs, subreg_name);
}

ClassId Description::find_class(Name class_name, int mode) const {
  if (const auto id = look_up<ClassId>(class_index, classes, class_name)) return *id;
  for (const ClassAlias& alias : class_aliases) {
    if (alias.name == class_name) return alias.classes[mode];
  }
  return kNoClass;
}

int Description::find_cpu(Name cpu_name) const { return index_by_any_name(cpus, cpu_name); }

int Description::find_mode_field(Name field_name) const { return index_by_any_name(mode_fields, field_name); }

const Attribute* Description::find_cpu_attribute(size_t cpu, Name attribute_name) const {
  const auto index = look_up<size_t>(cpu_attribute_index, cpus[cpu].attributes, attribute_name);
  return index ? &cpus[cpu].attributes[*index] : nullptr;
}

FeatureId Description::find_feature(Name feature_name) const {
  return look_up<FeatureId>(feature_index, features, feature_name).value_or(kNoFeature);
}

bool Description::overlap(PhysRegId first, PhysRegId second) const {
  if (first == second) return first != 0;
  if (std::max(first, second) >= registers.size()) return false;
  const Table<uint16_t>& left = registers[first].units;
  const Table<uint16_t>& right = registers[second].units;
  for (const uint16_t *one = left.begin(), *other = right.begin();
       one != left.end() && other != right.end();) {
    if (*one == *other) return true;
    ++(*one < *other ? one : other);
  }
  return false;
}

bool Description::covers(PhysRegId whole, PhysRegId part) const {
  if (whole == part) return whole != 0;
  return whole < registers.size() &&
         std::ranges::any_of(registers[whole].parts, [&](const SubRegister& sub) { return sub.reg == part; });
}

PhysRegId Description::part_of(PhysRegId reg, SubRegId index) const {
  if (index == 0) return reg;
  if (reg >= registers.size()) return 0;
  for (const SubRegister& part : registers[reg].parts) {
    if (part.index == index) return part.reg;
  }
  return 0;
}

std::optional<SubRegId> Description::subreg_at(unsigned offset, unsigned bits) const {
  if (bits == 0) return std::nullopt;
  for (size_t i = 1; i < subregs.size(); ++i) {
    if (subregs[i].offset == offset && subregs[i].bits == bits) return static_cast<SubRegId>(i);
  }
  return std::nullopt;
}

std::optional<SubRegId> Description::compose(SubRegId outer, SubRegId inner) const {
  if (outer == 0) return inner;
  if (inner == 0) return outer;
  if (std::max(outer, inner) >= subregs.size()) return std::nullopt;
  const SubRegInfo& whole = subregs[outer];
  const SubRegInfo& part = subregs[inner];
  if (part.offset + part.bits > whole.bits) return std::nullopt;
  return subreg_at(whole.offset + part.offset, part.bits);
}

ClassId Description::common_subclass(ClassId first, ClassId second) const {
  if (std::max(first, second) >= classes.size()) return kNoClass;
  // Of two classes with the same members, keep the one that was asked about.
  if (classes[first].is_allocatable && classes[second].contains_class(first)) return first;
  if (classes[second].is_allocatable && classes[first].contains_class(second)) return second;
  const Table<uint8_t>& left = classes[first].subclass_bits;
  const Table<uint8_t>& right = classes[second].subclass_bits;
  ClassId best = kNoClass;
  for (size_t byte = 0; byte < std::min(left.size(), right.size()); ++byte) {
    for (unsigned both = left[byte] & right[byte]; both != 0; both &= both - 1) {
      const auto id = static_cast<ClassId>(byte * 8 + std::countr_zero(both));
      if (!classes[id].is_allocatable) continue;
      if (best == kNoClass || classes[id].members.size() > classes[best].members.size()) best = id;
    }
  }
  return best;
}

ClassId Description::class_of_part(ClassId whole, SubRegId index) const {
  if (index == 0) return whole;
  if (whole >= classes.size()) return kNoClass;
  for (const ClassPart& part : classes[whole].parts) {
    if (part.index == index) return part.part_class;
  }
  return kNoClass;
}

}  // namespace remir
