#include <algorithm>
#include <iterator>
#include <utility>

#include "tools/remir/reduce/body.h"

namespace remir::reduce {
namespace {

// Those that the entry reaches, each after the blocks that dominate it.
std::vector<BodyBlock*> in_reverse_post_order(Body& body) {
  std::vector<BodyBlock*> order;
  std::vector<bool> is_seen(body.blocks.size());
  is_seen[0] = true;
  for (std::vector<std::pair<BodyBlock*, size_t>> path{{body.blocks.data(), 0}}; !path.empty();) {
    BodyBlock* block = path.back().first;
    const size_t edge = path.back().second++;
    if (edge == block->edges.size()) {
      order.push_back(block);
      path.pop_back();
    } else if (const uint32_t next = block->edges[edge].to->index; !is_seen[next]) {
      is_seen[next] = true;
      path.emplace_back(&body.blocks[next], 0);
    }
  }
  std::ranges::reverse(order);
  return order;
}

bool has_edge(const BodyBlock& from, const Block* to) {
  return std::ranges::count(from.edges, to, &Function::Edge::to) != 0;
}

// Drops the blocks that the entry no longer reaches, and the inputs of PHIs whose edges are gone.
void follow_edges(Body& body) {
  std::vector<bool> is_reached(body.blocks.size());
  for (const BodyBlock* block : in_reverse_post_order(body)) is_reached[block->source->index] = true;
  for (BodyBlock& block : body.blocks) {
    if (!is_reached[block.source->index]) block.drop();
  }
  for (BodyBlock& block : body.blocks) {
    for (BodyLine& line : block.lines) {
      if (line.is_dropped || !line.instr.is(kPhi)) continue;
      for (size_t index = 2; index < line.operands.size();) {
        const auto from = line.operands.begin() + index;
        const bool is_gone =
            from->kind == Operand::kBlock &&
            !has_edge(body.blocks[body.function.block_numbered(from->value)->index], block.source);
        is_gone ? void(line.operands.erase(from - 1, from + 1)) : void(index += 2);
      }
    }
  }
}

void drop_terminators(BodyBlock& block) {
  for (BodyLine& line : block.lines) line.is_dropped |= line.instr.is(kTerminator) || line.is_branch();
  block.edges.clear();
  block.falls_to = nullptr;
}

void move_lines(BodyBlock& from, BodyBlock& to) {
  std::ranges::move(std::exchange(from.lines, {}), std::back_inserter(to.lines));
  from.drop();
}

// The function's last, without the values that it returns there.
std::optional<BodyLine> plain_return(Body& body) {
  std::optional<BodyLine> found;
  for (const BodyLine& line : body.lines()) {
    if (line.is_return() && !line.instr.in_bundle && (!found || !line.instr.is(kCall))) found = line;
  }
  if (found) std::erase_if(found->operands, [&](const Operand& each) { return found->is_output(each); });
  return found;
}

std::string keep_edges(const Dump& dump, Choice& choice, bool keeps_first) {
  return cut_bodies(dump, choice, [&](Body& body) {
    for (BodyBlock& block : body.blocks) {
      if (block.edges.size() < 2 || !choice.takes_next()) continue;
      const Function::Edge kept = keeps_first ? block.edges.front() : block.edges.back();
      drop_terminators(block);
      block.edges = {kept};
      block.falls_to = kept.to;
    }
    follow_edges(body);
  });
}

// The only way into `next` is from `block`.
void merge(Body& body, BodyBlock& block, BodyBlock& next) {
  drop_terminators(block);
  for (BodyLine& line : next.lines) {
    if (line.instr.is(kPhi) && line.operands.size() > 1)
      line = BodyLine(body.function, Common::kCopy, {line.operands[0], line.operands[1]});
  }
  block.edges = next.edges;
  block.falls_to = next.falls_to;
  move_lines(next, block);
  for (const Function::Edge& edge : block.edges) {
    for (BodyLine& line : body.blocks[edge.to->index].lines) {
      for (Operand& from : line.operands) {
        if (line.instr.is(kPhi) && from.kind == Operand::kBlock && from.value == next.source->number)
          from.value = block.source->number;
      }
    }
  }
}

}  // namespace

// Most failures need no control flow, and a single block is the quickest to shrink.
std::string join_all_blocks(const Dump& dump, Choice& choice) {
  return cut_bodies(dump, choice, [&](Body& body) {
    if (body.blocks.size() == 1 || !choice.takes_next()) return;
    follow_edges(body);
    const std::optional<BodyLine> exit = plain_return(body);
    BodyBlock& entry = body.blocks[0];
    for (BodyBlock* block : in_reverse_post_order(body)) {
      drop_terminators(*block);
      for (BodyLine& line : block->lines) line.is_dropped |= line.instr.is(kPhi);
      if (block != &entry) move_lines(*block, entry);
    }
    if (exit) entry.lines.emplace_back(*exit).is_dropped = false;
    body.clear_flags(Operand::kKilled, [](Reg reg) { return reg.is_virtual(); });
  });
}

std::string return_early(const Dump& dump, Choice& choice) {
  return cut_bodies(dump, choice, [&](Body& body) {
    const std::optional<BodyLine> exit = plain_return(body);
    for (BodyBlock& block : body.blocks) {
      if (block.edges.empty() || !choice.takes_next()) continue;
      drop_terminators(block);
      if (exit) block.lines.push_back(*exit);
    }
    follow_edges(body);
  });
}

std::string keep_first_edges(const Dump& dump, Choice& choice) { return keep_edges(dump, choice, true); }
std::string keep_last_edges(const Dump& dump, Choice& choice) { return keep_edges(dump, choice, false); }

std::string drop_unreachable_blocks(const Dump& dump, Choice& choice) {
  return cut_bodies(dump, choice, [&](Body& body) {
    if (in_reverse_post_order(body).size() < body.blocks.size() && choice.takes_next()) follow_edges(body);
  });
}

std::string merge_blocks(const Dump& dump, Choice& choice) {
  return cut_bodies(dump, choice, [&](Body& body) {
    // From the end of a chain, so that each block still has its own edge when its turn comes.
    const std::vector<BodyBlock*> order = in_reverse_post_order(body);
    for (BodyBlock* block : std::views::reverse(order)) {
      if (block->edges.size() != 1) continue;
      const Block& next = *block->edges[0].to;
      if (next.index != 0 && next.predecessors.size() == 1 && choice.takes_next())
        merge(body, *block, body.blocks[next.index]);
    }
  });
}

}  // namespace remir::reduce
