#include "targets/mc/ir_cursor.h"

#include <cstdint>
#include <optional>

#include "engine/base/text.h"

namespace remir::mc {

std::string unquoted(std::string_view word) {
  if (word.size() < 2 || word.front() != '"') return std::string(word);
  word = word.substr(1, word.size() - 2);
  std::string text;
  for (size_t at = 0; at < word.size(); ++at) {
    const std::string_view escape = word[at] == '\\' ? word.substr(at + 1, 2) : "";
    const auto code = escape.size() == 2 ? parse_number<uint8_t>(escape, 16) : std::nullopt;
    text += code ? static_cast<char>(*code) : word[at];
    at += code ? 2 : escape.starts_with('\\') ? 1 : 0;
  }
  return text;
}

}  // namespace remir::mc
