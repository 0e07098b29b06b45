#include "engine/mir/scanner.h"

#include <fmt/core.h>

#include <charconv>

#include "engine/base/diagnostic.h"

namespace remir {
namespace {

bool stops(char letter) { return letter == '\n' || letter == '\0'; }

// Most of the letters that neither open nor close anything.
Letters within_brackets(Letters letters) {
  return word_letters(letters) | (letters == ' ') | (letters == '%') | (letters == ',');
}

}  // namespace

void Scanner::skip_more_space() {
  while (true) {
    while (is_blank(*at)) ++at;
    const char* start = at;
    if (!take("/*")) return;
    for (; !take("*/"); ++at) {
      if (stops(*at)) fail({start, 2}, "this comment is never closed");
    }
  }
}

void Scanner::skip_string() {
  const char* start = at;
  for (++at; !take('"'); ++at) {
    if (stops(*at)) fail({start, 1}, "this string is never closed");
  }
}

std::string_view Scanner::name() {
  const char* start = at;
  if (*at == '"') {
    skip_string();
  } else if (word().empty()) {
    expected("a name");
  }
  return {start, at};
}

int64_t Scanner::integer() {
  const char* start = at;
  const bool is_negative = take('-');
  const bool is_hex = take("0x");
  const char* last = file_.text().end();
  uint64_t value = 0;
  const auto [end, error] = is_hex ? std::from_chars(at, last, value, 16) : std::from_chars(at, last, value);
  if (end == at) expected("a number");
  at = end;
  if (error != std::errc() || (is_negative && value > uint64_t{1} << 63))
    fail({start, at}, "this number needs more than 64 bits");
  return static_cast<int64_t>(is_negative ? -value : value);
}

uint32_t Scanner::long_small_number() {
  const char* start = at;
  uint64_t value = 0;
  for (; is_digit(*at); ++at) {
    value = value * 10 + (*at - '0');
    if (value > UINT32_MAX) fail({start, at + 1}, "this number needs more than 32 bits");
  }
  if (at == start) expected("a number");
  return value;
}

void Scanner::expect(char letter) {
  skip_space();
  if (!take(letter)) expected(fmt::format("'{}'", letter));
}

std::string_view Scanner::brackets() {
  const char* start = at;
  size_t depth = 0;
  do {
    if (stops(*at)) fail({start, 1}, "this bracket is never closed");
    if (*at == '"') {
      skip_string();
      continue;
    }
    if (*at == '(' || *at == '<' || *at == '{') ++depth;
    if (*at == ')' || *at == '>' || *at == '}') --depth;
    ++at;
    if (depth != 0) at = end_of_run(at, within_brackets);
  } while (depth != 0);
  return trim({start + 1, at - 1});
}

std::string_view Scanner::balanced(bool with_spaces) {
  const char* start = at;
  while (*at != ',' && *at != '\0' && !at_operands_end() && (with_spaces || !is_blank(*at))) {
    if (*at == '"') {
      skip_string();
    } else if (*at == '(' || *at == '<' || (take('!') && *at == '{')) {
      brackets();
    } else if (!stops(*at) && *at != '"' && *at != ',') {
      ++at;
    }
  }
  return since(start);
}

void Scanner::fail(std::string_view where, std::string message) const {
  const char* end = file_.text().end();
  if (file_.contains(where.begin()) && line_end(where.begin(), end) == end) {
    message += "; the file ends within this line, so it may be cut off";
  }
  throw InputError(file_, where, std::move(message));
}

void Scanner::too_many(std::string_view where, size_t limit, std::string_view things) const {
  fail(where, fmt::format("a function may have at most {} {}", limit, things));
}

void Scanner::expected(std::string_view what) const {
  const char* end = at;
  while (is_word_letter(*end) || *end == '%') ++end;
  std::string_view found;
  if (end == at && (*at & 0x80) != 0)
    found = at[0] == '\xc2' && at[1] == '\xa0' ? ", not a no-break space" : ", not a character outside ASCII";
  if (*at == '\x1b') found = ", not a terminal's colour code";
  if (*at == '\0' && !at_line_end()) found = ", not a zero byte";
  fail({at, end}, fmt::format("expected {}{}", what, found));
}

}  // namespace remir
