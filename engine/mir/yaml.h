#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "engine/base/source_file.h"
#include "engine/base/text.h"

// The YAML that MIR uses, read in place and only as deep as it is asked for. A YAML library would parse
// every byte and could not give the text back unchanged.
namespace remir {

class YamlNode {
 public:
  enum Shape : uint8_t { kScalar, kBlockMap, kBlockList, kFlowMap, kFlowList };

  YamlNode() = default;
  // `text` holds one value, perhaps among blanks and comments, and starts at `column`.
  YamlNode(const SourceFile& file, std::string_view text, size_t column)
      : file_(&file), text_(text), column_(column) {}

  std::string_view text() const { return text_; }
  Shape shape() const;
  // As written, with its quotes; empty if there is no value.
  std::string_view scalar() const;
  std::optional<YamlNode> find(std::string_view key) const;
  // From the first character of the value to the last, a comment on that line included.
  std::string_view content() const;
  // That of the first character of the value.
  size_t column() const;
  [[noreturn]] void fail(std::string_view where, std::string message) const;

 private:
  friend class YamlChildren;
  const SourceFile* file_ = nullptr;
  std::string_view text_;
  size_t column_ = 0;
};

// Steps through a map or a list. Throws InputError.
class YamlChildren {
 public:
  explicit YamlChildren(const YamlNode& parent) : YamlChildren(parent, parent.shape()) {}
  YamlChildren(const YamlNode& parent, YamlNode::Shape shape);

  bool next();
  // Where the last `next` stopped: at a document marker, a closing bracket or the end.
  const char* position() const { return at_; }

  std::string_view key;  // empty in a list
  YamlNode value;
  std::string_view text;  // of both

 private:
  bool next_in_block();
  bool next_in_flow();
  const char* end_of_block_entry(const char* from) const;

  YamlNode parent_;
  YamlNode::Shape shape_;
  const char* at_;
  const char* end_;
  size_t column_;
};

// The first character that is in no blank, newline or comment, or `end`.
const char* skip_yaml_space(const char* at, const char* end);
// Whether `---` or `...` stands at the start of this line.
bool is_document_marker(const char* line, const char* end);
// Just past the colon, if a map's key stands at `at`; or else null.
const char* end_of_yaml_key(const char* at, const char* end);
// A scalar's value: a view into it or, if it has escapes, into `storage`.
std::string_view unquote(std::string_view scalar, std::string& storage);

}  // namespace remir
