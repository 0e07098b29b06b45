#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/expr/value.h"

namespace remir::prove {

// A name or a literal of SMT-LIB: a bit vector, or a Bool if `width` is 0.
struct Smt {
  std::string text;
  unsigned width = 0;

  bool operator==(const Smt&) const = default;
  bool is_literal() const { return text.starts_with('('); }
};

// How much arithmetic is left uninterpreted. What holds at one level holds at the later ones.
enum class Precision : uint8_t { kStructure, kCheapArithmetic, kExact };

// The declarations and assertions of one query.
class Script {
 public:
  explicit Script(Precision precision) : precision_(precision) {}

  static Smt truth(bool value) { return {value ? "true" : "false"}; }
  static Smt number(unsigned width, UInt128 pattern);

  Precision precision() const { return precision_; }
  std::string text() const;
  bool has_floats() const { return bindings_.find("to_fp") != std::string::npos; }

  Smt declare(unsigned width);
  void require(const Smt& condition);
  // Gives the expression a name, the same each time.
  Smt define(const std::string& expression, unsigned width);
  Smt uninterpreted(std::string_view name, unsigned width, const std::vector<Smt>& arguments);

  // Operations whose result is as wide as the first operand, and ones that give a Bool.
  Smt op(std::string_view name, const Smt& a);
  Smt op(std::string_view name, const Smt& a, const Smt& b);
  Smt op(std::string_view name, const Smt& a, UInt128 b) { return op(name, a, number(a.width, b)); }
  Smt test(std::string_view name, const Smt& a, const Smt& b);
  Smt test(std::string_view name, const Smt& a, UInt128 b) { return test(name, a, number(a.width, b)); }

  Smt all(std::initializer_list<Smt> conditions);
  Smt any(const Smt& a, const Smt& b) { return choose(a, truth(true), b); }
  Smt no(const Smt& a) { return op("not", a); }
  Smt choose(const Smt& condition, const Smt& a, const Smt& b);
  Smt extract(const Smt& a, unsigned low, unsigned width);
  Smt concat(const Smt& high, const Smt& low);
  // Cuts or widens. A Bool counts as one bit.
  Smt resize(const Smt& a, unsigned width, bool is_signed = false);
  Smt top_bit(const Smt& a) { return test("=", extract(a, a.width - 1, 1), 1); }
  // The count is unsigned, of any width.
  Smt shift(std::string_view name, const Smt& a, const Smt& count);
  // The position of the highest set bit, from 1; in 9 bits.
  Smt bit_length(const Smt& a);
  Smt count_ones(const Smt& a);

 private:
  struct Application {
    std::vector<Smt> arguments;
    Smt result;
  };

  Precision precision_;
  std::string declarations_;
  std::string bindings_;
  std::string conditions_;
  unsigned name_count_ = 0;
  std::unordered_map<std::string, Smt> defined_;
  std::map<std::string, std::vector<Application>> applications_;
};

}  // namespace remir::prove
