#pragma once

#include <cstdint>
#include <string_view>
#include <tuple>
#include <vector>

#include "engine/mir/instr.h"

// The dependences that a machine leaves to its programs: waits for accesses, and distances between
// instructions. A target gives one model, which the rewriter, the passes and the emulator all step.
namespace remir {

// Something unfinished, such as a load on its way to `reg`. The model numbers the kinds.
struct Pending {
  uint8_t kind = 0;
  PhysRegId reg = 0;
  uint8_t progress = 0;          // the more, the sooner it is over
  const Instr* cause = nullptr;  // for messages; null if the caller or a block's start is

  auto key() const { return std::tie(kind, reg); }
  bool operator==(const Pending& other) const { return key() == other.key() && progress == other.progress; }
};

// Sorted by key, with each key once.
using PendingList = std::vector<Pending>;

// What an instruction lacks before it.
struct Lapse {
  Pending pending;
  uint8_t amount = 1;  // of a distance, the states
  // The target's word for what would mend it; empty if nothing does.
  std::string_view cure;
  // The model cannot tell that anything is needed. A rewrite adds no such lapse, but code may have one.
  bool is_doubtful = false;
  // Only lapses of one kind and identity may stand in for each other.
  uint64_t identity = 0;
};

class TimingModel {
 public:
  enum class Role : uint8_t {
    kPlain,
    kWait,
    kPadding,    // does nothing but let time pass
    kUnlowered,  // a later pass replaces it, and then sees to the waits and distances
    kUnknown,    // may be any instructions
  };

  virtual ~TimingModel() = default;
  virtual Role role_of(const Instr& instr) const = 0;
  // How many states of a distance it surely fills.
  virtual int states_of(const Instr& instr) const = 0;
  virtual int longest_distance() const = 0;
  // Whether a wait ends it, and not a distance or an instruction in between.
  virtual bool needs_wait(uint8_t kind) const = 0;
  // Such as "the result of a load".
  virtual std::string_view describe(uint8_t kind) const = 0;

  virtual PendingList on_entry() const = 0;
  virtual void enter_block(PendingList& pending) const = 0;
  // Moves `pending` past the instruction, and appends what it lacks.
  virtual void step(const Instr& instr, PendingList& pending, std::vector<Lapse>& lapses) const = 0;
};

}  // namespace remir
