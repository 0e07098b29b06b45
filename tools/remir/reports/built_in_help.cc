#include "tools/remir/reports/built_in_help.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/base/text.h"
#include "engine/mir/instr.h"
#include "tools/remir/io/console.h"

namespace remir {

// Made by the build.
extern const char kBuiltInPages[];

namespace {

struct Row {
  std::string_view section, forms, meaning;
  std::vector<std::string_view> names;
};

std::vector<std::string_view> calls_in(std::string_view forms) {
  std::vector<std::string_view> calls;
  for (take_until(forms, '`'); !forms.empty(); take_until(forms, '`'))
    calls.push_back(take_until(forms, '`'));
  return calls;
}

// Of `m.size` it is `size`, and of `sub(n)` `sub`.
std::vector<std::string_view> names_in(std::string_view forms) {
  std::vector<std::string_view> names;
  for (std::string_view call : calls_in(forms)) {
    if (call.starts_with("m.")) call.remove_prefix(2);
    names.push_back(take_until(call, '('));
  }
  return names;
}

const std::vector<Row>& all_rows() {
  static const std::vector<Row> rows = [] {
    std::vector<Row> found;
    std::string_view section;
    bool is_of_built_ins = false;
    for (std::string_view rest = kBuiltInPages; !rest.empty();) {
      std::string_view line = take_until(rest, '\n');
      if (line.starts_with("## ")) section = line.substr(3);
      is_of_built_ins = line.starts_with("| built-in |") || (is_of_built_ins && line.starts_with('|'));
      if (!is_of_built_ins || !line.starts_with("| `")) continue;
      line = line.substr(1, line.rfind('|') - 1);
      const std::string_view forms = trim(take_until(line, '|'));
      found.push_back({section, forms, trim(line), names_in(forms)});
    }
    return found;
  }();
  return rows;
}

std::string without_backticks(std::string_view text) {
  std::string plain(text);
  std::erase(plain, '`');
  return plain;
}

}  // namespace

std::string describe_built_in(std::string_view name) {
  const std::string_view bare = name.substr(name.starts_with("m.") ? 2 : name.starts_with('.') ? 1 : 0);
  const bool is_listed = std::ranges::count(built_in_names(), bare) != 0;
  // One row stands for the flags that have none.
  const std::string_view key = !is_listed && instr_flag_named(bare) != 0 ? "contract" : bare;
  std::string text;
  for (const Row& row : all_rows()) {
    if (std::ranges::count(row.names, key) == 0) continue;
    text += fmt::format("{}{} (built-in: {})\n  {}\n    {}\n", text.empty() ? "" : "\n",
                        paint(Stream::kResults, Colour::kBold, name), row.section,
                        without_backticks(row.forms), without_backticks(row.meaning));
  }
  return text;
}

std::vector<std::string_view> built_in_names() {
  std::vector<std::string_view> names;
  for (const Row& row : all_rows()) names.insert(names.end(), row.names.begin(), row.names.end());
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

std::vector<BuiltInForm> built_in_forms() {
  std::vector<BuiltInForm> forms;
  for (const Row& row : all_rows()) {
    for (const std::string_view call : calls_in(row.forms)) forms.push_back({call, row.meaning});
  }
  return forms;
}

}  // namespace remir
