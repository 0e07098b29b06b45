#include "engine/mir/snippet.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/mir/function_state.h"
#include "engine/mir/live_in_inference.h"
#include "engine/mir/printer.h"

namespace remir {
namespace {

enum class Form { kInstrs, kBlocks, kDocument };

// Empty if the line holds only a comment, in the style of MIR, YAML or the rule language.
std::string_view code_of(std::string_view line) {
  line = trim(line);
  return line.starts_with(';') || line.starts_with('#') || line.starts_with("//") ? "" : line;
}

std::string_view first_code(std::span<const std::string_view> lines) {
  const auto found =
      std::ranges::find_if(lines, [](std::string_view line) { return !code_of(line).empty(); });
  return found == lines.end() ? "" : *found;
}

Form form_of(std::span<const std::string_view> lines) {
  const auto is_body_key = [](std::string_view line) { return trim(line).starts_with("body:"); };
  if (std::ranges::any_of(lines, is_body_key)) return Form::kDocument;
  return trim(first_code(lines)).starts_with("bb.") ? Form::kBlocks : Form::kInstrs;
}

size_t indent_of(std::string_view line) { return skip_blanks(line.begin(), line.end()) - line.begin(); }

template <class Print>
std::string print_body(const Function& function, Print print) {
  const bool has_labels = function.blocks().size() > 1;
  std::string out;
  for (const Block* block : function.blocks()) {
    if (has_labels) out += fmt::format("bb.{}:\n", block->number);
    for (const Instr* instr = block->first; instr != nullptr; instr = instr->next) {
      const bool continues = instr->next != nullptr && instr->next->bundled_with_previous;
      const size_t indent = has_labels ? 2 : 0;
      out += fmt::format("{:{}}{}{}\n", "", indent + (instr->bundled_with_previous ? 2 : 0), print(*instr),
                         continues && !instr->bundled_with_previous ? " {" : "");
      if (instr->bundled_with_previous && !continues) out += fmt::format("{:{}}}}\n", "", indent);
    }
  }
  return out;
}

}  // namespace

Snippet::Snippet(const SourceFile& origin, std::string_view text, const SnippetOptions& options) {
  read(origin, text, options);
}

Snippet::Snippet(std::string_view text, const SnippetOptions& options)
    : own_origin_(std::make_unique<SourceFile>("<snippet>", std::string(text))) {
  read(*own_origin_, own_origin_->text(), options);
}

void Snippet::read(const SourceFile& origin, std::string_view text, const SnippetOptions& options) {
  std::vector<std::string_view> lines;
  for (std::string_view rest = text; !rest.empty();) {
    std::string_view line = take_until(rest, '\n');
    if (line.ends_with('\r')) line.remove_suffix(1);
    lines.push_back(line);
  }
  const Form form = form_of(lines);
  const auto starts_with = [&](std::string_view start) {
    return std::ranges::any_of(lines, [&](std::string_view line) { return trim(line).starts_with(start); });
  };
  // The first line may have lost its indentation, so the margin is that of `body:`.
  size_t margin = 0;
  for (const std::string_view line : lines) {
    if (trim(line).starts_with("body:")) margin = indent_of(line);
  }

  std::string document;
  const bool has_name = form == Form::kDocument &&
                        (starts_with("---") || std::ranges::any_of(lines, [&](std::string_view line) {
                           return indent_of(line) <= margin && trim(line).starts_with("name:");
                         }));
  if (!has_name) document += "---\nname: test\n";
  if (!has_name && !starts_with("tracksRegLiveness:")) document += "tracksRegLiveness: true\n";
  if (form != Form::kDocument) document += form == Form::kInstrs ? "body: |\n  bb.0:\n" : "body: |\n";
  std::vector<SourceFile::Piece> pieces;
  for (std::string_view line : lines) {
    if (trim(line).empty() || trim(line).starts_with("//")) continue;
    line.remove_prefix(form == Form::kDocument ? std::min(margin, indent_of(line)) : indent_of(line));
    if (form != Form::kDocument) document += line.starts_with("bb.") ? "  " : "    ";
    pieces.push_back({document.size(), line});
    (document += line) += '\n';
  }
  if (!trim(document).ends_with("\n...")) document += "...\n";

  file_ = std::make_unique<SourceFile>(origin.path(), std::move(document));
  file_->set_origin(origin, std::move(pieces));
  module_ = std::make_unique<Module>(*file_, options.target);
  if (module_->function_count() != 1)
    throw InputError(origin, trim(text).substr(0, 1), "expected exactly one function here");
  function_ = module_->parse_function(0, warnings_);
  for (const auto& [key, value] : options.mode)
    function_->set_field("machineFunctionInfo.mode." + key, value);
  infer_live_ins(*function_);
  function_->forget_changes();
}

std::string Snippet::document() const {
  std::string out(module_->prologue());
  print_function(*function_, false, out);
  return out;
}

std::string Snippet::body() const {
  return print_body(*function_, [&](const Instr& instr) { return print_instr(*function_, instr); });
}

std::string canonical_body(const Function& function) {
  constexpr uint32_t kUnseen = UINT32_MAX;
  std::vector<uint32_t> numbers(function.register_count() + 1, kUnseen);
  uint32_t next = 0;
  return print_body(function, [&](const Instr& instr) {
    for (const Operand& operand : instr.operands) {
      if (operand.is_virtual() && numbers[operand.reg.index()] == kUnseen)
        numbers[operand.reg.index()] = next++;
    }
    return print_instr_renamed(function, instr, numbers);
  });
}

}  // namespace remir
