#include "engine/emulate/helper_lanes.h"

#include <algorithm>
#include <unordered_map>

#include "engine/mir/target_hooks.h"

namespace remir {
namespace {

constexpr uint8_t kQuad = 4;

bool only_computes(const Function& function, const Instr& instr) {
  const Reg mask = function.subtarget().target->hooks.lane_mask_register(function.subtarget());
  return instr.info != nullptr && !instr.is(kMayStore) && !instr.is(kTerminator) && !instr.is(kCall) &&
         std::ranges::none_of(instr.operands, [&](const Operand& operand) {
           return operand.is_def() && operand.is_physical() &&
                  function.description().overlap(operand.reg.id, mask.id);
         });
}

bool is_copy_or_constant(const Op& op) {
  return op.kind == Op::kMoves || std::ranges::none_of(op.instr->explicit_operands(), &Operand::is_use);
}

class Slicer {
 public:
  Slicer(const Function& function, std::vector<BlockCode>& blocks) : function_(function) {
    for (BlockCode& block : blocks) {
      for (Op& op : block.ops) {
        if (op.instr != nullptr && op.kind != Op::kOnEntry) ops_[op.instr] = &op;
      }
    }
  }

  // What feeds an instruction that fills the inactive lanes itself stays as it is, but for copies and
  // constants: they bring the filling.
  void widen_sources(const Op& root, uint8_t group, bool only_copies) {
    std::vector<const Instr*> users = {root.instr};
    while (!users.empty()) {
      const Instr* user = users.back();
      users.pop_back();
      for (const Operand& operand : user->operands) {
        if (!operand.is_use() || !operand.is_virtual()) continue;
        const auto found = ops_.find(function_.only_def(operand.reg));
        if (found == ops_.end()) continue;
        Op& def = *found->second;
        if (def.lane_group >= group || def.reach == Meaning::kEveryLane ||
            !only_computes(function_, *def.instr) || (only_copies && !is_copy_or_constant(def))) {
          continue;
        }
        def.lane_group = group;
        users.push_back(def.instr);
      }
    }
  }

 private:
  const Function& function_;
  std::unordered_map<const Instr*, Op*> ops_;
};

}  // namespace

void add_helper_lanes(const Function& function, std::vector<BlockCode>& blocks) {
  std::vector<Op*> roots;
  for (BlockCode& block : blocks) {
    for (Op& op : block.ops) {
      if (op.reach != Meaning::kActiveLanes) roots.push_back(&op);
    }
  }
  if (roots.empty()) return;
  // A walk stops at what an earlier one has widened as far, so those that stop at any arithmetic come last.
  std::ranges::partition(roots, [](const Op* op) { return op->reach != Meaning::kEveryLane; });
  Slicer slicer(function, blocks);
  for (Op* root : roots) {
    const bool fills_lanes = root->reach == Meaning::kEveryLane;
    if (fills_lanes) root->lane_group = kMaxLanes;
    slicer.widen_sources(*root, root->reach == Meaning::kWholeQuad ? kQuad : kMaxLanes, fills_lanes);
  }
}

LaneMask with_helper_lanes(LaneMask active, unsigned lane_group) {
  if (lane_group != kQuad) return kAllLanes;
  const LaneMask pairs = active | active >> 1;
  return ((pairs | pairs >> 2) & 0x1111'1111'1111'1111) * 15;
}

}  // namespace remir
