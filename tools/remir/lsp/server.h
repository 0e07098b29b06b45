#pragma once

#include <string_view>

#include "engine/session/exit.h"

namespace remir::lsp {

// Speaks the Language Server Protocol on stdin and stdout, until the editor says `exit` or goes away.
Exit serve(std::string_view version);

}  // namespace remir::lsp
