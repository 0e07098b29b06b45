#include "engine/run/state.h"

#include <algorithm>

namespace remir {
namespace {

constexpr size_t kRememberedLoads = 17;

// A global address has 48 bits, as in a buffer descriptor. The other memories have 32.
uint64_t wrapped(std::string_view space, uint64_t address) {
  return address & ((uint64_t{1} << (space == "global" ? 48 : 32)) - 1);
}

Word merged(Word old, Word with, uint32_t field) {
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

}  // namespace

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
  return {input_->register_word(cell.key, cell.is_per_lane ? lane : kMaxLanes)};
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

void Memory::reset(const Input& input, Garbage garbage, const Frame& frame) {
  input_ = &input;
  frame_ = &frame;
  garbage_ = garbage;
  stored_.clear();
  first_loads_.clear();
  shared_words_ = 0;
}

Memory::Address Memory::checked(std::string_view space, uint64_t address, unsigned width,
                                unsigned lane) const {
  if (space != kPrivateSpace) return {space, wrapped(space, address) & ~uint64_t{3}, kMaxLanes};
  if (!frame_->allows(address, (width + 7) / 8)) throw Fault{"it leaves a stack object"};
  return {space, address & ~uint64_t{3}, lane};
}

Word Memory::get(const Address& at) const {
  const auto found = stored_.find(at);
  return found != stored_.end() ? found->second.word : initial(at);
}

Word Memory::initial(const Address& at) const {
  if (at.lane != kMaxLanes) {
    const Frame::Object* object = frame_->object_at(at.address);
    if (object != nullptr && object->index >= 0) return {garbage_.at((at.address * kMaxLanes) + at.lane)};
  }
  return {input_->memory_word(at.space, at.address, at.lane)};
}

Value Memory::load(std::string_view space, uint64_t address, unsigned width, unsigned lane) {
  const Address first = checked(space, address, width, lane);
  return gather(8 * (address % 4), width, [&](uint64_t index) {
    const Address at{space, wrapped(space, first.address + (4 * index)), first.lane};
    if (first_loads_.size() < kRememberedLoads && std::ranges::count(first_loads_, at) == 0)
      first_loads_.push_back(at);
    return get(at);
  });
}

void Memory::store(std::string_view space, uint64_t address, const Value& value, unsigned width,
                   unsigned lane, bool is_volatile) {
  const Address first = checked(space, address, width, lane);
  scatter(8 * (address % 4), width, value, [&](uint64_t index, Word word, uint32_t field) {
    const Address at{space, wrapped(space, first.address + (4 * index)), first.lane};
    const Word whole = merged(get(at), word, field);
    Stored& stored = stored_[at];
    if (stored.written == 0 && at.lane == kMaxLanes) ++shared_words_;
    stored = {whole, stored.written | field, stored.is_volatile || is_volatile};
  });
}

}  // namespace remir
