#pragma once

#include <functional>
#include <optional>
#include <ranges>
#include <vector>

#include "tools/remir/reduce/cuts.h"

namespace remir::reduce {

// A copy of an instruction, with operands of its own.
struct BodyLine {
  explicit BodyLine(const Instr& source)
      : instr(source),
        operands(source.operands.begin(), source.operands.end()),
        is_input(reduce::is_input(source)) {}
  // A COPY, an IMPLICIT_DEF or the like.
  BodyLine(const Function& function, Common opcode, std::vector<Operand> operands);

  bool is_return() const { return instr.is(kReturn); }
  bool is_branch() const;
  // Whether it is an operand that this return has beyond those of its opcode.
  bool is_output(const Operand& operand) const;

  Instr instr;
  std::vector<Operand> operands;  // in place of the instruction's
  bool is_input = false;
  bool is_dropped = false;
};

struct BodyBlock {
  void drop();

  const Block* source;
  std::vector<BodyLine> lines;
  std::vector<Function::Edge> edges;
  const Block* falls_to = nullptr;  // gets a jump if it is no longer next
  std::vector<LiveIn> live_ins;
  bool is_dropped = false;
};

// A function's blocks, for a cut to edit. It only marks what it drops: the registers are mended afterwards.
struct Body {
  explicit Body(const Function& function);

  // The dropped ones too.
  auto lines() { return blocks | std::views::transform(&BodyBlock::lines) | std::views::join; }
  void clear_flags(uint16_t flags, const std::function<bool(Reg)>& of_register);

  const Function& function;
  std::vector<BodyBlock> blocks;  // by the index of their source
};

// The dump with `cut` made in each function whose target is known.
std::string cut_bodies(const Dump& dump, Choice& choice, const std::function<void(Body&)>& cut);

}  // namespace remir::reduce
