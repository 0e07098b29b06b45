#include "engine/emulate/state.h"

#include <algorithm>

namespace remir {

void Registers::reset(const Input& input, Garbage garbage, const Frame& frame) {
  input_ = &input;
  frame_ = &frame;
  garbage_ = garbage;
  lanes_used_ = 1;
  cells_.clear();
  grow();
}

void Registers::grow() {
  const std::vector<CellInfo>& infos = locations_.cells();
  for (size_t id = cells_.size(); id < infos.size(); ++id) {
    cells_.push_back(infos[id].is_per_lane ? Cell{}
                                           : Cell{.sharing = kAllLanes, .shared = initial(infos[id], 0)});
  }
}

Word Registers::initial(const CellInfo& cell, unsigned lane) const {
  if (!cell.is_seeded) return {garbage_.at((cell.key * kMaxLanes) + lane)};
  // What the caller counts on gets a value that nothing else has, to show whether it comes back.
  if (input_->is_suited && (cell.is_callee_saved || (cell.is_per_lane && (input_->active >> lane & 1) == 0)))
    return {static_cast<uint32_t>(mix(input_->seed + cell.key, cell.is_per_lane ? lane : 0))};
  return {input_->register_word(cell.key, cell.is_per_lane ? lane : kMaxLanes, cell.roles)};
}

Word* Registers::own_lanes(Cell& cell) {
  if (cell.own == 0) {
    cell.own = lanes_used_;
    lanes_used_ += kMaxLanes;
    if (lanes_.size() < lanes_used_) lanes_.resize(lanes_used_);
  }
  return &lanes_[cell.own];
}

void Registers::put(CellId id, Word word, LaneMask lanes, uint32_t field) {
  Cell& cell = cells_[id];
  if (lanes == 0) return;
  cell.is_written = true;
  if (field != ~0U) {
    if (!is_uniform(id, lanes)) {
      for_each_lane(lanes,
                    [&](unsigned lane) { put(id, merged(get(id, lane), word, field), LaneMask{1} << lane); });
      return;
    }
    word = merged(cell.shared, word, field);
  }
  if ((cell.sharing & ~lanes) == 0) {
    cell.shared = word;
    cell.sharing = lanes;
    cell.owning &= ~lanes;
    return;
  }
  Word* own = own_lanes(cell);
  for_each_lane(lanes, [&](unsigned lane) { own[lane] = word; });
  cell.sharing &= ~lanes;
  cell.owning |= lanes;
}

bool Registers::is_uniform(const Location& location, LaneMask lanes) const {
  if (location.kind != Location::kCells) return true;
  for (unsigned i = 0; 32 * i < location.shift + location.bits; ++i) {
    if (!is_uniform(locations_.cell(location, i), lanes)) return false;
  }
  return true;
}

Value Registers::read(const Location& location, unsigned width, unsigned lane) const {
  if (location.kind != Location::kCells) return Value::bits(width, static_cast<int64_t>(constant(location)));
  if (width == 32 && location.bits >= 32 && location.shift == 0) {
    const Word word = get(locations_.cell(location, 0), lane);
    return word.poison == 0 ? Value::bits(32, word.bits) : Value();
  }
  const Value value = gather(location.shift, std::min<unsigned>(width, location.bits),
                             [&](unsigned index) { return get(locations_.cell(location, index), lane); });
  return value.is_defined() ? Value::bits(width, value.raw()) : value;
}

Value Registers::read_bit(const Location& location, unsigned index, unsigned lane) const {
  if (location.kind != Location::kCells) return Value::boolean((constant(location) >> index & 1) != 0);
  if (index >= location.bits) return Value::boolean(false);
  const Word word = get(locations_.cell(location, index / 32), lane);
  return (word.poison >> (index % 32) & 1) != 0 ? Value()
                                                : Value::boolean((word.bits >> (index % 32) & 1) != 0);
}

void Registers::write(const Location& location, const Value& value, LaneMask lanes) {
  if (location.kind != Location::kCells) return;
  scatter(location.shift, location.bits, value, [&](unsigned index, Word word, uint32_t field) {
    put(locations_.cell(location, index), word, lanes, field);
  });
}

}  // namespace remir
