#include "dsl/prove/smt/guesses.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <set>
#include <utility>
#include <vector>

namespace remir::prove {

void guess_choices(Term term, std::span<const Term> choices, Term model, std::span<const Term> others,
                   std::unordered_map<Term, Term>& guesses) {
  const auto is_among = [](Term each, std::span<const Term> set) {
    return std::ranges::count(set, each) != 0;
  };
  // A hash of what a term computes that sees neither which choices it has, nor the order of any operands.
  std::unordered_map<Term, uint64_t> outlines;
  for (const Term each : terms_below(std::array{term, model})) {
    const bool is_leaf = each->arguments.empty() && !is_among(each, choices) && !is_among(each, others);
    uint64_t outline =
        is_leaf ? each->id : std::hash<const Primitive*>()(each->primitive) + each->shape.width;
    for (const Term argument : each->arguments) outline += outlines.at(argument);
    outline *= 0x9e3779b97f4a7c15;
    outlines[each] = outline ^ (outline >> 29);
  }
  std::set<std::pair<Term, Term>> seen;
  for (std::vector<std::pair<Term, Term>> open = {{term, model}}; !open.empty();) {
    const auto [own, other] = open.back();
    open.pop_back();
    if (own == other || !seen.emplace(own, other).second) continue;
    if (is_among(own, choices) && is_among(other, others) && own->shape == other->shape)
      guesses.emplace(own, other);
    std::vector<Term> partners = other->arguments;
    for (size_t i = 0; i < own->arguments.size() && own->arguments.size() == partners.size(); ++i) {
      const auto alike = std::find_if(partners.begin() + i, partners.end(), [&](Term partner) {
        return outlines.at(partner) == outlines.at(own->arguments[i]);
      });
      if (alike != partners.end()) std::swap(partners[i], *alike);
      open.emplace_back(own->arguments[i], partners[i]);
    }
  }
}

}  // namespace remir::prove
