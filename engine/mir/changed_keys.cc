#include "engine/mir/changed_keys.h"

#include "engine/mir/function_state.h"

namespace remir {

std::vector<std::string_view> changed_keys(const Function& function) {
  std::vector<Splice> edits;
  function.state().header.list_edits(edits);
  std::vector<std::string_view> keys;
  for (const Splice& edit : edits) {
    if (const size_t colon = edit.replacement.find(':'); colon != std::string_view::npos)
      keys.push_back(edit.replacement.substr(0, colon));
  }
  if (function.state().has_changed_stack) keys.emplace_back("stack");
  return keys;
}

}  // namespace remir
