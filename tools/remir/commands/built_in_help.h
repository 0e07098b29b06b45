#pragma once

#include <string>
#include <string_view>
#include <vector>

// What docs/built-ins.md and docs/expressions.md say of each built-in. Their text is in the program.
namespace remir {

// The rows about it, each under its section; empty if there is none.
std::string describe_built_in(std::string_view name);

std::vector<std::string_view> built_in_names();

}  // namespace remir
