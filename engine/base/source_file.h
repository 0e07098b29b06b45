#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace remir {

struct Position {
  uint64_t line = 0;    // from 1
  uint64_t column = 0;  // from 1, in characters
};

// Text that stays in place, so that any view into it also names a place in it.
class SourceFile {
 public:
  // Maps `path`, or reads it if it is a pipe or "-". Throws InputError.
  static std::unique_ptr<SourceFile> open(const std::string& path);

  SourceFile(std::string path, std::string text);
  SourceFile(const SourceFile&) = delete;
  SourceFile& operator=(const SourceFile&) = delete;
  ~SourceFile();

  const std::string& path() const { return path_; }
  std::string_view text() const { return text_; }
  bool contains(const char* at) const { return at >= text_.data() && at <= text_.data() + text_.size(); }
  Position position(const char* at) const;
  // The whole line around `at`, without its ending.
  std::string_view line_at(const char* at) const;

 private:
  std::string path_;
  std::string owned_;
  std::string_view text_;
  bool mapped_ = false;
  mutable std::once_flag indexed_;
  mutable std::vector<uint64_t> lines_before_page_;
};

}  // namespace remir
