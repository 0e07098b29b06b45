#include "tools/remir/lsp/hover.h"

#include <fmt/core.h>

#include "engine/base/text.h"
#include "tools/library/remir.h"
#include "tools/remir/lsp/definition.h"
#include "tools/remir/reports/descriptions.h"

namespace remir::lsp {
namespace {

// The fence is longer than any run of backticks inside.
std::string fenced(std::string_view text, std::string_view language) {
  std::string fence = "```";
  while (text.find(fence) != std::string_view::npos) fence += '`';
  return text.empty() ? "" : fmt::format("{0}{1}\n{2}\n{0}\n", fence, language, trim(text));
}

std::string about_key(const CheckedFile& file, const Surroundings& around) {
  for (const OpcodeInfo* opcode : around.opcodes(file)) {
    if (const int index = opcode->operand_index(around.focus()); index >= 0)
      return describe_operand(*file.description(), *opcode, index);
  }
  return "";
}

// A variable may have the name of a built-in, as `width` or `size`.
std::string about_name(const CheckedFile& file, const Surroundings& around) {
  const std::string_view name = around.focus(), qualifier = around.qualifier(),
                         target = file.program->target->name();
  if (around.is_key()) return about_key(file, around);
  if (qualifier == "cpu" || qualifier == "mode")
    return describe_name(fmt::format("{}{}", qualifier, name), target);
  if (name.starts_with('.')) return qualifier == ")" ? describe_name(name, target) : "";
  const Description& description = *file.description();
  const bool is_described = around.after() == "(" || around.before() == "target" ||
                            description.is_bank(name) || description.find_opcode(name) != nullptr ||
                            description.find_class(name) != kNoClass;
  return is_described ? describe_name(name, target) : "";
}

std::string markdown_about(const CheckedFile& file, const Surroundings& around) {
  const std::optional<Origin> origin = find_origin(file, around);
  if (origin && origin->item != nullptr)
    return fenced(heading_of(*origin->item), "remir") + doc_of(*origin->item);
  if (const Pass* pass = around.before() == "run" ? built_in().find_pass(around.focus()) : nullptr)
    return fenced(fmt::format("pass {}", pass->name), "remir").append(pass->doc);
  return fenced(about_name(file, around), "text");
}

}  // namespace

std::optional<protocol::Hover> hover(const CheckedFile& file, const char* place) {
  const Surroundings around(file.text(), place);
  if (around.focus().empty() || around.is_in_comment() || file.description() == nullptr) return std::nullopt;
  protocol::Hover result(file.positions.range_of(around.focus()));
  result.contents.value = as_utf8(markdown_about(file, around));
  return result.contents.value.empty() ? std::nullopt : std::optional(result);
}

}  // namespace remir::lsp
