#pragma once

#include <string>
#include <string_view>

#include "dsl/ir/program.h"
#include "engine/base/text.h"
#include "engine/mir/snippet.h"

// The body in a test's `expect`, as text.
namespace remir {

// Whether the MIR has YAML keys around its body.
bool is_whole_document(std::string_view mir);

// A line for each `liveins:` and `successors:` that `expect` writes in a block, with its value in `function`.
std::string listed_headings(const RuleTest& test, const Function& function);

// Puts the body of `actual` in the place of the expected one, in the file's indentation and line ending.
// Comments stay with their instructions, and listed headings stay listed. `expected` is null if it cannot
// be read.
TextEdit body_edit(const RuleTest& test, const Snippet* expected, const Snippet& actual);

std::string_view line_ending_of(const RuleTest& test);

struct CommentedLine {
  std::string_view code, comment;  // trimmed
};
// A comment starts at `mark` outside quotes, or is a whole line after `//` or `#`.
CommentedLine split_comment(std::string_view line, char mark);

// Each line of `text` after `margin`.
std::string with_margin(std::string_view text, std::string_view margin);

}  // namespace remir
