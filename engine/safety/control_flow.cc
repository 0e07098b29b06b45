#include "engine/safety/control_flow.h"

#include <algorithm>
#include <set>
#include <string>

#include "engine/match/branches.h"
#include "engine/safety/fate.h"

namespace remir {
namespace {

using Blocks = std::vector<Block*>;

bool has(const auto& blocks, const Block* block) { return std::ranges::count(blocks, block) != 0; }

bool refuse_flow(Match& m, std::string_view reason) {
  return m.refuse("control_flow", [&] { return std::string(reason); });
}

std::vector<const Instr*> drafts_at_root(const Match& m) {
  std::vector<const Instr*> instrs;
  for (const Draft* draft : m.placed) {
    if (&m.place_of(*draft) == m.root) instrs.push_back(&draft->instr);
  }
  return instrs;
}

bool are_in_place(const Match& m) {
  const Instr& root = *m.root;
  const Instr* above = root.previous;
  while (above != nullptr && goes(m, *above)) above = above->previous;
  bool follows_terminator = above != nullptr && above->is(kTerminator);
  for (const Instr* instr : drafts_at_root(m)) {
    if (instr->is(kTerminator) ? !root.is(kTerminator)
                               : follows_terminator || (instr->is(kPhi) && !root.is(kPhi)))
      return false;
    follows_terminator |= instr->is(kTerminator);
  }
  return true;
}

// Where these lead if they end the block, null standing for the end of the function. Empty if not known.
std::optional<Blocks> exits_of(const Function& function, const Block& block,
                               const std::vector<const Instr*>& instrs) {
  Blocks exits;
  for (const Instr* instr : instrs) {
    if (instr->info == nullptr || instr->in_bundle ||
        (instr->is(kBranch) && target_of(function, *instr) == nullptr) ||
        (instr->is(kBarrier) && !is_jump(function, *instr)))
      return std::nullopt;
    for (const Operand& operand : instr->operands) {
      if (operand.kind == Operand::kBlock && instr->is(kTerminator))
        exits.push_back(function.block_numbered(operand.value));
    }
    if (instr->is(kBarrier)) return exits;
  }
  exits.push_back(block_after(function, block));
  return exits;
}

std::vector<Instr*> phis_of(const Block& block) {
  std::vector<Instr*> phis;
  for (Instr* at = block.first; at != nullptr && (at->is(kPhi) || at->is_debug); at = at->next) {
    if (!at->is_debug) phis.push_back(at);
  }
  return phis;
}

// Whether the PHIs of `to` get the same by way of `via` as straight from `from`.
bool phis_agree(const Block& from, const Block& via, const Block& to) {
  return std::ranges::all_of(phis_of(to), [&](const Instr* phi) {
    return phi->operands[phi_input(*phi, via)].same_value(phi->operands[phi_input(*phi, from)]);
  });
}

bool plan_edges(Match& m, const Blocks& before, const Blocks& after) {
  const Function& function = m.function;
  const Block& block = *m.root->block;
  for (Block* to : after) {
    if (std::ranges::count(after, to) <= std::ranges::count(before, to)) continue;
    if (to == nullptr) return refuse_flow(m, "the function's last block would not end in a branch");
    const auto via = std::ranges::find_if(before, [&](const Block* old) {
      return old != nullptr &&
             (only_leads_to(function, *old) == to || (m.shortcut.via == old && m.shortcut.to == to));
    });
    if (has(before, to) ? via != before.end() && !phis_agree(block, **via, *to) : via == before.end())
      return refuse_flow(m, has(before, to) ? "a PHI would need two values from this block"
                                            : "a new target must be one that an old one only leads on to");
    if (!has(before, to) && std::ranges::count(m.new_edges, to, &Match::NewEdge::to) == 0)
      m.new_edges.push_back({to, *via});
  }
  for (Block* old : before) {
    if (old != nullptr && !has(after, old) && !has(m.lost_edges, old)) m.lost_edges.push_back(old);
  }
  return true;
}

// For a block whose exits are not all known.
bool targets_stay(const Match& m) {
  const Instr& root = *m.root;
  const auto add_targets = [](const Instr& instr, std::set<int64_t>& targets) {
    for (const Operand& operand : instr.operands) {
      if (operand.kind == Operand::kBlock && instr.is(kTerminator)) targets.insert(operand.value);
    }
  };
  std::set<int64_t> before, after;
  add_targets(root, before);
  for (const Instr* line : m.gone) add_targets(*line, before);
  bool is_barrier = false;
  for (const Instr* instr : drafts_at_root(m)) {
    add_targets(*instr, after);
    is_barrier |= instr->is(kBarrier);
  }
  // A block that no longer ends in a barrier goes on to the next one.
  const Block* next = block_after(m.function, *root.block);
  if (root.next == nullptr && root.is(kBarrier) && root.is(kBranch) && !is_barrier && next != nullptr)
    after.insert(next->number);
  return before == after && (root.next == nullptr || !root.is(kBarrier) || is_barrier);
}

}  // namespace

bool plan_control_flow(Match& m) {
  Instr& root = *m.root;
  const auto has_fixed_place = [](const Instr& instr) { return instr.is(kTerminator | kBarrier | kPhi); };
  if (!has_fixed_place(root) && (root.previous == nullptr || !root.previous->is(kTerminator)) &&
      std::ranges::none_of(m.placed, has_fixed_place, &Draft::instr))
    return true;
  if (!are_in_place(m)) return refuse_flow(m, "a PHI or a terminator would be out of its place");
  const Instr* first = &root;
  while (first->previous != nullptr && (first->previous->is(kTerminator) || first->previous->is_debug))
    first = first->previous;
  const std::vector<const Instr*> drafts = drafts_at_root(m);
  std::vector<const Instr*> old_end, new_end;
  for (const Instr* at = root.is(kBranch) ? first : nullptr; at != nullptr; at = at->next) {
    if (at->is_debug) continue;
    old_end.push_back(at);
    if (at == &root) new_end.insert(new_end.end(), drafts.begin(), drafts.end());
    if (at != &root && !goes(m, *at)) new_end.push_back(at);
  }
  const std::optional<Blocks> before = exits_of(m.function, *root.block, old_end);
  const std::optional<Blocks> after = exits_of(m.function, *root.block, new_end);
  const auto is_branch = [](const Instr* instr) { return instr->is(kBranch); };
  if (root.is(kBarrier) && std::ranges::none_of(drafts, is_branch))
    return targets_stay(m) || refuse_flow(m, "without its last branch the block would go on to another");
  if (!root.is(kBranch) || !before || !after)
    return targets_stay(m) ||
           refuse_flow(m, "the block would lead elsewhere, and not all its exits are known");
  if (!root.is(kBarrier) &&
      std::ranges::any_of(drafts, [](const Instr* instr) { return instr->is(kBarrier); })) {
    for (Instr* at = root.next; at != nullptr; at = at->next) {
      if (!at->is_debug && std::ranges::any_of(at->operands, &Operand::is_def))
        return refuse_flow(m, "a terminator with a result would never be reached");
      m.doomed.push_back(at);
    }
  }
  return plan_edges(m, *before, *after);
}

void change_edges(Match& m, Block& from) {
  Function& function = m.function;
  std::vector<Function::Edge> edges = function.edges(from);
  const auto change_phis = [&](const Block& block, const auto& change) {
    for (Instr* phi : phis_of(block)) {
      std::vector<Operand> operands(phi->operands.begin(), phi->operands.end());
      change(*phi, operands);
      m.rewriter.touch_up(*phi, operands);
    }
  };
  for (const auto& [to, via] : m.new_edges) {
    const auto old = std::ranges::find(edges, via, &Function::Edge::to);
    std::optional<uint64_t> weight = old == edges.end() ? std::nullopt : old->weight;
    if (weight && !has(m.lost_edges, via)) weight = old->weight = *weight / 2;
    edges.insert(old, {to, weight});
    change_phis(*to, [&](const Instr& phi, std::vector<Operand>& operands) {
      operands.insert(operands.begin() + phi.explicit_count,
                      {phi.operands[phi_input(phi, *via)], {.kind = Operand::kBlock, .value = from.number}});
    });
  }
  for (const Block* lost : m.lost_edges) {
    std::erase_if(edges, [&](const Function::Edge& edge) { return edge.to == lost; });
    change_phis(*lost, [&](const Instr& phi, std::vector<Operand>& operands) {
      for (size_t index = phi.explicit_count; index > 2; index -= 2) {
        if (phi.operands[index - 1].value == from.number)
          operands.erase(operands.begin() + index - 2, operands.begin() + index);
      }
    });
  }
  function.set_edges(from, std::move(edges));
  m.rewriter.forget_edges();
}

}  // namespace remir
