#include "tools/remir/reduce/header_keys.h"

#include <fmt/core.h>

namespace remir::reduce {
namespace {

// Returns whether nothing is left of it.
bool drop_children_if(const YamlNode& parent, const std::string& path, const KeyFilter& goes, Edits& edits) {
  bool is_emptied = true;
  for (YamlChildren children(parent); children.next();) {
    const bool is_item = children.key.empty();
    const std::string own =
        is_item ? path : fmt::format("{}{}{}", path, path.empty() ? "" : ".", children.key);
    const YamlNode::Shape shape = children.value.shape();
    // llc needs all the keys of a jump table.
    const bool has_parts =
        !is_item && own != "jumpTable" && (shape == YamlNode::kBlockMap || shape == YamlNode::kBlockList);
    const size_t before = edits.size();
    if (has_parts ? drop_children_if(children.value, own, goes, edits) : goes(own, children.value)) {
      const char* start = children.text.begin();
      while (start > parent.text().begin() && is_blank(start[-1])) --start;
      edits.resize(before);
      edits.push_back({{start, children.text.end()}});
    } else {
      is_emptied = false;
    }
  }
  return is_emptied;
}

}  // namespace

YamlNode document_of(const Function& function) {
  const size_t marker = function.source().starts_with("---") ? 3 : 0;
  return {function.file(), function.source().substr(marker), marker};
}

void drop_keys_if(const Function& function, const KeyFilter& goes, Edits& edits) {
  drop_children_if(document_of(function), "", goes, edits);
}

std::string item_field(const YamlNode& item, std::string_view key) {
  const std::optional<YamlNode> value = item.find(key);
  std::string storage;
  return std::string(value ? unquote(value->scalar(), storage) : "");
}

}  // namespace remir::reduce
