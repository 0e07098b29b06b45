#include "dsl/prove/smt/relevance.h"

#include <algorithm>
#include <exception>
#include <unordered_set>
#include <utility>

#include "engine/emulate/meaning.h"

namespace remir::prove {
namespace {

struct Conjunct {
  Term condition;
  std::vector<Term> variables;
  bool is_taken = false;
};

// As TermGraph::both piles them up, the last first.
std::vector<Conjunct> conjuncts_of(Term condition, const std::function<bool(Term)>& links) {
  std::vector<Conjunct> conjuncts;
  for (; condition->kind == TermNode::kIf && condition->arguments[2]->is(false);
       condition = condition->arguments[0])
    conjuncts.push_back({condition->arguments[1]});
  conjuncts.push_back({condition});
  for (Conjunct& each : conjuncts) {
    each.variables = terms_below({&each.condition, 1});
    std::erase_if(each.variables,
                  [&](Term term) { return term->kind != TermNode::kVariable || !links(term); });
  }
  return conjuncts;
}

// Takes the first conjunct, and all that are linked to it.
Term take_group(std::vector<Conjunct>& conjuncts, TermGraph& graph) {
  std::unordered_set<Term> reached;
  conjuncts[0].is_taken = true;
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (Conjunct& each : conjuncts) {
      each.is_taken = each.is_taken || std::ranges::any_of(each.variables, [&](Term variable) {
                        return reached.contains(variable);
                      });
      if (!each.is_taken || each.variables.empty()) continue;
      reached.insert(each.variables.begin(), each.variables.end());
      each.variables.clear();
      has_grown = true;
    }
  }
  Term group = graph.truth(true);
  for (const Conjunct& each : conjuncts) group = each.is_taken ? graph.both(each.condition, group) : group;
  std::erase_if(conjuncts, [](const Conjunct& each) { return each.is_taken; });
  return group;
}

}  // namespace

std::vector<Term> independent_parts(Term condition, const std::function<bool(Term variable)>& links,
                                    TermGraph& graph) {
  std::vector<Conjunct> conjuncts = conjuncts_of(condition, links);
  std::vector<Term> parts;
  while (!conjuncts.empty()) parts.push_back(take_group(conjuncts, graph));
  return parts;
}

std::optional<Assignment> satisfy_under(Term given, Term goal, TermGraph& graph, Solver& solver,
                                        Deadline deadline) {
  if (goal->is(false)) return std::nullopt;
  Assignment all;
  std::exception_ptr open_question;
  for (const Term part : independent_parts(graph.both(given, goal), [](Term) { return true; }, graph)) {
    try {
      std::optional<Assignment> values = solver.satisfy(part, deadline);
      if (!values) return std::nullopt;
      all.merge(*values);
    } catch (const Undecided&) {
      open_question = std::current_exception();
    }
  }
  if (open_question) std::rethrow_exception(open_question);
  return all;
}

}  // namespace remir::prove
