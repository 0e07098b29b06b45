#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "engine/expr/expr.h"
#include "engine/target/target.h"

// What an instruction does in one lane, for the emulator and the prover. See docs/meanings.md.
namespace remir {

// No answer can be given. `what()` is the cause, worded so that equal causes can be counted.
class Undecided : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Something that a meaning reads or writes.
struct Port {
  enum View : uint8_t {
    // Of the explicit operand `operand`, or if that is -1 of the register `reg`.
    kBits,          // its low `width` bits; a constant is cut to them, a narrower register is zero-extended
    kLaneBit,       // this lane's bit of a lane mask, as a truth value; a write clears the inactive lanes
    kNumber,        // an immediate, as an integer
    kWord,          // a predicate, such as .eq
    kSize,          // the register's width, or that of its element or piece; 1 for a generic lane mask
    kElements,      // of its type; 1 for a scalar
    kAddressSpace,  // of a pointer
    kIsRegister,
    // Of the instruction or the run.
    kMemoryBits,  // the size of the memory operand
    kFlag,        // whether the InstrFlag `name` (nnan, nsw) may be relied on
    kMode,        // the mode's field `name`, as a truth value
    kExploring,   // whether the meaning is to show every result that it allows, through `any_bits`
    kPart,        // the index of the element or piece
  };

  View view = kBits;
  int8_t operand = -1;
  uint8_t width = 0;
  PhysRegId reg = 0;
  std::string_view name;
  uint8_t split = 0;  // for kSize, the Meaning::Split that cuts the operand
  // For kBits of a lane mask: if the lanes hold values of their own, each gives its own bit.
  bool is_gathered = false;
  uint8_t mode_bit = 0;  // for kMode: the emulator holds field i in bit i

  bool operator==(const Port&) const = default;
};

// Expr::slot of the host calls, which are also named so.
enum class MeaningCall : uint8_t {
  kLoad,      // load(space, address, width): `space` is a word, `width` a constant
  kLane,      // lane(): its number
  kReadLane,  // read_lane(operand index, lane, width): the low bits of another lane
  kAnyBits,   // any_bits(width): bits that the instruction does not define, chosen anew at each call
  kReadAt,    // read_at(operand index, bit offset, width, the operand's low bit, which makes it an input)
};

struct MeaningStep {
  enum Kind : uint8_t {
    kLet,        // puts values[0] in `slot`
    kWrite,      // values[0] to `port`: kBits (of the value's own width), kLaneBit or kMode
    kWriteLane,  // values[1] to lane values[0] of `port`; the rest from the operand values[2]
    kStore,      // space, address, value
    kJump,       // to the block that `port` names
    kRefuse,     // the meaning does not cover this case; values[0] is a word that says why
    kEvent,      // the word values[0] happens, with the other values as its operands
    kHint,       // the same, but a rewrite may add one
  };

  Kind kind = kLet;
  uint32_t slot = 0;
  Port port;
  std::optional<Expr> guard;  // the step is taken only if this holds
  std::vector<Expr> values;
};

// To apply one: put each input in its slot, then take the steps in order. No step sees another's write. An
// undefined value is poison.
struct Meaning {
  // How operands are cut, for the meaning to be applied to each part. The others are given whole each time.
  enum Split : uint8_t {
    kWhole,
    kElements,  // those of a vector type
    kPieces,    // those over 128 bits, into pieces of 128
  };
  // Which lanes take part.
  enum Reach : uint8_t {
    kActiveLanes,
    kWholeQuad,  // its sources are computed in each group of four lanes that has an active one
    kWholeWave,  // its sources are computed in all lanes
    kEveryLane,  // it is applied to the inactive lanes too
  };
  struct Input {
    Port port;
    uint32_t slot;
  };

  bool is_scalar = false;  // it runs once for the wave, even with no lane active
  Split split = kWhole;
  Reach reach = kActiveLanes;
  uint32_t slot_count = 0;
  std::vector<Input> inputs;
  std::vector<MeaningStep> steps;
};

struct MeaningQuery {
  const Subtarget& subtarget;
  const OpcodeInfo& opcode;
  std::string_view intrinsic;  // `llvm.amdgcn.rcp`, whose meaning then stands for the opcode's
  bool on_entry = false;       // asks for the part that takes effect at the top of the block
};

// What the caller knows of a port is folded into the meaning, and the port is no input. It must answer
// kSize, and is not asked about kBits, kLaneBit or kPart. The same answers bring the same questions.
using KnownPorts = std::function<std::optional<Value>(const Port&)>;

// The meanings of one target; dsl/meaning/meanings.h gives them. They may be used on several threads.
class Meanings {
 public:
  virtual ~Meanings() = default;
  // Empty if there is none. Opcodes that only move bits have none: COPY, PHI, REG_SEQUENCE, G_BITCAST,
  // G_MERGE_VALUES and their kin. Throws Undecided if it hangs on something that is not known.
  virtual std::optional<Meaning> compile(const MeaningQuery& query, const KnownPorts& known) const = 0;
  // The name of an opcode less all its suffixes.
  virtual std::string stem(std::string_view opcode) const { return std::string(opcode); }
  // Meaning::reach, without the cost of compiling.
  virtual Meaning::Reach reach(const MeaningQuery& /*query*/) const { return Meaning::kActiveLanes; }
};

}  // namespace remir
