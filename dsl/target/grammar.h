#pragma once

#include <vector>

#include "dsl/syntax/node.h"
#include "engine/base/source_file.h"

namespace remir::describe {

// Each statement is a node of kWords, then perhaps kProperties (after `:`) or kValue (after `=`), then
// perhaps a kBody of statements. A term is an kAtom or a kCall of an atom and terms. Throws InputError.
std::vector<Node> parse_statements(const SourceFile& file);

}  // namespace remir::describe
