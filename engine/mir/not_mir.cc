#include "engine/mir/not_mir.h"

#include <algorithm>
#include <initializer_list>
#include <string>

#include "engine/base/diagnostic.h"
#include "engine/mir/yaml.h"

namespace remir {
namespace {

constexpr size_t kSample = 4096;

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace

void refuse_other_encodings(const SourceFile& file, std::string_view text) {
  const auto refuse = [&](const std::string& message) { throw InputError(file, text.substr(0, 0), message); };
  const std::string_view sample = text.substr(0, kSample);
  if (trim(text).empty()) refuse("the file is empty");
  if (starts_with_any(text, {"\xff\xfe", "\xfe\xff"})) refuse("the file is in UTF-16; save it as UTF-8");
  if (text.starts_with("BC\xc0\xde"))
    refuse("this is LLVM bitcode, not MIR; make MIR with llc -stop-after=PASS");
  if (starts_with_any(text, {"\x1f\x8b", "\x28\xb5\x2f\xfd"}))
    refuse("the file is compressed; unpack it first");
  if (const size_t zero = sample.find('\0'); zero != std::string_view::npos) {
    throw InputError(file, text.substr(zero, 1),
                     "a zero byte: the file is binary or in UTF-16, and MIR is UTF-8 text");
  }
  if (contains(trim(sample), "\r") && !contains(trim(sample), "\n")) {
    refuse("the lines end in a lone carriage return; save the file with LF or CRLF");
  }
}

void refuse_other_formats(const SourceFile& file, std::string_view document) {
  const std::string_view line = trim({document.begin(), line_end(document.begin(), document.end())});
  const auto refuse = [&](const std::string& message) { throw InputError(file, line, message); };
  const std::string_view start(file.text().begin(), line.end());
  if (contains(start, "*** IR Dump ") || contains(start, "# Machine code for function")) {
    refuse(
        "this is a log of -print-after-all or the like, which only match and explain read; make MIR with llc "
        "-stop-after=PASS");
  }
  if (starts_with_any(line, {";", "target ", "define ", "declare ", "source_filename", "@"})) {
    refuse("this is LLVM IR (an .ll file), not MIR; make MIR with llc -stop-after=PASS");
  }
  if (starts_with_any(line, {"bb.", "%", "$"}))
    refuse("this is a body alone; put it under '---', 'name: f' and 'body: |'");
  if (end_of_yaml_key(line.begin(), line.end()) == nullptr)
    refuse("this is not MIR, which starts with '---'");
}

}  // namespace remir
