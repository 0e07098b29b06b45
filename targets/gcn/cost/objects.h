#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/base/source_file.h"
#include "targets/gcn/cost/cost.h"

namespace remir::gcn {

inline bool is_object(std::string_view bytes) { return bytes.starts_with("\177ELF"); }

// Of each function of an object or a linked code object, by name, in the order of the code. Throws
// InputError.
std::vector<std::pair<std::string, Cost>> costs_in_object(const SourceFile& file);

}  // namespace remir::gcn
