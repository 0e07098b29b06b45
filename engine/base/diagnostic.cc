#include "engine/base/diagnostic.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <numeric>

namespace remir {
namespace {

constexpr size_t kExcerptReach = 160;

bool continues_character(char byte) { return (byte & 0xc0) == 0x80; }

// Edits that turn one word into the other, ignoring case; swapping two neighbours is one edit.
size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> older(to.size() + 1), old(to.size() + 1), row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= from.size(); ++i) {
    std::swap(older, old);
    std::swap(old, row);
    row[0] = i;
    for (size_t j = 1; j <= to.size(); ++j) {
      const bool same = std::tolower(from[i - 1] & 0xff) == std::tolower(to[j - 1] & 0xff);
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (same ? 0 : 1)});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

Diagnostic::Diagnostic(Severity severity, std::string message)
    : severity(severity), message(std::move(message)) {}

Diagnostic::Diagnostic(Severity severity, const SourceFile& source, std::string_view view,
                       std::string message)
    : severity(severity), message(std::move(message)) {
  const auto [origin, where] = source.original(view);
  const SourceFile& file = *origin;
  path = file.path();
  if (!file.contains(where.begin())) return;
  position = file.position(where.begin());
  const std::string_view line = file.line_at(where.begin());
  const size_t offset = std::clamp(where.begin(), line.begin(), line.end()) - line.begin();
  size_t start = offset > kExcerptReach ? offset - kExcerptReach : 0;
  size_t end = std::min(line.size(), offset + kExcerptReach);
  while (start < offset && continues_character(line[start])) ++start;
  while (end > offset && end < line.size() && continues_character(line[end])) --end;

  // A control character of a binary file must not reach the terminal.
  for (const char byte : line.substr(start, end - start)) {
    excerpt += byte != '\t' && std::iscntrl(byte & 0xff) ? '?' : byte;
  }
  for (const char byte : line.substr(start, offset - start)) {
    if (!continues_character(byte)) marker += byte == '\t' ? '\t' : ' ';
  }
  marker += '^';
  marker.append(std::max<size_t>(std::min(where.size(), end - offset), 1) - 1, '~');
}

std::string Diagnostic::render(bool colour) const {
  static constexpr std::array kNames{"note", "warning", "error"};
  static constexpr std::array kColours{"1;36", "1;35", "1;31"};
  const auto paint = [colour](std::string_view code, std::string_view text) {
    return colour ? fmt::format("\x1b[{}m{}\x1b[0m", code, text) : std::string(text);
  };
  std::string place = path.empty() ? "remir" : path;
  if (position.line != 0) place += fmt::format(":{}:{}", position.line, position.column);
  const auto level = static_cast<size_t>(severity);
  std::string text =
      fmt::format("{}: {}: {}\n", paint("1", place), paint(kColours[level], kNames[level]), message);
  if (position.line != 0) text += fmt::format("{}\n{}\n", excerpt, paint("1;32", marker));
  return text;
}

InputError::InputError(std::string message)
    : InputError({Diagnostic(Severity::kError, std::move(message))}) {}

InputError::InputError(const SourceFile& file, std::string_view where, std::string message)
    : InputError({Diagnostic(Severity::kError, file, where, std::move(message))}) {}

InputError::InputError(std::vector<Diagnostic> diagnostics) : diagnostics_(std::move(diagnostics)) {
  for (const Diagnostic& diagnostic : diagnostics_) rendered_ += diagnostic.render();
}

std::string did_you_mean(std::string_view word, const std::vector<std::string_view>& candidates) {
  std::string_view closest;
  size_t least = std::max<size_t>(word.size() / 3, 2) + 1;
  for (const std::string_view candidate : candidates) {
    if (std::max(word.size(), candidate.size()) - std::min(word.size(), candidate.size()) > least + 4)
      continue;
    // A forgotten suffix, such as an encoding's, is as near as one slip.
    const bool completes = candidate.starts_with(word) && candidate.substr(word.size()).starts_with('_');
    const size_t distance = completes ? 1 : edit_distance(word, candidate);
    if (distance < least && distance < word.size() + 1) {
      least = distance;
      closest = candidate;
    }
  }
  return closest.empty() ? "" : fmt::format("; did you mean '{}'?", closest);
}

}  // namespace remir
