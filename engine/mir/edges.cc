// A block's successors with their probabilities, which are read only if they are to change.
#include "engine/mir/edges.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "engine/base/text.h"
#include "engine/mir/function_state.h"

namespace remir {
namespace {

constexpr uint64_t kCertain = uint64_t{1} << 31;

// Of `%bb.1.name(0x40000000)`.
std::optional<uint64_t> weight_of(std::string_view item) {
  take_until(item, '(');
  item = trim(item);
  const bool is_hex = item.starts_with("0x");
  uint32_t weight = 0;
  const auto read = std::from_chars(item.begin() + (is_hex ? 2 : 0), item.end(), weight, is_hex ? 16 : 10);
  return read.ec == std::errc() ? std::optional<uint64_t>(weight) : std::nullopt;
}

void link_edges(Block& from, std::span<const Function::Edge> edges) {
  for (Block* old : from.successors) std::erase(old->predecessors, &from);
  from.successors.clear();
  for (const Function::Edge& edge : edges) {
    from.successors.push_back(edge.to);
    auto& others = edge.to->predecessors;
    others.insert(std::ranges::lower_bound(others, from.index, {}, &Block::index), &from);
  }
}

}  // namespace

std::vector<Function::Edge> Function::edges(const Block& from) const {
  if (const auto changed = state_->changed_edges.find(&from); changed != state_->changed_edges.end())
    return changed->second;
  std::vector<Edge> all;
  all.reserve(from.successors.size());
  for (Block* to : from.successors) all.push_back({to});
  for (std::string_view rest : state_->block_texts[from.index].successor_lines) {
    while (!rest.empty()) {
      std::string_view item = take_until(rest, ',');
      take_until(item, '.');
      uint32_t number = 0;
      std::from_chars(item.begin(), item.end(), number);
      const auto edge = std::ranges::find(all, block_numbered(number), &Edge::to);
      if (const std::optional<uint64_t> weight = weight_of(item); weight && edge != all.end())
        edge->weight = edge->weight.value_or(0) + *weight;
    }
  }
  return all;
}

void Function::set_edges(Block& from, std::vector<Edge> edges) {
  auto& changed = state_->changed_edges;
  state_->on_roll_back([&changed, &from, old = this->edges(from), was_changed = changed.contains(&from)] {
    link_edges(from, old);
    was_changed ? void(changed[&from] = old) : void(changed.erase(&from));
  });
  link_edges(from, edges);
  changed[&from] = std::move(edges);
}

std::string print_edges(std::span<const Function::Edge> edges) {
  uint64_t total = 0;
  for (const Function::Edge& edge : edges) total += edge.weight.value_or(0);
  const bool has_weights =
      std::ranges::all_of(edges, [](const Function::Edge& edge) { return edge.weight.has_value(); });
  std::string text = "successors:";
  for (const Function::Edge& edge : edges) {
    text += fmt::format("{} %bb.{}", &edge == edges.data() ? "" : ",", edge.to->number);
    const uint64_t share =
        total == 0 ? kCertain / edges.size() : (edge.weight.value_or(0) * kCertain + total / 2) / total;
    if (has_weights) text += fmt::format("({:#010x})", share);
  }
  return text;
}

}  // namespace remir
