#include "engine/match/users.h"

#include <fmt/core.h>

#include <utility>

#include "engine/analysis/effects.h"
#include "engine/match/aliasing.h"
#include "engine/match/operands.h"
#include "engine/mir/instr_references.h"

namespace remir {
namespace {

// Most physical results have their reader close by, which spares the index of the whole function.
bool is_read_soon(Rewriter& rewriter, const Instr& def, Reg reg) {
  rewriter.has_looked_far = true;
  const Instr* at = def.next;
  for (int steps = 0; steps < kNearby && at != nullptr && !at->is_debug; ++steps, at = at->next) {
    for (const Operand& operand : at->operands) {
      if (operand.reg == reg && operand.is_use() && !operand.has(Operand::kUndef)) return true;
    }
    if (writes(rewriter.description, *at, reg)) break;
  }
  return false;
}

// A test's last block often just ends, and what it leaves in physical registers is its result.
bool is_left_as_result(Rewriter& rewriter, const Instr& def, const Operand& result) {
  const Block& end = def.block->successors.empty() ? *def.block : *rewriter.function.blocks().back();
  const bool just_ends = end.successors.empty() && (end.last == nullptr || !end.last->is(kReturn));
  if (!just_ends || result.has(Operand::kDead | Operand::kImplicit)) return false;
  return rewriter.physical().readers_after(def, result.reg, 0).reaches_end;
}

}  // namespace

Users users_of(Rewriter& rewriter, const Instr& def, Reg reg, size_t limit) {
  if (reg.is_virtual()) {
    Users users{.count = rewriter.function.user_count(reg)};
    if (limit > 2 && users.count <= limit) users.instrs = rewriter.function.users(reg);
    const Reg earlier = std::exchange(rewriter.counted, reg);
    rewriter.has_looked_far |= !users.instrs.empty() || (earlier != Reg{} && earlier != reg);
    return users;
  }
  rewriter.has_looked_far = true;
  if (!reg.is_physical()) return {};
  PhysicalRegisters::Readers readers = rewriter.physical().readers_after(def, reg, limit);
  const size_t count = readers.instrs.size();

  return {count, std::move(readers.instrs),
          readers.is_live_out || count == limit || is_reserved(rewriter.function, reg)};
}

std::string describe_users(Rewriter& rewriter, const Instr& def, Reg reg) {
  constexpr size_t kShown = 8;
  Users users = users_of(rewriter, def, reg, kShown);
  std::ranges::sort(users.instrs, {},
                    [](const Instr* user) { return std::pair(user->block->index, user->order); });
  std::string text = fmt::format("{} has {} user{}", rewriter.function.register_name(reg), users.count,
                                 users.count == 1 ? "" : "s");
  for (size_t i = 0; i < users.instrs.size(); ++i) {
    const std::string line = rewriter.line_of(*users.instrs[i]);
    text += i == 0 ? (users.count == 1 ? ", line " : ", lines ") : i + 1 == users.count ? " and " : ", ";
    text += line.substr(line.starts_with("line ") ? 5 : 0);
  }
  return users.may_be_more ? text + ", and may be read later" : text;
}

bool has_symbol(const Function& function, const Instr& instr) {
  return instr.annotations != 0 && Annotations(function, instr.annotations).has_symbol();
}

bool may_raise(const Instr& instr) {
  return instr.is(kMayRaiseFpException) && (instr.flags & kNoFpException) == 0;
}

bool is_ordered(const Instr& instr) {
  return std::ranges::any_of(instr.memory, [](const MemOperand& memory) {
    return (memory.flags & (MemOperand::kVolatile | MemOperand::kAtomic)) != 0;
  });
}

bool is_removable(const Rewriter& rewriter, const Instr& instr) {
  return instr.info != nullptr && !instr.is(kMayStore | kHasSideEffects | kTerminator | kCall | kDebug) &&
         !instr.in_bundle && !may_raise(instr) &&
         !(instr.is(kMayLoad) && (instr.memory.empty() || is_ordered(instr))) &&
         instr.info->hidden_defs.empty() && !has_symbol(rewriter.function, instr) &&
         std::ranges::any_of(instr.operands, &Operand::is_def) &&
         !rewriter.hooks.is_pinned(rewriter.function, instr);
}

bool is_pure(const Rewriter& rewriter, const Instr& instr) {
  if (!is_removable(rewriter, instr) || instr.is(kPhi) || instr.is(Common::kInlineAsm) ||
      (instr.is(kMayLoad) && !is_invariant_load(instr)) || rewriter.hooks.writes_conditionally(instr))
    return false;
  const Reg mask = rewriter.hooks.lane_mask_register(rewriter.function.subtarget());
  return std::ranges::all_of(instr.operands, [&](const Operand& operand) {
    const auto is_it = [&](PhysRegId reg) { return overlap(rewriter.description, {reg}, operand.reg); };
    if (!operand.is_reg() || (operand.is_use() && is_it(mask.id))) return true;
    if (!operand.has(Operand::kImplicit))
      return is_stable(rewriter, operand.reg) && (operand.is_use() || operand.subreg == 0);
    return std::ranges::any_of(operand.is_def() ? instr.info->implicit_defs : instr.info->implicit_uses,
                               is_it);
  });
}

bool is_dead(Rewriter& rewriter, const Instr& instr) {
  const auto is_result = [&](const Operand& operand) {
    return operand.is_def() && !(operand.has(Operand::kImplicit) && operand.is_physical() &&
                                 instr.is(Common::kCopy) && is_reserved(rewriter.function, operand.reg));
  };
  const auto is_read = [&](const Operand& operand) {
    return is_result(operand) && (operand.is_virtual() ? rewriter.function.user_count(operand.reg) != 0
                                                       : is_read_soon(rewriter, instr, operand.reg));
  };
  const auto is_needed = [&](const Operand& operand) {
    return is_result(operand) && !operand.is_virtual() &&
           (is_left_as_result(rewriter, instr, operand) ||
            !users_of(rewriter, instr, operand.reg, 1).is_none());
  };
  return std::ranges::none_of(instr.operands, is_read) && is_removable(rewriter, instr) &&
         std::ranges::none_of(instr.operands, is_needed);
}

void redirect_debug_users(Rewriter& rewriter, const Instr& def, const Operand& result,
                          const Operand& instead) {
  if (!rewriter.function.has_debug_instrs()) return;
  if (result.is_virtual())
    return rewriter.redirect(rewriter.function.debug_users(result.reg), result.reg, instead);
  for (Instr* at = def.next; at != nullptr && !writes(rewriter.description, *at, result.reg); at = at->next) {
    if (!at->is_debug || !reads(rewriter.description, *at, result.reg)) continue;
    std::vector<Operand> operands(at->operands.begin(), at->operands.end());
    for (Operand& operand : operands) {
      if (operand.is_use() && overlap(rewriter.description, operand.reg, result.reg))
        operand = Operand::use({});
    }
    at = &rewriter.touch_up(*at, operands);
  }
}

void erase_with_debug_users(Rewriter& rewriter, Instr& instr) {
  Operand instead = Operand::use({});
  if (const int source = move_source(instr); source >= 0) {
    const Operand& moved = instr.operands[source];
    if (moved.is_imm() || (moved.is_virtual() && moved.subreg == 0 && is_stable(rewriter, moved.reg)))
      instead = moved;
  }
  for (const Operand& operand : instr.operands) {
    if (operand.is_def()) redirect_debug_users(rewriter, instr, operand, instead);
  }
  rewriter.function.erase(instr);
}

void erase_dead(Rewriter& rewriter, std::vector<Instr*>& candidates) {
  while (!candidates.empty()) {
    Instr* instr = rewriter.current(candidates.back());
    candidates.pop_back();
    if (instr == nullptr || !is_dead(rewriter, *instr)) continue;
    erase_with_debug_users(rewriter, *instr);
    for (const Operand& operand : instr->operands) {
      if (operand.is_use() && operand.is_virtual())
        candidates.push_back(rewriter.function.only_def(operand.reg));
    }
  }
}

}  // namespace remir
