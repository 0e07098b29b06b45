#include <algorithm>

#include "tools/remir/reduce/cuts.h"
#include "tools/remir/reduce/edits.h"
#include "tools/remir/reduce/ir_items.h"
#include "tools/remir/reduce/references.h"

namespace remir::reduce {

// Its IR becomes a declaration, since others may call it, and llc would make an empty function of it.
std::string drop_functions(const Dump& dump, Choice& choice) {
  const std::vector<IrItem> items = ir_items(dump.module.ir());
  References aliased;
  for (const IrItem& item : items) {
    if (item.text.starts_with('@') && item.text.find(" alias ") != std::string_view::npos)
      aliased.merge(references_in(item.text));
  }
  std::vector<bool> is_declared(items.size());
  Edits edits;
  for (size_t index = 0; index < dump.functions.size(); ++index) {
    if (!choice.takes_next()) continue;
    edits.push_back({dump.module.function_source(index)});
    if (dump.functions[index] == nullptr) continue;
    const auto item = std::ranges::find_if(
        items, [&](const IrItem& each) { return each.defines(dump.functions[index]->name()); });
    if (item == items.end() || aliased.contains(item->name) || is_declared[item - items.begin()]) continue;
    is_declared[item - items.begin()] = true;
    edits.push_back({item->lines, item->declaration()});
  }
  return edited(dump.text(), edits);
}

// A RUN line names the target.
std::string drop_comments(const Dump& dump, Choice& choice) {
  Edits edits;
  const std::string_view text = dump.text();
  for (const char* at = text.begin(); at < text.end();) {
    const std::string_view line(at, next_line(at, text.end()));
    const bool is_comment = trim(line).starts_with('#') || trim(line).starts_with(';');
    if (is_comment && line.find("RUN:") == std::string_view::npos && choice.takes_next())
      edits.push_back({line});
    at = line.end();
  }
  return edited(text, edits);
}

}  // namespace remir::reduce
