#include "engine/base/files_read.h"

#include <map>
#include <mutex>
#include <utility>

namespace remir {
namespace {

struct FilesRead {
  std::mutex mutex;
  std::map<std::pair<dev_t, ino_t>, std::string> names;
};

FilesRead& files_read() {
  static FilesRead files;
  return files;
}

}  // namespace

void add_file_read(const struct stat& file, const std::string& name) {
  // Writing to a terminal or a socket changes nothing that is read from it.
  if (S_ISCHR(file.st_mode) || S_ISSOCK(file.st_mode)) return;
  FilesRead& files = files_read();
  const std::scoped_lock lock(files.mutex);
  files.names.try_emplace({file.st_dev, file.st_ino}, name);
}

std::optional<std::string> name_of_file_read(const struct stat& file) {
  FilesRead& files = files_read();
  const std::scoped_lock lock(files.mutex);
  const auto found = files.names.find({file.st_dev, file.st_ino});
  return found == files.names.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace remir
