#include "engine/emulate/memory.h"

#include <algorithm>
#include <iterator>

namespace remir {
namespace {

constexpr size_t kRememberedLoads = 17;
// What others may flip in a word. It leaves a count small, a pointer aligned and a float moderate.
constexpr uint32_t kChangedByOthers = 4;

// A global address has 48 bits, as in a buffer descriptor. The other memories have 32.
uint64_t wrapped(bool is_global, uint64_t address) {
  return address & ((uint64_t{1} << (is_global ? 48 : 32)) - 1);
}

}  // namespace

void Memory::reset(const Input& input, Garbage garbage, const Frame& frame, bool is_compared) {
  input_ = &input;
  frame_ = &frame;
  garbage_ = garbage;
  is_compared_ = is_compared;
  stored_.clear();
  overwritten_.clear();
  volatile_loads_.clear();
  first_loads_.clear();
  summaries_ = {};
  phase_ = stack_phase_ = 0;
  has_left_stack_ = has_broken_invariant_ = has_race_ = false;
}

Memory::SummaryIndex Memory::index_of(std::string_view space) {
  return space == kGlobalSpace    ? kGlobal
         : space == kLocalSpace   ? kLocal
         : space == kPrivateSpace ? kPrivate
         : space == kSpillSpace   ? kSpill
                                  : kOther;
}

bool Memory::includes(std::string_view space, size_t index) {
  return space.empty() ? index != kPrivate && index != kSpill : index == index_of(space);
}

Memory::Address Memory::checked(SummaryIndex index, std::string_view space, uint64_t address, unsigned width,
                                unsigned lane) {
  if (index == kPrivate && !frame_->allows(address, (width + 7) / 8)) {
    if (!is_compared_) throw Fault{kLeavesStack};
    has_left_stack_ = true;
  }
  return {space, wrapped(index == kGlobal, address) & ~uint64_t{3}, index == kPrivate ? lane : kMaxLanes};
}

Word Memory::get(const Address& at) const {
  const auto found = stored_.find(at);
  return found != stored_.end() ? found->second.word : initial(at);
}

Word Memory::initial(const Address& at, Roles roles) const {
  if (at.lane != kMaxLanes) {
    const Frame::Object* object = frame_->object_at(at.address);
    if (object != nullptr && object->index >= 0) return {garbage_.at((at.address * kMaxLanes) + at.lane)};
  }
  return {input_->memory_word(at.space, at.address, at.lane, roles)};
}

Word Memory::at_end_of(uint32_t phase, const Address& at) const {
  const auto last = stored_.find(at);
  if (last != stored_.end() && last->second.phase <= phase) return last->second.word;
  const auto later = overwritten_.upper_bound({at, phase});
  const bool was_stored = later != overwritten_.begin() && std::prev(later)->first.first == at;
  return was_stored ? std::prev(later)->second.word : initial(at);
}

Word Memory::digest(std::string_view space) const {
  Word digest{space == kPrivateSpace ? stack_phase_ : phase_};
  for (size_t i = 0; i < summaries_.size(); ++i) {
    if (!includes(space, i)) continue;
    digest.bits = mix(summaries_[i].digest + digest.bits, summaries_[i].unknown_stores);
    if (summaries_[i].has_poison) digest.poison = ~0U;
  }
  return digest;
}

uint64_t Memory::words_stored(std::string_view space) const {
  uint64_t words = 0;
  for (size_t i = 0; i < summaries_.size(); ++i) words += includes(space, i) ? summaries_[i].words : 0;
  return words;
}

void Memory::let_others_in(bool is_call) {
  if (!is_compared_) return;
  ++phase_;
  if (is_call) ++stack_phase_;
}

void Memory::store_unknown(std::string_view space, LaneMask lanes) {
  for (size_t i = 0; i < summaries_.size(); ++i) {
    Summary& summary = summaries_[i];
    for_each_lane(includes(space, i) ? lanes : 0, [&](unsigned lane) {
      summary.unknown_stores = std::max(summary.unknown_stores, ++summary.unknown_stores_by_lane[lane]);
    });
  }
}

Word Memory::as_others_left(Word word, const Address& at, SummaryIndex index) const {
  const uint32_t changes = index > kLocal ? 0 : phase_ + summaries_[index].unknown_stores;
  if (changes != 0) word.bits ^= mix(input_->seed + at.address, changes) & kChangedByOthers;
  return word;
}

Value Memory::load(std::string_view space, uint64_t address, unsigned width, unsigned lane,
                   const Load& load) {
  const SummaryIndex index = index_of(space);
  const Address first = checked(index, space, address, width, lane);
  return gather(8 * (address % 4), width, [&](uint64_t i) {
    const Address at{space, wrapped(index == kGlobal, first.address + (4 * i)), first.lane};
    if (first_loads_.size() < kRememberedLoads && std::ranges::count(first_loads_, at) == 0)
      first_loads_.push_back(at);
    if (load.is_counted && index != kPrivate) ++volatile_loads_[at];
    if (const auto found = stored_.find(at); found != stored_.end()) {
      has_broken_invariant_ |= load.is_invariant && index != kPrivate;
      has_race_ |= index != kPrivate && found->second.phase == phase_ && found->second.lane != lane;
      return found->second.word;
    }
    const Word word = initial(at, i < load.roles.size() ? load.roles[i] : 0);
    return load.is_invariant ? word : as_others_left(word, at, index);
  });
}

void Memory::store(std::string_view space, uint64_t address, const Value& value, unsigned width,
                   unsigned lane, bool is_volatile) {
  const SummaryIndex index = index_of(space);
  const Address first = checked(index, space, address, width, lane);
  const uint32_t phase = index == kPrivate ? stack_phase_ : phase_;
  Summary& summary = summaries_[index];
  summary.has_poison |= !value.is_defined();
  scatter(8 * (address % 4), width, value, [&](uint64_t i, Word word, uint32_t field) {
    const Address at{space, wrapped(index == kGlobal, first.address + (4 * i)), first.lane};
    Stored& stored = stored_[at];
    if (stored.written == 0) {
      ++summary.words;
      if (field != ~0U) stored.word = as_others_left(initial(at), at, index);
    } else if (stored.phase != phase) {
      overwritten_[{at, stored.phase}] = stored;
    }
    const auto share = [&] { return mix(at.address + at.lane, stored.word.bits & stored.written); };
    if (stored.written != 0) summary.digest -= share();
    const unsigned highest =
        stored.written != 0 && stored.phase == phase ? std::max<unsigned>(stored.highest_lane, lane) : lane;
    // A word remembers one writer, so a later load could not tell that it holds another lane's bytes.
    const bool is_shared =
        field != ~0U && stored.written != 0 && stored.phase == phase && stored.lane != lane;
    has_race_ |= lane < highest || is_shared;
    stored = {merged(stored.word, word, field),  stored.written | field,     phase,
              stored.is_volatile || is_volatile, static_cast<uint8_t>(lane), static_cast<uint8_t>(highest)};
    summary.digest += share();
  });
}

}  // namespace remir
