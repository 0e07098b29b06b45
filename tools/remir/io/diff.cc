#include "tools/remir/io/diff.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <dtl/dtl.hpp>
#include <iterator>
#include <unordered_set>

#include "tools/remir/io/console.h"

namespace remir {
namespace {

constexpr int kContext = 3;
// The differ is quadratic in the number of edits, so it sees only a window of lines at a time.
constexpr size_t kFirstWindow = 32;
constexpr size_t kLastWindow = 1024;

using Lines = std::vector<std::string_view>;

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
  text.remove_prefix(line.size());
  return line;
}

Lines first_lines(std::string_view text, size_t count) {
  Lines lines;
  while (!text.empty() && lines.size() < count) lines.push_back(take_line(text));
  return lines;
}

// Those of `lines` that `others` has too.
Lines shared_lines(const Lines& lines, const Lines& others) {
  const std::unordered_set<std::string_view> known(others.begin(), others.end());
  Lines shared;
  std::ranges::copy_if(lines, std::back_inserter(shared),
                       [&](std::string_view line) { return known.contains(line); });
  return shared;
}

// The differ is spared the lines that only one side has, which are most of the edits.
std::vector<dtl::edit_t> steps_between(const Lines& old_lines, const Lines& new_lines) {
  dtl::Diff<std::string_view> differ(shared_lines(old_lines, new_lines), shared_lines(new_lines, old_lines));
  differ.compose();
  std::vector<dtl::edit_t> steps;
  auto old_line = old_lines.begin();
  auto new_line = new_lines.begin();
  for (const std::string_view common : differ.getLcsVec()) {
    for (; *old_line != common; ++old_line) steps.push_back(dtl::SES_DELETE);
    for (; *new_line != common; ++new_line) steps.push_back(dtl::SES_ADD);
    steps.push_back(dtl::SES_COMMON);
    ++old_line;
    ++new_line;
  }
  steps.insert(steps.end(), old_lines.end() - old_line, dtl::SES_DELETE);
  steps.insert(steps.end(), new_lines.end() - new_line, dtl::SES_ADD);
  return steps;
}

// The steps that turn the start of `before` into the start of `after`; never none, unless both are empty.
std::vector<dtl::edit_t> next_steps(std::string_view before, std::string_view after) {
  for (size_t window = kFirstWindow;; window *= 2) {
    const Lines old_lines = first_lines(before, window);
    const Lines new_lines = first_lines(after, window);
    std::vector<dtl::edit_t> steps = steps_between(old_lines, new_lines);
    if (old_lines.size() < window && new_lines.size() < window) return steps;

    const auto common = static_cast<size_t>(std::ranges::count(steps, dtl::SES_COMMON));
    if (common < window / 4 && window < kLastWindow) continue;
    // What follows the last common line may only be the window's edge.
    while (common >= window / 4 && steps.back() != dtl::SES_COMMON) steps.pop_back();
    return steps;
  }
}

void skip_common_lines(std::string_view& before, std::string_view& after) {
  const size_t same = std::ranges::mismatch(before, after).in1 - before.begin();
  const size_t whole_lines = before.substr(0, same).rfind('\n') + 1;
  before.remove_prefix(whole_lines);
  after.remove_prefix(whole_lines);
}

size_t lines_back(std::string_view text, size_t offset, int lines) {
  for (; lines > 0 && offset > 0; --lines) offset = text.substr(0, offset - 1).rfind('\n') + 1;
  return offset;
}

size_t lines_on(std::string_view text, size_t offset, int lines) {
  std::string_view rest = text.substr(offset);
  for (; lines > 0; --lines) take_line(rest);
  return text.size() - rest.size();
}

struct Hunk {
  void add(char mark, std::string_view lines) {
    while (!lines.empty()) {
      std::string_view line = take_line(lines);
      const bool ends = line.ends_with('\n');
      line.remove_suffix(ends ? 1 : 0);
      const std::string marked = mark + std::string(line);
      text += colour && mark != ' ' ? in_colour(mark == '-' ? Colour::kRed : Colour::kGreen, marked) : marked;
      text += ends ? "\n" : "\n\\ No newline at end of file\n";
      old_lines += mark != '+' ? 1 : 0;
      new_lines += mark != '-' ? 1 : 0;
    }
  }

  bool colour;
  std::string text;
  int64_t old_lines = 0;
  int64_t new_lines = 0;
};

// As git writes a name: in C's quotes if it needs them, and ended by a tab if it has a space.
std::string quoted_name(std::string_view name) {
  std::string quoted;
  for (const char letter : name) {
    const bool is_plain = static_cast<unsigned char>(letter) >= ' ' && letter != '"' && letter != '\\';
    quoted += is_plain ? std::string(1, letter) : fmt::format("\\{:03o}", static_cast<int>(letter));
  }
  if (quoted != name) return '"' + quoted + '"';
  return quoted.find(' ') == std::string::npos ? quoted : quoted + '\t';
}

}  // namespace

std::vector<LineEdit> line_edits(std::string_view before, std::string_view after) {
  std::vector<LineEdit> edits;
  for (skip_common_lines(before, after); !before.empty() || !after.empty();
       skip_common_lines(before, after)) {
    for (const dtl::edit_t step : next_steps(before, after)) {
      if (step == dtl::SES_COMMON) {
        take_line(before);
        take_line(after);
        continue;
      }
      if (edits.empty() || edits.back().removed.end() != before.begin())
        edits.push_back({before.substr(0, 0)});
      LineEdit& edit = edits.back();
      if (step == dtl::SES_ADD) {
        edit.added += take_line(after);
      } else {
        edit.removed = {edit.removed.begin(), take_line(before).end()};
      }
    }
  }
  return edits;
}

std::string diff_hunks(std::string_view before, std::span<const LineEdit> edits, bool colour) {
  const auto start_of = [before](const LineEdit& edit) -> size_t {
    return edit.removed.data() - before.data();
  };
  std::string text;
  size_t at = 0;
  int64_t old_line = 0;
  int64_t growth = 0;
  for (auto edit = edits.begin(); edit != edits.end();) {
    const size_t start = lines_back(before, start_of(*edit), kContext);
    old_line += std::ranges::count(before.substr(at, start - at), '\n');
    at = start;
    Hunk hunk{colour};
    do {
      hunk.add(' ', before.substr(at, start_of(*edit) - at));
      hunk.add('-', edit->removed);
      hunk.add('+', edit->added);
      at = start_of(*edit) + edit->removed.size();
      ++edit;
    } while (edit != edits.end() && start_of(*edit) <= lines_on(before, at, 2 * kContext));
    const size_t end = lines_on(before, at, kContext);
    hunk.add(' ', before.substr(at, end - at));
    at = end;

    const std::string range =
        fmt::format("@@ -{},{} +{},{} @@", old_line + (hunk.old_lines > 0 ? 1 : 0), hunk.old_lines,
                    old_line + growth + (hunk.new_lines > 0 ? 1 : 0), hunk.new_lines);
    text += fmt::format("{}\n{}", colour ? in_colour(Colour::kCyan, range) : range, hunk.text);
    old_line += hunk.old_lines;
    growth += hunk.new_lines - hunk.old_lines;
  }
  return text;
}

std::string diff_hunks(std::string_view before, std::string_view after, bool colour) {
  return diff_hunks(before, line_edits(before, after), colour);
}

std::string diff_header(std::string_view path, bool colour) {
  const std::string header = fmt::format("--- {}\n+++ {}", quoted_name(fmt::format("a/{}", path)),
                                         quoted_name(fmt::format("b/{}", path)));
  return (colour ? in_colour(Colour::kBold, header) : header) + '\n';
}

}  // namespace remir
