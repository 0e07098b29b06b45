#pragma once

#include <span>
#include <string>

#include "dsl/ir/program.h"
#include "engine/match/shipped_files.h"

namespace remir {

// A C++ file that registers the passes of the program's first file. It needs //engine/strategy alone.
std::string generate_passes(const Program& program);

// A C++ file that registers the files' text.
std::string generate_shipped_files(std::span<const ShippedFile> files);

}  // namespace remir
