#pragma once

#include <cstdint>
#include <memory_resource>
#include <span>
#include <string_view>
#include <vector>

#include "engine/mir/operand.h"
#include "engine/target/description.h"

namespace remir {

struct Block;
struct Mention;

// One `:: (load (s32) from %ir.p + 4, align 8, addrspace 1)`.
struct MemOperand {
  enum Flag : uint8_t {
    kLoad = 1,
    kStore = 2,
    kVolatile = 4,
    kAtomic = 8,
    kInvariant = 16,
    kNonTemporal = 32
  };
  uint8_t flags = 0;
  uint32_t address_space = 0;
  uint64_t bits = 0;       // 0 if unknown
  uint64_t alignment = 1;  // in bytes, of this access
  std::string_view text;   // inside the brackets; see memory_operand.h to make another
};

enum InstrFlag : uint32_t {
  kFrameSetup = 1U << 0,
  kFrameDestroy = 1U << 1,
  kNoNans = 1U << 2,
  kNoInfs = 1U << 3,
  kNoSignedZeros = 1U << 4,
  kAllowReciprocal = 1U << 5,
  kAllowContract = 1U << 6,
  kApproximateFunctions = 1U << 7,
  kAllowReassociation = 1U << 8,
  kNoUnsignedWrap = 1U << 9,
  kNoSignedWrap = 1U << 10,
  kExact = 1U << 11,
  kNoFpException = 1U << 12,
  kNoMerge = 1U << 13,
  kUnpredictable = 1U << 14,
  kNoConvergent = 1U << 15,
  kNonNegative = 1U << 16,
  kDisjoint = 1U << 17,
  kNoUnsignedSignedWrap = 1U << 18,
  kSameSign = 1U << 19,
  kInBounds = 1U << 20,
  kFastMathFlags = kNoNans | kNoInfs | kNoSignedZeros | kAllowReciprocal | kAllowContract |
                   kApproximateFunctions | kAllowReassociation,
  // Those that let a result be poison, or another than the exact one.
  kPromiseFlags = kFastMathFlags | kNoUnsignedWrap | kNoSignedWrap | kExact | kNonNegative | kDisjoint |
                  kNoUnsignedSignedWrap | kSameSign | kInBounds,
};

// The flag that MIR spells `word`, or 0.
uint32_t instr_flag_named(std::string_view word);

// An instruction never changes while it is in a block: an edit puts a copy in its place, which is what
// lets a rewrite be rolled back and lets untouched lines print as they were read.
struct Instr {
  // Null if the instruction is opaque: the description lacks the opcode or gives it other operands.
  const OpcodeInfo* info = nullptr;
  std::string_view opcode;
  std::span<Operand> operands;  // results, then the other explicit ones, then implicit ones
  std::span<const MemOperand> memory;
  uint32_t flags = 0;
  uint16_t results = 0;         // how many stand left of the `=`
  uint16_t explicit_count = 0;  // results included
  bool in_bundle = false;       // a bundle's head too
  bool bundled_with_previous = false;
  Common opaque_common = Common::kNone;  // see `common`
  bool is_debug = false;
  bool is_from_source = false;  // `source` is this very instruction's text
  uint16_t mention_count = 0;
  NameId annotations = 0;     // `pre-instr-symbol`, `pcsections`, `mmra` and the like, as written
  NameId debug_number = 0;    // the N of `debug-instr-number N`
  NameId debug_location = 0;  // what follows `debug-location`
  uint32_t line = 0;  // which instruction as read, from 1, has lent it its line; 0 if it needs a new one
  // Its text in the file, or that of the instruction it stands for: the place that messages name.
  std::string_view source;

  // Kept by Function. `block` is null while it is in none.
  Block* block = nullptr;
  Instr* previous = nullptr;
  Instr* next = nullptr;
  uint64_t order = 0;           // grows along its block
  Mention* mentions = nullptr;  // its entries in the use lists

  std::span<Operand> explicit_operands() const { return operands.first(explicit_count); }
  std::span<Operand> implicit_operands() const { return operands.subspan(explicit_count); }
  bool is(uint32_t opcode_flags) const { return info != nullptr && info->is(opcode_flags); }
  // These hold for an opaque instruction too.
  Common common() const { return info != nullptr ? info->common : opaque_common; }
  template <std::same_as<Common>... Others>
  bool is(Common one, Others... others) const {
    const Common own = common();
    return ((own == one) || ... || (own == others));
  }
};

struct LiveIn {
  Reg reg;
  std::string_view lane_mask;  // after the colon, if any
};

struct Block {
  uint32_t number = 0;  // the N of `bb.N`
  uint32_t index = 0;   // its place in Function::blocks
  uint32_t alignment = 1;
  std::string_view label;  // from `bb.` to before the colon
  Instr* first = nullptr;
  Instr* last = nullptr;
  std::pmr::vector<Block*> successors;  // as listed, or else inferred as llc does
  std::pmr::vector<Block*> predecessors;
  std::vector<LiveIn> live_ins;
};

}  // namespace remir
