#include "dsl/prove/smt/solver.h"

#include <fmt/core.h>

#include <sstream>
#include <string_view>

#include "dsl/prove/smt/sampler.h"
#include "dsl/prove/smt/translation.h"
#include "engine/emulate/meaning.h"

namespace remir::prove {
namespace {

constexpr size_t kMostRemembered = 4096;

// Reads the value of `((v0 #x1f))` or `((v0 true))`.
UInt128 read_pattern(std::istream& answer) {
  std::string name;
  std::string text;
  answer >> name >> text;
  if (!text.starts_with('#')) return text.starts_with("true") ? 1 : 0;
  UInt128 pattern = 0;
  for (const char digit : text.substr(2, text.find(')') - 2)) {
    pattern = pattern << (text[1] == 'x' ? 4 : 1) | std::string_view("0123456789abcdef").find(digit);
  }
  return pattern;
}

std::string script_of(Term condition, Precision precision) {
  Script script(precision);
  Translation(script).require(condition);
  return script.text();
}

}  // namespace

std::optional<Assignment> Solver::ask(Term condition, Precision precision, Deadline deadline) {
  Script script(precision);
  Translation translation(script);
  translation.require(condition);
  const std::string answer = z3_.run_anew(
      fmt::format("{}(check-sat-using (then simplify propagate-values solve-eqs {}simplify bit-blast sat))",
                  script.text(),
                  script.has_floats() ? "fpa2bv simplify propagate-values solve-eqs ackermannize_bv " : ""),
      deadline);
  if (answer == "unsat\n") return std::nullopt;
  if (answer != "sat\n") throw Undecided("Z3 answered " + answer.substr(0, answer.find('\n')));
  Assignment assignment;
  for (const Term term : terms_below({&condition, 1})) {
    if (term->kind != TermNode::kVariable) continue;
    std::istringstream value(z3_.run(fmt::format("(get-value ({}))", translation.name_of(term).text)));
    assignment[term] = value_for(term, read_pattern(value));
  }
  return assignment;
}

std::optional<Assignment> Solver::satisfy(Term condition, Deadline deadline) {
  if (condition->is_constant()) return condition->is(true) ? std::optional(Assignment()) : std::nullopt;
  std::optional<Sampler> sampler;
  std::string last_script;
  for (const Precision precision : {Precision::kStructure, Precision::kCheapArithmetic, Precision::kExact}) {
    std::string script = script_of(condition, precision);
    if (script == last_script) continue;
    if (unsatisfiable_.contains(script)) return std::nullopt;
    if (!sampler) {
      if (auto found = sampler.emplace(condition).search({})) return found;
    }
    const std::optional<Assignment> hint = ask(condition, precision, deadline);
    if (!hint) {
      if (unsatisfiable_.size() >= kMostRemembered) unsatisfiable_.clear();
      unsatisfiable_.insert(std::move(script));
      return std::nullopt;
    }
    if (auto found = sampler->search(*hint)) return found;
    last_script = std::move(script);
  }
  throw Undecided("it depends on a function that is left uninterpreted");
}

}  // namespace remir::prove
