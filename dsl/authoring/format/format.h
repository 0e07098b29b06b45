#pragma once

#include <string>

#include "engine/base/source_file.h"

namespace remir {

// The rule file laid out as docs/formatting.md says. Throws InputError if it has a syntax error, or if the
// new text would not parse to the same tree.
std::string format_rules(const SourceFile& file);

}  // namespace remir
