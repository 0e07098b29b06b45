#pragma once

#include <span>
#include <string_view>

namespace remir {

// The text of a `.rules` file that is compiled into this program, for `import`, `explain` and `prove`.
struct ShippedFile {
  std::string_view path;  // `gcn/peephole/clamp.rules`
  std::string_view text;
  std::string_view passes;  // the names of those that it defines, each followed by a space
};

std::span<const ShippedFile> shipped_files();
// The file that defines the pass; null if there is none, as for a pass written in C++.
const ShippedFile* file_of_pass(std::string_view pass);

// A global of this type adds files to them.
struct ShippedFileRegistration {
  explicit ShippedFileRegistration(std::span<const ShippedFile> files);
};

}  // namespace remir
