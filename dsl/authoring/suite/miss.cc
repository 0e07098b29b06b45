#include "dsl/authoring/suite/miss.h"

#include <fmt/core.h>

#include "dsl/interpret/interpreter.h"
#include "engine/base/text.h"

namespace remir {

Miss::Miss(const Function& function, const Instr& root, const RuleEntry& entry, Stop stop)
    : name(entry.name), rule(rule_of(entry)), stop(std::move(stop)), line(line_of(function, root)) {
  if (is_refusal() || rule == nullptr) {
    stage = this->stop.label == "match" ? kInPattern : this->stop.rank;
    return;
  }
  std::string_view label = "match";
  for (int index = 0; index <= this->stop.rank; ++index) {
    const std::string_view next = rule->clauses[index].label;
    if (std::exchange(label, next) != next) ++stage;
  }
}

std::string Miss::clause() const {
  return is_refusal() || rule == nullptr ? "" : on_one_line(rule->clauses[stop.rank].source);
}

std::string Miss::place() const { return fmt::format("{}.{}", name, stop.label); }

std::string Miss::text() const {
  std::string text = "stops at " + place();
  if (rule != nullptr && !rule->member.empty()) text += fmt::format(" (for {})", rule->member);
  if (const std::string source = clause(); !source.empty()) text += fmt::format(": `{}`", source);
  for (const std::string& note : stop.notes) text += (&note == stop.notes.data() ? ": " : "; ") + note;
  return text;
}

uint64_t line_of(const Function& function, const Instr& instr) {
  if (!function.file().contains(instr.source.begin())) return 0;
  const auto [file, where] = function.file().original(instr.source);
  return file->contains(where.begin()) ? file->position(where.begin()).line : 0;
}

std::string on_one_line(std::string_view text) {
  std::string line;
  for (const char letter : trim(text)) {
    const bool is_space = is_blank(letter) || letter == '\n';
    if (!is_space || !line.ends_with(' ')) line += is_space ? ' ' : letter;
  }
  return line;
}

}  // namespace remir
