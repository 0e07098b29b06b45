#include "targets/gcn/delay.h"

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

#include "targets/gcn/attributes.h"

namespace remir::gcn {
namespace {

constexpr std::array<std::string_view, 12> kDependences{
    "NONE",          "VALU_DEP_1",    "VALU_DEP_2",   "VALU_DEP_3",   "VALU_DEP_4",   "TRANS32_DEP_1",
    "TRANS32_DEP_2", "TRANS32_DEP_3", "SALU_CYCLE_0", "SALU_CYCLE_1", "SALU_CYCLE_2", "SALU_CYCLE_3"};
constexpr std::array<std::string_view, 6> kSkips{"SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"};

// Takes the label and one of the words off the text, and sets `index` to that word's.
bool take(std::string_view& text, std::string_view label, std::span<const std::string_view> words,
          int64_t& index) {
  if (!text.starts_with(label)) return false;
  text.remove_prefix(label.size());
  const auto word =
      std::ranges::find_if(words, [&](std::string_view each) { return text.starts_with(each); });
  if (word == words.end()) return false;
  text.remove_prefix(word->size());
  index = word - words.begin();
  return true;
}

}  // namespace

std::optional<Delay> delay_of(const Function& function, const Instr& instr) {
  if (traits_of(instr).timing_class != TimingClass::kDelay) return std::nullopt;
  const Operand& operand = instr.operands[0];
  if (operand.kind == Operand::kImmediate)
    return Delay{operand.value & 15, operand.value >> 4 & 7, operand.value >> 7 & 15};
  std::string_view text = operand.kind == Operand::kOther ? function.text(operand.name) : "";
  Delay delay;
  const bool is_read = take(text, ".id0_", kDependences, delay.first) &&
                       (text.empty() || (take(text, "_skip_", kSkips, delay.skip) &&
                                         take(text, "_id1_", kDependences, delay.second)));
  return is_read && text.empty() ? std::optional(delay) : std::nullopt;
}

}  // namespace remir::gcn
