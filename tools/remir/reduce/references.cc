#include "tools/remir/reduce/references.h"

#include <algorithm>

#include "engine/base/text.h"
#include "engine/mir/scanner.h"

namespace remir::reduce {

std::string_view reference_at(std::string_view text) {
  if (text.size() < 2 || std::string_view("@%#!$").find(text[0]) == std::string_view::npos) return {};
  const char* end = std::find_if_not(text.begin() + 1, text.end(), is_word_letter);
  if (end != text.end() && *end == '"' && (end == text.begin() + 1 || end[-1] == '.')) {
    const char* close =
        std::find_if(end + 1, text.end(), [](char letter) { return letter == '"' || letter == '\n'; });
    if (close != text.end() && *close == '"') end = close + 1;
  }
  return end == text.begin() + 1 ? std::string_view() : std::string_view(text.begin(), end);
}

std::string_view without_suffix(std::string_view reference) {
  if (!reference.starts_with('%')) return reference;
  const auto ends_number = [](char letter, char next) { return is_digit(letter) && next == '.'; };
  const char* last = std::ranges::adjacent_find(reference, ends_number);
  return last == reference.end() ? reference : std::string_view(reference.begin(), last + 1);
}

References references_in(std::string_view text) {
  References references;
  for_each_reference(text, [&](std::string_view each) { references.insert(without_suffix(each)); });
  return references;
}

}  // namespace remir::reduce
