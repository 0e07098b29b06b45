#pragma once

#include <bit>
#include <compare>
#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "engine/run/frame.h"
#include "engine/run/input.h"
#include "engine/run/locations.h"

namespace remir {

inline constexpr std::string_view kPrivateSpace = "private";

struct Word {
  uint32_t bits = 0;
  uint32_t poison = 0;  // the bits that may be anything
};

constexpr uint32_t low_mask(unsigned bits) { return bits >= 32 ? ~0U : (1U << bits) - 1; }

template <class Visit>
void for_each_lane(LaneMask lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(static_cast<unsigned>(std::countr_zero(lanes)));
}

// Stands for what is undefined. Variant 0 is one value for the whole input, so that two versions of a
// function mostly agree on it; 1 is zeros, 2 is ones, and the others are random.
struct Garbage {
  uint64_t seed = 0;
  unsigned variant = 0;

  uint32_t at(uint64_t place) const {
    return variant == 1 ? 0 : variant == 2 ? ~0U : mix(seed + variant, variant == 0 ? 0 : place);
  }
};

// Why a run stopped early: the function is not defined on its input.
struct Fault {
  std::string_view cause;
};

// The registers of a wave. A value that several lanes were given at once is held, and later used, once.
class Registers {
 public:
  explicit Registers(const Locations& locations) : locations_(locations) {}

  void reset(const Input& input, Garbage garbage, const Frame& frame);
  // Makes room for the cells that `locations` has gained.
  void grow();

  Word get(CellId id, unsigned lane) const {
    const Cell& cell = cells_[id];
    if ((cell.sharing >> lane & 1) != 0) return cell.shared;
    return (cell.owning >> lane & 1) != 0 ? lanes_[cell.own + lane] : initial(locations_.cells()[id], lane);
  }
  Word initial(const CellInfo& cell, unsigned lane) const;
  // Writes the bits of `field`.
  void put(CellId id, Word word, LaneMask lanes, uint32_t field = ~0U);
  bool is_uniform(CellId id, LaneMask lanes) const { return (lanes & ~cells_[id].sharing) == 0; }
  bool has_lane_values(CellId id) const { return cells_[id].owning != 0; }
  bool is_written(CellId id) const { return cells_[id].is_written; }
  void forget_write(CellId id) { cells_[id].is_written = false; }

  bool is_uniform(const Location& location, LaneMask lanes) const;
  // Undefined if any of the bits is poison.
  Value read(const Location& location, unsigned width, unsigned lane) const;
  Value read_bit(const Location& location, unsigned index, unsigned lane) const;
  // Fills the location, which has at most 128 bits.
  void write(const Location& location, const Value& value, LaneMask lanes);
  uint64_t constant(const Location& location) const {
    return location.kind == Location::kFrameIndex ? frame_->address_of(location.value) : location.value;
  }

 private:
  struct Cell {
    LaneMask sharing = 0;
    LaneMask owning = 0;
    Word shared;
    uint32_t own = 0;  // its place in `lanes_`; 0 until it needs one
    bool is_written = false;
  };

  Word* own_lanes(Cell& cell);

  const Locations& locations_;
  const Input* input_ = nullptr;
  const Frame* frame_ = nullptr;
  Garbage garbage_;
  std::vector<Cell> cells_;
  std::vector<Word> lanes_;
  uint32_t lanes_used_ = 0;
};

// Every memory of a wave. Only what was stored takes room.
class Memory {
 public:
  struct Address {
    std::string_view space;
    uint64_t address;  // a multiple of 4
    unsigned lane;     // kMaxLanes unless the space is private

    auto operator<=>(const Address&) const = default;
  };
  struct Stored {
    Word word;
    uint32_t written = 0;
    bool is_volatile = false;
  };

  void reset(const Input& input, Garbage garbage, const Frame& frame);
  // These throw Fault outside the stack's objects.
  Value load(std::string_view space, uint64_t address, unsigned width, unsigned lane);
  void store(std::string_view space, uint64_t address, const Value& value, unsigned width, unsigned lane,
             bool is_volatile);

  Word get(const Address& at) const;
  Word initial(const Address& at) const;
  const Frame& frame() const { return *frame_; }
  // A few, to show.
  const std::vector<Address>& first_loads() const { return first_loads_; }
  const std::map<Address, Stored>& stored() const { return stored_; }
  // How many of those are not private.
  uint64_t shared_words() const { return shared_words_; }

 private:
  Address checked(std::string_view space, uint64_t address, unsigned width, unsigned lane) const;

  const Input* input_ = nullptr;
  const Frame* frame_ = nullptr;
  Garbage garbage_;
  std::map<Address, Stored> stored_;
  std::vector<Address> first_loads_;
  uint64_t shared_words_ = 0;
};

}  // namespace remir
