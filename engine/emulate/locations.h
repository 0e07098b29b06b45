#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "engine/emulate/input.h"
#include "engine/emulate/machine.h"

namespace remir {

// A register is held in cells of 32 bits.
using CellId = uint32_t;

struct CellInfo {
  CellKey key;
  bool is_per_lane;
  bool is_seeded;  // or else undefined until it is written
  PhysRegId reg;   // the physical register of at most 32 bits that it is, if any
  bool is_callee_saved;
  Roles roles;  // of its value on entry
};

// An operand, decoded.
struct Location {
  enum Kind : uint8_t { kConstant, kFrameIndex, kCells };

  Kind kind = kConstant;
  bool is_per_lane = false;
  bool is_lane_mask = false;
  bool is_physical = false;
  uint8_t shift = 0;         // of its first bit in its first cell
  uint16_t bits = 64;        // that it can hold
  uint16_t typed_bits = 64;  // of those, the ones that a generic type covers
  uint32_t first = 0;        // for Locations::cell
  int64_t value = 0;
};

// A physical register that shares the cell of one of 32 bits.
struct NarrowPart {
  PhysRegId whole;
  unsigned offset;
};
std::optional<NarrowPart> as_narrow_part(const Description& description, PhysRegId reg);
// The keys of a physical register's cells, the lowest first.
std::vector<CellKey> cell_keys(const Description& description, PhysRegId reg);
// Of a virtual register that nothing defines.
CellKey cell_key(std::string_view register_name, unsigned index);
// Where the emulator puts a symbol such as `@table`.
uint64_t symbol_address(const Subtarget& subtarget, std::string_view name);

// Gives the registers of one function their cells, as they are first asked for. Throws Undecided.
class Locations {
 public:
  Locations(const Function& function, const Machine& machine, unsigned lanes);

  const Machine& machine() const { return machine_; }
  Location of(const Operand& operand);
  Location of(PhysRegId reg) { return of(Operand::use(Reg{reg})); }
  // New cells of the same shape, which are undefined.
  Location fresh_like(Location model);
  // `bits` bits of `whole`, from `offset` on.
  static Location part(Location whole, unsigned offset, unsigned bits);

  CellId cell(const Location& location, unsigned index) const { return lists_[location.first + index]; }
  const std::vector<CellInfo>& cells() const { return cells_; }
  std::optional<CellId> find(CellKey key) const;
  void set_roles(CellId id, Roles roles) { cells_[id].roles = roles; }
  const std::vector<CellId>& physical_cells() const { return physical_order_; }

 private:
  Location of_register(Reg reg);
  Location of_virtual(Reg reg);
  Location of_physical(Reg reg);
  CellId add_cell(const CellInfo& info);

  const Function& function_;
  const Machine& machine_;
  unsigned lanes_;
  std::vector<CellInfo> cells_;
  std::vector<CellId> lists_;
  std::vector<Location> virtual_;
  std::unordered_map<uint32_t, Location> physical_;
  std::unordered_map<CellKey, CellId> physical_cells_;
  std::vector<CellId> physical_order_;
};

}  // namespace remir
