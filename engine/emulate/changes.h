#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "engine/emulate/decoded_function.h"

namespace remir {

// The instructions that only one of two versions has in that place, and which of them runs have reached.
class Changes {
 public:
  // The changes that one input reached.
  using Reached = std::vector<uint32_t>;

  // Sets Op::change in both, and Op::rounds_freely in the source.
  Changes(DecodedFunction& source, DecodedFunction& rewritten);

  // The arguments are the waves' numbers of their runs.
  Reached reached_in(uint32_t source_run, uint32_t rewritten_run) const;
  // Gives whether any of them was still wanted.
  bool add(const Reached& reached, bool is_sure);
  // Whether each was reached by a run that was added as sure.
  bool are_sure(const Reached& reached) const;

  // An instruction that is replaced counts once.
  uint64_t count() const { return count_where(false); }
  uint64_t unreached() const { return count_where(true); }
  bool is_any_reached() const;
  // A change is wanted until so many inputs have reached it; at first, one.
  void want(uint8_t times);
  bool is_any_wanted() const { return !wanted_by_block_.empty(); }
  bool is_wanted_in(const Block& block) const { return wanted_by_block_.contains(key_of(block)); }
  const Replacement& replacement() const { return replacement_; }
  bool crosses_lanes() const { return crosses_lanes_; }

 private:
  struct Change {
    const uint32_t* last_run;
    uint32_t block_key;
    bool is_in_source;
    uint8_t times = 0;
    bool is_sure = false;
  };

  // Passes that keep the blocks may still number them anew.
  uint32_t key_of(const Block& block) const { return has_as_many_blocks_ ? block.index : block.number; }
  uint64_t count_where(bool is_unreached) const;

  bool has_as_many_blocks_;
  std::vector<Change> changes_;                             // by block
  std::unordered_map<uint32_t, uint32_t> wanted_by_block_;  // without zeros
  Replacement replacement_;
  uint8_t wanted_times_ = 1;
  bool crosses_lanes_ = false;
};

}  // namespace remir
