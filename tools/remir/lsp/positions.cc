#include "tools/remir/lsp/positions.h"

#include <algorithm>

#include "engine/base/text.h"

namespace remir::lsp {
namespace {

// Of the character that this byte starts; 0 if it starts none.
int utf16_units(char byte) { return (byte & 0xc0) == 0x80 ? 0 : (byte & 0xf8) == 0xf0 ? 2 : 1; }

}  // namespace

Positions::Positions(std::string_view text) : text_(text), starts_{text.begin()} {
  for (size_t at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1))
    starts_.push_back(text.begin() + at + 1);
}

std::string_view Positions::line(size_t index) const {
  if (index >= starts_.size()) return text_.substr(text_.size());
  const std::string_view whole(starts_[index], line_end(starts_[index], text_.end()));
  return whole.substr(0, whole.size() - (whole.ends_with('\r') ? 1 : 0));
}

const char* Positions::place_of(protocol::Position position) const {
  const std::string_view text = line(std::max(position.line, 0));
  const char* at = text.begin();
  for (int left = position.character; at != text.end() && (left > 0 || utf16_units(*at) == 0);)
    left -= utf16_units(*at++);
  return at;
}

protocol::Position Positions::position_of(const char* place) const {
  const auto start = std::ranges::upper_bound(starts_, place) - 1;
  int column = 0;
  for (const char byte : std::string_view(*start, place)) column += utf16_units(byte);
  return {static_cast<int>(start - starts_.begin()), column};
}

std::string as_utf8(std::string_view text) {
  return llvm::json::isUTF8(text) ? std::string(text) : llvm::json::fixUTF8(text);
}

}  // namespace remir::lsp
