#include "dsl/tree/tree_builder.h"

#include <map>
#include <set>

namespace remir {
namespace {

struct TrieNode {
  std::map<Fact, uint32_t> children;
  std::vector<uint32_t> rules;
};

std::set<Fact> operand_facts(const Rule& rule) {
  std::set<Fact> facts;
  for (const OperandKey& key : rule.keys) {
    facts.insert(key.value | (key.kind == OperandKey::kProducer ? kProducerFact : key.kind == OperandKey::kConstant ? kConstantFact : kNameFact));
  }
  return facts;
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
    std::set<uint32_t> starts;
    for (const OpcodeId root : rules[index]->roots) starts.insert(child(0, kOpcodeFact | root));
    if (starts.empty()) starts.insert(0);
    for (uint32_t node : starts) {
      for (const Fact fact : operand_facts(*rules[index])) node = child(node, fact);
      trie[node].rules.push_back(index);
    }
  }
  TreeTables tables;
  for (const TrieNode& node : trie) {
    tables.nodes.push_back({static_cast<uint32_t>(tables.edges.size()), static_cast<uint32_t>(node.children.size()),
                            static_cast<uint32_t>(tables.rules.size()), static_cast<uint32_t>(node.rules.size())});
    for (const auto& [fact, next] : node.children) tables.edges.push_back({fact, next});
    tables.rules.insert(tables.rules.end(), node.rules.begin(), node.rules.end());
  }
  return tables;
}

}  // namespace remir
