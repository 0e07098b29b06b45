#pragma once

#include <span>
#include <string>

#include "dsl/ir/program.h"
#include "engine/match/pass.h"

namespace remir {

struct LibraryFile {
  ShippedFile shipped;               // without a path, the text is not built in
  const Program* program = nullptr;  // loaded from it; null if its passes are not built in
};

// A C++ file whose `void remir::FUNCTION(Registry&)` adds the files and their passes. It needs
// //engine/strategy alone.
std::string generate_library(std::string_view function, std::span<const LibraryFile> files);

// The same for rules that compile to the same code, in whichever file and program they were loaded.
uint32_t fingerprint_of(const Rule& rule);

}  // namespace remir
