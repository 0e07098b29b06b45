#pragma once

#include <string>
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

// The rules with their tests, formatted. One that would fail `lint` or `test` beside those before it is left out.
RuleFile rule_file_of(const std::vector<FoundRule>& rules);

}  // namespace remir::mine
