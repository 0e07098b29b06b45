#include "dsl/rules/check_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <ranges>
#include <set>
#include <tuple>
#include <utility>

#include "dsl/rules/rule_builder.h"
#include "dsl/syntax/family.h"

namespace remir {
namespace {

using Keys = decltype(LookupTable::Row::keys);

constexpr size_t kMaxRows = 16384;

class TableChecker {
 public:
  TableChecker(Library& library, const Definition& item, TableDefinition& definition)
      : rule_{.file = item.file},
        builder_(library, rule_),
        definition_(definition),
        types_((*item.node)[1].children.size() + 1, Type::kAny) {}

  // Whether some keys reach it.
  bool add_row(const Node& row) {
    const std::vector<Node>& keys = row[0].children;
    if (keys.size() + 1 != types_.size())
      builder_.at(row[0]).fail(
          fmt::format("a row of this table has {} key{}", types_.size() - 1, types_.size() == 2 ? "" : "s"));
    std::vector<Keys> combinations(1);
    combinations[0].fill(LookupTable::kAnyKey);
    for (size_t column = 0; column < keys.size(); ++column) {
      if (keys[column].is(Syntax::kName) && keys[column].text == "_") continue;
      const std::vector<uint16_t> cells = cells_of(keys[column], column);
      limit_rows(row, combinations.size() * cells.size());
      for (Keys each : std::exchange(combinations, {})) {
        for (const uint16_t cell : cells) each[column] = cell, combinations.push_back(each);
      }
    }
    const std::vector<uint16_t> values = cells_of(row[1], keys.size());
    for (const uint16_t value : std::span(values).first(values.size() > 1 ? values.size() : 0)) {
      if (builder_.library.description.find_opcode(definition_.cells[value].as_name()) == nullptr)
        builder_.at(row[1]).fail("a list of values is a choice of opcodes, by which the CPU has");
    }
    std::erase_if(combinations,
                  [&](const Keys& each) { return is_taken(each) || !taken_.insert(each).second; });
    limit_rows(row, combinations.size() * values.size());
    for (const Keys& each : combinations) {
      for (const uint16_t& value : values)
        definition_.rows.push_back({each, value, &value != &values.back()});
    }
    return !combinations.empty();
  }

  const std::vector<Type>& types() const { return types_; }

 private:
  void limit_rows(const Node& row, size_t more) const {
    if (definition_.rows.size() + more > kMaxRows || definition_.cells.size() > kMaxRows)
      builder_.at(row).fail(fmt::format("written out, a table has at most {} rows", kMaxRows));
  }

  bool is_taken(const Keys& keys) const {
    for (unsigned blanks = 0; blanks < 1U << keys.size(); ++blanks) {
      Keys wider = keys;
      for (size_t column = 0; column < keys.size(); ++column)
        wider[column] |= (blanks >> column & 1) != 0 ? LookupTable::kAnyKey : 0;
      if (taken_.contains(wider)) return true;
    }
    return false;
  }

  // Of a constant, a list of them, or a list's name.
  std::vector<uint16_t> cells_of(const Node& node, size_t column) {
    const auto named =
        node.is(Syntax::kName) ? builder_.library.lists.find(node.text) : builder_.library.lists.end();
    if (named == builder_.library.lists.end() && !node.is(Syntax::kList)) return {cell_of(node, column)};
    const bool is_named = !node.is(Syntax::kList);
    const SourceFile* const own = std::exchange(builder_.file, is_named ? named->second.file : builder_.file);
    std::vector<uint16_t> cells;
    for (const Node& item : (is_named ? (*named->second.node)[1] : node).children)
      cells.push_back(cell_of(item, column));
    builder_.file = own;
    if (cells.empty()) builder_.at(node).fail("this list is empty");
    return cells;
  }

  uint16_t cell_of(const Node& node, size_t column) {
    // So that a misspelt opcode gets an opcode's suggestions.
    const bool names_opcode = node.is(Syntax::kName) && node.text.find('_') != std::string::npos &&
                              std::isupper(static_cast<unsigned char>(node.text[0])) != 0 &&
                              builder_.library.class_or_bank(node.text).empty() &&
                              !builder_.library.functions.contains(node.text);
    if (names_opcode) builder_.library.opcode(builder_.at(node));
    const Typed cell = builder_.check(node, types_[column]);
    if (cell.expr.kind != Expr::kConstant || !cell.expr.constant.is_defined())
      builder_.at(node).fail("a table holds constants");
    types_[column] = cell.type;
    const Value& value = cell.expr.constant;
    const auto [found, is_new] =
        indices_.emplace(std::tuple(value.kind(), value.width(), value.raw()), definition_.cells.size());
    if (is_new) definition_.cells.push_back(value);
    limit_rows(node, 0);
    return found->second;
  }

  Rule rule_;
  RuleBuilder builder_;
  TableDefinition& definition_;
  std::vector<Type> types_;
  std::map<std::tuple<Value::Kind, unsigned, UInt128>, uint16_t> indices_;
  std::set<Keys> taken_;
};

}  // namespace

CheckedTable check_table(Library& library, const Definition& item, TableDefinition& definition) {
  const Node& node = *item.node;
  const size_t key_count = node[1].children.size();
  if (key_count == 0 || key_count > LookupTable::kMaxKeys)
    Place{*item.file, node[0]}.fail(fmt::format("a table has 1 to {} keys", LookupTable::kMaxKeys));
  TableChecker checker(library, item, definition);
  for (Node row : node.find(Syntax::kBody)->children) {
    // The table's own families come first, so a row's may use their variables.
    for (const Node* family : node.all(Syntax::kFor) | std::views::reverse)
      row.children.insert(row.children.begin() + 2, *family);
    bool is_reached = false;
    for (const FamilyMember& member : expand_family(*item.file, row, library.named_lists()))
      is_reached |= checker.add_row(member.node);
    if (!is_reached) Place{*item.file, row}.fail("the rows above take all the keys of this one");
  }
  definition.table = {node[0].source, key_count, definition.cells, definition.rows};
  return {&definition.table, checker.types()};
}

Typed look_up(const Place& place, const CheckedTable& table, std::vector<Typed>& keys) {
  const size_t wanted = table.table->key_count;
  if (keys.size() != wanted)
    place.fail(fmt::format("'{}' takes {} key{}", table.table->name, wanted, wanted == 1 ? "" : "s"));
  std::vector<Expr> arguments(1 + LookupTable::kMaxKeys);
  arguments[0].constant = Value::table(*table.table);
  for (size_t index = 0; index < wanted; ++index) {
    require_argument(place, keys[index], table.types[index]);
    arguments[index + 1] = std::move(keys[index].expr);
  }
  return {builtin(BuiltinId::look_up, std::move(arguments)).expr, table.types.back()};
}

}  // namespace remir
