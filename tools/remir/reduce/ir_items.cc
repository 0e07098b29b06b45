#include "tools/remir/reduce/ir_items.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "engine/base/text.h"
#include "tools/remir/reduce/references.h"

namespace remir::reduce {
namespace {

constexpr std::array<std::string_view, 8> kLinkagesOfDefinitions{
    "private", "internal", "available_externally", "linkonce", "linkonce_odr", "weak", "weak_odr", "common"};

// Past the string, comment or bracketed group that starts at `at`, or else past that letter.
const char* skip_ir_group(const char* at, const char* end) {
  int depth = 0;
  do {
    const char letter = *at++;
    if (letter == '"') at = std::min(std::find(at, end, '"') + 1, end);
    if (letter == ';') at = line_end(at, end);
    if (letter == '(' || letter == '[' || letter == '{') ++depth;
    if (letter == ')' || letter == ']' || letter == '}') --depth;
  } while (depth > 0 && at < end);
  return at;
}

IrItem read_ir_item(const char* start, const char* end) {
  IrItem item;
  const std::string_view rest(skip_blanks(start, end), end);
  const bool is_definition = rest.starts_with("define ");
  const bool is_function = is_definition || rest.starts_with("declare ");
  item.name = reference_at(rest.substr(rest.starts_with("attributes ") ? rest.find(' ') + 1 : 0));
  const char* at = rest.begin();
  while (at < end && (*at != '\n' || (is_definition && item.body.empty()))) {
    if (is_function && item.name.empty() && *at == '@') item.name = reference_at({at, end});
    const std::string_view group(at, skip_ir_group(at, end));
    if (is_function && *at == '(' && !item.name.empty() && item.parameters.empty()) item.parameters = group;
    if (is_definition && *at == '{' && !item.parameters.empty()) item.body = group;
    at = group.end();
  }
  item.lines = {start, next_line(at, end)};
  item.text = trim(item.lines);
  return item;
}

}  // namespace

bool IrItem::defines(std::string_view function) const {
  return is_definition() && (name.substr(1) == function || name == fmt::format("@\"{}\"", function));
}

bool IrItem::has_stub_body() const {
  return body.size() > 2 && trim(body.substr(1, body.size() - 2)) == "unreachable";
}

std::string IrItem::declaration() const {
  std::string result = fmt::format("{}declare", std::string_view(lines.begin(), text.begin()));
  for (const std::string_view word : ir_words({text.begin() + text.find(' '), parameters.end()})) {
    if (std::ranges::count(kLinkagesOfDefinitions, word) == 0) result.append(" ").append(word);
  }
  return result + '\n';
}

std::vector<IrItem> ir_items(std::string_view ir) {
  std::vector<IrItem> items;
  for (const char* at = ir.begin(); at < ir.end(); at = items.back().lines.end())
    items.push_back(read_ir_item(at, ir.end()));
  return items;
}

std::vector<std::string_view> ir_words(std::string_view text) {
  std::vector<std::string_view> words;
  while (!(text = trim(text)).empty()) {
    const char* at = text.begin();
    while (at < text.end() && !is_blank(*at) && *at != '\n') at = skip_ir_group(at, text.end());
    words.emplace_back(text.begin(), at);
    text = {at, text.end()};
  }
  return words;
}

}  // namespace remir::reduce
