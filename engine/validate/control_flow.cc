// Successors against branches, and the places and inputs of PHIs.
#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "engine/mir/body_reader.h"
#include "engine/validate/faults.h"

namespace remir {
namespace {

class ControlFlowCheck {
 public:
  explicit ControlFlowCheck(Faults& faults)
      : faults_(faults), function_(faults.function), marks_(function_.blocks().size()) {}

  void check(const Block& block) {
    const Instr* instr = block.first;
    for (; instr != nullptr && (instr->is(kPhi) || instr->is_debug); instr = instr->next) {
      if (!instr->is_debug) check_phi(*instr);
    }
    for (; instr != nullptr && !instr->is(kTerminator); instr = instr->next) {
      if (instr->is(kPhi)) faults_.add(instr->source, "a PHI must stand at the start of its block");
    }
    check_exits(block, instr);
  }

 private:
  // Returns the mark that they now have.
  uint32_t mark(std::span<Block* const> blocks) {
    last_mark_ += 2;
    for (const Block* block : blocks) marks_[block->index] = last_mark_;
    return last_mark_;
  }

  // Whether it is among those last marked. If so, it counts as met.
  bool meet(const Block& block) {
    uint32_t& own = marks_[block.index];
    if (own == last_mark_) ++own;
    return own == last_mark_ + 1;
  }

  void check_phi(const Instr& phi) {
    const Block& block = *phi.block;
    const uint32_t unmet = mark(block.predecessors);
    for (size_t index = 1; index < phi.explicit_count; index += 2) {
      if (index + 1 == phi.explicit_count || !phi.operands[index].is_virtual() ||
          phi.operands[index + 1].kind != Operand::kBlock)
        return faults_.add(phi.source, "a PHI takes pairs of a virtual register and a block");
      const Operand& from = phi.operands[index + 1];
      if (!meet(*function_.block_numbered(from.value)))
        faults_.add(phi, from, fmt::format("bb.{} is no predecessor of bb.{}", from.value, block.number));
    }
    for (const Block* from : block.predecessors) {
      // LLVM lets one pass for a block that nothing leads to.
      if (marks_[from->index] == unmet && (from->index == 0 || !from->predecessors.empty()))
        faults_.add(phi.source, fmt::format("this PHI has no value for bb.{}", from->number));
    }
  }

  void check_exits(const Block& block, const Instr* first_terminator) {
    const uint32_t unmet = mark(block.successors);
    bool is_understood = block.last == nullptr || block.last->info != nullptr;
    bool branches = false;
    for (const Instr* instr = first_terminator; instr != nullptr; instr = instr->next) {
      bool has_target = false;
      for (const Operand& target : instr->operands) {
        if (target.kind != Operand::kBlock) continue;
        has_target = true;
        if (!meet(*function_.block_numbered(target.value)))
          faults_.add(*instr, target,
                      fmt::format("bb.{} is not among the successors of bb.{}", target.value, block.number));
      }
      branches |= has_target && instr->is(kBranch);
      is_understood &= instr->is_debug || (has_target && instr->is(kBranch));
      if (instr->info != nullptr && !instr->is(kTerminator) && !instr->is_debug && !instr->in_bundle)
        faults_.add(instr->source, fmt::format("{} stands after the block's terminator {}", instr->opcode,
                                               first_terminator->opcode));
    }
    // A block without a branch or a successor is one whose end is never reached.
    if (falls_through(block) && (branches || !block.successors.empty()))
      check_fall_through(block, is_understood);
    for (const Block* next : block.successors) {
      if (is_understood && marks_[next->index] == unmet && !is_entered_otherwise(*next))
        faults_.add(block.label,
                    fmt::format("nothing in bb.{} leads to its successor bb.{}", block.number, next->number));
    }
  }

  void check_fall_through(const Block& block, bool is_understood) {
    const bool is_last = block.index + 1 == function_.blocks().size();
    if (!is_last && meet(*function_.blocks()[block.index + 1])) return;
    const auto is_special = [](const Block* next) { return is_entered_otherwise(*next); };
    if (!is_understood || std::ranges::all_of(block.successors, is_special)) return;
    if (!is_last) {
      faults_.add(block.label, fmt::format("bb.{} falls through to bb.{}, which is not among its successors",
                                           block.number, function_.blocks()[block.index + 1]->number));
    } else if (faults_.scrutiny != Scrutiny::kFragment) {
      faults_.add(block.label, fmt::format("bb.{} falls through the end of the function", block.number));
    }
  }

  // By an exception, or from inline assembly.
  static bool is_entered_otherwise(const Block& block) {
    return std::ranges::any_of(
        std::initializer_list<std::string_view>{"landing-pad", "ehfunclet-entry",
                                                "inlineasm-br-indirect-target"},
        [&](std::string_view attribute) { return block.label.find(attribute) != std::string_view::npos; });
  }

  Faults& faults_;
  const Function& function_;
  std::vector<uint32_t> marks_;  // by block
  uint32_t last_mark_ = 0;
};

}  // namespace

void check_control_flow(Faults& faults) {
  ControlFlowCheck check(faults);
  for (const Block* block : faults.function.blocks()) check.check(*block);
}

}  // namespace remir
