#include "dsl/target/name_pattern.h"

#include <algorithm>
#include <cctype>

namespace remir::describe {
namespace {

constexpr size_t kMaxAlternatives = 65536;

bool glob_matches(std::string_view glob, std::string_view name) {
  size_t star = glob.find('*');
  if (star == std::string_view::npos) return glob == name;
  if (!name.starts_with(glob.substr(0, star))) return false;
  name.remove_prefix(star);
  glob.remove_prefix(star + 1);
  for (star = glob.find('*'); star != std::string_view::npos; star = glob.find('*')) {
    const size_t found = name.find(glob.substr(0, star));
    if (found == std::string_view::npos) return false;
    name.remove_prefix(found + star);
    glob.remove_prefix(star + 1);
  }
  return name.ends_with(glob);
}

std::vector<std::string> alternatives(std::string_view text) {
  std::vector<std::string> all(1);
  for (const char letter : text) {
    if (letter == '|') {
      all.emplace_back();
    } else if (std::isspace(static_cast<unsigned char>(letter)) == 0) {
      all.back() += letter;
    }
  }
  return all;
}

}  // namespace

NamePattern::NamePattern(const Script& script, const Node& term) : globs_(1) {
  if (term.is(Syntax::kCall)) script.fail(term, "expected a name or a pattern");
  for (std::string_view rest = term.text; !rest.empty();) {
    const bool is_choice = rest.starts_with('[');
    const size_t end = std::min(rest.find(is_choice ? ']' : '['), rest.size());
    const std::vector<std::string> pieces =
        alternatives(is_choice ? rest.substr(1, end - 1) : rest.substr(0, end));
    rest.remove_prefix(std::min(rest.size(), end + (is_choice ? 1 : 0)));
    if (globs_.size() * pieces.size() > kMaxAlternatives) {
      script.fail(term, "the pattern has more than " + std::to_string(kMaxAlternatives) + " alternatives");
    }
    std::vector<std::string> longer;
    for (const std::string& start : globs_) {
      for (const std::string& piece : pieces) longer.push_back(start + piece);
    }
    globs_ = std::move(longer);
  }
}

bool NamePattern::matches(std::string_view name) const {
  return std::ranges::any_of(globs_, [&](const std::string& glob) { return glob_matches(glob, name); });
}

void NameList::sort() { std::ranges::sort(sorted_); }

void NameList::fail_unknown(const Node& term) const {
  std::vector<std::string_view> names;
  names.reserve(sorted_.size());
  for (const auto& entry : sorted_) names.push_back(entry.first);
  script_.fail(term, "no " + what_ + " matches '" + head(term) + "'" + did_you_mean(head(term), names));
}

std::vector<uint32_t> NameList::matching(const Node& term) const {
  std::vector<uint32_t> found;
  const NamePattern pattern(script_, term);
  for (const std::string& glob : pattern.globs()) {
    const std::string start = glob.substr(0, glob.find('*'));
    for (auto at = std::ranges::lower_bound(sorted_, std::pair(start, uint32_t{0}));
         at != sorted_.end() && at->first.starts_with(start); ++at) {
      if (glob_matches(glob, at->first)) found.push_back(at->second);
    }
  }
  if (found.empty()) fail_unknown(term);
  return found;
}

std::vector<uint32_t> NameList::select(Terms patterns) const {
  std::vector<bool> is_chosen(sorted_.size());
  bool adds = true;
  for (const Node& term : patterns) {
    if (term.text == "except") {
      adds = false;
    } else if (term.text != "none") {
      for (const uint32_t number : matching(term)) is_chosen[number] = adds;
    }
  }
  std::vector<uint32_t> chosen;
  for (uint32_t number = 0; number < is_chosen.size(); ++number) {
    if (is_chosen[number]) chosen.push_back(number);
  }
  return chosen;
}

int64_t NameList::find(std::string_view name) const {
  const auto at = std::ranges::lower_bound(sorted_, name, {},
                                           [](const auto& entry) { return std::string_view(entry.first); });
  return at != sorted_.end() && at->first == name ? int64_t{at->second} : -1;
}

uint32_t NameList::one(const Node& term) const {
  const int64_t number = find(term.text);
  if (number < 0) fail_unknown(term);
  return static_cast<uint32_t>(number);
}

}  // namespace remir::describe
