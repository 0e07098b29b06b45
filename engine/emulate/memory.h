#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "engine/emulate/state.h"

namespace remir {

inline constexpr std::string_view kLeavesStack = "it leaves a stack object";

// Every memory of a wave. Only what was stored takes room.
class Memory {
 public:
  struct Address {
    std::string_view space;
    uint64_t address;  // a multiple of 4
    unsigned lane;     // kMaxLanes unless the space is private

    auto operator<=>(const Address&) const = default;
  };
  struct AddressHash {
    size_t operator()(const Address& at) const { return at.address + (size_t{at.lane} << 20); }
  };
  struct Stored {
    Word word;
    uint32_t written = 0;
    uint32_t phase = 0;  // of the last store; each call starts one, and outside the stack each event too
    bool is_volatile = false;
    uint8_t lane = 0, highest_lane = 0;  // the last, and the highest in its phase, that stored to it
  };
  struct Load {
    std::span<const Roles> roles;  // by word
    bool is_invariant = false;
    bool is_counted = false;  // as a volatile one
  };

  // `is_compared` as in RunOptions.
  void reset(const Input& input, Garbage garbage, const Frame& frame, bool is_compared);
  // Outside the stack's objects these throw Fault, unless the run is compared.
  Value load(std::string_view space, uint64_t address, unsigned width, unsigned lane, const Load& load);
  void store(std::string_view space, uint64_t address, const Value& value, unsigned width, unsigned lane,
             bool is_volatile);
  // At an event or a call: others may read memory, and write what the function has not.
  void let_others_in(bool is_call);
  // An instruction without a meaning has stored to the space, or to any if it is empty.
  void store_unknown(std::string_view space, LaneMask lanes);

  Word get(const Address& at) const;
  Word initial(const Address& at, Roles roles = 0) const;
  Word at_end_of(uint32_t phase, const Address& at) const;
  // Of all that the space holds, however it was stored. An empty name stands for all but the stack.
  Word digest(std::string_view space) const;
  uint64_t words_stored(std::string_view space) const;
  const Frame& frame() const { return *frame_; }
  // A few, to show.
  const std::vector<Address>& first_loads() const { return first_loads_; }
  const std::unordered_map<Address, Stored, AddressHash>& stored() const { return stored_; }
  // What a later phase has overwritten, by address and phase.
  const std::map<std::pair<Address, uint32_t>, Stored>& overwritten() const { return overwritten_; }
  const std::map<Address, uint32_t>& volatile_loads() const { return volatile_loads_; }
  bool has_left_stack() const { return has_left_stack_; }
  // Whether an invariant load has read what a store wrote.
  bool has_broken_invariant() const { return has_broken_invariant_; }
  // Whether a lane has read what another stored, or overwritten what a higher one did, with no event between.
  bool has_race() const { return has_race_; }

 private:
  struct Summary {
    uint64_t digest = 0;
    uint64_t words = 0;
    bool has_poison = false;
    // A loop over the lanes makes as many as one instruction for all.
    std::array<uint32_t, kMaxLanes> unknown_stores_by_lane{};
    uint32_t unknown_stores = 0;
  };
  enum SummaryIndex : uint8_t { kGlobal, kLocal, kPrivate, kSpill, kOther, kSummaries };

  static SummaryIndex index_of(std::string_view space);
  static bool includes(std::string_view space, size_t index);
  Word as_others_left(Word word, const Address& at, SummaryIndex index) const;
  Address checked(SummaryIndex index, std::string_view space, uint64_t address, unsigned width,
                  unsigned lane);

  const Input* input_ = nullptr;
  const Frame* frame_ = nullptr;
  Garbage garbage_;
  bool is_compared_ = false;
  std::unordered_map<Address, Stored, AddressHash> stored_;
  std::map<std::pair<Address, uint32_t>, Stored> overwritten_;
  std::map<Address, uint32_t> volatile_loads_;
  std::vector<Address> first_loads_;
  std::array<Summary, kSummaries> summaries_;
  uint32_t phase_ = 0, stack_phase_ = 0;
  bool has_left_stack_ = false, has_broken_invariant_ = false, has_race_ = false;
};

}  // namespace remir
