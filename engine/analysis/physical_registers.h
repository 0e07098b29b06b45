#pragma once

#include <memory>
#include <vector>

#include "engine/mir/function.h"

namespace remir {

// Who reads and writes physical registers and memory, with aliases, register masks and hidden effects. A
// `dead` definition is a write; `killed` and `dead` flags are not trusted; debug instructions do not count;
// an opaque instruction or a call may write memory and any reserved register. It follows the function's
// changes, and no query takes time by the length of a block. It costs nothing until it is asked.
class PhysicalRegisters {
 public:
  explicit PhysicalRegisters(Function& function);
  ~PhysicalRegisters();

  // The last instruction before `at` in its block that writes any part of `reg`, or null.
  Instr* last_write_before(const Instr& at, Reg reg);
  // The instructions after `at` in its block that read what any part of `reg` holds just after `at`.
  struct Readers {
    std::vector<Instr*> instrs;  // at most `limit`
    bool reaches_end = false;    // some of that value is still there at the end of the block
    bool is_live_out = false;    // and is needed afterwards, or may be
  };
  Readers readers_after(const Instr& at, Reg reg, size_t limit);
  // A reserved register always is.
  bool is_live_after(const Instr& at, Reg reg);
  bool is_live_before(const Instr& at, Reg reg);
  bool is_live_into(const Block& block, Reg reg);

  // An instruction strictly between the two, on some path from `from` to `to` that does not pass `from`
  // again, which writes or reads any part of `reg`, or may write or read memory. Null if there is none.
  // `from` dominates `to`; if they share a block it comes first.
  Instr* write_between(const Instr& from, const Instr& to, Reg reg);
  Instr* read_between(const Instr& from, const Instr& to, Reg reg);
  Instr* store_between(const Instr& from, const Instr& to);  // side effects count
  Instr* load_between(const Instr& from, const Instr& to);
  // A write that some path from the function's entry passes on its way to `at`, or null.
  Instr* write_since_entry(const Instr& at, Reg reg);

 private:
  class Indexes;
  std::unique_ptr<Indexes> indexes_;
};

}  // namespace remir
