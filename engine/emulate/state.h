#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string_view>
#include <vector>

#include "engine/emulate/frame.h"
#include "engine/emulate/input.h"
#include "engine/emulate/locations.h"

namespace remir {

struct Word {
  uint32_t bits = 0;
  uint32_t poison = 0;  // the bits that may be anything
};

constexpr uint32_t low_mask(unsigned bits) { return bits >= 32 ? ~0U : (1U << bits) - 1; }

template <class Visit>
void for_each_lane(LaneMask lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(static_cast<unsigned>(std::countr_zero(lanes)));
}

inline Word merged(Word old, Word with, uint32_t field) {
  return {(old.bits & ~field) | (with.bits & field), (old.poison & ~field) | (with.poison & field)};
}

// The `width` bits that start `shift` bits into the first of a row of words.
template <class WordAt>
Value gather(unsigned shift, unsigned width, WordAt word_at) {
  UInt128 bits = 0;
  for (unsigned done = 0, index = 0; done < width; ++index, shift = 0) {
    const unsigned count = std::min(32 - shift, width - done);
    const Word word = word_at(index);
    if ((word.poison >> shift & low_mask(count)) != 0) return {};
    bits |= UInt128{word.bits >> shift & low_mask(count)} << done;
    done += count;
  }
  return Value::bits(width, bits);
}

template <class PutWord>
void scatter(unsigned shift, unsigned width, const Value& value, PutWord put_word) {
  for (unsigned done = 0, index = 0; done < width; ++index, shift = 0) {
    const unsigned count = std::min(32 - shift, width - done);
    const Word word{static_cast<uint32_t>(value.raw() >> done) << shift, value.is_defined() ? 0 : ~0U};
    put_word(index, word, low_mask(count) << shift);
    done += count;
  }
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
  LaneMask written_lanes(CellId id) const { return cells_[id].sharing | cells_[id].owning; }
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

}  // namespace remir
