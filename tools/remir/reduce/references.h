#pragma once

#include <string_view>
#include <unordered_set>

// The names in IR and MIR text that start with a sign: `@f`, `%5`, `%stack.0`, `#1`, `!12`, `$vgpr0`.
namespace remir::reduce {

// The one that `text` starts with, quotes included; empty if there is none.
std::string_view reference_at(std::string_view text);
// Without what may follow a number: `%5.sub0` gives `%5`, and `%bb.1.entry` gives `%bb.1`.
std::string_view without_suffix(std::string_view reference);

// Calls `visit` with each, as a view into `text`.
template <class Visit>
void for_each_reference(std::string_view text, Visit visit) {
  for (size_t at = 0; at < text.size(); ++at) {
    const std::string_view reference = reference_at(text.substr(at));
    if (reference.empty()) continue;
    visit(reference);
    at += reference.size() - 1;
  }
}

using References = std::unordered_set<std::string_view>;
// Each without its suffix.
References references_in(std::string_view text);

}  // namespace remir::reduce
