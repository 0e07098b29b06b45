#pragma once

#include <vector>

#include "tools/remir/mine/draft.h"

namespace remir::mine {

// The rule for just these constants and known bits.
Draft literal_draft(const Tree& tree, const Code& replacement);
// A few rules that take this tree among others and that no trial has shown wrong, the most general first.
std::vector<Draft> general_drafts(const Tree& tree, const Code& replacement);

// A clause for each flag and each bit of the float mode that the tree has.
std::vector<WhereClause> float_clauses(const Shape& shape);
// Adds the clauses without which the rule is right, but may gain nothing.
void ask_for_gain(Draft& draft);

}  // namespace remir::mine
