#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/text.h"
#include "engine/mir/yaml.h"

namespace remir {

// The top-level keys of a function's document, and edits to them in the file's own style.
class Header {
 public:
  // Throws InputError.
  Header(const SourceFile& file, std::string_view document);

  // The value at a path of keys with dots between them. It lasts until the next edit.
  std::optional<YamlNode> find(std::string_view path) const;
  // The text of every key but `body`, in a few pieces.
  std::vector<std::string_view> texts() const;
  bool ends_with_marker() const { return ends_with_marker_; }
  std::string_view line_ending() const { return line_ending_; }

  void set(std::string_view path, std::string_view yaml);
  // Makes `edits` within a top-level list and appends `items`, each one line of flow style, to it.
  void edit_list(std::string_view key, std::vector<TextEdit> edits, std::span<const std::string> items);
  // The edit that sets `path` within a map, such as an item of such a list.
  TextEdit edit_to_set(const YamlNode& map, std::string_view path, std::string_view yaml) const;
  // Appends the edits that turn the document as it was read into this one. They last until the next edit.
  void list_edits(std::vector<Splice>& edits) const;

 private:
  struct Entry {
    std::string_view key;
    std::string_view text;  // as read, from the key on; for an added one, where it goes
    YamlNode value;
    std::shared_ptr<const std::string> edited;  // what `key` and `value` then point into
  };

  const Entry* entry(std::string_view key) const;
  Entry& entry_or_added(std::string_view key);
  void set_text(Entry& entry, std::string text) const;
  void apply(Entry& entry, std::span<TextEdit> edits) const;
  std::string new_line(size_t column) const;

  const SourceFile* file_;
  std::vector<Entry> entries_;
  size_t column_ = 0;
  std::string_view line_ending_;
  bool ends_with_marker_ = false;
};

}  // namespace remir
