#include "engine/emulate/locations.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/emulate/meaning.h"
#include "engine/mir/target_hooks.h"

namespace remir {
namespace {

constexpr unsigned kCellShift = 16;  // above a PhysRegId

unsigned cell_count(unsigned bits) { return (bits + 31) / 32; }

unsigned register_bits(const RegisterInfo& info) { return info.bits == 0 ? 32 : info.bits; }

}  // namespace

std::optional<NarrowPart> as_narrow_part(const Description& description, PhysRegId reg) {
  const unsigned bits = description.registers[reg].bits;
  for (size_t whole = 0; (bits == 8 || bits == 16) && whole < description.registers.size(); ++whole) {
    if (description.registers[whole].bits != 32) continue;
    for (const SubRegister& part : description.registers[whole].parts) {
      if (part.reg == reg && description.subregs[part.index].bits != bits)
        throw Undecided(
            fmt::format("the register ${} is not modelled", description.registers[reg].name.view()));
      if (part.reg == reg)
        return NarrowPart{static_cast<PhysRegId>(whole), description.subregs[part.index].offset};
    }
  }
  return std::nullopt;
}

std::vector<CellKey> cell_keys(const Description& description, PhysRegId reg) {
  if (const auto narrow = as_narrow_part(description, reg)) return {narrow->whole};
  const RegisterInfo& info = description.registers[reg];
  std::vector<CellKey> keys(cell_count(register_bits(info)));
  for (size_t i = 0; i < keys.size(); ++i) keys[i] = reg | i << kCellShift;
  for (const SubRegister& part : info.parts) {
    const SubRegInfo& place = description.subregs[part.index];
    if (place.bits == 32 && place.offset / 32U < keys.size()) keys[place.offset / 32] = part.reg;
  }
  return keys;
}

CellKey cell_key(std::string_view register_name, unsigned index) {
  return (hash_text(register_name) << 8 | CellKey{1} << 63) + index;
}

// Far apart, and different in their low 32 bits too.
uint64_t symbol_address(const Subtarget& subtarget, std::string_view name) {
  const uint64_t place = 0x7000'0000 + (hash_text(name) % 0x1000'0000);
  return subtarget.target->hooks.pointer_bits(subtarget, 1) > 32 ? place << 16 : place & ~uint64_t{0xfff};
}

Locations::Locations(const Function& function, const Machine& machine, unsigned lanes)
    : function_(function), machine_(machine), lanes_(lanes), virtual_(function.register_count()) {}

Location Locations::of(const Operand& operand) {
  if (operand.kind == Operand::kFrameIndex) return {.kind = Location::kFrameIndex, .value = operand.value};
  if (operand.is_symbol()) {
    const uint64_t address =
        symbol_address(function_.subtarget(), function_.text(operand.name)) + operand.value;
    return {.value = static_cast<int64_t>(machine_.relocated(function_, operand, address))};
  }
  if (operand.kind >= Operand::kImmediate && operand.kind <= Operand::kTypedFloat)
    return {.value = operand.value};
  if (!operand.is_reg())
    throw Undecided("an operand is neither a register nor a constant of at most 64 bits");
  if (operand.reg.id == 0) return fresh_like({.bits = 32, .typed_bits = 32});
  Location location = of_register(operand.reg);
  if (operand.subreg != 0) {
    const Table<SubRegInfo>& subregs = function_.description().subregs;
    if (operand.subreg >= subregs.size() ||
        subregs[operand.subreg].offset + subregs[operand.subreg].bits > location.bits) {
      throw Undecided("a subregister lies outside its register");
    }
    location = part(location, subregs[operand.subreg].offset, subregs[operand.subreg].bits);
  }
  return operand.is_use() && operand.has(Operand::kUndef) ? fresh_like(location) : location;
}

Location Locations::part(Location whole, unsigned offset, unsigned bits) {
  if (whole.kind == Location::kCells) {
    whole.first += (whole.shift + offset) / 32;
    whole.shift = (whole.shift + offset) % 32;
  } else if (whole.kind == Location::kConstant) {
    whole.value >>= std::min(offset, 63U);
  }
  whole.bits = whole.typed_bits = bits;
  whole.is_lane_mask = false;
  return whole;
}

Location Locations::fresh_like(Location model) {
  model.kind = Location::kCells;
  model.is_physical = false;
  model.shift = 0;
  model.first = lists_.size();
  for (unsigned i = 0; i < cell_count(model.bits); ++i) {
    lists_.push_back(add_cell({.key = cells_.size(), .is_per_lane = model.is_per_lane}));
  }
  return model;
}

std::optional<CellId> Locations::find(CellKey key) const {
  const auto found = physical_cells_.find(key);
  return found == physical_cells_.end() ? std::nullopt : std::optional(found->second);
}

Location Locations::of_register(Reg reg) {
  Location& known = reg.is_virtual() ? virtual_[reg.index()] : physical_[reg.id];
  if (known.kind != Location::kCells) known = reg.is_virtual() ? of_virtual(reg) : of_physical(reg);
  return known;
}

Location Locations::of_virtual(Reg reg) {
  const RegisterKind& kind = function_.kind(reg);
  const unsigned typed_bits = kind.type.bits();
  const unsigned class_bits =
      kind.reg_class == kNoClass ? 0 : function_.description().classes[kind.reg_class].bits;
  Location shape{.is_lane_mask = machine_.holds_lane_mask(function_, reg)};
  shape.is_per_lane = !shape.is_lane_mask && function_.subtarget().target->hooks.is_per_lane(function_, reg);
  shape.bits = shape.is_lane_mask ? lanes_ : std::max(typed_bits, class_bits);
  shape.typed_bits = shape.is_lane_mask ? 1 : typed_bits != 0 ? typed_bits : class_bits;
  if (shape.bits == 0) throw Undecided("a register has neither a class nor a type");
  const Location location = fresh_like(shape);
  if (function_.def_count(reg) == 0) {
    for (unsigned i = 0; i < cell_count(location.bits); ++i) {
      cells_[cell(location, i)] = {cell_key(function_.register_name(reg), i), location.is_per_lane, true};
    }
  }
  return location;
}

Location Locations::of_physical(Reg reg) {
  const Description& description = function_.description();
  if (reg.id >= description.registers.size()) {
    throw Undecided(fmt::format("the register {} is not modelled", function_.register_name(reg)));
  }
  const uint16_t bits = register_bits(description.registers[reg.id]);
  if (const auto narrow = as_narrow_part(description, reg.id))
    return part(of_physical({narrow->whole}), narrow->offset, bits);
  const Location location{.kind = Location::kCells,
                          .is_per_lane = function_.subtarget().target->hooks.is_per_lane(function_, reg),
                          .is_physical = true,
                          .bits = bits,
                          .typed_bits = bits,
                          .first = static_cast<uint32_t>(lists_.size())};
  for (const CellKey key : cell_keys(description, reg.id)) {
    const auto [found, is_new] = physical_cells_.try_emplace(key, cells_.size());
    if (is_new) {
      const auto part = static_cast<PhysRegId>(key);
      physical_order_.push_back(
          add_cell({key, location.is_per_lane, true, part, machine_.is_callee_saved(function_, part)}));
    }
    lists_.push_back(found->second);
  }
  return location;
}

CellId Locations::add_cell(const CellInfo& info) {
  cells_.push_back(info);
  return cells_.size() - 1;
}

}  // namespace remir
