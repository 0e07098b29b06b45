#include "tools/remir/io/output_guard.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "engine/base/diagnostic.h"
#include "engine/base/files_read.h"
#include "engine/base/text.h"

namespace remir {
namespace {

namespace fs = std::filesystem;

constexpr int kMostLinks = 40;  // as in Linux

// Absolute, without links and without a final slash.
fs::path real_path(const fs::path& path) {
  std::error_code ignored;
  const fs::path real = fs::weakly_canonical(fs::current_path(ignored) / path, ignored);
  return real.has_filename() ? real : real.parent_path();
}

bool is_descriptor(const fs::path& path) {
  std::error_code ignored;
  return path.has_parent_path() && fs::equivalent(path.parent_path(), "/proc/self/fd", ignored);
}

// What users write or keep, as told by the ending; empty for any other file.
std::string_view kind_to_keep(const fs::path& path, Content content) {
  const fs::path ending = path.extension();
  if (ending == ".rules") return "a rule file";
  if (ending == ".target") return "a target description";
  return ending == ".mir" && content != Content::kMir ? "a MIR file" : "";
}

}  // namespace

void will_read(const std::string& path) {
  struct stat status{};
  if (path != "-" && stat(path.c_str(), &status) == 0) add_file_read(status, path);
}

void guard_output(const std::string& path, Content content) {
  struct stat status{};
  const bool is_stdout = path == "-";
  if (content == Content::kEdit) return;
  if ((is_stdout ? fstat(STDOUT_FILENO, &status) : stat(path.c_str(), &status)) != 0) return;
  if (const std::optional<std::string> input = name_of_file_read(status); input && !S_ISDIR(status.st_mode)) {
    throw InputError(fmt::format("writing {} would overwrite its input, {}{}",
                                 is_stdout ? "the standard output" : path, *input,
                                 content == Content::kMir ? "; only --in-place does that" : ""));
  }
  if (!S_ISREG(status.st_mode) || descriptor_named(path)) return;
  for (const fs::path& name : {fs::path(path), follow_links(path)}) {
    if (const std::string_view kind = kind_to_keep(name, content); !kind.empty()) {
      throw InputError(fmt::format("refusing to overwrite {}, which is {}; is the output's name missing?",
                                   name.native(), kind));
    }
  }
}

void guard_output_folder(const fs::path& output, const fs::path& input) {
  const fs::path inner = real_path(output);
  const fs::path outer = real_path(input);
  if (outer.empty() || std::ranges::mismatch(outer, inner).in1 != outer.end()) return;
  throw InputError(fmt::format("the output folder {} is inside the input folder {}; name one outside it",
                               output.native(), input.native()));
}

fs::path follow_links(fs::path path) {
  std::error_code ignored;
  for (int left = kMostLinks; left > 0 && fs::is_symlink(path, ignored) && !is_descriptor(path); --left)
    path = path.parent_path() / fs::read_symlink(path, ignored);
  return path;
}

std::optional<int> descriptor_named(const std::string& path) {
  if (path == "-") return STDOUT_FILENO;
  const fs::path end = follow_links(path);
  return is_descriptor(end) ? parse_number<int>(end.filename().native()) : std::nullopt;
}

}  // namespace remir
