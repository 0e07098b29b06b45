#pragma once

#include <string>
#include <vector>

#include "tools/remir/lsp/positions.h"

namespace remir::lsp {

// An item of a rule file that has a name, even if it has a syntax error.
struct OutlineItem {
  std::string keyword, name;
  protocol::Range range, name_range;
  bool emits = false;  // a rule that does not refuse
};

std::vector<OutlineItem> outline_of(const std::string& text);
protocol::DocumentSymbol as_symbol(const OutlineItem& item);

}  // namespace remir::lsp
