#include "dsl/prove/logic/solver.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <z3.h>

#include <algorithm>
#include <cstdint>
#include <sstream>
#include <string_view>
#include <vector>

#include "dsl/prove/logic/sampler.h"
#include "dsl/prove/logic/translation.h"
#include "engine/run/meaning.h"

namespace remir::prove {
namespace {

constexpr const char* kTimeOut = "the time ran out";

template <class Function>
Function* z3_function(const char* name) {
  static void* const library = dlopen("libz3.so.4", RTLD_LAZY | RTLD_LOCAL);
  void* const address = library != nullptr ? dlsym(library, name) : nullptr;
  if (address == nullptr) throw Undecided("Z3 (libz3.so.4) is not installed");
  return reinterpret_cast<Function*>(address);
}

#define Z3_CALL(name) z3_function<decltype(name)>(#name)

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

void check_deadline(Deadline deadline) {
  if (std::chrono::steady_clock::now() >= deadline) throw Undecided(kTimeOut);
}

Solver::~Solver() {
  if (context_ != nullptr) Z3_CALL(Z3_del_context)(static_cast<Z3_context>(context_));
}

std::string Solver::run(const std::string& commands) {
  if (context_ == nullptr) {
    context_ = Z3_CALL(Z3_mk_context)(nullptr);
    Z3_CALL(Z3_set_error_handler)(static_cast<Z3_context>(context_), nullptr);
  }
  return Z3_CALL(Z3_eval_smtlib2_string)(static_cast<Z3_context>(context_), commands.c_str());
}

std::optional<Assignment> Solver::ask(Term condition, Precision precision, Deadline deadline) {
  check_deadline(deadline);
  Script script(precision);
  Translation translation(script);
  translation.require(condition);
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
  const std::string answer = run(fmt::format(
      "{}(push)\n{}(check-sat-using (try-for {} {}))", is_pushed_ ? "(pop)" : "", script.text(),
      fmt::format("(then simplify propagate-values solve-eqs {}simplify bit-blast sat)",
                  script.has_floats() ? "fpa2bv simplify propagate-values solve-eqs ackermannize_bv " : ""),
      std::clamp<int64_t>(left.count(), 1, INT32_MAX)));
  is_pushed_ = true;
  if (answer == "unsat\n") return std::nullopt;
  if (answer != "sat\n") {
    check_deadline(deadline);
    throw Undecided("Z3 answered " + answer.substr(0, answer.find('\n')));
  }
  Assignment assignment;
  for (const Term term : terms_below({&condition, 1})) {
    if (term->kind != TermNode::kVariable) continue;
    std::istringstream value(run(fmt::format("(get-value ({}))", translation.name_of(term).text)));
    assignment[term] = value_for(term, read_pattern(value));
  }
  return assignment;
}

std::optional<Assignment> Solver::satisfy(Term condition, Deadline deadline) {
  if (condition->is_constant()) return condition->is(true) ? std::optional(Assignment()) : std::nullopt;
  Sampler sampler(condition);
  if (auto found = sampler.search({})) return found;
  std::string last_script;
  for (const Precision precision : {Precision::kStructure, Precision::kCheapArithmetic, Precision::kExact}) {
    const std::string script = script_of(condition, precision);
    if (script == last_script) continue;
    last_script = script;
    const std::optional<Assignment> hint = ask(condition, precision, deadline);
    if (!hint) return std::nullopt;
    if (auto found = sampler.search(*hint)) return found;
  }
  throw Undecided("it depends on a function that is left uninterpreted");
}

}  // namespace remir::prove
