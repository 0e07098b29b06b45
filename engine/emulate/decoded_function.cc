#include "engine/emulate/decoded_function.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <set>
#include <utility>

#include "engine/emulate/helper_lanes.h"
#include "engine/emulate/meaning_cache.h"
#include "engine/emulate/moves.h"
#include "engine/emulate/state.h"

namespace remir {
namespace {

constexpr unsigned kPieceBits = 128;

const Machine& machine_of(const Function& function) {
  const Subtarget& subtarget = function.subtarget();
  if (subtarget.target == nullptr) throw Undecided("the target is not known: give --mtriple");
  if (!subtarget.is_supported())
    throw Undecided(fmt::format("the CPU {} is not supported", subtarget.cpu_name));
  const Machine* machine = subtarget.target->machine;
  if (machine == nullptr)
    throw Undecided(fmt::format("the target {} has no meanings", subtarget.target->name()));
  return *machine;
}

// Without a named CPU, the oldest that has every opcode of the function.
Subtarget one_cpu(const Function& function) {
  Subtarget subtarget = function.subtarget();
  for (const Block* block : function.blocks()) {
    for (const Instr* instr = block->first; instr != nullptr; instr = instr->next) {
      if (instr->info != nullptr && (subtarget.cpus & instr->info->cpus) != 0)
        subtarget.cpus &= instr->info->cpus;
    }
  }
  subtarget.cpus &= -subtarget.cpus;
  return subtarget;
}

uint32_t flags_of_attributes(const Function& function) {
  const auto flag = [&](std::string_view key, uint32_t flags) {
    return function.attribute(key) == "true" ? flags : 0;
  };
  return flag("no-signed-zeros-fp-math", kNoSignedZeros) | flag("no-nans-fp-math", kNoNans) |
         flag("no-infs-fp-math", kNoInfs);
}

// A meaning keeps the words that it was compiled with.
Value lasting_word(std::string_view text) {
  static std::mutex mutex;
  static std::set<std::string, std::less<>> words;
  const std::scoped_lock lock(mutex);
  return Value::word(*words.emplace(text).first);
}

std::string_view intrinsic_of(const Function& function, const Instr& instr) {
  const bool has_one =
      instr.results < instr.explicit_count && instr.operands[instr.results].kind == Operand::kIntrinsic;
  return has_one ? function.text(instr.operands[instr.results].name) : "";
}

const Operand& operand_at(const Instr& instr, const Port& port) {
  if (std::cmp_greater_equal(port.operand, instr.explicit_count) || port.operand < 0) {
    throw Undecided(fmt::format("{} lacks an operand", instr.opcode));
  }
  return instr.operands[port.operand];
}

bool may_be_private(const Expr& space) {
  return space.kind != Expr::kConstant || space.constant.as_word() == kPrivateSpace;
}

bool depends_on_lane(const Expr& expr) {
  const auto call = static_cast<MeaningCall>(expr.slot);
  if (expr.kind == Expr::kHostCall &&
      (call == MeaningCall::kLane || (call == MeaningCall::kLoad && may_be_private(expr.arguments[0])))) {
    return true;
  }
  return std::ranges::any_of(expr.arguments, depends_on_lane);
}

// A store may be half of an atomic, which each lane does in turn.
bool step_depends_on_lane(const MeaningStep& step) {
  return step.kind == MeaningStep::kStore || (step.guard && depends_on_lane(*step.guard)) ||
         std::ranges::any_of(step.values, depends_on_lane);
}

bool reads_undefined(const Function& function, const Instr& instr, PhysRegId reg) {
  return reg != 0 && std::ranges::any_of(instr.implicit_operands(), [&](const Operand& operand) {
           return operand.is_use() && operand.is_physical() && operand.has(Operand::kUndef) &&
                  operand.reg.id < function.description().registers.size() &&
                  function.description().covers(operand.reg.id, reg);
         });
}

bool is_phi(const Instr& instr) { return instr.is(Common::kPhi, Common::kGenericPhi); }

// Whether its sources have their values at the top of its block.
bool can_act_on_entry(const Function& function, const Instr& instr) {
  return std::ranges::all_of(instr.explicit_operands(), [&](const Operand& operand) {
    if (!operand.is_use()) return true;
    if (operand.is_virtual() && function.def_count(operand.reg) == 1) {
      const Instr& def = *function.only_def(operand.reg);
      return def.block != instr.block || is_phi(def);
    }
    return instr.previous == nullptr;
  });
}

}  // namespace

DecodedFunction::DecodedFunction(const Function& function, const Meanings& meanings)
    : function_(function),
      machine_(machine_of(function)),
      meanings_(meanings),
      subtarget_(one_cpu(function)),
      lanes_(machine_.lanes(subtarget_)),
      locations_(function, machine_, lanes_),
      blocks_(function.blocks().size()),
      function_flags_(flags_of_attributes(function)) {
  for (const Block* block : function.blocks()) decode(*block);
  place_phis();
  add_helper_lanes(function, blocks_);
}

void DecodedFunction::decode(const Block& block) {
  std::vector<Op>& ops = blocks_[block.index].ops;
  std::vector<Op> on_entry;
  for (const Instr* instr = block.first; instr != nullptr; instr = instr->next) {
    if (instr->is_debug || is_phi(*instr)) continue;
    ++instruction_count_;
    has_virtual_registers_ |= std::ranges::any_of(instr->operands, &Operand::is_virtual);
    is_inexact_ |= (instr->flags & kInexactFlags) != 0;
    try {
      ops.push_back(decode(*instr));
      if (ops.back().kind == Op::kMeaning && find_meaning(ops.back(), true, 0, false) != nullptr &&
          can_act_on_entry(function_, *instr)) {
        on_entry.push_back({.kind = Op::kOnEntry, .instr = instr});
      }
    } catch (const Undecided& undecided) {
      ops.push_back({.kind = Op::kUnknown, .instr = instr, .cause = undecided.what()});
    }
  }
  ops.insert(ops.begin(), on_entry.begin(), on_entry.end());
}

Op DecodedFunction::decode(const Instr& instr) {
  Op op{.kind = Op::kMoves, .instr = &instr};
  if (decode_moves(instr, function_, locations_, op.moves)) return op;
  if (instr.info == nullptr) throw Undecided(fmt::format("{} is not in the description", instr.opcode));
  if (!machine_.keeps_meaning(function_, instr))
    throw Undecided(fmt::format("{} has no meaning here", instr.opcode));
  // An indirect branch to no block of this function is a return.
  const bool leaves = instr.is(kBranch) && instr.is(kBarrier) && instr.block->successors.empty() &&
                      instr.explicit_count != 0 && instr.operands[0].is_reg();
  op.kind = instr.is(kCall)               ? (instr.is(kReturn) ? Op::kTailCall : Op::kCall)
            : instr.is(kReturn) || leaves ? Op::kReturn
                                          : Op::kMeaning;
  op.reach = meanings_.reach({subtarget_, *instr.info, intrinsic_of(function_, instr)});
  return op;
}

// As when SSA is left, each predecessor copies its input under its own lane mask, so a PHI gives each lane
// the value of the path that the lane took.
void DecodedFunction::place_phis() {
  std::vector<std::vector<Move>> before_terminators(blocks_.size());
  for (const Block* block : function_.blocks()) {
    for (const Instr* phi = block->first; phi != nullptr; phi = phi->next) {
      if (!is_phi(*phi)) continue;
      if (phi->results != 1 || !phi->operands[0].is_virtual()) throw Undecided("a PHI lacks its result");
      const Location result = locations_.of(phi->operands[0]);
      const Location incoming = locations_.fresh_like(result);
      const ClassId reg_class = function_.kind(phi->operands[0].reg).reg_class;
      const bool is_merged = result.is_lane_mask &&
                             (reg_class == kNoClass || function_.description().classes[reg_class].bits == 1);
      const auto add = [&](const Location& to, const Location& from, Move::Kind kind,
                           std::vector<Move>& moves) {
        if (is_merged && from.bits == to.bits) return moves.push_back({Move::kMergeMask, to, from});
        add_copy(to, from, kind, moves);
      };
      add(result, incoming, Move::kCopy, blocks_[block->index].arrivals);
      for (size_t i = 1; i + 1 < phi->explicit_count; i += 2) {
        const Operand& value = phi->operands[i];
        const Block* from = function_.block_numbered(phi->operands[i + 1].value);
        if (from == nullptr) throw Undecided("a PHI names no block");
        const Instr* def = value.is_virtual() ? function_.only_def(value.reg) : nullptr;
        const bool is_late = def != nullptr && def->block == from && def->is(kTerminator);
        add(incoming, locations_.of(value), Move::kToPhi,
            is_late ? blocks_[from->index].departures : before_terminators[from->index]);
      }
    }
  }
  for (size_t i = 0; i < blocks_.size(); ++i) {
    if (before_terminators[i].empty()) continue;
    std::vector<Op>& ops = blocks_[i].ops;
    const auto terminator = std::ranges::find_if(
        ops, [](const Op& op) { return op.kind != Op::kOnEntry && op.instr->is(kTerminator); });
    ops.insert(terminator, {.kind = Op::kMoves, .moves = std::move(before_terminators[i])});
  }
}

Value DecodedFunction::fact(const Op& op, const Port& port, bool is_exploring) {
  const Instr& instr = *op.instr;
  switch (port.view) {
    case Port::kExploring: return Value::boolean(is_exploring);
    case Port::kFlag: {
      // Attributes speak of arithmetic, and a select may be one of integers.
      const uint32_t flags = (instr.flags & ~(op.rounds_freely ? 0 : kInexactFlags)) |
                             (instr.is(Common::kSelect) ? 0 : function_flags_);
      return Value::boolean(is_exploring && (flags & instr_flag_named(port.name)) != 0);
    }
    case Port::kMemoryBits:
      if (instr.memory.empty() || instr.memory[0].bits == 0) {
        throw Undecided(fmt::format("{} has no size of its access", instr.opcode));
      }
      return Value::integer(instr.memory[0].bits);
    case Port::kWord: return lasting_word(function_.text(operand_at(instr, port).name));
    case Port::kIsRegister: return Value::boolean(operand_at(instr, port).is_reg());
    case Port::kElements: {
      const Operand& value = operand_at(instr, port);
      return Value::integer(value.is_virtual() ? std::max<int>(function_.kind(value.reg).type.elements, 1)
                                               : 1);
    }
    case Port::kAddressSpace: {
      const Operand& pointer = operand_at(instr, port);
      const int32_t space = pointer.is_virtual() ? function_.kind(pointer.reg).type.address_space : -1;
      return Value::integer(space >= 0 || instr.memory.empty() ? space
                                                               : int64_t{instr.memory[0].address_space});
    }
    default: return {};
  }
}

const Meaning* DecodedFunction::find_meaning(const Op& op, bool on_entry, uint8_t mode, bool is_exploring) {
  const Instr& instr = *op.instr;
  const MeaningQuery query{subtarget_, *instr.info, intrinsic_of(function_, instr), on_entry};
  return cached_meaning(meanings_, query, [&](const Port& port) -> std::optional<Value> {
    if (port.view == Port::kMode) return Value::boolean((mode & port.mode_bit) != 0);
    if (port.view == Port::kSize) {
      const auto split = static_cast<Meaning::Split>(port.split);
      const BoundMeaning::Binding binding = bind_port(instr, port, split);
      return Value::integer(binding.part_bits != 0 ? binding.part_bits
                            : instr.is(kGeneric)   ? binding.location.typed_bits
                                                   : binding.location.bits);
    }
    if (port.view != Port::kNumber) return fact(op, port, is_exploring);
    // Offsets and other numbers of a wide range stay inputs, or each would be compiled.
    const Operand& operand = operand_at(instr, port);
    const bool is_small = operand.is_imm() && operand.value >= -1 && operand.value <= 16;
    return is_small ? std::optional(Value::integer(operand.value)) : std::nullopt;
  });
}

BoundMeaning::Binding DecodedFunction::bind_port(const Instr& instr, const Port& port, Meaning::Split split) {
  if (port.reg != 0) {
    return {.location = locations_.of(machine_.register_meant(function_, port.reg)),
            .is_lane_bit = port.view == Port::kLaneBit};
  }
  if (port.operand < 0) return {};
  const Operand& operand = operand_at(instr, port);
  if (operand.kind == Operand::kBlock) {
    const Block* block = function_.block_numbered(operand.value);
    if (block == nullptr) throw Undecided("a branch names no block");
    return {.location = {.value = block->index}};
  }
  BoundMeaning::Binding binding{.location = locations_.of(operand)};
  const Location& location = binding.location;
  binding.is_lane_bit =
      port.view == Port::kLaneBit || (instr.is(kGeneric) && location.is_lane_mask && port.width <= 1);
  if (split == Meaning::kElements && operand.is_virtual() && function_.kind(operand.reg).type.elements != 0) {
    binding.part_bits = function_.kind(operand.reg).type.element_bits;
  } else if (split == Meaning::kPieces && location.bits > kPieceBits) {
    binding.part_bits = location.bits % kPieceBits == 0 ? kPieceBits : 0;
  }
  return binding;
}

const BoundMeaning* DecodedFunction::bind(Op& op, uint8_t mode, bool is_exploring) {
  for (const BoundMeaning& bound : op.bound) {
    if (bound.mode == mode && bound.is_exploring == is_exploring) return &bound;
  }
  try {
    return &op.bound.emplace_back(bind_anew(op, mode, is_exploring));
  } catch (const Undecided& undecided) {
    if (op.kind == Op::kOnEntry) throw;
    op.kind = Op::kUnknown;
    op.cause = undecided.what();
    return nullptr;
  }
}

BoundMeaning DecodedFunction::bind_anew(const Op& op, uint8_t mode, bool is_exploring) {
  const Instr& instr = *op.instr;
  const Meaning* meaning = find_meaning(op, op.kind == Op::kOnEntry, mode, is_exploring);
  if (meaning == nullptr) {
    const std::string_view intrinsic = intrinsic_of(function_, instr);
    throw Undecided(fmt::format("{} has no meaning", intrinsic.empty() ? instr.opcode : intrinsic));
  }
  BoundMeaning bound{meaning, mode, is_exploring};
  bound.parts = 1;
  bound.depends_on_lane = !meaning->is_scalar && std::ranges::any_of(meaning->steps, step_depends_on_lane);
  const auto bind_part = [&](const Port& port) {
    const BoundMeaning::Binding binding = bind_port(instr, port, meaning->split);
    if (binding.part_bits != 0) {
      const unsigned parts = binding.location.typed_bits / binding.part_bits;
      if (bound.parts != 1 && bound.parts != parts) throw Undecided("vector operands differ in length");
      bound.parts = parts;
    }
    return binding;
  };
  bound.inputs.reserve(meaning->inputs.size());
  for (const Meaning::Input& input : meaning->inputs) {
    Location& location = bound.inputs.emplace_back(bind_part(input.port)).location;
    if (reads_undefined(function_, instr, input.port.reg)) location = locations_.fresh_like(location);
  }
  bool writes_lanes = instr.results == 0;
  bound.steps.reserve(meaning->steps.size());
  for (const MeaningStep& step : meaning->steps) {
    const BoundMeaning::Binding& binding = bound.steps.emplace_back(bind_part(step.port));
    writes_lanes |= binding.is_lane_bit || binding.location.is_per_lane;
    if (binding.part_bits == 0 && binding.location.bits > kPieceBits) {
      throw Undecided(fmt::format("an operand of {} bits", binding.location.bits));
    }
  }
  bound.is_for_wave = meaning->is_scalar || (instr.is(kGeneric) && !writes_lanes);
  return bound;
}

}  // namespace remir
