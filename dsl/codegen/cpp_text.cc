#include "dsl/codegen/cpp_text.h"

#include <fmt/core.h>

#include <cctype>

namespace remir {

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == '"' || c == '\\' || c == '?') {
      literal += {'\\', c};
    } else if (c == '\n') {
      literal += "\\n\"\n    \"";
    } else {
      literal += byte < 0x20 || byte >= 0x7f ? fmt::format("\\{:03o}", byte) : std::string(1, c);
    }
  }
  return literal + '"';
}

std::string comment_text(std::string_view text) {
  std::string line;
  for (const char c : text) {
    const bool is_blank = c <= ' ' || c >= 0x7f || c == '\\';
    if (!is_blank || !line.ends_with(' ')) line += is_blank ? ' ' : c;
  }
  return line;
}

std::string Identifiers::make(std::string_view hint) {
  std::string base;
  for (const char c : hint.substr(0, 60)) {
    const bool is_plain = std::isalnum(static_cast<unsigned char>(c)) != 0;
    if (is_plain || !base.ends_with('_')) base += is_plain ? c : '_';
  }
  std::string name = base;
  while (!taken_.insert(name).second)
    name = fmt::format("{}{}{}", base, name.size() > base.size() ? "x" : "_", taken_.size());
  return name;
}

}  // namespace remir
