#pragma once

#include <string>

#include "tools/remir/reduce/dump.h"

// The ways to make a dump smaller.
namespace remir::reduce {

// Says which of the things that a cut could drop it is to drop, by their order.
class Choice {
 public:
  Choice() = default;  // none
  Choice(size_t begin, size_t end) : begin_(begin), end_(end) {}
  static Choice all_but(size_t kept) {
    Choice choice(kept, kept + 1);
    choice.is_inverted_ = true;
    return choice;
  }

  // Asked once for each.
  bool takes_next() {
    const size_t index = offered_++;
    const bool takes = (index >= begin_ && index < end_) != is_inverted_;
    taken_ += takes ? 1 : 0;
    return takes;
  }
  size_t offered() const { return offered_; }
  size_t taken() const { return taken_; }

 private:
  size_t begin_ = 0, end_ = 0, offered_ = 0, taken_ = 0;
  bool is_inverted_ = false;
};

// Returns the new text, which may turn out to be invalid or no smaller.
using Cut = std::string(const Dump& dump, Choice& choice);

// file_cuts.cc
Cut drop_functions, drop_comments;
// ir_cuts.cc
Cut drop_ir_bodies, drop_ir_parameters, drop_metadata, drop_unused_ir, drop_attributes;
// block_cuts.cc
Cut join_all_blocks, return_early, keep_first_edges, keep_last_edges, drop_unreachable_blocks, merge_blocks;
// instruction_cuts.cc
Cut drop_instructions, bypass_instructions, drop_outputs, drop_live_ins;
// header_cuts.cc
Cut drop_keys;

}  // namespace remir::reduce
