#include "tools/remir/lsp/shipped_copies.h"

#include "tools/library/remir.h"
#include "tools/remir/io/output_file.h"
#include "tools/remir/lsp/checked_file.h"

namespace remir::lsp {

std::string ShippedCopies::path_on_disk(const std::string& path) {
  if (!path.starts_with(kShippedFolder)) return path;
  if (!folder_) {
    folder_.emplace("remir-shipped");
    // All of them, since they import one another.
    for (const ShippedFile& shipped : built_in().files) {
      const std::filesystem::path copy = folder_->path() / shipped.path;
      if (std::filesystem::exists(copy)) continue;
      std::filesystem::create_directories(copy.parent_path());
      write_file(copy, shipped.text);
      std::filesystem::permissions(copy, std::filesystem::perms::owner_read);
    }
  }
  return folder_->path() / path.substr(kShippedFolder.size());
}

}  // namespace remir::lsp
