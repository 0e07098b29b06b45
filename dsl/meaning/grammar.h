#pragma once

#include <vector>

#include "dsl/syntax/node.h"
#include "engine/base/source_file.h"

namespace remir {

// The items of a file of meanings. Throws InputError.
//   kFn        see dsl/syntax/expression.h
//   kNamed     name, list
//   kSuffixes  names…
//   kIgnored   names…
//   kMeaning   marks…, kOpcodes, kOperands if named by position, kFor…, kBody
// A body holds kBind (name, value), kAssign (place, value) and kEffect (call); the last two may end in
// kWhen (condition).
std::vector<Node> parse_meaning_file(const SourceFile& file);

}  // namespace remir
