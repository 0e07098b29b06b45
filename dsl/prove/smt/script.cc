#include "dsl/prove/smt/script.h"

#include <fmt/core.h>

#include <algorithm>

namespace remir::prove {
namespace {

std::string sort_of(unsigned width) { return width == 0 ? "Bool" : fmt::format("(_ BitVec {})", width); }

}  // namespace

Smt Script::number(unsigned width, UInt128 pattern) {
  return {fmt::format("(_ bv{} {})", Value::bits(std::min(width, 128U), pattern).raw(), width), width};
}

Smt Script::declare(unsigned width) {
  Smt name{fmt::format("v{}", name_count_++), width};
  declarations_ += fmt::format("(declare-const {} {})\n", name.text, sort_of(width));
  return name;
}

void Script::require(const Smt& condition) { conditions_ += " " + condition.text; }

// Nested `let`s, since Z3 4.8 walks the whole body of a `define-fun` at each use.
std::string Script::text() const {
  return fmt::format("{}(assert\n{}(and true{}){})\n", declarations_, bindings_, conditions_,
                     std::string(defined_.size(), ')'));
}

Smt Script::define(const std::string& expression, unsigned width) {
  const auto [found, is_new] = defined_.try_emplace(expression);
  if (is_new) {
    found->second = {fmt::format("t{}", name_count_++), width};
    bindings_ += fmt::format("(let (({} {}))\n", found->second.text, expression);
  }
  return found->second;
}

// Ackermann's reduction keeps the query in pure bit vectors, for which Z3 is quickest.
Smt Script::uninterpreted(std::string_view name, unsigned width, const std::vector<Smt>& arguments) {
  std::string key = fmt::format("{} {}", name, width);
  for (const Smt& argument : arguments) key += fmt::format(" {}", argument.width);
  std::vector<Application>& earlier = applications_[key];
  if (const auto found = std::ranges::find(earlier, arguments, &Application::arguments);
      found != earlier.end()) {
    return found->result;
  }
  Smt result = declare(width);
  for (const Application& other : earlier) {
    Smt same = truth(true);
    for (size_t i = 0; i < arguments.size(); ++i)
      same = all({same, test("=", arguments[i], other.arguments[i])});
    require(test("=>", same, test("=", result, other.result)));
  }
  earlier.push_back({arguments, result});
  return result;
}

Smt Script::op(std::string_view name, const Smt& a) {
  return define(fmt::format("({} {})", name, a.text), a.width);
}

Smt Script::op(std::string_view name, const Smt& a, const Smt& b) {
  return define(fmt::format("({} {} {})", name, a.text, b.text), a.width);
}

Smt Script::test(std::string_view name, const Smt& a, const Smt& b) {
  return define(fmt::format("({} {} {})", name, a.text, b.text), 0);
}

Smt Script::all(std::initializer_list<Smt> conditions) {
  Smt result = truth(true);
  for (const Smt& condition : conditions) {
    if (condition == truth(true) || condition == result) continue;
    result = result == truth(true) ? condition : test("and", result, condition);
  }
  return result;
}

Smt Script::choose(const Smt& condition, const Smt& a, const Smt& b) {
  if (a == b || condition == truth(true)) return a;
  if (condition == truth(false)) return b;
  return define(fmt::format("(ite {} {} {})", condition.text, a.text, b.text), a.width);
}

Smt Script::extract(const Smt& a, unsigned low, unsigned width) {
  if (width == a.width) return a;
  return define(fmt::format("((_ extract {} {}) {})", low + width - 1, low, a.text), width);
}

Smt Script::concat(const Smt& high, const Smt& low) {
  return define(fmt::format("(concat {} {})", high.text, low.text), high.width + low.width);
}

Smt Script::resize(const Smt& a, unsigned width, bool is_signed) {
  if (a.width == 0) return choose(a, number(width, is_signed ? ~UInt128{0} : 1), number(width, 0));
  if (width <= a.width) return extract(a, 0, width);
  return define(fmt::format("((_ {}_extend {}) {})", is_signed ? "sign" : "zero", width - a.width, a.text),
                width);
}

Smt Script::shift(std::string_view name, const Smt& a, const Smt& count) {
  if (count.width <= a.width) return op(name, a, resize(count, a.width));
  return op(name, a, choose(test("bvult", count, a.width), resize(count, a.width), number(a.width, a.width)));
}

Smt Script::bit_length(const Smt& a) {
  Smt length = number(9, 0);
  for (unsigned i = 0; i < a.width; ++i)
    length = choose(test("=", extract(a, i, 1), 1), number(9, i + 1), length);
  return length;
}

// By halves, so that the count of a wide value shares its adders with the counts of its words.
Smt Script::count_ones(const Smt& a) {
  if (a.width == 1) return a;
  const Smt low = count_ones(extract(a, 0, a.width / 2));
  const Smt high = count_ones(extract(a, a.width / 2, a.width - (a.width / 2)));
  return op("bvadd", resize(low, high.width + 1), resize(high, high.width + 1));
}

}  // namespace remir::prove
