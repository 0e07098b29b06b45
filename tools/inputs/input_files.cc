#include "tools/inputs/input_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "engine/base/diagnostic.h"

namespace remir {
namespace {

namespace fs = std::filesystem;

std::vector<InputFile> files_below(const fs::path& folder, std::string_view extension) {
  std::vector<InputFile> files;
  try {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
      std::error_code ignored;
      // A broken link is listed, so that it is reported. A pipe is not: it would wait for ever.
      if (entry.path().native().ends_with(extension) &&
          (entry.is_regular_file(ignored) || !entry.exists(ignored))) {
        files.push_back({entry.path(), entry.path().lexically_relative(folder)});
      }
    }
  } catch (const fs::filesystem_error& error) {
    throw InputError(fmt::format("cannot read a folder in {}: {}", folder.native(), error.code().message()));
  }
  std::ranges::sort(files, {}, &InputFile::path);
  return files;
}

}  // namespace

std::vector<InputFile> find_input_files(std::span<const std::string> arguments, std::string_view extension,
                                        bool keep_aliases) {
  std::vector<InputFile> files;
  std::set<std::string> seen;
  const auto add = [&](InputFile file) {
    std::error_code error;
    const fs::path real = keep_aliases ? fs::path() : fs::canonical(file.path, error);
    if (seen.insert(real.empty() ? file.path : real.native()).second) files.push_back(std::move(file));
  };
  for (const std::string& argument : arguments) {
    std::error_code ignored;
    if (argument != "-" && fs::is_directory(argument, ignored)) {
      std::ranges::for_each(files_below(argument, extension), add);
    } else {
      add({argument, fs::path(argument).filename()});
    }
  }
  return files;
}

}  // namespace remir
