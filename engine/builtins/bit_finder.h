#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "engine/emulate/known_bits.h"
#include "engine/emulate/meaning.h"
#include "engine/match/rewriter.h"

namespace remir {

inline constexpr unsigned kWidestKnown = 64;

// What the meanings of its producers say of a value's bits, in the lanes that they write. It looks at a
// bounded number of instructions in all.
class BitFinder {
 public:
  explicit BitFinder(Rewriter& rewriter) : rewriter_(rewriter), function_(rewriter.function) {}

  // Of `width` bits from `low` of what `user` reads in `operand`.
  KnownBits find(const Instr& user, const Operand& operand, unsigned low, unsigned width, int depth = 0);

  // The low `width` bits of an operand.
  using Inputs = std::function<KnownBits(const Operand& operand, unsigned width)>;
  // What `def` puts in that result, explicit or implicit, if it reads these.
  KnownBits result_of(const Instr& def, Reg result, const Inputs& inputs);
  // Whether a conditional branch is taken if it reads these; empty if they do not decide it.
  std::optional<bool> jumps(const Instr& branch, const Inputs& inputs);

 private:
  bool is_lane_mask(const Operand& operand) const;
  std::optional<KnownBits> moved_by(const Instr& def, unsigned low, unsigned width, int depth);
  const Meaning* meaning_of(const Instr& def);
  std::optional<Value> fact_of(const Instr& def, const Port& port, const Operand& operand) const;
  std::vector<KnownBits> slots_of(const Instr& instr, const Meaning& meaning, const Inputs& inputs) const;
  KnownBits input_of(const Instr& def, const Port& port, const Inputs& inputs) const;

  Rewriter& rewriter_;
  const Function& function_;
  int producers_ = 0;
};

}  // namespace remir
