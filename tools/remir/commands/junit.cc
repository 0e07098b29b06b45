#include "tools/remir/commands/junit.h"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>

namespace remir {
namespace {

// The length of the character that starts `text`; 0 if it is not UTF-8 or XML cannot hold it.
size_t character_length(std::string_view text) {
  const auto byte = [&](size_t index) {
    return index < text.size() ? static_cast<unsigned char>(text[index]) : 0U;
  };
  if (byte(0) < 0x80) return byte(0) >= ' ' || byte(0) == '\n' || byte(0) == '\t' ? 1 : 0;
  const size_t length = byte(0) >= 0xf0 ? 4 : byte(0) >= 0xe0 ? 3 : 2;
  unsigned code = byte(0) & (0xffU >> length);
  for (size_t index = 1; index < length; ++index) {
    if ((byte(index) & 0xc0) != 0x80) return 0;
    code = code << 6 | (byte(index) & 0x3f);
  }
  const unsigned least = length == 4 ? 0x10000 : length == 3 ? 0x800 : 0x80;
  const bool is_barred =
      (code >= 0xd800 && code < 0xe000) || code == 0xfffe || code == 0xffff || code > 0x10ffff;
  return byte(0) < 0xc0 || code < least || is_barred ? 0 : length;
}

std::string escaped(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const size_t length = character_length(text);
    switch (text[0]) {
      case '&': out += "&amp;"; break;
      case '<': out += "&lt;"; break;
      case '>': out += "&gt;"; break;
      case '"': out += "&quot;"; break;
      default: out += length == 0 ? "\uFFFD" : text.substr(0, length);
    }
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return out;
}

std::string counts_of(std::span<const JunitCase> cases) {
  const auto errors = std::ranges::count_if(cases, &JunitCase::is_error);
  const auto not_passed =
      std::ranges::count_if(cases, [](const JunitCase& each) { return !each.failure.empty(); });
  return fmt::format(R"(tests="{}" failures="{}" errors="{}")", cases.size(), not_passed - errors, errors);
}

std::string element_of(const JunitCase& each) {
  const std::string start = fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.4f}")",
                                        escaped(each.file), escaped(each.name), each.seconds);
  if (each.failure.empty()) return start + "/>\n";
  return fmt::format("{0}>\n      <{1} message=\"{2}\">{3}</{1}>\n    </testcase>\n", start,
                     each.is_error ? "error" : "failure", escaped(each.failure), escaped(each.detail));
}

}  // namespace

std::string junit_report(std::span<const JunitCase> cases) {
  std::string xml =
      fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {}>\n", counts_of(cases));
  for (auto first = cases.begin(); first != cases.end();) {
    const auto end =
        std::find_if(first, cases.end(), [&](const JunitCase& each) { return each.file != first->file; });
    xml += fmt::format("  <testsuite name=\"{}\" {}>\n", escaped(first->file), counts_of({first, end}));
    for (; first != end; ++first) xml += element_of(*first);
    xml += "  </testsuite>\n";
  }
  return xml + "</testsuites>\n";
}

}  // namespace remir
