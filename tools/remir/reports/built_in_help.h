#pragma once

#include <string>
#include <string_view>
#include <vector>

// What docs/built-ins.md and docs/expressions.md say of each built-in. Their text is in the program.
namespace remir {

// The rows about it, each under its section; empty if there is none.
std::string describe_built_in(std::string_view name);

std::vector<std::string_view> built_in_names();

struct BuiltInForm {
  std::string_view call;     // `one_user(%x)`, `m.size`
  std::string_view meaning;  // in Markdown
};
std::vector<BuiltInForm> built_in_forms();

}  // namespace remir
