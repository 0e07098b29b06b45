#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "engine/analysis/access_index.h"
#include "engine/analysis/dominators.h"

namespace remir {

// Finds an access on the paths into a block. Nearby blocks are walked; beyond them a table answers in
// constant time, so that many questions across a long function do not each pay for its length.
class PathSearch {
 public:
  explicit PathSearch(const Function& function) : function_(function) {}

  // An instruction was put into it.
  void note_change(const Block& block);
  // One of `accessors` in a block from whose end a path leads to `to` without entering `from`, which
  // dominates `to` and is not searched. With no `from`, any path counts. `key` stands for the list.
  Instr* find(const AccessorList& accessors, std::pair<Access, Resource> key, const Block* from,
              const Block& to);

 private:
  // A path into a block avoids one of its dominators exactly if it stays deeper in the dominator tree. So it
  // is enough to know, of all paths from an access, the one whose shallowest block is deepest.
  struct Path {
    uint32_t least_depth = 0;
    const Block* source = nullptr;
  };
  struct Table {
    std::vector<Path> paths;  // by block
    size_t changes_seen = 0;
  };
  std::optional<Instr*> walk(const AccessorList& accessors, const Block* from, const Block& to) const;
  void spread(const AccessorList& accessors, std::span<const Block* const> sources, Table& table) const;

  const Function& function_;
  std::optional<Dominators> dominators_;
  std::map<std::pair<Access, Resource>, Table> tables_;
  std::vector<const Block*> changes_;
};

}  // namespace remir
