#pragma once

#include "tools/remir/lsp/checked_file.h"

namespace remir::lsp {

// What may stand at that place of the file's text.
protocol::CompletionList complete(const CheckedFile& file, const char* place);

}  // namespace remir::lsp
