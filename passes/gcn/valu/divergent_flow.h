#pragma once

#include <vector>

#include "engine/mir/function.h"

namespace remir::gcn {

// Where the structured branches of a function let lanes meet that have come different ways.
class DivergentFlow {
 public:
  explicit DivergentFlow(const Function& function);

  // False if $exec is written in some other way. The other answers then mean nothing.
  bool is_structured() const { return is_structured_; }
  // Whether the lanes in the block may have come from different predecessors.
  bool is_join(const Block& block) const { return is_join_[block.index]; }
  // Whether they may have been in `from` last in different rounds of a loop when they are in `to`.
  bool leaves_loop(const Block& from, const Block& to) const;

 private:
  using BlockSet = std::vector<bool>;

  void add_branch(const Block& branch, Block& target);
  void add_loop(Block& latch, const Block& header);

  BlockSet is_join_;
  std::vector<BlockSet> loops_;
  bool is_structured_ = true;
};

}  // namespace remir::gcn
