#include "engine/analysis/path_search.h"

#include <algorithm>
#include <queue>
#include <tuple>

namespace remir {
namespace {

constexpr size_t kNearbyEdges = 24;

Instr* access_in(const AccessorList& accessors, const Block& block) {
  return last_in(accessors, start_of(block), end_of(block));
}

}  // namespace

void PathSearch::note_change(const Block& block) {
  if (!tables_.empty()) changes_.push_back(&block);
}

// Empty if the paths go too far to tell.
std::optional<Instr*> PathSearch::walk(const AccessorList& accessors, const Block* from,
                                       const Block& to) const {
  std::vector<const Block*> seen;
  size_t edges = 0;
  for (size_t done = 0; done <= seen.size(); ++done) {
    for (const Block* block : (done == 0 ? to : *seen[done - 1]).predecessors) {
      if (++edges > kNearbyEdges) return std::nullopt;
      if (block == from || std::ranges::find(seen, block) != seen.end()) continue;
      if (Instr* found = access_in(accessors, *block)) return found;
      seen.push_back(block);
    }
  }
  return nullptr;
}

// Dijkstra's algorithm for the widest path.
void PathSearch::spread(const AccessorList& accessors, std::span<const Block* const> sources,
                        Table& table) const {
  std::priority_queue<std::tuple<uint32_t, uint32_t, uint32_t>> leaving;  // least depth, block, source
  for (const Block* block : sources) {
    if (access_in(accessors, *block) != nullptr)
      leaving.emplace(dominators_->depth(*block), block->index, block->index);
  }
  while (!leaving.empty()) {
    const auto [depth, index, source] = leaving.top();
    leaving.pop();
    for (const Block* next : function_.blocks()[index]->successors) {
      const uint32_t least = std::min(depth, dominators_->depth(*next));
      if (least <= table.paths[next->index].least_depth) continue;
      table.paths[next->index] = {least, function_.blocks()[source]};
      leaving.emplace(least, next->index, source);
    }
  }
  table.changes_seen = changes_.size();
}

Instr* PathSearch::find(const AccessorList& accessors, std::pair<Access, Resource> key, const Block* from,
                        const Block& to) {
  if (std::ranges::all_of(accessors, &Accessors::empty)) return nullptr;
  if (const std::optional<Instr*> nearby = walk(accessors, from, to)) return *nearby;
  if (!dominators_) dominators_.emplace(function_);
  Table& table = tables_[key];
  if (!table.paths.empty()) spread(accessors, std::span(changes_).subspan(table.changes_seen), table);
  while (true) {
    if (table.paths.empty()) {
      table.paths.resize(function_.blocks().size());
      spread(accessors, function_.blocks(), table);
    }
    const Path& path = table.paths[to.index];
    if (path.least_depth <= (from == nullptr ? 0 : dominators_->depth(*from))) return nullptr;
    if (Instr* found = access_in(accessors, *path.source)) return found;
    // That access has been erased since.
    table.paths.clear();
  }
}

}  // namespace remir
