#include "dsl/authoring/lint/computed_opcodes.h"

#include <algorithm>
#include <map>
#include <set>

#include "engine/match/opcode_glob.h"

namespace remir::lint {
namespace {

// The texts that an expression may give, as globs.
using Spellings = std::set<std::string>;

// Follows a rule, and keeps what each slot may hold.
class OpcodeSpeller {
 public:
  explicit OpcodeSpeller(std::map<const char*, std::pair<std::string_view, Spellings>>& opcodes)
      : opcodes_(opcodes) {}

  void follow(const std::vector<Statement>& statements) {
    for (const Statement& statement : statements) {
      Spellings given = spell(statement.expr);
      if (statement.kind == Statement::kLet) slots_[statement.slot].merge(given);
      for (const std::vector<Statement>& branch : statement.branches) follow(branch);
    }
  }

 private:
  static constexpr size_t kMostSpellings = 1024;

  Spellings spell(const Expr& expr) {
    if (expr.kind == Expr::kConstant) return {text_of(expr.constant)};
    if (expr.kind == Expr::kVariable) return slots_.contains(expr.slot) ? slots_[expr.slot] : Spellings{"*"};
    std::vector<Spellings> parts;
    for (const Expr& argument : expr.arguments) {
      parts.push_back(spell(argument));
      if (expr.kind == Expr::kLet && parts.size() == 1) slots_[expr.slot] = parts[0];
    }
    if (expr.kind == Expr::kLet || calls(expr, BuiltinId::required)) return parts.back();
    if (expr.kind == Expr::kIf) return parts[1].merge(parts[2]), parts[1];
    if (calls(expr, BuiltinId::join)) return joined(parts[0], parts[1]);
    if (calls(expr, BuiltinId::look_up)) return values_of(expr.arguments[0].constant.as_table());
    if (calls(expr, BuiltinId::build)) note(expr.arguments[0], parts[0]);
    if (calls(expr, BuiltinId::edit)) note(expr.arguments[1], parts[1]);
    const std::string_view signature = expr.kind == Expr::kHostCall ? builtin_of(expr).signature : "a";
    return {signature.back() == 'n' && !calls(expr, BuiltinId::constant) ? "[0-9]*" : "*"};
  }

  static std::string text_of(const Value& constant) {
    if (constant.kind() == Value::kWord) return std::string(constant.as_word());
    return constant.kind() == Value::kInt ? to_string(constant) : "*";
  }

  static Spellings joined(const Spellings& heads, const Spellings& tails) {
    if (heads.size() * tails.size() > kMostSpellings) return {"*"};
    Spellings all;
    for (const std::string& head : heads) {
      for (const std::string& tail : tails) all.insert(head + tail);
    }
    return all;
  }

  static Spellings values_of(const LookupTable& table) {
    Spellings all;
    for (const LookupTable::Row& row : table.rows) all.insert(text_of(table.cells[row.value]));
    return all;
  }

  // One that is known when the rule is loaded has been checked then.
  void note(const Expr& opcode, Spellings& spellings) {
    if (!calls(opcode, BuiltinId::required)) return;
    const std::string_view source = opcode.arguments[0].source;
    opcodes_[source.data()].first = source;
    opcodes_[source.data()].second.merge(spellings);
  }

  std::map<const char*, std::pair<std::string_view, Spellings>>& opcodes_;
  std::map<uint32_t, Spellings> slots_;
};

bool is_real(const std::string& spelling, const Description& description) {
  const std::string_view start = std::string_view(spelling).substr(0, spelling.find_first_of("*["));
  // A file for any target may name the opcodes of each.
  if (description.architectures.empty() && !start.starts_with("G_")) return true;
  if (start.size() == spelling.size()) return description.find_opcode(start) != nullptr;
  return std::ranges::any_of(description.opcodes,
                             [&](const OpcodeInfo& opcode) { return is_like(opcode.name.view(), spelling); });
}

}  // namespace

std::vector<UnrealOpcode> unreal_opcodes(std::span<const Rule* const> members,
                                         const Description& description) {
  std::map<const char*, std::pair<std::string_view, Spellings>> opcodes;
  for (const Rule* rule : members) {
    OpcodeSpeller speller(opcodes);
    speller.follow(rule->match);
    speller.follow(rule->emit);
  }
  std::vector<UnrealOpcode> unreal;
  for (const auto& [place, opcode] : opcodes) {
    const auto& [source, spellings] = opcode;
    if (spellings.empty() ||
        std::ranges::any_of(spellings, [&](const std::string& each) { return is_real(each, description); }))
      continue;
    std::string like = *spellings.begin();
    for (size_t at = 0; (at = like.find("[0-9]")) != std::string::npos;) like.erase(at, 5);
    unreal.push_back({source, like});
  }
  return unreal;
}

}  // namespace remir::lint
