#include "dsl/suite/expectation.h"

#include <fmt/core.h>

#include <utility>
#include <vector>

namespace remir {
namespace {

std::string_view margin_of(std::string_view line) {
  return {line.begin(), skip_blanks(line.begin(), line.end())};
}

std::string stack_lines(const Function& function) {
  std::string lines;
  for (const StackObject& object : function.stack()) {
    lines += fmt::format("stack {}: offset {}, size {}, alignment {}{}\n", object.index, object.offset,
                         object.size, object.alignment,
                         object.local_offset ? fmt::format(", local-offset {}", *object.local_offset) : "");
  }
  return lines;
}

}  // namespace

bool is_whole_document(std::string_view mir) {
  while (!mir.empty()) {
    if (trim(take_until(mir, '\n')).starts_with("body:")) return true;
  }
  return false;
}

std::string listed_header(std::string_view mir, const Function& function) {
  std::string lines;
  std::vector<std::pair<size_t, std::string>> parents;  // the margin and the path of each
  while (!mir.empty()) {
    const std::string_view line = take_until(mir, '\n');
    std::string_view value = trim(line);
    const std::string_view key = take_until(value, ':');
    if (key == "body") break;
    if (key.empty() || key.find_first_of(" #;{") != std::string_view::npos) continue;
    const size_t margin = margin_of(line).size();
    while (!parents.empty() && parents.back().first >= margin) parents.pop_back();
    const std::string path =
        parents.empty() ? std::string(key) : fmt::format("{}.{}", parents.back().second, key);
    if (path == "stack") {
      lines += stack_lines(function);
    } else if (trim(value).empty()) {
      if (line.find(':') != std::string_view::npos) parents.emplace_back(margin, path);
    } else if (const auto found = function.field(path); found && path != "name") {
      lines += fmt::format("{}: {}\n", path, *found);
    }
  }
  return lines;
}

TextEdit expectation_edit(const RuleTest& test, std::string_view mir) {
  const std::string_view text = test.file->text();
  const size_t first_newline = text.find('\n', test.source.data() - text.data());
  const std::string_view newline =
      first_newline != std::string_view::npos && text[first_newline - 1] == '\r' ? "\r\n" : "\n";
  const std::string_view outer = margin_of(test.file->line_at(test.outcome_source.begin()));
  std::string inner(margin_of(test.file->line_at(trim(test.given).begin())));
  if (inner.size() <= outer.size()) inner = std::string(outer) + (outer.starts_with('\t') ? "\t" : "  ");
  return {test.expected, fmt::format("{}{}{}", newline, with_margin(mir, inner, newline), outer)};
}

std::string with_margin(std::string_view text, std::string_view margin, std::string_view newline) {
  std::string out;
  while (!text.empty()) {
    const std::string_view line = take_until(text, '\n');
    out += trim(line).empty() ? std::string(newline) : fmt::format("{}{}{}", margin, line, newline);
  }
  return out;
}

}  // namespace remir
