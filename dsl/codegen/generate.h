#pragma once

#include <span>
#include <string>

#include "dsl/rules/program.h"
#include "engine/rewrite/shipped_files.h"

namespace remir {

// A C++ file that registers the passes of the program's first file. It needs //engine/rewrite alone.
std::string generate_passes(const Program& program);

// A C++ file that registers the files' text.
std::string generate_shipped_files(std::span<const ShippedFile> files);

}  // namespace remir
