#include "tools/remir/io/print_log.h"

#include <fmt/core.h>

#include <algorithm>
#include <regex>
#include <utility>

#include "engine/base/diagnostic.h"
#include "engine/base/text.h"

namespace remir {
namespace {

constexpr std::string_view kBanner = "*** IR Dump ", kHeading = "# Machine code for function ";
constexpr size_t kNone = std::string_view::npos;

// Empty if `start` is not there.
std::string_view between(std::string_view text, std::string_view start, std::string_view ends) {
  const size_t at = text.find(start);
  if (at == kNone) return {};
  text.remove_prefix(at + start.size());
  return text.substr(0, text.find_first_of(ends));
}

std::string yaml_string(std::string_view text) {
  std::string quoted = "'";
  for (const char letter : text) quoted.append(letter == '\'' ? 2 : 1, letter);
  return quoted + "'";
}

// `&"text" [sideeffect] [attdialect], $0:[regdef:VGPR_32], def %0`
std::string inline_assembly_as_mir(std::string_view line) {
  static const std::regex kProperty(R"( \[(\w+)\])"), kOperandKind(R"(\$\d+:\[([^\]]*)\])");
  const size_t properties = line.rfind(" [", line.rfind("dialect]"));
  size_t start = properties;
  while (start != kNone && start > 0 && line[start - 1] == ']') start = line.rfind(" [", start - 1);
  if (start == kNone) return std::string(line);
  const std::string operands = std::regex_replace(std::string(line.substr(start)), kOperandKind, "$1");
  return fmt::format("{},{}", line.substr(0, start), std::regex_replace(operands, kProperty, " $1"));
}

std::string body_line_as_mir(std::string_view line) {
  // Once instructions are numbered, a line starts with its number and a tab.
  if (const size_t tab = line.find_first_not_of("0123456789B"); tab != kNone && line[tab] == '\t')
    line.remove_prefix(tab + 1);
  if (line.find("INLINEASM") != kNone) return inline_assembly_as_mir(line);
  // A bundle's brace follows the comment with its place in the source.
  if (line.ends_with(" {"))
    return fmt::format("{} {{", line.substr(0, std::min(line.find("; "), line.size() - 2)));
  // The log lists only the first registers that a call keeps.
  if (const size_t mask = line.find("<regmask"); mask != kNone) {
    const size_t end = std::min(line.find('>', mask), line.size() - 1);
    return fmt::format("{}CustomRegMask(){}", line.substr(0, mask), line.substr(end + 1));
  }
  return std::string(line);
}

// The lines such as `fi#-1: size=4, align=4, fixed, at location [SP]`, which come in the order of their ids.
struct StackLists {
  void add(std::string_view line) {
    const bool is_fixed = line.starts_with("fi#-");
    const std::string_view size = between(line, "size=", ",");
    const std::string id = is_fixed ? std::to_string(fixed_count++) : std::string(between(line, "fi#", ":"));
    if (line.ends_with("dead")) return;
    (is_fixed ? fixed : free) += fmt::format("  - {{ id: {}, size: {}, alignment: {} }}\n", id,
                                             size.empty() ? "0" : size, between(line, "align=", ","));
  }
  std::string yaml() const {
    return (fixed.empty() ? "" : "fixedStack:\n" + fixed) + (free.empty() ? "" : "stack:\n" + free);
  }

  std::string fixed, free;
  int fixed_count = 0;
};

std::string properties_as_yaml(std::string_view properties) {
  std::string yaml;
  for (const auto& [property, key] : {std::pair{"IsSSA", "isSSA"},
                                      {"NoPHIs", "noPhis"},
                                      {"TracksLiveness", "tracksRegLiveness"},
                                      {"Legalized", "legalized"},
                                      {"RegBankSelected", "regBankSelected"},
                                      {" Selected", "selected"},
                                      {"FailedISel", "failedISel"}})
    yaml += fmt::format("{}: {}\n", key, properties.find(property) != kNone);
  return yaml;
}

}  // namespace

bool PrintLog::is_one(std::string_view text) {
  // Warnings may come first, but no YAML.
  constexpr size_t kSample = 1 << 16;
  for (text = text.substr(0, kSample); !text.empty();) {
    const std::string_view line = take_until(text, '\n');
    if (line.find(kBanner) != kNone || line.find(kHeading) != kNone) return true;
    if (line.find("---") < 4 || line.starts_with("name:")) break;
  }
  return false;
}

std::string_view PrintLog::take_line() {
  ++line_;
  std::string_view line = take_until(rest_, '\n');
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

void PrintLog::note_ir(std::string_view line) {
  if (const size_t banner = line.find(kBanner); banner != kNone) {
    std::string_view title = line.substr(banner + kBanner.size());
    when_ = take_until(title, ' ') == "Before" ? "before" : "after";
    title = title.substr(0, title.find(" ***"));
    // The old pass manager gives the pass's argument in brackets, and the new one the function after `on`.
    pass_ = title.ends_with(')') ? between(title.substr(title.rfind('(') + 1), "", ")")
                                 : title.substr(0, title.find(" on "));
    is_in_module_ = false;
  }
  is_in_module_ |= line.find("; ModuleID") != kNone;
  if (!is_in_module_) return;
  if (line.starts_with("target triple")) triple_ = line;
  if (line.starts_with("attributes #")) attribute_groups_[between(line, "#", " ")] = line;
  if (line.starts_with("define ")) {
    const bool is_quoted = between(line, "@", "(").starts_with('"');
    definitions_[is_quoted ? between(line, "@\"", "\"") : between(line, "@", "(")] = line;
  }
}

std::string PrintLog::ir_of(std::string_view name) const {
  if (triple_.empty()) return "";
  std::string ir = fmt::format("--- |\n  {}\n", triple_);
  if (const auto definition = definitions_.find(name); definition != definitions_.end()) {
    const std::string_view line = definition->second;
    ir += fmt::format("  {}\n    unreachable\n  }}\n", line);
    const auto group = attribute_groups_.find(between(line.substr(line.rfind(')') + 1), "#", " "));
    if (group != attribute_groups_.end()) ir += fmt::format("  {}\n", group->second);
  }
  return ir;
}

std::unique_ptr<SourceFile> PrintLog::read_function(std::string_view heading) {
  const std::string_view title = heading.substr(heading.find(kHeading) + kHeading.size());
  const std::string_view name = title.substr(0, title.rfind(':'));
  StackLists stack;
  std::string body;
  int64_t lines_before_body = line_;
  while (true) {
    if (rest_.empty()) throw InputError(*log_, heading, "the log ends within this function");
    const std::string_view line = take_line();
    if (line.starts_with("# End machine code")) break;
    const std::string mir = body_line_as_mir(line);
    if (!body.empty() || mir.starts_with("bb.")) {
      body += "  " + mir + "\n";
      continue;
    }
    lines_before_body = line_;
    if (trim(line).starts_with("fi#")) stack.add(trim(line));
  }
  std::string head = fmt::format("{}---\nname: {}\n{}{}", ir_of(name), yaml_string(name),
                                 properties_as_yaml(title.substr(name.size())), stack.yaml());
  if (!pass_.empty()) head += fmt::format("{}: {}\n{}: {}\n", kWhenKey, when_, kPassKey, yaml_string(pass_));
  head += "body: |\n";
  auto file = std::make_unique<SourceFile>(log_->path(), head + body + "...\n");
  file->shift_lines(lines_before_body - std::ranges::count(head, '\n'));
  return file;
}

std::unique_ptr<SourceFile> PrintLog::next() {
  while (!rest_.empty()) {
    const std::string_view line = take_line();
    if (line.find(kHeading) != kNone) return has_function_ = true, read_function(line);
    note_ir(line);
  }
  if (std::exchange(has_function_, true)) return nullptr;
  throw InputError(*log_, log_->text().substr(0, 0), "this log holds no machine function");
}

}  // namespace remir
