#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

#include "engine/base/letters.h"
#include "engine/base/short_text.h"
#include "engine/base/source_file.h"
#include "engine/base/text.h"

namespace remir {

// These take one letter or many.
template <class T>
auto register_letters(T letters) {
  const T lower = letters | 0x20;
  return ((lower >= 'a') & (lower <= 'z')) | digit_letters(letters) | (letters == '_') | (letters == '-') |
         (letters == '$');
}
template <class T>
auto word_letters(T letters) {
  return register_letters(letters) | (letters == '.');
}
inline bool is_register_letter(char letter) { return register_letters<int>(letter) != 0; }
inline bool is_word_letter(char letter) { return word_letters<int>(letter) != 0; }

// The tokens of a body's lines. Nothing here passes a newline or the zeros after the file, so it needs no
// end.
class Scanner {
 public:
  Scanner(const SourceFile& file, const char* at) : at(at), file_(file) {}

  void skip_space() {
    if (*at == ' ') ++at;
    if ((*at <= ' ' && *at != '\n') || *at == '/') skip_more_space();
  }
  // These take what follows immediately.
  bool take(char letter) {
    if (*at != letter) return false;
    ++at;
    return true;
  }
  template <size_t kSize>
  bool take(const char (&text)[kSize]) {
    static_assert(kSize <= SourceFile::kPadding);
    if (std::memcmp(at, text, kSize - 1) != 0) return false;
    at += kSize - 1;
    return true;
  }
  std::string_view word() { return take_to(end_of_run(at, word_letters<Letters>)); }
  std::string_view register_name() { return take_to(end_of_run(at, register_letters<Letters>)); }
  // A word or a string, with its quotes.
  std::string_view name();
  // Decimal or `0x`; one above the signed range wraps.
  int64_t integer();
  uint32_t small_number() {
    // Up to eight digits are added up in pairs, fours and eights, with no branch on how many there are.
    const uint64_t digits = load_word<uint64_t>(at) ^ 0x3030303030303030;
    const int bits = std::countr_zero((digits | (digits + 0x0606060606060606)) & 0xf0f0f0f0f0f0f0f0) & ~7;
    if (bits == 0 || bits == 64) return long_small_number();
    at += bits / 8;
    const uint64_t pairs = ((digits << (64 - bits)) * (10 << 8 | 1)) >> 8 & 0x00ff00ff00ff00ff;
    const uint64_t fours = (pairs * (100 << 16 | 1)) >> 16 & 0x0000ffff0000ffff;
    return (fours * (uint64_t{10000} << 32 | 1)) >> 32;
  }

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
  [[noreturn]] void too_many(std::string_view where, size_t limit, std::string_view things) const;

  const char* at;

 private:
  std::string_view take_to(const char* end) { return {std::exchange(at, end), end}; }
  uint32_t long_small_number();
  void skip_more_space();
  void skip_string();

  const SourceFile& file_;
};

}  // namespace remir
