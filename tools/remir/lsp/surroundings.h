#pragma once

#include <string_view>
#include <vector>

#include "tools/remir/lsp/checked_file.h"

namespace remir::lsp {

inline constexpr std::string_view kItemKeywords[] = {"target", "import", "group", "rule", "pattern",
                                                     "macro",  "fn",     "table", "list", "extern",
                                                     "cells",  "pass",   "test"};
inline constexpr std::string_view kRuleKeywords[] = {
    "match",      "where", "emit",    "refuse",   "any",      "const",        "imm",  "src",
    "bare",       "with",  "as",      "is",       "let",      "if",           "then", "else",
    "for",        "in",    "nothing", "priority", "implicit", "implicit-def", "dead", "overwrite",
    "keep_flags", "true",  "false",   "cpu",      "mode"};

// The item around a place, as words. It needs no parse, since the text is mostly unfinished when one asks.
class Surroundings {
 public:
  // A name with its sign, a string, a comment, or a mark of punctuation.
  struct Word {
    std::string_view text;
    int opener = -1;  // the bracket that it stands in
    bool starts_line = false;
    bool opens_fields = false;  // a brace around named operands
  };

  Surroundings(std::string_view text, const char* place);

  // The name, string or comment at the place; or else an empty word there.
  std::string_view focus() const { return words_[focus_].text; }
  // The words before and after it, from 1; empty if there is none.
  std::string_view before(int count = 1) const { return text_at(focus_ - count); }
  std::string_view after() const { return text_at(focus_ + 1); }
  // `cpu` for the focus `.generation`; empty if a blank stands before the focus.
  std::string_view qualifier() const { return before().end() == focus().begin() ? before() : ""; }

  // The item's first word.
  std::string_view keyword() const { return text_at(0); }
  bool is_in_comment() const { return focus().starts_with("//"); }
  bool starts_item() const {
    return words_[focus_].starts_line && words_[focus_].opener < 0 && is_at_left_edge_;
  }
  bool is_in_mir() const;
  bool is_key() const;
  // The key whose value the focus is in; empty if there is none.
  std::string_view current_key() const;
  // Of the braces that the focus stands in: the keys that they have, and the opcodes that they may be for.
  std::vector<std::string_view> given_keys() const;
  std::vector<const OpcodeInfo*> opcodes(const CheckedFile& file) const;
  // The word before the run of names and commas that the focus is in, as `on` in `on tahiti, gfx900`.
  std::string_view list_head() const;
  // Each `%x`, label and other name of the item where it first stands, but for keys, calls and the focus.
  std::vector<std::string_view> local_names() const;
  // Those of them that are labels.
  std::vector<std::string_view> labels() const;

 private:
  void read_words(std::string_view item, const char* place);
  void find_brackets();
  std::string_view text_at(int index) const;
  bool is_key_at(int index) const;
  bool is_label_at(int index) const;
  int fields_around() const;
  void add_opcode_names(int last, const CheckedFile& file, std::vector<std::string_view>& names) const;

  std::vector<Word> words_;
  int focus_ = -1;
  bool is_at_left_edge_ = false;
};

}  // namespace remir::lsp
