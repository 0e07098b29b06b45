#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/emulate/locations.h"
#include "engine/emulate/meaning.h"

namespace remir {

// A copy of bits within one cell on each side.
struct Move {
  enum Kind : uint8_t {
    kCopy,
    kFirstLane,  // of the first active lane, to all
    kFreeze,     // poison becomes some value
    kUndefine,
    kConstant,   // `from` is a constant or a frame index
    kSpread,     // a truth value to its lane's bit of a mask
    kPick,       // the inverse
    kMergeMask,  // only the active lanes' bits
    kNonZero,    // any register to a truth value
    kToPhi,      // a copy, but lanes that hold their own values keep them while inactive
  };

  Kind kind;
  Location to;  // the last four kinds but kToPhi take whole registers
  Location from;
};

// A meaning, with the places of one instruction.
struct BoundMeaning {
  struct Binding {
    Location location;
    uint16_t part_bits = 0;  // 0 if the operand is not split
    bool is_lane_bit = false;
  };

  const Meaning* meaning;
  uint8_t mode;
  bool is_exploring;
  bool is_for_wave;      // it does not wait for an active lane
  bool depends_on_lane;  // beyond its inputs
  unsigned parts;
  std::vector<Binding> inputs;
  std::vector<Binding> steps;
};

struct Unknown;

// The truth value by which an instruction decides the path.
struct Decision {
  Location location;
  bool is_lane_bit = false;
  bool is_direct = true;  // or else it is first made a number, and is only watched
  int32_t site = -1;      // what both versions of the function call it; -1 if only one has it
};

struct Op {
  enum Kind : uint8_t { kMoves, kMeaning, kOnEntry, kCall, kReturn, kTailCall, kUnknown };
  // Against the function's other version.
  enum Change : uint8_t { kKept, kMoved, kRewritten };

  Kind kind = kMoves;
  const Instr* instr = nullptr;  // null for the copies that feed PHIs
  std::vector<Move> moves;
  std::vector<BoundMeaning> bound;  // as they are needed
  std::string cause;                // why it is kUnknown
  Meaning::Reach reach = Meaning::kActiveLanes;
  uint8_t lane_group = 1;  // it runs in each group of so many lanes that has an active one
  Change change = kKept;
  bool rounds_freely = true;               // if its flags say so
  uint32_t last_run = 0;                   // in which it had an active lane
  std::shared_ptr<const Unknown> unknown;  // once it has been run without a meaning
  std::vector<Roles> result_roles;         // of each word that it takes from the input
  std::optional<Decision> decision;
};

struct BlockCode {
  std::vector<Move> arrivals;  // the PHIs, for each lane as it becomes active here
  std::vector<Op> ops;
  std::vector<Move> departures;  // the PHI inputs that a terminator defines
  uint32_t last_run = 0;         // in which it had an active lane
};

inline constexpr uint32_t kInexactFlags =
    kAllowContract | kAllowReassociation | kAllowReciprocal | kApproximateFunctions;

// One function, decoded for the emulator. It belongs to one thread.
class DecodedFunction {
 public:
  // Throws Undecided if the function's target has no Machine.
  DecodedFunction(const Function& function, const Meanings& meanings);

  const Function& function() const { return function_; }
  const Machine& machine() const { return machine_; }
  const Meanings& meanings() const { return meanings_; }
  unsigned lanes() const { return lanes_; }
  Locations& locations() { return locations_; }
  const Locations& locations() const { return locations_; }
  std::vector<BlockCode>& blocks() { return blocks_; }
  size_t instruction_count() const { return instruction_count_; }
  bool has_virtual_registers() const { return has_virtual_registers_; }
  // Whether a fast-math flag frees the rounding of some result.
  bool is_inexact() const { return is_inexact_; }

  // Null if it has no meaning; it is then kUnknown.
  const BoundMeaning* bind(Op& op, uint8_t mode, bool is_exploring);

 private:
  void decode(const Block& block);
  Op decode(const Instr& instr);
  void place_phis();
  BoundMeaning bind_anew(const Op& op, uint8_t mode, bool is_exploring);
  const Meaning* find_meaning(const Op& op, bool on_entry, uint8_t mode, bool is_exploring);
  Value fact(const Op& op, const Port& port, bool is_exploring);
  BoundMeaning::Binding bind_port(const Instr& instr, const Port& port, Meaning::Split split);

  const Function& function_;
  const Machine& machine_;
  const Meanings& meanings_;
  Subtarget subtarget_;  // one CPU
  unsigned lanes_;
  Locations locations_;
  std::vector<BlockCode> blocks_;
  size_t instruction_count_ = 0;
  uint32_t function_flags_ = 0;
  bool is_inexact_ = false;
  bool has_virtual_registers_ = false;
};

}  // namespace remir
