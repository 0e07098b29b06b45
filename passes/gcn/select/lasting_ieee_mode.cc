#include <cstdint>
#include <optional>
#include <span>

#include "engine/match/extern_analysis.h"
#include "engine/match/match.h"
#include "engine/match/operands.h"

// `lasting_ieee_mode()`: the IEEE bit on entry, or unknown if an instruction of the function may change it.
namespace remir::gcn {
namespace {

// Of an instruction that writes $mode.
bool may_write_ieee_bit(const Instr& instr) {
  if (instr.opcode == "S_DENORM_MODE" || instr.opcode == "S_ROUND_MODE") return false;
  const bool sets_field = instr.info != nullptr && instr.opcode.starts_with("S_SETREG");
  const int index = sets_field ? instr.info->operand_index("simm16") : -1;
  if (index < 0 || !instr.operands[index].is_imm()) return true;
  constexpr int64_t kIeeeBit = 9;
  const int64_t field = instr.operands[index].value;
  const int64_t first = field >> 6 & 31;
  const int64_t last = first + (field >> 11 & 31);
  return first <= kIeeeBit && kIeeeBit <= last;
}

class LastingIeeeMode final : public ExternAnalysis {
 public:
  explicit LastingIeeeMode(const Function& /*function*/) {}

  Value call(Match& match, std::span<const Value> /*arguments*/) override {
    if (!answer_) answer_ = find(match.rewriter);
    return *answer_;
  }

 private:
  static Value find(Rewriter& rewriter) {
    const Reg mode = rewriter.hooks.mode_register();
    for (const Block* block : rewriter.function.blocks()) {
      for (const Instr* instr = block->first; instr != nullptr; instr = instr->next) {
        if (writes(rewriter.description, *instr, mode) && may_write_ieee_bit(*instr)) return {};
      }
    }
    const std::optional<bool> on_entry = rewriter.mode_field(rewriter.description.find_mode_field("ieee"));
    return on_entry ? Value::boolean(*on_entry) : Value();
  }

  std::optional<Value> answer_;
};

}  // namespace

void add_lasting_ieee_mode(Registry& registry) {
  registry.add_extern("lasting_ieee_mode", make_analysis<LastingIeeeMode>);
}

}  // namespace remir::gcn
