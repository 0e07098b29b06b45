#pragma once

#include <compare>
#include <map>
#include <string_view>
#include <vector>

#include "engine/mir/function.h"

namespace remir {

class Rewriter;

struct CellKey {
  std::string_view name;
  std::vector<int64_t> indices;

  auto operator<=>(const CellKey&) const = default;
};

// Variables that rules read and write as they go down each block, turned into SSA when the step ends.
class Cells {
 public:
  Reg read(Function& function, Block& block, const CellKey& key, const RegisterKind& kind);
  // Reads see it from the next emit line on.
  Reg write(Function& function, Block& block, const CellKey& key, const RegisterKind& kind);
  void end_line() { visible_ = pending_.size(); }
  // Whether the attempt at hand has used a cell.
  bool is_touched() const { return is_touched_; }
  void end_attempt(bool committed);

  // Defines each value that was read before its block wrote it: by a PHI, as undefined, or as the one that
  // reaches it.
  void connect(Rewriter& rewriter);

  struct InBlock {
    Reg on_entry;
    Reg last_written;
  };
  struct Cell {
    RegisterKind kind;
    std::map<uint32_t, InBlock> blocks;  // by index
  };

 private:
  struct Access {
    CellKey key;
    RegisterKind kind;
    uint32_t block;
    Reg reg;
    bool is_write;
  };

  std::map<CellKey, Cell> cells_;
  std::vector<Access> pending_;
  size_t visible_ = 0;
  bool is_touched_ = false;
};

}  // namespace remir
