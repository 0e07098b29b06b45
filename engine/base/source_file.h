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
  // So many zero bytes follow the text, which lets a scanner look ahead without a bounds check.
  static constexpr size_t kPadding = 128;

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
  // For an excerpt, whose lines are numbered as in the whole.
  void shift_lines(int64_t by) { line_shift_ = by; }
  // The whole line around `at`, without its ending.
  std::string_view line_at(const char* at) const;

  // Gives back the memory of these whole pages, if it can read them again when they are asked for.
  void release(size_t offset, size_t size) const;

  // For text that was put together from pieces of another file, which messages should name instead.
  struct Piece {
    size_t offset;              // where it starts here; what follows it up to the next piece was made up
    std::string_view original;  // in that file
  };
  void set_origin(const SourceFile& origin, std::vector<Piece> pieces);
  struct Place {
    const SourceFile* file;
    std::string_view where;
  };
  // `where` in the file that the user wrote.
  Place original(std::string_view where) const;

 private:
  std::string path_;
  std::string owned_;
  std::string_view text_;
  bool mapped_ = false;
  int64_t line_shift_ = 0;
  const SourceFile* origin_ = nullptr;
  std::vector<Piece> pieces_;
  mutable std::once_flag indexed_;
  mutable std::vector<uint64_t> lines_before_page_;
};

}  // namespace remir
