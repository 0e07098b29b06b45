#pragma once

#include <vector>

#include "dsl/rules/library.h"

// A `table` and its uses. Both throw InputError.
namespace remir {

// Fills `definition`, which the result views.
CheckedTable check_table(Library& library, const Definition& item, TableDefinition& definition);
Typed look_up(const Place& place, const CheckedTable& table, std::vector<Typed>& keys);

}  // namespace remir
