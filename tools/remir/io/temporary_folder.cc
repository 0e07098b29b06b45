#include "tools/remir/io/temporary_folder.h"

#include <fmt/core.h>

#include <cstdlib>
#include <string>
#include <system_error>

#include "engine/base/diagnostic.h"

namespace remir {

TemporaryFolder::TemporaryFolder(std::string_view prefix) {
  std::string name =
      std::filesystem::absolute(std::filesystem::temp_directory_path()) / fmt::format("{}-XXXXXX", prefix);
  if (mkdtemp(name.data()) == nullptr)
    throw InputError(fmt::format("cannot make {}: {}", name, std::generic_category().message(errno)));
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace remir
