#pragma once

#include <vector>

#include "dsl/syntax/node.h"
#include "engine/base/source_file.h"

namespace remir {

// The items of a file of meanings. Throws InputError.
//   "fn"        see dsl/syntax/expression.h
//   "named"     name, list
//   "suffixes"  names…
//   "ignored"   names…
//   "meaning"   marks…, "opcodes", "operands" if named by position, "for"…, "body"
// A body holds "bind" (name, value), "assign" (place, value) and "effect" (call); the last two may end in
// "when" (condition).
std::vector<Node> parse_meaning_file(const SourceFile& file);

}  // namespace remir
