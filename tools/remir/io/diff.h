#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace remir {

// Whole lines of the old text, maybe none, and those that take their place.
struct LineEdit {
  std::string_view removed;
  std::string added;
};

// In order, with views into `before`. Takes linear time, so it is not always the shortest script.
std::vector<LineEdit> line_edits(std::string_view before, std::string_view after);

// The `@@` hunks of a unified diff, coloured if `colour`. The edits are in order and view into `before`.
std::string diff_hunks(std::string_view before, std::span<const LineEdit> edits, bool colour);
// Empty if the texts are the same.
std::string diff_hunks(std::string_view before, std::string_view after, bool colour);
// The `---` and `+++` lines with which `git apply` takes hunks for `path`.
std::string diff_header(std::string_view path, bool colour);

}  // namespace remir
