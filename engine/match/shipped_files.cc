#include "engine/match/shipped_files.h"

#include <string>
#include <vector>

namespace remir {
namespace {

std::vector<ShippedFile>& all_files() {
  static std::vector<ShippedFile> files;
  return files;
}

}  // namespace

std::span<const ShippedFile> shipped_files() { return all_files(); }

const ShippedFile* file_of_pass(std::string_view pass) {
  const std::string spaced = " " + std::string(pass) + " ";
  for (const ShippedFile& file : all_files()) {
    if ((" " + std::string(file.passes)).find(spaced) != std::string::npos) return &file;
  }
  return nullptr;
}

ShippedFileRegistration::ShippedFileRegistration(std::span<const ShippedFile> files) {
  all_files().insert(all_files().end(), files.begin(), files.end());
}

}  // namespace remir
