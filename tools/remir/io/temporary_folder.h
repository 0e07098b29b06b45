#pragma once

#include <filesystem>
#include <string_view>

namespace remir {

// A new folder under TMPDIR, which goes with all that it holds.
class TemporaryFolder {
 public:
  // Throws InputError.
  explicit TemporaryFolder(std::string_view prefix);
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  // Absolute.
  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace remir
