#pragma once

#include <optional>
#include <string>

#include "tools/remir/io/temporary_folder.h"

namespace remir::lsp {

// The shipped rules are inside the program, and an editor opens only files. These are read-only.
class ShippedCopies {
 public:
  // Any other path stays as it is. Throws InputError.
  std::string path_on_disk(const std::string& path);

 private:
  std::optional<TemporaryFolder> folder_;
};

}  // namespace remir::lsp
