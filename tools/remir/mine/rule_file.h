#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/remir/mine/found_rule.h"

namespace remir::mine {

struct RuleFile {
  struct Entry {
    std::string name;
    const FoundRule* rule;
  };

  std::string text;
  std::vector<Entry> entries;
};

// The rules with their tests, formatted. One that would fail `lint` or `test` beside those before it is left
// out.
RuleFile rule_file_of(const std::vector<FoundRule>& rules);
// Whether the text is such a file, to which nobody has added anything.
bool is_as_written(std::string_view text);

}  // namespace remir::mine
