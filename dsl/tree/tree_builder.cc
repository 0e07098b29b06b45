#include "dsl/tree/tree_builder.h"

#include <map>
#include <set>

namespace remir {
namespace {

struct TrieNode {
  std::map<Fact, uint32_t> children;
  std::vector<uint32_t> rules;
};

// Those to put on the rule's paths: in one order for all rules, the picked one last, and not too many paths.
std::vector<OperandKey> keys_of(const Rule& rule) {
  constexpr size_t kMostPaths = 64;
  std::set<std::pair<bool, std::vector<Fact>>> ordered;
  for (const OperandKey& key : rule.keys) ordered.emplace(key.is_picked, key.facts);
  std::vector<OperandKey> keys;
  size_t paths = 1;
  for (const auto& [is_picked, facts] : ordered) {
    if (paths * facts.size() > kMostPaths) continue;
    paths *= facts.size();
    keys.push_back({facts, is_picked});
  }
  // Every instruction is asked the first key of an `any`, and few have a constant in a register.
  if (rule.roots.empty() && keys.size() > 1 && keys.back().facts == std::vector{kConstantRegisterFact})
    keys.insert(keys.begin(), {{kConstantRegisterFact}});
  return keys;
}

}  // namespace

TreeTables build_tree(std::span<const Rule* const> rules) {
  std::vector<TrieNode> trie(1);
  const auto child = [&](uint32_t node, Fact fact) {
    const auto [edge, is_new] = trie[node].children.emplace(fact, trie.size());
    const uint32_t found = edge->second;
    if (is_new) trie.emplace_back();
    return found;
  };
  for (uint32_t index = 0; index < rules.size(); ++index) {
    std::set<uint32_t> ends;
    for (const OpcodeId root : rules[index]->roots) ends.insert(child(0, kOpcodeFact | root));
    if (ends.empty()) ends.insert(0);
    bool picks = false;
    for (const OperandKey& key : keys_of(*rules[index])) {
      std::set<uint32_t> next;
      for (const uint32_t node : ends) {
        for (const Fact fact : key.facts) next.insert(child(node, fact));
      }
      ends = std::move(next);
      picks = key.is_picked;
    }
    for (const uint32_t node : ends)
      trie[node].rules.push_back(index | (picks ? DecisionTree::kPicksByEdge : 0));
  }
  TreeTables tables;
  for (const TrieNode& node : trie) {
    tables.nodes.push_back(
        {static_cast<uint32_t>(tables.edges.size()), static_cast<uint32_t>(node.children.size()),
         static_cast<uint32_t>(tables.rules.size()), static_cast<uint32_t>(node.rules.size())});
    for (const auto& [fact, next] : node.children) tables.edges.push_back({fact, next});
    tables.rules.insert(tables.rules.end(), node.rules.begin(), node.rules.end());
  }
  return tables;
}

}  // namespace remir
