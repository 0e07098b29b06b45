#include <span>
#include <vector>

#include "engine/emulate/shuffle_mask.h"
#include "engine/match/extern_analysis.h"
#include "engine/match/match.h"
#include "targets/r600/frame.h"

// What the rules of this folder ask about a whole function.
namespace remir::r600 {
namespace {

class FrameEnd final : public ExternAnalysis {
 public:
  explicit FrameEnd(const Function& function) : end_(frame_end(function)) {}
  Value call(Match& /*match*/, std::span<const Value> /*arguments*/) override { return Value::integer(end_); }

 private:
  int64_t end_;
};

Value cell_address(Match& match, std::span<const Value> arguments) {
  const Bound* slot = match.bound(arguments[0]);
  if (slot == nullptr || slot->operand.kind != Operand::kFrameIndex) return {};
  const auto address = frame_address(match.function, slot->operand.value);
  return address ? Value::integer(*address) : Value();
}

// The module's tables are fetched from another buffer than the constants that a kernel is given, so a pointer
// must be known to be into one of them or known not to be.
class PointerOrigin final : public ExternAnalysis {
 public:
  explicit PointerOrigin(const Function& function) : function_(function) {
    std::vector<Reg> tables;
    for (const Block* block : function.blocks()) {
      for (const Instr* instr = block->first; instr != nullptr; instr = instr->next) {
        const bool is_address = instr->opcode == "G_GLOBAL_VALUE" || instr->opcode == "MOV_IMM_GLOBAL_ADDR";
        if (is_address && instr->operands[0].is_virtual()) tables.push_back(instr->operands[0].reg);
      }
    }
    may_be_table_ = reached_from(tables);
    std::vector<Reg> others;
    for (uint32_t index = 0; index < function.register_count(); ++index) {
      if (!may_be_table_[index] && is_pointer(Reg::of_virtual(index)))
        others.push_back(Reg::of_virtual(index));
    }
    may_be_other_ = reached_from(others);
  }

  Value call(Match& match, std::span<const Value> arguments) override {
    const Bound* pointer = match.bound(arguments[0]);
    if (pointer == nullptr || !pointer->operand.is_virtual()) return {};
    const uint32_t index = pointer->operand.reg.index();
    if (index >= may_be_table_.size()) return {};
    if (!may_be_table_[index]) return Value::word("other");
    return may_be_other_[index] ? Value() : Value::word("table");
  }

 private:
  bool is_pointer(Reg reg) const { return function_.kind(reg).type.address_space >= 0; }

  // The registers computed from these, other than by a load or a compare.
  std::vector<bool> reached_from(std::vector<Reg> work) const {
    std::vector<bool> is_reached(function_.register_count());
    for (const Reg reg : work) is_reached[reg.index()] = true;
    while (!work.empty()) {
      const Reg reg = work.back();
      work.pop_back();
      for (const Instr* user : function_.users(reg)) {
        if (user->is(kMayLoad) || user->opcode == "G_ICMP") continue;
        for (const Operand& result : user->operands.first(user->results)) {
          if (!result.is_virtual() || is_reached[result.reg.index()]) continue;
          is_reached[result.reg.index()] = true;
          work.push_back(result.reg);
        }
      }
    }
    return is_reached;
  }

  const Function& function_;
  std::vector<bool> may_be_table_, may_be_other_;
};

Value shuffle_source(Match& match, std::span<const Value> arguments) {
  const Bound* mask = match.bound(arguments[0]);
  if (mask == nullptr || arguments[1].kind() != Value::kInt) return {};
  const std::vector<int> sources = shuffle_mask(match.function, mask->operand);
  return arguments[1].raw() < sources.size() ? Value::integer(sources[arguments[1].low()]) : Value();
}

}  // namespace

void add_externs(Registry& registry) {
  registry.add_extern("cell_end", make_analysis<FrameEnd>);
  registry.add_extern("cell_address", plain_extern<cell_address>);
  registry.add_extern("pointer_origin", make_analysis<PointerOrigin>);
  registry.add_extern("shuffle_source", plain_extern<shuffle_source>);
}

}  // namespace remir::r600
