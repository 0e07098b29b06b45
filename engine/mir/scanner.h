#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "engine/base/source_file.h"
#include "engine/base/text.h"

namespace remir {

// 1: may stand in a register's name; 2: in any other word.
inline constexpr std::array<uint8_t, 256> kLetterClasses = [] {
  std::array<uint8_t, 256> classes{};
  for (const char letter : std::string_view("0123456789_-$")) classes[letter] = 3;
  for (int letter = 'a'; letter <= 'z'; ++letter) classes[letter] = classes[letter - 'a' + 'A'] = 3;
  classes['.'] = 2;
  return classes;
}();

inline bool is_register_letter(char letter) {
  return (kLetterClasses[static_cast<uint8_t>(letter)] & 1) != 0;
}
inline bool is_word_letter(char letter) { return kLetterClasses[static_cast<uint8_t>(letter)] != 0; }

// The tokens of a body's lines. Nothing here passes a newline or the zeros after the file, so it needs no
// end.
class Scanner {
 public:
  Scanner(const SourceFile& file, const char* at) : at(at), file_(file) {}

  void skip_space() {
    if (*at == ' ') ++at;
    if (*at <= ' ' || *at == '/') skip_more_space();
  }
  // These take what follows immediately.
  bool take(char letter) { return *at == letter && (++at, true); }
  template <size_t kSize>
  bool take(const char (&text)[kSize]) {
    static_assert(kSize <= SourceFile::kPadding);
    return std::memcmp(at, text, kSize - 1) == 0 && (at += kSize - 1, true);
  }
  std::string_view word() { return run_of(is_word_letter); }
  std::string_view register_name() { return run_of(is_register_letter); }
  // A word or a string, with its quotes.
  std::string_view name();
  // Decimal or `0x`; one above the signed range wraps.
  int64_t integer();
  uint32_t small_number();

  bool at_line_end() const { return *at == '\n' || *at == ';' || (*at == '\0' && at == file_.text().end()); }
  // Whether no operand can start or go on here.
  bool at_operands_end() const {
    return at_line_end() || *at == '{' || *at == '}' || (*at == ':' && at[1] == ':');
  }
  // Skips space, then takes the letter or fails.
  void expect(char letter);
  // From an opening bracket past the one that closes it; returns what is inside.
  std::string_view brackets();
  // Up to a comma or the end of the operands, over brackets and strings, and over spaces if asked.
  std::string_view balanced(bool with_spaces);
  // From `start` to the end of the last token.
  std::string_view since(const char* start) const {
    const char* end = at;
    while (end > start && is_blank(end[-1])) --end;
    return {start, end};
  }

  [[noreturn]] void fail(std::string_view where, std::string message) const;
  [[noreturn]] void expected(std::string_view what) const;

  const char* at;

 private:
  template <class Predicate>
  std::string_view run_of(Predicate belongs) {
    const char* start = at;
    const char* end = at;
    while (belongs(*end)) ++end;
    at = end;
    return {start, end};
  }
  void skip_more_space();
  void skip_string();

  const SourceFile& file_;
};

}  // namespace remir
