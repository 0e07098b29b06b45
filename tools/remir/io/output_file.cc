#include "tools/remir/io/output_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <system_error>
#include <tuple>
#include <utility>

#include "engine/base/diagnostic.h"

namespace remir {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannot_write(std::string_view name) {
  throw InputError(fmt::format("cannot write {}: {}", name, std::generic_category().message(errno)));
}

// Calls `create` with hidden names beside `destination` until one is free. Empty if it fails otherwise.
template <class Create>
std::string create_beside(const fs::path& destination, Create create) {
  static std::atomic<unsigned> serial = 0;
  do {
    std::string name = destination.parent_path() / fmt::format(".remir-{}-{}.tmp", getpid(), serial++);
    if (create(name.c_str()) >= 0) return name;
  } while (errno == EEXIST);
  return "";
}

}  // namespace

OutputFile::OutputFile(std::string path, Content content) : path_(std::move(path)) {
  guard_output(path_, content);
  // Opening it anew would start at the beginning of a log that the shell appends to.
  if (const std::optional<int> open_already = descriptor_named(path_)) {
    if (path_ == "-") path_ = "the standard output";
    descriptor_ = dup(*open_already);
    if (descriptor_ < 0) cannot_write(path_);
    return;
  }
  struct stat status{};
  const bool exists = stat(path_.c_str(), &status) == 0;
  if (!exists && errno != ENOENT) cannot_write(path_);
  if (exists && !S_ISREG(status.st_mode)) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor_ < 0) cannot_write(path_);
    return;
  }
  // Renaming needs no permission on the file, and root needs none at all.
  if (exists && ((status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0 || access(path_.c_str(), W_OK) != 0))
    throw InputError(fmt::format("cannot write {}: it is read-only", path_));
  destination_ = follow_links(path_);
  open_scratch();
  if (!exists) return;
  // Only root may give a file away, and some file systems have no permissions: both are best efforts.
  std::ignore = fchown(descriptor_, status.st_uid, -1);
  std::ignore = fchown(descriptor_, -1, status.st_gid);
  fchmod(descriptor_, status.st_mode & ALLPERMS);
}

// A file without a name leaves nothing behind even after SIGKILL, but NFS and others have none.
void OutputFile::open_scratch() {
  const fs::path folder = fs::path(destination_).parent_path() / ".";
  descriptor_ = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, DEFFILEMODE);
  if (descriptor_ >= 0) return;
  scratch_ = create_beside(destination_, [this](const char* name) {
    return descriptor_ = open(name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, DEFFILEMODE);
  });
  if (scratch_.empty()) cannot_write(path_);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!scratch_.empty()) unlink(scratch_.c_str());
}

void OutputFile::write(std::string_view text) { write_fully(descriptor_, text, path_); }

void OutputFile::commit() {
  if (!destination_.empty() && scratch_.empty()) {
    const std::string unnamed = fmt::format("/proc/self/fd/{}", descriptor_);
    scratch_ = create_beside(destination_, [&](const char* name) {
      return linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW);
    });
    if (scratch_.empty()) cannot_write(path_);
  }
  if (close(std::exchange(descriptor_, -1)) != 0) cannot_write(path_);
  if (!destination_.empty() && std::rename(scratch_.c_str(), destination_.c_str()) != 0) cannot_write(path_);
  scratch_.clear();
}

void write_file(const std::string& path, std::string_view text, Content content) {
  OutputFile file(path, content);
  file.write(text);
  file.commit();
}

void write_fully(int descriptor, std::string_view text, std::string_view name) {
  while (!text.empty()) {
    const ssize_t count = ::write(descriptor, text.data(), text.size());
    if (count < 0 && errno != EINTR) cannot_write(name);
    if (count > 0) text.remove_prefix(count);
  }
}

}  // namespace remir
