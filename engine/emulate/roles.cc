#include "engine/emulate/roles.h"

#include <algorithm>
#include <ranges>
#include <utility>
#include <vector>

#include "engine/mir/target_hooks.h"

namespace remir {
namespace {

constexpr Roles kFloatRoles = kHalvesRole | kSingleRole | kDoubleRole;

// The source of a conversion to a float is no float.
bool computes_with_floats(const Instr& instr) {
  return instr.is(Common::kFloatConstant) ||
         (instr.is(kFloatArithmetic) && !instr.is(Common::kIntToFloat) && !instr.is(kMayLoad));
}

class RoleFinder {
 public:
  explicit RoleFinder(DecodedFunction& program)
      : program_(program),
        function_(program.function()),
        locations_(program.locations()),
        live_in_(program.blocks().size()) {
    const Reg mask = function_.subtarget().target->hooks.lane_mask_register(function_.subtarget());
    if (mask.is_physical()) lane_mask_ = locations_.of(mask.id);
  }

  void find() {
    const std::span<Block* const> blocks = function_.blocks();
    const bool has_loop = std::ranges::any_of(blocks, [](const Block* block) {
      return std::ranges::any_of(block->successors,
                                 [&](const Block* next) { return next->index <= block->index; });
    });
    for (int sweeps = has_loop ? 2 : 1; sweeps > 0; --sweeps) {
      for (size_t index = blocks.size(); index-- > 0;) visit(*blocks[index]);
    }
    for (CellId id = 0; id < roles_.size(); ++id) locations_.set_roles(id, roles_[id]);
  }

 private:
  Roles& at(CellId id) {
    if (id >= roles_.size()) roles_.resize(locations_.cells().size());
    return roles_[id];
  }
  Roles& at(const Location& location, unsigned index) { return at(locations_.cell(location, index)); }
  static unsigned cells_of(const Location& location) {
    return location.kind == Location::kCells ? (location.shift + location.bits + 31) / 32 : 0;
  }

  // A physical register holds another value before it is written.
  Roles take(const Location& location, unsigned index) {
    Roles& roles = at(location, index);
    const bool is_lane_mask =
        location.is_physical && lane_mask_ && locations_.cell(location, 0) == locations_.cell(*lane_mask_, 0);
    return is_lane_mask ? Roles{kControlRole} : location.is_physical ? std::exchange(roles, 0) : roles;
  }

  void visit(const Block& block) {
    for (const CellId id : locations_.physical_cells()) at(id) = 0;
    for (const Block* next : block.successors) {
      for (const auto& [id, roles] : live_in_[next->index]) at(id) |= roles;
    }
    BlockCode& code = program_.blocks()[block.index];
    visit(code.departures);
    for (size_t i = code.ops.size(); i-- > 0;) {
      Op& op = code.ops[i];
      if (op.kind == Op::kMoves) visit(op.moves);
      if (op.kind != Op::kMeaning && op.kind != Op::kUnknown) continue;
      try {
        visit(op);
      } catch (const Undecided&) {
        // A run that comes here will say so.
        op.result_roles.clear();
      }
    }
    visit(code.arrivals);
    live_in_[block.index].clear();
    for (const CellId id : locations_.physical_cells()) {
      if (at(id) != 0) live_in_[block.index].emplace_back(id, at(id));
    }
  }

  void visit(const std::vector<Move>& moves) {
    for (size_t i = moves.size(); i-- > 0;) {
      if (moves[i].to.kind != Location::kCells) continue;
      const Roles roles = take(moves[i].to, 0);
      if (moves[i].from.kind == Location::kCells && moves[i].kind != Move::kUndefine)
        at(moves[i].from, 0) |= roles;
    }
  }

  // Not the whole tuples that llc adds beside a part.
  bool counts(const Operand& operand) const {
    return operand.is_reg() && operand.reg.id != 0 && (operand.is_def() || !operand.has(Operand::kUndef)) &&
           (!operand.has(Operand::kImplicit) || function_.bits(operand) <= kMaxLanes);
  }

  void visit(Op& op) {
    const Instr& instr = *op.instr;
    const bool accesses_memory = instr.is(kMayLoad | kMayStore);
    if (op.kind == Op::kMeaning && !accesses_memory) find_decision(op);
    Roles wanted = instr.is(kBranch) ? kControlRole : 0;
    op.result_roles.clear();
    for (const Operand& operand : instr.operands) {
      if (!operand.is_def() || !counts(operand)) continue;
      const Location location = locations_.of(operand);
      for (unsigned i = 0; i < cells_of(location); ++i) {
        const Roles roles = take(location, i);
        wanted |= roles;
        if (accesses_memory || op.kind == Op::kUnknown) op.result_roles.push_back(roles);
      }
    }
    const bool is_move = instr.is(kMove);
    const Roles passed = is_move ? wanted : passed_on(op, wanted);
    for (size_t index = 0; index < instr.operands.size(); ++index) {
      const Operand& operand = instr.operands[index];
      if (!operand.is_use() || !counts(operand)) continue;
      const Location location = locations_.of(operand);
      const unsigned float_bits = is_move ? 0 : float_bits_of(instr, index);
      for (unsigned i = 0; i < cells_of(location); ++i) {
        const Roles as_double = i % 2 == 1 ? kDoubleRole : kSingleRole;
        at(location, i) |= float_bits == 0    ? passed
                           : float_bits == 16 ? Roles{kHalvesRole}
                           : float_bits == 64 ? as_double
                                              : Roles{kSingleRole};
      }
    }
  }

  // The roles of the sources that are no floats.
  Roles passed_on(const Op& op, Roles wanted) const {
    const Instr& instr = *op.instr;
    if (instr.is(kMayLoad | kMayStore)) {
      const bool is_stack = !instr.memory.empty() &&
                            program_.machine().memory_named(instr.memory[0].address_space) == kPrivateSpace;
      return is_stack ? kCountRole : kAddressRole;
    }
    if (op.decision && op.decision->is_direct) return kBoundRole;
    const bool makes_float =
        (wanted & kFloatRoles) != 0 && instr.results != 0 &&
        (instr.is(kGeneric) ? instr.is(Common::kIntToFloat) : float_bits_of(instr, 0) != 0);
    if (makes_float) return kCountRole;
    return (wanted & ~kBoundRole) | ((wanted & kBoundRole) != 0 ? kCountRole : 0);
  }

  // 0 if the operand is no float.
  unsigned float_bits_of(const Instr& instr, size_t index) const {
    if (instr.info == nullptr || index >= instr.explicit_count) return 0;
    if (instr.is(kGeneric)) {
      const Operand& operand = instr.operands[index];
      return operand.is_virtual() && computes_with_floats(instr)
                 ? function_.kind(operand.reg).type.element_bits
                 : 0;
    }
    if (index >= instr.info->operands.size()) return 0;
    const ValueType& type = instr.info->operands[index].type;
    return type.kind == ValueType::kFloat ? type.element_bits : 0;
  }

  bool has_role(const Location& location, Roles roles) {
    if (location.kind != Location::kCells) return false;
    const bool is_lane_mask = lane_mask_ && locations_.cell(location, 0) == locations_.cell(*lane_mask_, 0);
    return is_lane_mask || (at(location, 0) & roles) != 0;
  }

  // A compare makes a truth value of wider ones.
  void find_decision(Op& op) {
    const auto may_decide = [&](const Operand& operand) {
      if (!operand.is_def() || !counts(operand)) return false;
      const Location location = locations_.of(operand);
      return has_role(location, location.is_per_lane ? kControlRole : kControlRole | kCountRole);
    };
    if ((op.decision && op.decision->is_direct) || std::ranges::none_of(op.instr->operands, may_decide))
      return;
    const BoundMeaning* bound = program_.bind(op, 0, false);
    const auto is_wide = [](const Meaning::Input& input) {
      return input.port.view == Port::kBits && input.port.width > 1;
    };
    if (bound == nullptr || std::ranges::none_of(bound->meaning->inputs, is_wide)) return;
    const std::vector<MeaningStep>& steps = bound->meaning->steps;
    const bool only_compares = std::ranges::count(steps, MeaningStep::kWrite, &MeaningStep::kind) == 1;
    for (size_t i = 0; i < steps.size(); ++i) {
      const BoundMeaning::Binding& step = bound->steps[i];
      if (steps[i].kind != MeaningStep::kWrite || (!step.is_lane_bit && step.location.typed_bits != 1))
        continue;
      const bool is_direct = has_role(step.location, kControlRole);
      if (is_direct || (only_compares && has_role(step.location, kCountRole)))
        op.decision = {step.location, step.is_lane_bit, is_direct};
    }
  }

  DecodedFunction& program_;
  const Function& function_;
  Locations& locations_;
  std::optional<Location> lane_mask_;
  std::vector<Roles> roles_;                                    // by cell, at the place reached
  std::vector<std::vector<std::pair<CellId, Roles>>> live_in_;  // of the physical cells, by block
};

}  // namespace

void find_roles(DecodedFunction& program) { RoleFinder(program).find(); }

}  // namespace remir
