#include "tools/remir/io/input_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "tools/remir/io/console.h"
#include "tools/remir/io/output_guard.h"

namespace remir {
namespace {

namespace fs = std::filesystem;

// Adds to `passed_over` a message for each thing that might hold such files and is not looked into.
std::vector<InputFile> files_below(const fs::path& folder, std::string_view extension,
                                   std::set<std::string>& passed_over) {
  std::vector<InputFile> files;
  try {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
      std::error_code ignored;
      const std::string& path = entry.path().native();
      if (entry.is_directory(ignored)) {
        // It may lead anywhere, and --in-place would follow it.
        if (entry.is_symlink(ignored))
          passed_over.insert(
              fmt::format("{} is a link to a folder, and is searched only if it is named", path));
      } else if (path.ends_with(extension) && entry.is_other(ignored)) {
        // A pipe would wait for ever.
        passed_over.insert(fmt::format("{} is no regular file, and is read only if it is named", path));
      } else if (path.ends_with(extension)) {
        // A broken link too, so that it is reported.
        files.push_back({path, entry.path().lexically_relative(folder)});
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
                                        bool keep_aliases,
                                        const std::function<void(const Diagnostic&)>& warn) {
  std::vector<InputFile> files;
  std::set<std::string> seen;
  const auto add = [&](InputFile file) {
    std::error_code error;
    will_read(file.path);
    const fs::path real = keep_aliases ? fs::path() : fs::canonical(file.path, error);
    if (seen.insert(real.empty() ? file.path : real.native()).second) files.push_back(std::move(file));
  };
  std::set<std::string> passed_over;
  for (const std::string& argument : arguments) {
    std::error_code ignored;
    if (argument == "-" || !fs::is_directory(argument, ignored)) {
      add({argument, fs::path(argument).filename()});
      continue;
    }
    const std::vector<InputFile> below = files_below(argument, extension, passed_over);
    std::ranges::for_each(below, add);
    // If it is the only argument, the caller makes that an error.
    if (below.empty() && arguments.size() > 1)
      passed_over.insert(fmt::format("{} holds no {} file", argument, extension));
  }
  for (const std::string& message : passed_over)
    warn ? warn({Severity::kWarning, message}) : report({Severity::kWarning, message});
  return files;
}

}  // namespace remir
