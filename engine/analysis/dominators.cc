#include "engine/analysis/dominators.h"

#include <algorithm>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/depth_first_search.hpp>
#include <numeric>
#include <utility>

namespace remir {
namespace {

using Graph = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, boost::no_property,
                                                 boost::no_property, uint32_t, uint32_t>;
constexpr uint32_t kNone = UINT32_MAX;

// A depth-first spanning tree. A block's number is its place in `pre_order`.
struct SpanningTree {
  std::vector<Block*> pre_order;
  std::vector<uint32_t> number;  // by block index
  std::vector<uint32_t> parent;  // by number
};

struct TreeRecorder : boost::default_dfs_visitor {
  void discover_vertex(uint32_t index, const Graph&) const {
    tree->number[index] = tree->pre_order.size();
    tree->pre_order.push_back(blocks[index]);
  }
  void tree_edge(Graph::edge_descriptor edge, const Graph& graph) const {
    tree->parent.push_back(tree->number[boost::source(edge, graph)]);
  }

  std::span<Block* const> blocks;
  SpanningTree* tree;
};

SpanningTree span_from_entry(std::span<Block* const> blocks) {
  std::vector<std::pair<uint32_t, uint32_t>> edges;
  for (const Block* block : blocks) {
    for (const Block* successor : block->successors) edges.emplace_back(block->index, successor->index);
  }
  const Graph graph(boost::edges_are_sorted, edges.begin(), edges.end(), blocks.size());
  SpanningTree tree{.number = std::vector(blocks.size(), kNone), .parent = {0}};
  std::vector<boost::default_color_type> colours(blocks.size());
  boost::depth_first_visit(graph, 0, TreeRecorder{{}, blocks, &tree}, colours.data());
  return tree;
}

// Lengauer and Tarjan's algorithm, by number. Boost.Graph's own recurses as deep as a loop is long and
// allocates a deque for each block, which a function of 100,000 blocks does not survive.
std::vector<uint32_t> immediate_dominators(const SpanningTree& tree) {
  const size_t count = tree.pre_order.size();
  std::vector<uint32_t> semi(count), dominator(count), ancestor(count, kNone), path;
  std::vector<uint32_t> bucket(count, kNone), next_in_bucket(count);
  std::iota(semi.begin(), semi.end(), 0);
  std::vector<uint32_t> lowest = semi;
  const auto lowest_above = [&](uint32_t node) {
    for (uint32_t at = node; ancestor[at] != kNone && ancestor[ancestor[at]] != kNone; at = ancestor[at])
      path.push_back(at);
    for (; !path.empty(); path.pop_back()) {
      const uint32_t at = path.back(), above = ancestor[at];
      if (semi[lowest[above]] < semi[lowest[at]]) lowest[at] = lowest[above];
      ancestor[at] = ancestor[above];
    }
    return lowest[node];
  };
  for (uint32_t node = count - 1; node > 0; --node) {
    for (const Block* predecessor : tree.pre_order[node]->predecessors) {
      const uint32_t from = tree.number[predecessor->index];
      if (from != kNone) semi[node] = std::min(semi[node], semi[lowest_above(from)]);
    }
    next_in_bucket[node] = std::exchange(bucket[semi[node]], node);
    const uint32_t parent = ancestor[node] = tree.parent[node];
    for (uint32_t waiting = std::exchange(bucket[parent], kNone); waiting != kNone;
         waiting = next_in_bucket[waiting]) {
      const uint32_t low = lowest_above(waiting);
      dominator[waiting] = semi[low] < semi[waiting] ? low : parent;
    }
  }
  for (uint32_t node = 1; node < count; ++node) {
    if (dominator[node] != semi[node]) dominator[node] = dominator[dominator[node]];
  }
  return dominator;
}

}  // namespace

Dominators::Dominators(const Function& function) : nodes_(function.blocks().size()) {
  if (nodes_.empty()) return;
  const SpanningTree tree = span_from_entry(function.blocks());
  const std::vector<uint32_t> dominator = immediate_dominators(tree);
  const auto node = [&](uint32_t number) -> Node& { return nodes_[tree.pre_order[number]->index]; };

  // A dominator's number is below those of the blocks it dominates.
  for (uint32_t number = dominator.size(); number-- > 0;) {
    ++node(number).size;
    if (number != 0) node(dominator[number]).size += node(number).size;
  }
  std::vector<uint32_t> placed(dominator.size(), 1);
  node(0).depth = 1;
  for (uint32_t number = 1; number < dominator.size(); ++number) {
    const uint32_t above = dominator[number];
    node(number).depth = node(above).depth + 1;
    node(number).first = node(above).first + placed[above];
    placed[above] += node(number).size;
  }
}

bool Dominators::dominates(const Block& first, const Block& second) const {
  const Node& outer = nodes_[first.index];
  return &first == &second || (is_reachable(second) && nodes_[second.index].first - outer.first < outer.size);
}

bool Dominators::dominates(const Instr& first, const Instr& second) const {
  return first.block == second.block ? first.order <= second.order : dominates(*first.block, *second.block);
}

}  // namespace remir
