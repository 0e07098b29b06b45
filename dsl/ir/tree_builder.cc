#include "dsl/ir/tree_builder.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace remir {
namespace {

struct TrieNode {
  std::map<Fact, uint32_t> children;
  std::vector<uint32_t> rules;
};

bool is_of_operand_kind(const OperandKey& key) { return kind_of(key.facts[0]) == kind_of(kVirtualFact); }

// These come last: they stop little by themselves.
bool hands_on_operands(const OperandKey& key) { return key.facts[0] >= kAttributeFact; }

// Looking at an operand's kind is cheaper than finding its value.
Fact rank_of(const OperandKey& key) { return is_of_operand_kind(key) ? kConstantFact - 1 : key.facts[0]; }

// Those to put on the rule's paths: in one order for all rules, the picked one last, and not too many paths.
std::vector<OperandKey> keys_of(const Rule& rule) {
  constexpr size_t kMostPaths = 64;
  std::set<std::tuple<bool, Fact, std::vector<Fact>>> ordered;
  for (const OperandKey& key : rule.keys)
    ordered.emplace(key.is_picked || hands_on_operands(key), rank_of(key), key.facts);
  std::vector<OperandKey> keys;
  size_t paths = 1;
  for (const auto& [is_picked, rank, facts] : ordered) {
    if (paths * facts.size() > kMostPaths) continue;
    paths *= facts.size();
    const bool follows_picked = !keys.empty() && keys.back().is_picked;
    keys.push_back({facts, is_picked});
    if (hands_on_operands(keys.back())) keys.back().is_picked = follows_picked;
    if (follows_picked && is_of_operand_kind(keys.back())) keys.back().facts[0] |= kOfTheSameOperand;
  }
  // Every instruction is asked the first key of an `any`, and few have a constant in a register.
  const auto in_register = std::ranges::find(keys, std::vector{kConstantRegisterFact}, &OperandKey::facts);
  if (rule.roots.empty() && in_register != keys.end() && in_register != keys.begin())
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
