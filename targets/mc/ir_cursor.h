#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace remir::mc {

// Takes the pieces of IR text off its front.
class IrCursor {
 public:
  explicit IrCursor(std::string_view text) : text_(text) {}

  // From the next piece on.
  std::string_view rest() {
    while (true) {
      text_.remove_prefix(std::min(text_.find_first_not_of(" \t\r\n"), text_.size()));
      if (!text_.starts_with(';')) return text_;
      text_.remove_prefix(std::min(text_.find('\n'), text_.size()));
    }
  }
  std::string_view rest_of_line() const { return text_.substr(0, text_.find('\n')); }

  bool take(std::string_view prefix) {
    if (!rest().starts_with(prefix)) return false;
    text_.remove_prefix(prefix.size());
    return true;
  }
  // A bare word or a quoted string, with its quotes.
  std::string_view word() {
    const size_t quote_end = rest().starts_with('"') ? text_.find('"', 1) : std::string_view::npos;
    const size_t end =
        quote_end != std::string_view::npos ? quote_end + 1 : text_.find_first_of(" \t\r\n,;()[]<>{}=");
    const std::string_view taken = text_.substr(0, end);
    text_.remove_prefix(taken.size());
    return taken;
  }

 private:
  std::string_view text_;
};

// A word of IR without its quotes and escapes.
std::string unquoted(std::string_view word);

}  // namespace remir::mc
