#include "targets/gcn/cost/loops.h"

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/strong_components.hpp>

namespace remir::gcn {

// The loops of one depth are the cycles that are left once the edges to the outer loops' headers are cut.
std::vector<int64_t> loop_weights(const FlowGraph& graph) {
  constexpr int kMostDepth = 4;
  constexpr int64_t kTrips = 8;
  std::vector<int64_t> weights(graph.size(), 1);
  std::vector<bool> is_header(graph.size());
  for (int depth = 0; depth < kMostDepth && !graph.empty(); ++depth) {
    boost::adjacency_list<> uncut(graph.size());
    for (uint32_t from = 0; from < graph.size(); ++from) {
      for (const uint32_t to : graph[from]) {
        if (!is_header[to]) boost::add_edge(from, to, uncut);
      }
    }
    std::vector<size_t> component(graph.size());
    std::vector<bool> is_loop(boost::strong_components(uncut, component.data()));
    for (uint32_t from = 0; from < graph.size(); ++from) {
      for (const uint32_t to : graph[from]) {
        if (!is_header[to] && component[from] == component[to]) is_loop[component[to]] = true;
      }
    }
    if (std::ranges::count(is_loop, true) == 0) break;
    is_header[0] = true;
    for (uint32_t from = 0; from < graph.size(); ++from) {
      if (is_loop[component[from]]) weights[from] *= kTrips;
      for (const uint32_t to : graph[from]) {
        if (component[from] != component[to] && is_loop[component[to]]) is_header[to] = true;
      }
    }
  }
  return weights;
}

}  // namespace remir::gcn
