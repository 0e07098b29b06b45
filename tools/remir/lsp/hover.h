#pragma once

#include <optional>

#include "tools/remir/lsp/checked_file.h"

namespace remir::lsp {

// What `remir describe` says of the word at that place, or else its definition's first line and doc comment.
std::optional<protocol::Hover> hover(const CheckedFile& file, const char* place);

}  // namespace remir::lsp
