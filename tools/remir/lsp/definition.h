#pragma once

#include <optional>

#include "tools/remir/lsp/checked_file.h"
#include "tools/remir/lsp/surroundings.h"

namespace remir::lsp {

// Where a name is defined. The views last as long as the checked file.
struct Origin {
  std::string path;       // starts with kShippedFolder for a file that is built in
  std::string_view text;  // of that file
  std::string_view name;  // in that text
  const NamedItem* item = nullptr;
};

// Of the focus, if a rule file defines it.
std::optional<Origin> find_origin(const CheckedFile& file, const Surroundings& around);

}  // namespace remir::lsp
