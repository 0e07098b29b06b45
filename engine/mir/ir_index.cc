#include "engine/mir/ir_index.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <string>

#include "engine/base/text.h"
#include "engine/mir/scanner.h"

namespace remir {
namespace {

// Calls `visit` with each line that may start with `target`, `define` or `attributes`, from its first word,
// until it says stop. `text` is of a SourceFile.
template <class Visit>
void for_each_line(std::string_view text, Visit visit) {
  const auto key_letters = [](const char* at) {
    const Letters first = load_letters(at), fourth = load_letters(at + 3);
    return ((first == 't') & (fourth == 'g')) | ((first == 'd') & (fourth == 'i')) |
           ((first == 'a') & (fourth == 'r'));
  };
  for (const char* stride = text.begin(); stride < text.end(); stride += 64) {
    for (uint64_t hits = where_in_64(stride, key_letters); hits != 0; hits &= hits - 1) {
      const char* word = stride + std::countr_zero(hits);
      const char* start = word;
      while (start > text.begin() && is_blank(start[-1])) --start;
      if (word >= text.end() || (start > text.begin() && start[-1] != '\n')) continue;
      if (!visit(std::string_view(word, next_line(word, text.end())))) return;
    }
  }
}

// Takes a string's contents, or a word; nothing if `rest` starts with neither.
std::string_view take_name(std::string_view& rest) {
  if (rest.starts_with('"')) {
    rest.remove_prefix(1);
    return take_until(rest, '"');
  }
  const std::string_view word(rest.begin(), std::ranges::find_if_not(rest, is_word_letter));
  rest.remove_prefix(word.size());
  return word;
}

// Takes `(...)`, and returns what is inside.
std::string_view take_brackets(std::string_view& rest) {
  const char* start = rest.begin();
  for (int depth = 0; !rest.empty();) {
    const char letter = rest.front();
    rest.remove_prefix(1);
    if (letter == '"') take_until(rest, '"');
    if (letter == '(') ++depth;
    if (letter == ')' && --depth == 0) return {start + 1, rest.begin() - 1};
  }
  return {};
}

// Reads up to a brace. A reference to a group comes back as the key `#` with its number.
IrAttributes read_attributes(std::string_view rest) {
  IrAttributes attributes;
  while (!rest.empty() && rest[0] != '{' && rest[0] != '}') {
    const char first = rest[0];
    const std::string_view key = take_name(rest);
    if (key.empty() && first != '"') {
      rest.remove_prefix(1);
      if (first == '#') attributes.emplace_back("#", take_name(rest));
      if (first == ';') take_until(rest, '\n');
    } else if (rest.starts_with('=')) {
      rest.remove_prefix(1);
      attributes.emplace_back(key, take_name(rest));
    } else {
      attributes.emplace_back(key, rest.starts_with('(') ? take_brackets(rest) : std::string_view());
    }
  }
  return attributes;
}

std::string escaped_for_ir(std::string_view name, const char* backslash = "\\\\") {
  std::string text;
  for (const char letter : name) {
    const bool is_plain = std::isprint(letter & 0xff) != 0 && letter != '"';
    text += letter == '\\' ? backslash
            : is_plain     ? std::string(1, letter)
                           : fmt::format("\\{:02X}", letter & 0xff);
  }
  return text;
}

bool starts_definition(std::string_view line) {
  return line.starts_with("define") && line.size() > 6 && is_blank(line[6]);
}

}  // namespace

std::optional<std::string_view> IrFunction::attribute(std::string_view key) const {
  for (size_t i = 0; i <= groups.size(); ++i) {
    for (const auto& [name, value] : i == 0 ? own : *groups[i - 1]) {
      if (name == key) return value;
    }
  }
  return std::nullopt;
}

std::string_view IrFunction::calling_convention() const {
  for (std::string_view rest = prefix; !(rest = trim(rest)).empty();) {
    const std::string_view word = take_until(rest, ' ');
    if (word == "cc") return {word.begin(), take_until(rest, ' ').end()};
    // No linkage, visibility, attribute or type is spelled like these.
    const bool is_numbered = word.starts_with("cc") && word.size() > 2 && is_digit(word[2]);
    const bool has_vendor =
        std::ranges::any_of(std::initializer_list<std::string_view>{"amdgpu_", "spir_", "ptx_"},
                            [&](std::string_view vendor) { return word.starts_with(vendor); });
    if (has_vendor || is_numbered || (word.ends_with("cc") && word != "ccc")) return word;
  }
  return {};
}

IrIndex::IrIndex(std::string_view ir) : ir_(ir) {
  // As in llc, these lines come before any function.
  for_each_line(ir, [&](std::string_view line) {
    if (line.starts_with("target ")) {
      const std::string_view head = take_until(line, '"');
      const std::string_view value = take_until(line, '"');
      if (head.find("triple") != std::string_view::npos) triple_ = value;
      if (head.find("datalayout") != std::string_view::npos) read_data_layout(value);
    }
    return !starts_definition(line);
  });
}

void IrIndex::read_data_layout(std::string_view layout) {
  while (!layout.empty()) {
    std::string_view item = take_until(layout, '-');
    if (!item.starts_with('p')) continue;
    const unsigned address_space = parse_number<unsigned>(take_until(item, ':').substr(1)).value_or(0);
    pointer_bits_[address_space] = parse_number<unsigned>(take_until(item, ':')).value_or(0);
  }
}

unsigned IrIndex::pointer_bits(unsigned address_space) const {
  const auto found = pointer_bits_.find(address_space);
  return found == pointer_bits_.end() ? 0 : found->second;
}

void IrIndex::index_definitions() const {
  std::string_view* previous = nullptr;
  size_t unnamed = 0;
  for_each_line(ir_, [&](std::string_view line) {
    const char* start = line.data();
    if (starts_definition(line)) {
      take_until(line, '@');
      if (previous != nullptr) *previous = {previous->begin(), start};
      const bool is_unnamed = !line.empty() && is_digit(line[0]);
      unnamed += is_unnamed ? 1 : 0;
      previous = &(definitions_[is_unnamed ? "" : take_name(line)] = {start, ir_.end()});
    } else if (line.starts_with("attributes ")) {
      take_until(line, '#');
      const std::string_view number = take_name(line);
      take_until(line, '{');
      // A group may go on over several lines.
      const auto [group, is_new] = groups_.try_emplace(number);
      if (is_new && !line.empty()) group->second = read_attributes({line.begin(), ir_.end()});
    }
    return true;
  });
  // MIR gives a function such as `@1` the empty name, so only a single one can be told.
  if (unnamed > 1) definitions_.erase("");
}

IrFunction IrIndex::function(std::string_view name) const {
  if (ir_.empty()) return {};
  std::call_once(indexed_, [this] { index_definitions(); });
  // `a\09b` is another name than the one that IR spells so.
  auto found = name.find('\\') == std::string_view::npos ? definitions_.find(name) : definitions_.end();
  if (found == definitions_.end()) found = definitions_.find(escaped_for_ir(name));
  if (found == definitions_.end()) found = definitions_.find(escaped_for_ir(name, "\\5C"));
  if (found == definitions_.end()) return {};

  std::string_view rest = found->second.substr(std::string_view("define").size());
  IrFunction function{.prefix = take_until(rest, '@')};
  take_name(rest);
  take_brackets(rest = trim(rest));
  function.own = read_attributes(rest);
  for (const auto& [key, value] : function.own) {
    const auto group = key == "#" ? groups_.find(value) : groups_.end();
    if (group != groups_.end()) function.groups.push_back(&group->second);
  }
  return function;
}

}  // namespace remir
