#pragma once

#include <memory>
#include <vector>

#include "dsl/rules/library.h"

namespace remir {

// The members of a kRule node's family. What is wrong with it is added to `errors`.
std::vector<std::unique_ptr<Rule>> check_rule(Library& library, const Definition& item,
                                              const Node* file_clause, std::vector<Diagnostic>& errors);

}  // namespace remir
