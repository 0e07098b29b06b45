// print_function: the function's changes as edits to its text.
#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "engine/base/text_builder.h"
#include "engine/mir/declarations.h"
#include "engine/mir/instr_references.h"
#include "engine/mir/printer.h"

namespace remir {
namespace {

// The line around some text of the body.
struct Line {
  Line(std::string_view text, std::string_view document, std::string_view usual_ending) {
    const char* start = text.begin();
    while (start > document.begin() && start[-1] != '\n') --start;
    const char* newline = line_end(text.end(), document.end());
    const char* end = newline[-1] == '\r' ? std::max(newline - 1, text.end()) : newline;
    indent = {start, skip_blanks(start, text.begin())};
    after = {text.end(), end};
    ending = newline == document.end() ? usual_ending : std::string_view(end, newline + 1);
    whole = {start, next_line(newline, document.end())};
    starts_with_text = indent.end() == text.begin();
  }

  std::string_view indent, after, ending, whole;
  bool starts_with_text;
};

class BodyEditor {
 public:
  BodyEditor(const Function& function, bool reprint, std::vector<TextEdit>& edits)
      : function_(function), state_(function.state()), reprint_(reprint), edits_(edits) {}

  void edit(const BlockText& text) {
    if (text.live_in_changes != 0) edit_live_ins(text);
    const std::span<const Instr* const> lines =
        std::span(state_.instrs_as_read).subspan(text.first_instr, text.instr_count);
    const Instr* instr = text.block.first;
    for (const Instr* line : lines) {
      // New instructions go just above the next old line, below any comments, which may be CHECK lines.
      for (; instr != nullptr && instr->line == nullptr; instr = instr->next) {
        if (line->bundled_with_previous && !instr->in_bundle) break;
        insert_before(line->source, print_instr(function_, *instr));
      }
      if (instr == nullptr || instr->line != line) {
        remove(line->source);
        continue;
      }
      if (reprint_ || instr != line || is_untrue(*instr))
        edits_.push_back({line->source, print_instr(function_, *instr)});
      instr = instr->next;
    }
    for (; instr != nullptr; instr = instr->next)
      insert_after(text, text.last_line, print_instr(function_, *instr));
  }

 private:
  Line line_of(std::string_view text) const { return {text, state_.source, state_.header.line_ending()}; }

  // Whether a change elsewhere leaves the line with a class or type that is wrong, or without one that is
  // needed.
  bool is_untrue(const Instr& instr) const {
    return std::ranges::any_of(instr.operands, [&](const Operand& operand) {
      if (!operand.is_virtual()) return false;
      const VirtualRegister& entry = state_[operand.reg];
      if (entry.kind.type != entry.kind_as_read.type) return true;
      if (entry.kind.name != entry.kind_as_read.name && (operand.is_def() || entry.has_class_on_use))
        return true;
      if (!entry.has_lost_mention ||
          !(operand.is_def() ? entry.has_def_without_class : entry.defs.size() == 0))
        return false;
      read_declarations(function_);
      return !entry.is_declared || (entry.kind.type.text != 0 && !operand.is_def());
    });
  }

  void insert_before(std::string_view next, std::string_view text) {
    const Line line = line_of(next);
    TextBuilder added;
    line.starts_with_text ? added << line.indent << text << line.ending
                          : added << text << line.ending << line.indent;
    edits_.push_back({(line.starts_with_text ? line.whole : next).substr(0, 0), std::string(added.view())});
  }

  // In the indentation of the block's last line, or a step in from its label.
  void insert_after(const BlockText& block, std::string_view previous, std::string_view text) {
    const Line line = line_of(previous);
    const bool is_empty = block.last_line.begin() == block.block.label.begin();
    const std::string indent = fmt::format("{}{}", line_of(block.last_line).indent, is_empty ? "  " : "");
    if (line.whole.ends_with('\n')) {
      edits_.push_back(
          {line.whole.substr(line.whole.size()), fmt::format("{}{}{}", indent, text, line.ending)});
    } else {
      edits_.push_back(
          {line.whole.substr(line.whole.size()), fmt::format("{}{}{}", line.ending, indent, text)});
    }
  }

  // A comment on the line stays.
  void remove(std::string_view text) {
    const Line line = line_of(text);
    const char* rest = skip_blanks(line.after.begin(), line.after.end());
    edits_.push_back({line.starts_with_text && rest == line.after.end()
                          ? line.whole
                          : std::string_view(text.begin(), rest)});
  }

  void edit_live_ins(const BlockText& text) {
    std::string list;
    for (const LiveIn& live_in : text.block.live_ins) {
      list += fmt::format("{}{}{}{}", list.empty() ? "liveins: " : ", ", function_.register_name(live_in.reg),
                          live_in.lane_mask.empty() ? "" : ":", live_in.lane_mask);
    }
    for (const std::string_view old : text.live_in_lines) {
      list.empty() ? remove(old) : edits_.push_back({old, std::exchange(list, "")});
    }
    if (list.empty()) return;
    const Instr* first = text.instr_count == 0 ? nullptr : state_.instrs_as_read[text.first_instr];
    if (first != nullptr && !line_of(first->source).starts_with_text) {
      insert_before(first->source, list);
    } else {
      insert_after(text, text.last_heading, list);
    }
  }

  const Function& function_;
  const Function::State& state_;
  bool reprint_;
  std::vector<TextEdit>& edits_;
};

}  // namespace

void print_function(const Function& function, bool reprint, std::string& out) {
  const Function::State& state = function.state();
  const bool is_changed = function.is_changed() || state.has_forgotten_changes;
  std::vector<TextEdit> edits;
  if (is_changed) {
    edits.reserve(state.journal.size());
    Header header = state.header;
    update_declarations(function, header);
    update_instr_references(function, header);
    header.list_edits(edits);
  }
  if (is_changed || reprint) {
    BodyEditor editor(function, reprint, edits);
    for (const auto& block : state.block_texts) editor.edit(*block);
  }
  apply_edits(state.source, edits, out);
}

}  // namespace remir
