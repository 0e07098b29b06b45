#pragma once

#include <cstdint>

#include "engine/target/description.h"

namespace remir {

// A physical register has the description's number; one that the description lacks has a number past them,
// private to its function. A virtual one is an index into its function's table, whatever the text calls it.
struct Reg {
  static constexpr uint32_t kVirtualBit = 1U << 31;
  uint32_t id = 0;  // $noreg

  static Reg of_virtual(uint32_t index) { return {index | kVirtualBit}; }
  bool is_virtual() const { return (id & kVirtualBit) != 0; }
  bool is_physical() const { return id != 0 && !is_virtual(); }
  uint32_t index() const { return id & ~kVirtualBit; }
  bool operator==(const Reg&) const = default;
};

// Text interned by Function::intern, so equal text is an equal id. 0 is the empty text.
using NameId = uint32_t;

struct Operand {
  enum Kind : uint8_t {
    kRegister,
    kImmediate,     // `value`; `name` is a /* comment */ after it
    kTypedInteger,  // `i32 5`: `value`, sign-extended, of `bits` bits; wider than 64 is kOther
    kTypedFloat,    // `float 1.0`: the bit pattern in `value`, of `bits` bits; other formats are kOther
    kBlock,         // `value` is the block's number
    kFrameIndex,    // `%stack.N`: `value` is N; `%fixed-stack.N`: `value` is -1 - N
    kSubRegIndex,   // `%subreg.sub0`: `subreg`
    kGlobal,        // these six: `name` as written (`@g`, `&memcpy`, `%const.0`) plus the offset `value`
    kExternalSymbol,
    kConstantPool,
    kBlockAddress,
    kTargetIndex,
    kMcSymbol,
    kIntrinsic,     // `name` is `llvm.amdgcn.rcp`
    kIntPredicate,  // `name` is `eq`
    kFloatPredicate,
    kRegisterMask,  // `name` as written
    kOther,         // metadata, CFI, a string, a jump table, a shuffle mask: `name` as written
  };
  enum Flag : uint16_t {
    kDef = 1U << 0,
    kImplicit = 1U << 1,
    kDead = 1U << 2,
    kKilled = 1U << 3,
    kUndef = 1U << 4,
    kInternal = 1U << 5,
    kEarlyClobber = 1U << 6,
    kDebugUse = 1U << 7,
    kRenamable = 1U << 8,
    kOmitted = 1U << 9,  // an implicit operand of its opcode that the text leaves out
  };

  Kind kind = kImmediate;
  int16_t tied_to = -1;  // a `(tied-def N)` that the opcode does not imply
  uint16_t flags = 0;
  SubRegId subreg = 0;
  uint16_t bits = 0;
  Reg reg;
  NameId name = 0;
  NameId target_flags = 0;  // the text inside `target-flags(...)`
  int64_t value = 0;

  static Operand use(Reg reg, SubRegId subreg = 0) {
    return {.kind = kRegister, .subreg = subreg, .reg = reg};
  }
  static Operand def(Reg reg) { return {.kind = kRegister, .flags = kDef, .reg = reg}; }
  static Operand immediate(int64_t value) { return {.value = value}; }

  bool has(uint16_t any_of) const { return (flags & any_of) != 0; }
  bool is_reg() const { return kind == kRegister; }
  bool is_imm() const { return kind == kImmediate; }
  bool is_virtual() const { return is_reg() && reg.is_virtual(); }
  bool is_physical() const { return is_reg() && reg.is_physical(); }
  bool is_def() const { return has(kDef); }
  bool is_use() const { return is_reg() && !is_def(); }
  bool is_symbol() const { return kind >= kGlobal && kind <= kMcSymbol; }
  // Equal but for flags and ties.
  bool same_value(const Operand& other) const {
    return kind == other.kind && reg == other.reg && subreg == other.subreg && value == other.value &&
           bits == other.bits && target_flags == other.target_flags &&
           (name == other.name || kind == kImmediate || kind == kBlock || kind == kFrameIndex);
  }
};

}  // namespace remir
