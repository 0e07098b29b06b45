#include "dsl/ir/tree_builder.h"

#include <map>
#include <set>
#include <utility>

namespace remir {
namespace {

using OneOf = Constraints::OneOf;

struct TrieNode {
  struct Switch {
    Traits traits = kFittingConstant - 1;
    std::map<uint32_t, uint32_t> children;
  };
  std::map<std::pair<FactKind, bool>, Switch>
      switches;  // by kind, and by whether it is of the picked operand
  std::vector<DecisionTree::Leaf> leaves;
};

// Those to put on the rule's paths: in one order for all rules, and not too many paths.
std::vector<OneOf> choices_of(const Rule& rule) {
  constexpr size_t kMostPaths = 64;
  std::vector<OneOf> choices;
  for (const OpcodeId root : rule.roots)
    (choices.empty() ? choices.emplace_back() : choices[0]).facts.push_back({FactKind::kOpcode, root});
  size_t paths = 1;
  for (const OneOf& choice : std::set(rule.constraints.choices.begin(), rule.constraints.choices.end())) {
    if (paths * choice.facts.size() > kMostPaths) continue;
    paths *= choice.facts.size();
    choices.push_back(choice);
  }
  return choices;
}

DecisionTree::Leaf leaf_of(const Constraints& constraints, uint32_t rule, TreeTables& tables) {
  Traits picked = constraints.picked_traits;
  if ((picked & kAnyConstant) != 0 && (picked & (kRegisterUse | kVirtualUse)) != 0)
    picked ^= kAnyConstant | kConstantRegister;
  const auto first_test = static_cast<uint32_t>(tables.tests.size());
  for (const OpcodeQuestion& question : constraints.questions) {
    tables.questions.push_back(question);
    tables.tests.push_back({builtin_of(question.builtin).of_opcode, question.argument});
  }
  return {rule, static_cast<Traits>(constraints.traits | (picked & ~kFittingConstant)), picked, first_test,
          static_cast<uint32_t>(constraints.questions.size())};
}

void lay_out(const TrieNode& node, TreeTables& tables) {
  const auto size_of = [](const auto& items) { return static_cast<uint32_t>(items.size()); };
  tables.nodes.push_back(
      {size_of(tables.switches), size_of(node.switches), size_of(tables.leaves), size_of(node.leaves)});
  tables.leaves.insert(tables.leaves.end(), node.leaves.begin(), node.leaves.end());
  for (const auto& [key, branch] : node.switches) {
    DecisionTree::Switch& made = tables.switches.emplace_back(
        key.first, key.second, branch.traits, size_of(tables.edges), size_of(branch.children), 0);
    for (const auto& [fact, child] : branch.children) {
      tables.edges.push_back({fact, child});
      made.filter |= uint64_t{1} << fact % 64;
    }
  }
}

}  // namespace

TreeTables build_tree(std::span<const Rule* const> rules) {
  TreeTables tables;
  std::vector<TrieNode> trie(1);
  for (uint32_t index = 0; index < rules.size(); ++index) {
    const DecisionTree::Leaf leaf = leaf_of(rules[index]->constraints, index, tables);
    std::set<uint32_t> ends{0};
    for (const OneOf& choice : choices_of(*rules[index])) {
      for (const uint32_t node : std::exchange(ends, {})) {
        for (const Fact fact : choice.facts) {
          TrieNode::Switch& branch = trie[node].switches[{fact.kind, choice.is_of_picked}];
          branch.traits &= leaf.traits;
          const auto [edge, is_new] = branch.children.emplace(fact.value, trie.size());
          ends.insert(edge->second);
          if (is_new) trie.emplace_back();
        }
      }
    }
    for (const uint32_t node : ends) trie[node].leaves.push_back(leaf);
  }
  for (const TrieNode& node : trie) lay_out(node, tables);
  return tables;
}

}  // namespace remir
