#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/diagnostic.h"

namespace remir {

struct InputFile {
  std::string path;
  std::string name;  // the path below the folder that was named; for a file that was named, its last part
};

// Each argument that is no folder, and for a folder the files below it that end in `extension`, sorted.
// No output may then overwrite them. A file that is reached under several names is listed once, unless
// `keep_aliases`. `warn`, or else stderr, is told what was passed over. Throws InputError if a folder cannot
// be read.
std::vector<InputFile> find_input_files(std::span<const std::string> arguments, std::string_view extension,
                                        bool keep_aliases = false,
                                        const std::function<void(const Diagnostic&)>& warn = nullptr);

}  // namespace remir
