#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace remir {

struct InputFile {
  std::string path;
  std::string name;  // the path below the folder that was named; for a file that was named, its last part
};

// Each argument that is no folder, and for a folder the files below it that end in `extension`, sorted.
// A file that is reached under several names is listed once, unless `keep_aliases`. Throws InputError if a
// folder cannot be read.
std::vector<InputFile> find_input_files(std::span<const std::string> arguments, std::string_view extension,
                                        bool keep_aliases = false);

}  // namespace remir
