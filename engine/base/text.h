#pragma once

#include <charconv>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace remir {

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
// A carriage return counts, so that CRLF needs no other care.
inline bool is_blank(char letter) { return letter == ' ' || letter == '\t' || letter == '\r'; }

inline const char* skip_blanks(const char* at, const char* end) {
  while (at < end && is_blank(*at)) ++at;
  return at;
}

// The next newline, or `end`.
inline const char* line_end(const char* at, const char* end) {
  const void* found = std::memchr(at, '\n', end - at);
  return found == nullptr ? end : static_cast<const char*>(found);
}

inline const char* next_line(const char* at, const char* end) {
  at = line_end(at, end);
  return at == end ? end : at + 1;
}

// The start of the first line after `at` that does not begin with a space, or `end`.
const char* next_unindented_line(const char* at, const char* end);
// The start of the first line after `at` that begins with one of the two letters, or `end`.
const char* next_line_starting_with(const char* at, const char* end, char one, char other);

// Without blanks and newlines at either end.
inline std::string_view trim(std::string_view text) {
  const auto is_space = [](char letter) { return letter <= ' ' && (is_blank(letter) || letter == '\n'); };
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  return text;
}
// Removes the text up to and with the first `separator` from `rest`, and returns what stood before it.
std::string_view take_until(std::string_view& rest, char separator);

// Empty unless all of `text` is a number that fits.
template <class Number>
std::optional<Number> parse_number(std::string_view text, int base = 10) {
  Number value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

struct TextEdit {
  std::string_view old;  // a view into the text; an empty one marks where to insert
  std::string replacement;
};

// The same, with a replacement that is kept elsewhere.
struct Splice {
  std::string_view old, replacement;
};

// Appends `text` with the edits made. They do not overlap; those at one place are made in their order.
void apply_edits(std::string_view text, std::span<const TextEdit> edits, std::string& out);
void apply_edits(std::string_view text, std::span<const Splice> splices, std::string& out);

}  // namespace remir
