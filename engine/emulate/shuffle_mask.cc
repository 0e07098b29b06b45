#include "engine/emulate/shuffle_mask.h"

#include <optional>
#include <string_view>

#include "engine/base/text.h"

namespace remir {

std::vector<int> shuffle_mask(const Function& function, const Operand& mask) {
  std::string_view rest = mask.kind == Operand::kOther ? function.text(mask.name) : "";
  if (trim(take_until(rest, '(')) != "shufflemask" || !rest.ends_with(')')) return {};
  rest.remove_suffix(1);
  std::vector<int> sources;
  while (!rest.empty()) {
    const std::string_view item = trim(take_until(rest, ','));
    const std::optional<int> source = item == "undef" ? -1 : parse_number<int>(item);
    if (!source || *source < -1) return {};
    sources.push_back(*source);
  }
  return sources;
}

}  // namespace remir
