#include "dsl/authoring/lint/unused.h"

#include <algorithm>
#include <cctype>
#include <map>

namespace remir::lint {
namespace {

bool is_letter(char letter) { return std::isalpha(static_cast<unsigned char>(letter)) != 0; }
bool is_in_name(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

bool edits(const std::vector<Statement>& statements, uint32_t instr_slot) {
  return std::ranges::any_of(statements, [&](const Statement& each) {
    return (calls(each.expr, BuiltinId::edit) && each.expr.arguments[0].slot == instr_slot) ||
           std::ranges::any_of(each.branches, [&](const auto& branch) { return edits(branch, instr_slot); });
  });
}

}  // namespace

std::vector<std::string_view> unused_values(const Rule& rule) {
  const std::string_view text = rule.source;
  std::map<std::string_view, int> mentions;
  for (size_t at = text.find('%'); at != std::string_view::npos; at = text.find('%', at + 1)) {
    size_t end = at + 1;
    while (is_in_name(text[end])) ++end;
    // An annotation is a use: it constrains the operand.
    const bool is_constrained = std::string_view(":(.[").find(text[end]) != std::string_view::npos ||
                                text[at - 1] == '-' || text[at - 1] == '|';
    if (is_letter(text[at + 1])) mentions[text.substr(at, end - at)] += is_constrained ? 2 : 1;
  }
  std::vector<std::string_view> unused;
  for (const Statement& statement : rule.match) {
    if (statement.kind != Statement::kLet || !calls(statement.expr, BuiltinId::source)) continue;
    // An edit carries its operands over.
    if (edits(rule.emit, statement.expr.arguments[0].slot)) continue;
    const auto found = mentions.find(rule.slot_names[statement.slot]);
    if (found != mentions.end() && found->second == 1) unused.push_back(found->first);
  }
  return unused;
}

}  // namespace remir::lint
