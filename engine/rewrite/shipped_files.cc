#include "engine/rewrite/shipped_files.h"

#include <string>
#include <vector>

namespace remir {
namespace {

std::vector<ShippedFile>& registry() {
  static std::vector<ShippedFile> files;
  return files;
}

}  // namespace

std::span<const ShippedFile> shipped_files() { return registry(); }

const ShippedFile* file_of_pass(std::string_view pass) {
  const std::string spaced = " " + std::string(pass) + " ";
  for (const ShippedFile& file : registry()) {
    if ((" " + std::string(file.passes)).find(spaced) != std::string::npos) return &file;
  }
  return nullptr;
}

ShippedFileRegistration::ShippedFileRegistration(std::span<const ShippedFile> files) {
  registry().insert(registry().end(), files.begin(), files.end());
}

}  // namespace remir
