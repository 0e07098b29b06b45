#pragma once

#include <vector>

#include "dsl/syntax/node.h"
#include "engine/base/source_file.h"

namespace remir::describe {

// Each statement is a node of "words", then perhaps "properties" (after `:`) or "value" (after `=`), then
// perhaps a "body" of statements. A term is an "atom" or a "call" of an atom and terms. Throws InputError.
std::vector<Node> parse_statements(const SourceFile& file);

}  // namespace remir::describe
