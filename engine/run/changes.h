#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "engine/run/decoded_function.h"

namespace remir {

// The instructions that only one of two versions has in that place, and which of them runs have reached.
class Changes {
 public:
  // The changes that one input reached, but for those that a sure run had before.
  using Reached = std::vector<uint32_t>;

  // Sets Op::change in both, and Op::rounds_freely in the source.
  Changes(DecodedFunction& source, DecodedFunction& rewritten);

  // The arguments are the waves' numbers of their runs.
  Reached reached_in(uint32_t source_run, uint32_t rewritten_run) const;
  // Gives whether any of them is new.
  bool add(const Reached& reached, bool is_sure);
  // Whether each was reached by a run that was added as sure.
  bool are_sure(const Reached& reached) const;

  // An instruction that is replaced counts once.
  uint64_t count() const { return count_where(false); }
  uint64_t unreached() const { return count_where(true); }
  bool is_any_reached() const;
  bool has_unreached_in(const Block& block) const;
  bool crosses_lanes() const { return crosses_lanes_; }

 private:
  struct Change {
    const uint32_t* last_run;
    uint32_t block_key;
    bool is_in_source;
    bool is_reached = false;
    bool is_sure = false;
  };

  // Passes that keep the blocks may still number them anew.
  uint32_t key_of(const Block& block) const { return has_as_many_blocks_ ? block.index : block.number; }
  uint64_t count_where(bool is_unreached) const;

  bool has_as_many_blocks_;
  std::vector<Change> changes_;  // by block
  std::unordered_map<uint32_t, uint32_t> unreached_by_block_;
  bool crosses_lanes_ = false;
};

}  // namespace remir
