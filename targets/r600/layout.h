#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "engine/mir/function.h"

namespace remir::r600 {

// The description's attributes `clause` and `unit`.
enum class ClauseKind : uint8_t { kNone, kAlu, kFetch, kControl };
enum class Unit : uint8_t { kAny, kVector, kTrans, kX, kAll };

struct SourceLayout {
  int value, relative, selector;
};

// Where an opcode has the operands that C++ asks for all the time; -1 for one that it lacks.
struct Layout {
  ClauseKind clause = ClauseKind::kNone;
  Unit unit = Unit::kAny;
  std::vector<SourceLayout> sources;
  int write = -1, dst_rel = -1, last = -1, pred_sel = -1, literal = -1, bank_swizzle = -1;

  // Null if operand `index` is no ALU source.
  const SourceLayout* source_at(int index) const;
};

const Layout& layout_of(const OpcodeInfo& opcode);
// An empty one for an opaque instruction.
const Layout& layout_of(const Instr& instr);

// False for an `index` of -1.
inline bool is_set(const Instr& instr, int index) { return index >= 0 && instr.operands[index].value != 0; }
// The operand of this name, which the instruction has.
const Operand& operand_named(const Instr& instr, std::string_view name);

// Whether the function is a control-flow program followed by its clauses.
bool is_scheduled(const Function& function);
// False for a mere note to the compiler, such as KILL or DBG_VALUE.
bool is_code(const Instr& instr);
bool ends_group(const Instr& instr);
bool is_predicated(const Instr& instr);
// Whether its result is named but not written, as in three of the four slots of a dot product.
bool is_masked(const Instr& instr);
// The base of the source that it reads relative to `$ar_x`, or null.
const Operand* relative_source(const Instr& instr);

// The constant-buffer reads of one group. The hardware fetches two pairs of channels, x and y or z and w.
class ConstantReads {
 public:
  // False if that was one pair too many.
  bool add(int64_t selector);
  // All of one instruction's; the index of the first source that does not fit, or -1.
  int add(const Instr& instr);

 private:
  int64_t pairs_[2] = {-1, -1};
};

}  // namespace remir::r600
