#pragma once

#include <string>
#include <string_view>

#include "dsl/rules/program.h"
#include "engine/base/text.h"
#include "engine/mir/function.h"

// The text of a test's `expect`.
namespace remir {

// Whether the MIR has YAML keys around its body.
bool is_whole_document(std::string_view mir);

// A line for each stack object and each scalar key that the document `mir` lists, with its value in
// `function`.
std::string listed_header(std::string_view mir, const Function& function);

// Puts `mir` between the braces, in the file's indentation and line ending.
TextEdit expectation_edit(const RuleTest& test, std::string_view mir);

// Each line of `text` after `margin`.
std::string with_margin(std::string_view text, std::string_view margin, std::string_view newline = "\n");

}  // namespace remir
