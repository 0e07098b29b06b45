#include "engine/mir/header.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/base/short_text.h"
#include "engine/mir/limits.h"

namespace remir {
namespace {

constexpr size_t kUsualKeys = 48;
constexpr size_t kIndent = 2;

std::string_view end_of(std::string_view text) { return text.substr(text.size()); }

// Inserts after the last item of a flow collection.
TextEdit append_in_flow(const YamlNode& collection, std::string_view items) {
  YamlChildren children(collection);
  std::optional<YamlNode> last;
  while (children.next()) last = children.value;
  if (!last) return {{children.position(), children.position()}, fmt::format(" {} ", items)};
  return {end_of(last->shape() == YamlNode::kScalar ? last->scalar() : last->content()),
          fmt::format(", {}", items)};
}

// `a.b` and `1` give `a: { b: 1 }`.
std::string nested_in_flow(std::string_view path, std::string_view yaml) {
  const std::string_view key = take_until(path, '.');
  return path.empty() ? fmt::format("{}: {}", key, yaml)
                      : fmt::format("{}: {{ {} }}", key, nested_in_flow(path, yaml));
}

}  // namespace

Header::Header(const SourceFile& file, std::string_view document) : file_(&file) {
  const char* newline = line_end(document.begin(), document.end());
  line_ending_ = newline > document.begin() && newline[-1] == '\r' ? "\r\n" : "\n";
  const size_t marker = document.starts_with("---") ? 3 : 0;
  const YamlNode root(file, document.substr(marker), marker);
  if (root.shape() == YamlNode::kFlowMap)
    root.fail(root.scalar(), "a function in flow style has no room for a body");
  column_ = root.column();
  entries_.reserve(kUsualKeys);
  YamlChildren children(root, YamlNode::kBlockMap);
  while (children.next()) {
    if (entries_.size() == limits::kKeysPerFunction) {
      root.fail(children.key, fmt::format("a function may have at most {} keys", limits::kKeysPerFunction));
    }
    if ((children.key == "name" || children.key == "body") && entry(children.key) != nullptr) {
      root.fail(children.key,
                fmt::format("a second '{}'; is a '---' missing between two functions?", children.key));
    }
    entries_.emplace_back(children.key, children.text, children.value);
  }
  ends_with_marker_ = children.position() != document.end();
}

const Header::Entry* Header::entry(std::string_view key) const {
  const auto found =
      std::ranges::find_if(entries_, [&](const Entry& each) { return same_text(each.key, key); });
  return found == entries_.end() ? nullptr : &*found;
}

std::optional<YamlNode> Header::find(std::string_view path) const {
  const Entry* top = entry(take_until(path, '.'));
  std::optional<YamlNode> node = top == nullptr ? std::nullopt : std::optional(top->value);
  while (node && !path.empty()) node = node->find(take_until(path, '.'));
  return node;
}

std::vector<std::string_view> Header::texts() const {
  std::vector<std::string_view> texts;
  for (const Entry& entry : entries_) {
    if (entry.key == "body") continue;
    const std::string_view text = entry.edited ? *entry.edited : entry.text;
    if (texts.empty() || texts.back().end() != text.begin()) texts.push_back(text);
    texts.back() = {texts.back().begin(), text.end()};
  }
  return texts;
}

std::string Header::new_line(size_t column) const { return fmt::format("{}{:{}}", line_ending_, "", column); }

void Header::set_text(Entry& entry, std::string text) const {
  entry.edited = std::make_shared<const std::string>(std::move(text));
  YamlChildren only(YamlNode(*file_, *entry.edited, column_), YamlNode::kBlockMap);
  only.next();
  entry.key = only.key;
  entry.value = only.value;
}

void Header::apply(Entry& entry, std::span<TextEdit> edits) const {
  const std::string_view old = entry.edited ? *entry.edited : entry.text;
  std::string text;
  text.reserve(old.size() + old.size() / 2);
  apply_edits(old, edits, text);
  set_text(entry, std::move(text));
}

Header::Entry& Header::entry_or_added(std::string_view key) {
  if (const Entry* known = entry(key)) return entries_[known - entries_.data()];
  const Entry* body = entry("body");
  Entry added{.text = (body != nullptr ? body : &entries_.front())->text.substr(0, 0)};
  set_text(added, fmt::format("{}:", key));
  return entries_.emplace_back(std::move(added));
}

TextEdit Header::edit_to_set(const YamlNode& map, std::string_view path, std::string_view yaml) const {
  YamlNode node = map;
  size_t column = column_;
  while (!path.empty()) {
    std::string_view rest = path;
    const std::optional<YamlNode> child = node.find(take_until(rest, '.'));
    if (!child) break;
    column = node.column();
    node = *child;
    path = rest;
  }
  const YamlNode::Shape shape = node.shape();
  if (path.empty()) {
    const std::string_view old = shape == YamlNode::kScalar ? node.scalar() : node.content();
    return {old, fmt::format("{}{}", old.empty() ? " " : "", yaml)};
  }
  if (shape == YamlNode::kFlowMap) return append_in_flow(node, nested_in_flow(path, yaml));
  if (shape != YamlNode::kBlockMap && !node.scalar().empty()) node.fail(node.scalar(), "expected a map");
  TextEdit edit{end_of(node.content())};
  for (column = shape == YamlNode::kBlockMap ? node.column() : column + kIndent; !path.empty();
       column += kIndent) {
    edit.replacement += fmt::format("{}{}:", new_line(column), take_until(path, '.'));
  }
  edit.replacement += fmt::format(" {}", yaml);
  return edit;
}

void Header::set(std::string_view path, std::string_view yaml) {
  Entry& top = entry_or_added(take_until(path, '.'));
  TextEdit edit = edit_to_set(top.value, path, yaml);
  apply(top, {&edit, 1});
}

void Header::edit_list(std::string_view key, std::vector<TextEdit> edits,
                       std::span<const std::string> items) {
  if (edits.empty() && items.empty()) return;
  Entry& top = entry_or_added(key);
  const YamlNode& list = top.value;
  const bool is_empty = !YamlChildren(list).next();
  if (is_empty) edits.push_back({{list.text().begin(), list.content().end()}});
  if (is_empty || list.shape() == YamlNode::kBlockList) {
    const std::string dash = new_line(is_empty ? column_ + kIndent : list.column()) + "- ";
    edits.push_back({end_of(list.content())});
    for (const std::string& item : items) (edits.back().replacement += dash) += item;
  } else if (!items.empty()) {
    std::string joined;
    for (const std::string& item : items) joined += (joined.empty() ? "" : ", ") + item;
    edits.push_back(append_in_flow(list, joined));
  }
  apply(top, edits);
}

void Header::list_edits(std::vector<Splice>& edits) const {
  for (const Entry& entry : entries_) {
    if (!entry.edited) continue;
    edits.emplace_back(entry.text, *entry.edited);
    if (!entry.text.empty()) continue;
    edits.emplace_back(entry.text, line_ending_);
    edits.insert(edits.end(), column_, {entry.text, " "});
  }
}

}  // namespace remir
