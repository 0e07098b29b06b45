#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/remir/mine/draft.h"

// Trees and drafts in the rule language.
namespace remir::mine {

std::string input_name(size_t index);
std::string node_name(const Shape& shape, size_t index);
// What a clause calls its line.
std::string node_label(const Shape& shape, size_t index);
std::string constant_text(uint64_t value, unsigned bits);

// For `remir match`. An empty constant stands for any.
std::string search_pattern(const Shape& shape, const std::vector<std::optional<uint64_t>>& constants);

// Such as `and_of_lshrrev_to_bfe`.
std::string name_for(const Draft& draft);
// Those of its clauses, made to differ.
std::vector<std::string> labels_of(const Draft& draft);
std::string rule_text(const Draft& draft, std::string_view name);

}  // namespace remir::mine
