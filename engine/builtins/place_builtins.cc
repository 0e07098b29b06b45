// Where instructions stand: peers, neighbours, and the ways of branches.
#include <fmt/core.h>

#include <algorithm>

#include "engine/builtins/builtins.h"
#include "engine/builtins/decided_exit.h"
#include "engine/builtins/idle_code.h"
#include "engine/match/branches.h"
#include "engine/match/match.h"
#include "engine/match/peers.h"

namespace remir::builtins {
namespace {

Value block_operand(Match& m, const Block* block) {
  return block == nullptr ? Value()
                          : m.keep(Bound{.operand = {.kind = Operand::kBlock, .value = block->number}});
}

std::optional<std::vector<Instr*>> skipped_with_note(Match& m, In branch) {
  auto instrs = m.instr(branch) == nullptr ? std::nullopt : skipped_by(m.rewriter, *m.instr(branch));
  if (!instrs) {
    m.note([&] {
      return fmt::format("{} skips no straight run of up to {} instructions", m.describe(branch),
                         kMostSkipped);
    });
  }
  return instrs;
}

}  // namespace

Value peer(Match& m, In next, In opcodes, In shared, In shares_all) {
  Instr* found = m.choose_among([&] {
    PeerQuery query{.shares_all = shares_all.is_true()};
    for (const Value& name : *m.list(opcodes))
      query.opcodes.push_back(m.rewriter.description.find_opcode(name.as_name()));
    for (const Value& value : *m.list(shared)) {
      if (const Bound* bound = m.bound(value)) query.shared.push_back(bound->operand);
    }
    std::vector<Instr*> peers = find_peers(m.rewriter, *m.instr(next), query);
    std::erase_if(peers,
                  [&](Instr* each) { return std::ranges::count(m.instrs, each, &Matched::instr) != 0; });
    return peers;
  });
  if (found == nullptr) {
    m.note([&] { return "no such instruction with the shared operands is found above " + m.describe(next); });
    return {};
  }
  const Value line = m.keep(*found);
  m.matched(line)->is_peer = true;
  return line;
}

Value adjacent(Match& m, In first, In second) {
  const Instr *one = m.instr(first), *other = m.instr(second);
  if (one == nullptr || other == nullptr) return {};
  m.rewriter.has_looked_far = true;
  return Value::boolean(next_real(*one) == other || next_real(*other) == one);
}

Value next_block(Match& m) { return block_operand(m, block_after(m.function, *m.root->block)); }

Value leads_to(Match& m, In block) {
  const Bound* bound = m.bound(block);
  if (bound == nullptr || bound->operand.kind != Operand::kBlock) return {};
  m.rewriter.has_looked_far = true;
  return block_operand(m, only_leads_to(m.function, *m.function.block_numbered(bound->operand.value)));
}

Value decided_exit(Match& m, In block) {
  const Bound* bound = m.bound(block);
  Block* via = m.root->is(kBranch) ? target_of(m.function, *m.root) : nullptr;
  if (bound == nullptr || bound->operand.kind != Operand::kBlock || via == nullptr ||
      bound->operand.value != via->number)
    return {};
  m.rewriter.has_looked_far = true;
  m.shortcut = {remir::decided_exit(m.rewriter, *m.root, *via), via};
  return block_operand(m, m.shortcut.to);
}

Value skipped(Match& m, In branch) {
  const std::optional<std::vector<Instr*>> instrs = skipped_with_note(m, branch);
  if (!instrs) return {};
  const Value list = m.new_list();
  for (Instr* instr : *instrs) m.list(list)->push_back(m.keep_unmatched(*instr));
  return list;
}

Value skips_idle_code(Match& m, In branch) {
  const std::optional<std::vector<Instr*>> instrs = skipped_with_note(m, branch);
  if (!instrs) return {};
  const Instr* active = acts_without_lanes(m.rewriter, *m.instr(branch), *instrs);
  if (active != nullptr) {
    m.note([&] {
      return fmt::format("{} at {} has an effect with no lane active", active->opcode,
                         m.rewriter.line_of(*active));
    });
  }
  return Value::boolean(active == nullptr);
}

}  // namespace remir::builtins
