#include "engine/base/source_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <system_error>

#include "engine/base/diagnostic.h"
#include "engine/base/files_read.h"

namespace remir {
namespace {

constexpr size_t kPage = 4096;
constexpr off_t kMostMappedAtOnce = 64 << 20;

[[noreturn]] void cannot_read(const std::string& path) {
  throw InputError(fmt::format("cannot read {}: {}", path, std::generic_category().message(errno)));
}

struct Descriptor {
  int number;
  ~Descriptor() { close(number); }
};

}  // namespace

std::unique_ptr<SourceFile> SourceFile::open(const std::string& path) {
  const bool is_stdin = path == "-";
  const Descriptor input{is_stdin ? dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  struct stat status{};
  if (input.number < 0 || fstat(input.number, &status) != 0) cannot_read(path);

  auto file = std::make_unique<SourceFile>(is_stdin ? "<stdin>" : path, "");
  add_file_read(status, file->path());
  if (!is_stdin && S_ISREG(status.st_mode) && status.st_size > 0) {
    // The file is mapped over zeros, so the padding is there even if it fills its last page.
    void* bytes = mmap(nullptr, status.st_size + kPadding, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (bytes == MAP_FAILED) cannot_read(path);
    file->text_ = {static_cast<const char*>(bytes), static_cast<size_t>(status.st_size)};
    file->mapped_ = true;
    const int when = status.st_size <= kMostMappedAtOnce ? MAP_POPULATE : 0;
    if (mmap(bytes, status.st_size, PROT_READ, MAP_PRIVATE | MAP_FIXED | when, input.number, 0) ==
        MAP_FAILED) {
      cannot_read(path);
    }
    return file;
  }
  std::string text;
  std::array<char, 16 * kPage> buffer{};
  while (const ssize_t count = read(input.number, buffer.data(), buffer.size())) {
    if (count < 0) cannot_read(path);
    text.append(buffer.data(), count);
  }
  return std::make_unique<SourceFile>(file->path(), std::move(text));
}

SourceFile::SourceFile(std::string path, std::string text) : path_(std::move(path)), owned_(std::move(text)) {
  owned_.append(kPadding, '\0');
  text_ = std::string_view(owned_).substr(0, owned_.size() - kPadding);
}

SourceFile::~SourceFile() {
  if (mapped_) munmap(const_cast<char*>(text_.data()), text_.size() + kPadding);
}

void SourceFile::release(size_t offset, size_t size) const {
  if (mapped_) madvise(const_cast<char*>(text_.data()) + offset, size, MADV_DONTNEED);
}

Position SourceFile::position(const char* at) const {
  std::call_once(indexed_, [this] {
    uint64_t lines = 0;
    for (size_t start = 0; start <= text_.size(); start += kPage) {
      lines_before_page_.push_back(lines);
      lines += std::ranges::count(text_.substr(start, kPage), '\n');
    }
  });
  const size_t page = (at - text_.data()) / kPage;
  const auto starts_character = [](char byte) { return (byte & 0xc0) != 0x80; };
  const auto line =
      static_cast<int64_t>(lines_before_page_[page]) + std::count(text_.data() + page * kPage, at, '\n') + 1;
  return {static_cast<uint64_t>(std::max<int64_t>(line + line_shift_, 1)),
          static_cast<uint64_t>(std::count_if(std::min(line_at(at).begin(), at), at, starts_character)) + 1};
}

std::string_view SourceFile::line_at(const char* at) const {
  const size_t offset = at - text_.data();
  const size_t start = offset == 0 ? 0 : text_.rfind('\n', offset - 1) + 1;
  std::string_view line = text_.substr(start, text_.find('\n', offset) - start);
  if (line.ends_with('\r')) line.remove_suffix(1);
  if (start == 0 && line.starts_with("\xef\xbb\xbf")) line.remove_prefix(3);
  return line;
}

void SourceFile::set_origin(const SourceFile& origin, std::vector<Piece> pieces) {
  origin_ = &origin;
  pieces_ = std::move(pieces);
}

SourceFile::Place SourceFile::original(std::string_view where) const {
  if (pieces_.empty() || !contains(where.begin())) return {this, where};
  const size_t offset = where.begin() - text_.data();
  const auto after = std::ranges::upper_bound(pieces_, offset, {}, &Piece::offset);
  if (after == pieces_.begin()) return {origin_, after->original.substr(0, 0)};
  const Piece& piece = after[-1];
  return {origin_,
          piece.original.substr(std::min(offset - piece.offset, piece.original.size()), where.size())};
}

}  // namespace remir
