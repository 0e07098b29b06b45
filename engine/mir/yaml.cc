#include "engine/mir/yaml.h"

#include <array>
#include <bit>

#include "engine/base/diagnostic.h"
#include "engine/base/letters.h"

namespace remir {
namespace {

bool is_quote(char letter) { return letter == '\'' || letter == '"'; }
bool separates(const char* at, const char* end) { return at >= end || is_blank(*at) || *at == '\n'; }
bool is_list_dash(const char* at, const char* end) { return *at == '-' && separates(at + 1, end); }

// Past the closing quote, or `end`.
const char* end_of_quoted(const char* at, const char* end) {
  const char quote = *at;
  for (++at; at < end; ++at) {
    if (quote == '"' && *at == '\\' && at + 1 < end) {
      ++at;
    } else if (*at == quote) {
      if (quote == '"' || at + 1 == end || at[1] != quote) return at + 1;
      ++at;
    }
  }
  return end;
}

// The comma or the closing bracket after an item of a flow collection, or `end`.
const char* end_of_flow_item(const char* at, const char* end) {
  size_t depth = 0;
  for (char before = ' '; at < end; before = at[-1]) {
    const char letter = *at;
    const bool starts_token =
        separates(&before, &before + 1) || before == '[' || before == '{' || before == ',' || before == ':';
    if (is_quote(letter) && starts_token) {
      at = end_of_quoted(at, end);
    } else if (letter == '#' && starts_token) {
      at = line_end(at, end);
    } else {
      const bool closes = letter == ']' || letter == '}';
      if (depth == 0 && (closes || letter == ',')) break;
      depth += (letter == '[' || letter == '{' ? 1 : 0) - (closes ? 1 : 0);
      ++at;
    }
  }
  return at;
}

std::string_view key_before(const char* start, const char* after_colon) {
  const std::string_view key = trim({start, after_colon - 1});
  return key.size() >= 2 && is_quote(key[0]) ? key.substr(1, key.size() - 2) : key;
}

// `rest` follows a backslash, or the first of two single quotes. Returns how many of its letters are taken.
size_t append_escaped(std::string_view rest, std::string& out) {
  constexpr std::string_view kLetters = "0abtnvfreN_LP";
  constexpr std::array<uint32_t, kLetters.size()> kCodes{0,  7,  8,    9,    10,     11,    12,
                                                         13, 27, 0x85, 0xa0, 0x2028, 0x2029};
  const size_t digits = rest[0] == 'x' ? 2 : rest[0] == 'u' ? 4 : rest[0] == 'U' ? 8 : 0;
  std::optional<uint32_t> code = parse_number<uint32_t>(rest.substr(1, digits), 16);
  if (const size_t named = kLetters.find(rest[0]); named != std::string_view::npos) code = kCodes[named];
  if (!code || *code > 0x10ffff) {
    out += rest[0];
    return 1;
  }
  // As UTF-8.
  const int more = *code < 0x80 ? 0 : *code < 0x800 ? 1 : *code < 0x10000 ? 2 : 3;
  out += static_cast<char>((more == 0 ? 0 : 0xff80 >> more) | *code >> (6 * more));
  for (int left = more - 1; left >= 0; --left) out += static_cast<char>(0x80 | (*code >> (6 * left) & 0x3f));
  return 1 + digits;
}

}  // namespace

const char* skip_yaml_space(const char* at, const char* end) {
  while (at < end && (is_blank(*at) || *at == '\n' || *at == '#'))
    at = *at == '#' ? line_end(at, end) : at + 1;
  return at;
}

bool is_document_marker(const char* line, const char* end) {
  const std::string_view text(line, end);
  return (text.starts_with("---") || text.starts_with("...")) && separates(line + 3, end);
}

const char* end_of_yaml_key(const char* at, const char* end) {
  if (at < end && is_quote(*at)) {
    at = skip_blanks(end_of_quoted(at, end), end);
    return at < end && *at == ':' ? at + 1 : nullptr;
  }
  for (size_t count = sizeof(Letters); count == sizeof(Letters) && static_cast<size_t>(end - at) >= count;
       at += count) {
    const Letters letters = load_letters(at);
    count = std::countr_one(where((letters != ':') & (letters != '\n') & (letters != '#')));
  }
  for (; at < end && *at != '\n' && *at != '#'; ++at) {
    if (*at == ':' && separates(at + 1, end)) return at + 1;
  }
  return nullptr;
}

std::string_view unquote(std::string_view scalar, std::string& storage) {
  if (scalar.size() < 2 || !is_quote(scalar[0])) return scalar;
  const char escape = scalar[0] == '"' ? '\\' : '\'';
  const std::string_view inside = scalar.substr(1, scalar.size() - 2);
  if (inside.find(escape) == std::string_view::npos) return inside;
  storage.clear();
  for (size_t i = 0; i < inside.size(); ++i) {
    if (inside[i] != escape || i + 1 == inside.size()) {
      storage += inside[i];
    } else {
      i += append_escaped(inside.substr(i + 1), storage);
    }
  }
  return storage;
}

YamlNode::Shape YamlNode::shape() const {
  const char* at = skip_yaml_space(text_.begin(), text_.end());
  if (at == text_.end()) return kScalar;
  if (*at == '{') return kFlowMap;
  if (*at == '[') return kFlowList;
  if (is_list_dash(at, text_.end())) return kBlockList;
  return end_of_yaml_key(at, text_.end()) != nullptr ? kBlockMap : kScalar;
}

std::string_view YamlNode::scalar() const {
  const char* at = skip_yaml_space(text_.begin(), text_.end());
  if (at == text_.end()) return text_.substr(0, 0);
  if (is_quote(*at)) return {at, end_of_quoted(at, text_.end())};
  const char* end = at + 1;
  while (end < text_.end() && *end != '\n' && (*end != '#' || !is_blank(end[-1]))) ++end;
  return trim({at, end});
}

std::optional<YamlNode> YamlNode::find(std::string_view key) const {
  for (YamlChildren children(*this); children.next();) {
    if (children.key == key) return children.value;
  }
  return std::nullopt;
}

std::string_view YamlNode::content() const {
  std::string_view content = trim({skip_yaml_space(text_.begin(), text_.end()), text_.end()});
  if (content.empty()) return text_.substr(0, 0);
  for (size_t last = content.rfind('\n'); last != std::string_view::npos; last = content.rfind('\n')) {
    if (!trim(content.substr(last)).starts_with('#')) break;
    content = trim(content.substr(0, last));
  }
  return content;
}

size_t YamlNode::column() const {
  const std::string_view before(text_.begin(), skip_yaml_space(text_.begin(), text_.end()));
  const size_t newline = before.rfind('\n');
  return newline == std::string_view::npos ? column_ + before.size() : before.size() - newline - 1;
}

void YamlNode::fail(std::string_view where, std::string message) const {
  throw InputError(*file_, where, std::move(message));
}

YamlChildren::YamlChildren(const YamlNode& parent, YamlNode::Shape shape)
    : parent_(parent),
      shape_(shape),
      at_(skip_yaml_space(parent.text_.begin(), parent.text_.end())),
      end_(parent.text_.end()),
      column_(parent.column()) {
  if (shape == YamlNode::kFlowMap || shape == YamlNode::kFlowList) ++at_;
}

bool YamlChildren::next() {
  if (shape_ == YamlNode::kScalar) return false;
  return shape_ == YamlNode::kBlockMap || shape_ == YamlNode::kBlockList ? next_in_block() : next_in_flow();
}

// The start of the next line that belongs to a sibling or to something further out.
const char* YamlChildren::end_of_block_entry(const char* from) const {
  while (true) {
    const char* line = column_ == 0 ? next_unindented_line(from, end_) : next_line(from, end_);
    if (line == end_) return end_;
    // As in llc, a tab indents by one.
    const char* first = skip_blanks(line, end_);
    from = first;
    const auto column = static_cast<size_t>(first - line);
    if (column > column_) continue;
    if (first == end_ || *first == '\n' || *first == '#' || *first == ']' || *first == '}') continue;
    if (column < column_ && !is_document_marker(line, end_)) {
      parent_.fail({first, 1}, "this line is indented less than the ones it belongs with");
    }
    // A list may stand as far left as its key.
    if (shape_ != YamlNode::kBlockMap || !is_list_dash(first, end_)) return line;
  }
}

bool YamlChildren::next_in_block() {
  const char* start = skip_blanks(at_, end_);
  if (start == end_ || is_document_marker(start, end_)) return false;
  const bool is_map = shape_ == YamlNode::kBlockMap;
  const char* after = is_map ? end_of_yaml_key(start, end_) : start + 1;
  if (after == nullptr || (!is_map && !is_list_dash(start, end_))) {
    const char* end = line_end(start, end_);
    const std::string hint = end == parent_.file_->text().end() ? "; the file seems to be cut off" : "";
    parent_.fail(trim({start, end}),
                 (is_map ? "expected 'key: value'" : "expected '- ' and a list item") + hint);
  }
  at_ = end_of_block_entry(after);
  if (is_map) key = key_before(start, after);
  value = YamlNode(*parent_.file_, {after, at_}, column_ + (after - start));
  text = {start, at_};
  return true;
}

bool YamlChildren::next_in_flow() {
  const char* start = at_ = skip_yaml_space(at_, end_);
  if (start < end_ && (*start == ']' || *start == '}')) return false;
  const char* end = end_of_flow_item(start, end_);
  if (end == end_) parent_.fail(parent_.scalar().substr(0, 1), "this bracket is never closed");
  const char* after = start;
  if (shape_ == YamlNode::kFlowMap) {
    after = end_of_yaml_key(start, end);
    if (after == nullptr) parent_.fail({start, end}, "expected 'key: value'");
    key = key_before(start, after);
  }
  value = YamlNode(*parent_.file_, {after, end}, column_);
  text = {start, end};
  at_ = *end == ',' ? end + 1 : end;
  return true;
}

}  // namespace remir
