#include "tools/remir/lsp/outline.h"

#include <map>

#include "dsl/rules/grammar.h"
#include "engine/base/text.h"

namespace remir::lsp {
namespace {

const std::map<std::string_view, protocol::SymbolKind>& symbol_kinds() {
  using enum protocol::SymbolKind;
  static const std::map<std::string_view, protocol::SymbolKind> kinds{
      {"rule", Class},  {"pattern", Struct},  {"macro", Function},  {"fn", Function},
      {"table", Array}, {"list", Constant},   {"extern", Function}, {"cells", Variable},
      {"pass", Module}, {"group", Namespace}, {"test", Method}};
  return kinds;
}

const Node* name_node_of(const Node& item) {
  if (item.is(Syntax::kBroken)) return item.children.size() == 2 ? &item[1] : nullptr;
  return item.is(Syntax::kMacro) ? item.find(Syntax::kKey) : &item[0];
}

}  // namespace

std::vector<OutlineItem> outline_of(const std::string& text) {
  const SourceFile file("", text);
  const Positions positions(file.text());
  std::vector<Diagnostic> ignored;
  std::vector<OutlineItem> outline;
  for (const Node& item : syntax::parse_items(file, syntax::rules_item, ignored)) {
    const std::string_view keyword = item.source.substr(0, syntax::word_length(item.source));
    const Node* name = name_node_of(item);
    if (name == nullptr || !symbol_kinds().contains(keyword)) continue;
    outline.push_back({std::string(keyword), name->is(Syntax::kString) ? unquoted(*name) : name->text,
                       positions.range_of(trim(item.source)), positions.range_of(name->source),
                       item.find(Syntax::kEmit) != nullptr});
  }
  return outline;
}

protocol::DocumentSymbol as_symbol(const OutlineItem& item) {
  // An editor refuses the whole outline for an empty name.
  protocol::DocumentSymbol symbol(trim(item.name).empty() ? item.keyword : item.name,
                                  symbol_kinds().at(item.keyword), item.range, item.name_range);
  symbol.detail = item.keyword;
  return symbol;
}

}  // namespace remir::lsp
