#pragma once

#include <vector>

#include "engine/emulate/machine.h"

namespace remir::generic {

// The meanings of the G_ opcodes. A target's own files follow them.
std::vector<MeaningFile> meaning_files();

// Those, and then a target's own.
inline std::vector<MeaningFile> meaning_files_and(const std::vector<MeaningFile>& own) {
  std::vector<MeaningFile> files = meaning_files();
  files.insert(files.end(), own.begin(), own.end());
  return files;
}

}  // namespace remir::generic
