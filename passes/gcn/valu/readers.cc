// What an instruction wants of an operand: `reads_as_mask(i, S)` and `needs_scalar(i, S)`.
#include <algorithm>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "engine/match/extern_analysis.h"
#include "engine/match/match.h"
#include "passes/gcn/valu/divergent_flow.h"
#include "passes/gcn/valu/lane_masks.h"

namespace remir::gcn {
namespace {

// Walks on from one operand through copies and mask logic, to all that reads what they make of it.
class MaskWalk {
 public:
  MaskWalk(Rewriter& rewriter, const DivergentFlow& flow)
      : rewriter_(rewriter), function_(rewriter.function), flow_(flow) {}

  bool holds_for(const Instr& reader, size_t index) {
    if (!read(reader, index, false)) return false;
    while (!waiting_.empty()) {
      const auto [def, has_only_active_lanes] = waiting_.back();
      waiting_.pop_back();
      if (seen_.size() > kMostSteps || !follow(*def, has_only_active_lanes)) return false;
    }
    return true;
  }

 private:
  static constexpr size_t kMostSteps = 1024;
  using Step = std::pair<const Instr*, bool>;

  bool read(const Instr& reader, size_t index, bool has_only_active_lanes) {
    if (reads_own_bit(function_, reader, index)) return true;
    // A branch looks at the bits of the inactive lanes too.
    if (reader.opcode.starts_with("S_CBRANCH_VCC")) return has_only_active_lanes;
    const bool is_copy = reader.is(Common::kCopy);
    if ((!is_copy && !is_mask_logic(reader)) || reader.info == nullptr) return false;
    const Operand& result = reader.operands[0];
    if (result.subreg != 0 || reader.operands[index].subreg != 0 ||
        function_.bits(result) != function_.bits(reader.operands[index]) ||
        rewriter_.hooks.is_per_lane(function_, result.reg) || sets_live_condition(reader))
      return false;
    const Step step{&reader, is_copy ? has_only_active_lanes : keeps_active_lanes(reader)};
    if (seen_.insert(step).second) waiting_.push_back(step);
    return true;
  }

  bool sets_live_condition(const Instr& instr) {
    return std::ranges::any_of(instr.implicit_operands(), [&](const Operand& operand) {
      return operand.is_def() &&
             (operand.is_virtual() || rewriter_.physical().is_live_after(instr, operand.reg));
    });
  }

  bool keeps_active_lanes(const Instr& logic) const {
    return logic.opcode.starts_with("S_AND_") &&
           std::ranges::any_of(logic.explicit_operands(), [&](const Operand& operand) {
             return operand.is_use() && is_exec(function_, operand.reg);
           });
  }

  bool follow(const Instr& def, bool has_only_active_lanes) {
    const Reg reg = def.operands[0].reg;
    std::vector<Instr*> readers;
    if (reg.is_virtual()) {
      if (function_.def_count(reg) != 1) return false;
      readers = function_.users(reg);
    } else {
      auto found = rewriter_.physical().readers_after(def, reg, SIZE_MAX);
      if (!is_vcc(function_, reg) || found.is_live_out) return false;
      readers = std::move(found.instrs);
    }
    for (const Instr* reader : readers) {
      // A mask would have lost the bits of the lanes that left early.
      if (flow_.leaves_loop(*def.block, *reader->block)) return false;
      for (size_t index = 0; index < reader->operands.size(); ++index) {
        const Operand& operand = reader->operands[index];
        if (operand.is_use() && overlap(rewriter_.description, operand.reg, reg) &&
            !read(*reader, index, has_only_active_lanes))
          return false;
      }
    }
    return true;
  }

  Rewriter& rewriter_;
  const Function& function_;
  const DivergentFlow& flow_;
  std::set<Step> seen_;
  std::vector<Step> waiting_;
};

// Whether nothing comes of the operand but each active lane's own bit.
class MaskReaders final : public ExternAnalysis {
 public:
  explicit MaskReaders(const Function& function) : flow_(function) {}

  Value call(Match& match, std::span<const Value> arguments) override {
    const Matched* line = match.matched(arguments[0]);
    const int index = line == nullptr ? -1 : line->index_of(arguments[1]);
    if (index < 0) return {};
    return Value::boolean(MaskWalk(match.rewriter, flow_).holds_for(*line->instr, index));
  }

 private:
  DivergentFlow flow_;
};

// Whether the operand's class has no VGPR.
Value needs_scalar(Match& match, std::span<const Value> arguments) {
  const Matched* line = match.matched(arguments[0]);
  const int index = line == nullptr ? -1 : line->index_of(arguments[1]);
  if (index < 0) return {};
  const OperandInfo* info = operand_info(*line->instr, index);
  const ClassId wanted = info == nullptr ? kNoClass : info->classes[match.function.subtarget().mode];
  return Value::boolean(wanted != kNoClass && match.rewriter.description.classes[wanted].bank == "sgpr");
}

}  // namespace

void add_readers(Registry& registry) {
  registry.add_extern("reads_as_mask", make_analysis<MaskReaders>);
  registry.add_extern("needs_scalar", plain_extern<needs_scalar>);
}

}  // namespace remir::gcn
