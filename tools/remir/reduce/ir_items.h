#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace remir::reduce {

// A definition, declaration, global, type, attribute group or metadata node of an IR block, or another line.
struct IrItem {
  bool is_definition() const { return !body.empty(); }
  // Whether it is the IR of the machine function of that name.
  bool defines(std::string_view function) const;
  bool has_stub_body() const;
  // Of a definition, as a declaration of whole lines.
  std::string declaration() const;

  std::string_view lines;       // whole ones
  std::string_view text;        // the same, trimmed
  std::string_view name;        // `@f`, `#0`, `!1`; empty if it has none
  std::string_view parameters;  // of a function, with their brackets
  std::string_view body;        // of a definition, with its braces
};

std::vector<IrItem> ir_items(std::string_view ir);

// The parts of `text` between blanks that are in no string and no brackets.
std::vector<std::string_view> ir_words(std::string_view text);

}  // namespace remir::reduce
