// Tells the rules of the hazards that the hardware does not check for itself.
#include <algorithm>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "engine/rewrite/extern_analysis.h"
#include "engine/rewrite/match.h"
#include "passes/gcn/finish/instr_facts.h"

namespace remir::gcn {
namespace {

class Hazards final : public ExternAnalysis {
 public:
  explicit Hazards(const Function& function)
      : description_(function.description()),
        exec_(named("exec")),
        vcc_(named("vcc")),
        m0_(named("m0")),
        generation_(least_of(function.subtarget(), "generation")) {}

  Value call(Match& match, std::span<const Value> arguments) override {
    const Instr* instr = match.instr(arguments[0]);
    return Value::integer(instr == nullptr ? 0 : states_needed(*instr));
  }

 private:
  PhysRegId named(std::string_view name) const { return description_.find_register(name).value_or(0); }

  static int states_of(const Instr& instr) {
    if (instr.opcode == "S_NOP" && instr.explicit_count == 1)
      return static_cast<int>(instr.operands[0].value & 7) + 1;
    const std::string_view encoding = trait(instr, "encoding");
    return encoding.empty() || encoding == "none" ? 0 : 1;
  }

  // How many of `wanted` states are missing between `at` and the nearest cause on any path to it.
  template <class Cause>
  static int missing(const Instr& at, int wanted, const Cause& is_cause) {
    struct Walk {
      const Block* block;
      const Instr* instr;
      int left;
    };
    int worst = 0;
    std::set<std::pair<const Block*, int>> seen;
    for (std::vector<Walk> walks{{at.block, at.previous, wanted}}; !walks.empty();) {
      auto [block, instr, left] = walks.back();
      walks.pop_back();
      for (; instr != nullptr && left > worst; instr = instr->previous) {
        if (is_cause(*instr)) worst = left;
        left -= states_of(*instr);
      }
      if (left <= worst) continue;
      for (const Block* from : block->predecessors)
        if (seen.emplace(from, left).second) walks.push_back({from, from->last, left});
    }
    return worst;
  }

  int after_write(const Instr& at, int wanted, std::string_view unit, PhysRegId reg) const {
    return missing(at, wanted, [&](const Instr& before) {
      return trait(before, "unit") == unit && writes(description_, before, reg);
    });
  }

  // For one register that `instr` reads.
  int states_for_read(const Instr& instr, PhysRegId reg) const {
    const std::string_view unit = trait(instr, "unit");
    const std::string_view encoding = trait(instr, "encoding");
    const std::string_view name = description_.registers[reg].name.view();
    if (name.starts_with("vgpr")) return encoding == "dpp" ? after_write(instr, 2, "valu", reg) : 0;
    if (name == "src_vccz" || name == "src_execz")
      return after_write(instr, 5, "valu", name == "src_vccz" ? vcc_ : exec_);
    int states = reg == m0_ ? after_write(instr, 1, "salu", reg) : 0;
    const bool picks_lane = instr.opcode == "V_READLANE_B32" || instr.opcode == "V_WRITELANE_B32";
    if (unit == "vmem" || encoding == "dpp") states = std::max(states, after_write(instr, 5, "valu", reg));
    if (picks_lane || (instr.opcode.starts_with("V_DIV_FMAS") && description_.overlap(reg, vcc_)))
      states = std::max(states, after_write(instr, 4, "valu", reg));
    if (unit == "smem" && generation_ == 6) {
      states = std::max(states, after_write(instr, 4, "valu", reg));
      if (instr.opcode.starts_with("S_BUFFER")) states = std::max(states, after_write(instr, 4, "salu", reg));
    }
    return states;
  }

  int states_needed(const Instr& instr) const {
    const auto sets_state = [](const Instr& before) { return before.opcode.starts_with("S_SETREG"); };
    const bool reads_state =
        sets_state(instr) || instr.opcode.starts_with("S_GETREG") || instr.opcode.starts_with("S_RFE");
    int states = reads_state ? missing(instr, 2, sets_state) : 0;
    // gfx10 checks register dependences itself.
    if (generation_ >= 10 || instr.is_debug) return states;
    for (const Operand& operand : instr.operands)
      if (operand.is_use() && is_known_register(description_, operand))
        states = std::max(states, states_for_read(instr, operand.reg.id));
    return states;
  }

  const Description& description_;
  PhysRegId exec_, vcc_, m0_;
  int64_t generation_;
};

class ExecWriters final : public ExternAnalysis {
 public:
  Value call(Match& match, std::span<const Value> arguments) override {
    const Description& description = match.function.description();
    const Instr* instr = match.instr(arguments[0]);
    return Value::boolean(instr != nullptr &&
                          writes(description, *instr, description.find_register("exec").value_or(0)));
  }
};

const ExternRegistration kExecWriters("writes_exec", [](Function&) -> std::unique_ptr<ExternAnalysis> {
  return std::make_unique<ExecWriters>();
});
const ExternRegistration kHazards("idle_states_before",
                                  [](Function& function) -> std::unique_ptr<ExternAnalysis> {
                                    return std::make_unique<Hazards>(function);
                                  });

}  // namespace
}  // namespace remir::gcn
