// print_function: the function's changes as edits to its text.
#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "engine/base/text_builder.h"
#include "engine/mir/declarations.h"
#include "engine/mir/edges.h"
#include "engine/mir/instr_references.h"
#include "engine/mir/printer.h"

namespace remir {
namespace {

// The line around some text of the body.
struct Line {
  Line(std::string_view text, std::string_view document, std::string_view usual_ending) {
    const char* start = text.begin();
    while (start > document.begin() && start[-1] != '\n') --start;
    const char* newline = text.end() < document.end() && *text.end() == '\n'
                              ? text.end()
                              : line_end(text.end(), document.end());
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
  BodyEditor(const Function& function, bool reprint, std::vector<Splice>& edits)
      : function_(function),
        state_(function.state()),
        reprint_(reprint),
        edits_(edits),
        is_suspect_(state_.instrs_as_read.size() + 1) {
    for (const VirtualRegister* entry : state_.registers) {
      if (entry->kind == entry->kind_as_read &&
          !(entry->has_lost_mention && (entry->has_def_without_class || entry->defs.size() == 0)))
        continue;
      for (const MentionList* list : {&entry->defs, &entry->users, &entry->debug_users})
        list->for_each([&](const Instr* instr) { is_suspect_[instr->line] = true; });
    }
  }

  void edit(const BlockText& text) {
    if (text.live_in_changes != 0) edit_live_ins(text);
    if (!state_.changed_edges.empty() && state_.changed_edges.contains(&text.block)) edit_successors(text);
    const Instr* instr = text.block.first;
    for (uint32_t number = text.first_instr + 1; number <= text.first_instr + text.instr_count; ++number) {
      const Instr* line = state_.instrs_as_read[number - 1];
      // New instructions go just above the next old line, below any comments, which may be CHECK lines.
      for (; instr != nullptr && instr->line == 0; instr = instr->next) {
        if (line->bundled_with_previous && !instr->in_bundle) break;
        insert_before(line->source, printed(*instr));
      }
      if (instr == nullptr || instr->line != number) {
        remove(line->source);
        continue;
      }
      if (reprint_ || instr != line || (is_suspect_[number] && is_untrue(*instr)))
        edits_.emplace_back(line->source, printed(*instr));
      instr = instr->next;
    }
    for (; instr != nullptr; instr = instr->next) insert_after(text, text.last_line, printed(*instr));
  }

 private:
  std::string_view printed(const Instr& instr) {
    TextBuilder text;
    append_instr(function_, instr, text);
    return arena_.copy_text(text.view());
  }

  void insert_at(const char* at, std::initializer_list<std::string_view> texts) {
    for (const std::string_view text : texts) edits_.emplace_back(std::string_view(at, at), text);
  }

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
    line.starts_with_text ? insert_at(line.whole.begin(), {line.indent, text, line.ending})
                          : insert_at(next.begin(), {text, line.ending, line.indent});
  }

  // In the indentation of the block's last line, or a step in from its label.
  void insert_after(const BlockText& block, std::string_view previous, std::string_view text) {
    const Line line = line_of(previous);
    const std::string_view indent = line_of(block.last_line).indent;
    const std::string_view step = block.last_line.begin() == block.block.label.begin() ? "  " : "";
    line.whole.ends_with('\n') ? insert_at(line.whole.end(), {indent, step, text, line.ending})
                               : insert_at(line.whole.end(), {line.ending, indent, step, text});
  }

  // A comment on the line stays.
  void remove(std::string_view text) {
    const Line line = line_of(text);
    const char* rest = skip_blanks(line.after.begin(), line.after.end());
    edits_.push_back({line.starts_with_text && rest == line.after.end()
                          ? line.whole
                          : std::string_view(text.begin(), rest)});
  }

  // Where none are listed, llc infers the new ones as it did the old.
  void edit_successors(const BlockText& text) {
    std::string_view list = arena_.copy_text(print_edges(state_.changed_edges.at(&text.block)));
    for (const std::string_view old : text.successor_lines)
      list.empty() ? remove(old) : edits_.push_back({old, std::exchange(list, "")});
  }

  void edit_live_ins(const BlockText& text) {
    std::string joined;
    for (const LiveIn& live_in : text.block.live_ins) {
      joined +=
          fmt::format("{}{}{}{}", joined.empty() ? "liveins: " : ", ", function_.register_name(live_in.reg),
                      live_in.lane_mask.empty() ? "" : ":", live_in.lane_mask);
    }
    std::string_view list = arena_.copy_text(joined);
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
  std::vector<Splice>& edits_;
  Arena arena_;                   // holds their texts
  std::vector<bool> is_suspect_;  // by line: whether `is_untrue` may hold
};

}  // namespace

void print_function(const Function& function, bool reprint, std::string& out) {
  const Function::State& state = function.state();
  const bool is_changed = function.is_changed() || state.has_forgotten_changes;
  if (!is_changed && !reprint) return void(out += state.source);
  std::vector<Splice> edits;
  edits.reserve(state.journal.size() + 4);
  Header header = state.header;
  if (is_changed) {
    update_declarations(function, header);
    update_instr_references(function, header);
    header.list_edits(edits);
  }
  BodyEditor editor(function, reprint, edits);
  for (const BlockText& block : state.block_texts) editor.edit(block);
  apply_edits(state.source, edits, out);
}

}  // namespace remir
