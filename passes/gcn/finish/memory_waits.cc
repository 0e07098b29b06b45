// Supplies `waits_before` to waits.rules.
#include <algorithm>
#include <memory>
#include <unordered_map>
#include <unordered_set>

#include "engine/rewrite/extern_analysis.h"
#include "engine/rewrite/match.h"
#include "passes/gcn/finish/instr_facts.h"
#include "targets/gcn/calling_convention.h"

namespace remir::gcn {
namespace {

// The accesses since the last wait. Every wait is for all of them, so no order among them is assumed.
struct InFlight {
  bool any = false;
  bool blocks_all = false;  // nothing may run before they end
  bool has_store = false;
  bool has_scalar = false;
  bool has_vector = false;
  std::unordered_set<uint16_t> written, read;  // register units
};

class MemoryWaits final : public ExternAnalysis {
 public:
  explicit MemoryWaits(const Function& function)
      : description_(function.description()),
        vcc_(description_.find_register("vcc").value_or(0)),
        has_store_counter_(function.subtarget().has("has_store_counter")) {
    // A caller may have left anything in flight.
    flight_.any = flight_.blocks_all = !is_entry(function);
    // A block drains at its first terminator, so only one that falls through hands accesses on.
    for (const Block* block : function.blocks())
      for (const Instr* instr = block->first; instr != nullptr; instr = instr->next)
        if (!instr->is_debug) visit(*instr);
  }

  Value call(Match& match, std::span<const Value> arguments) override {
    const auto found = waits_.find(match.instr(arguments[0]));
    return Value::word(found == waits_.end() ? "none" : found->second);
  }

 private:
  static bool accesses_memory(const Instr& instr) {
    const std::string_view unit = trait(instr, "unit");
    return unit == "smem" || unit == "vmem" || unit == "lds" || unit == "export" ||
           instr.opcode.starts_with("S_SENDMSG");
  }
  static bool is_plain_load(const Instr& instr) {
    return instr.results > 0 && !instr.is(kMayStore | kHasSideEffects);
  }

  bool touches(const Operand& operand, const std::unordered_set<uint16_t>& units) const {
    if (!is_known_register(description_, operand)) return false;
    return std::ranges::any_of(description_.registers[operand.reg.id].units,
                               [&](uint16_t unit) { return units.contains(unit); });
  }

  // With XNACK such a load cannot be replayed, unless it is alone in its clause.
  bool overwrites_own_input(const Instr& instr) const {
    return std::ranges::any_of(instr.operands, [&](const Operand& operand) {
      return operand.is_use() && is_known_register(description_, operand) &&
             writes(description_, instr, operand.reg.id);
    });
  }

  bool must_wait(const Instr& instr) const {
    if (!flight_.any || instr.opcode == "S_ENDPGM") return false;
    if (flight_.blocks_all || instr.info == nullptr || instr.is(kTerminator | kCall | kHasSideEffects))
      return true;
    // Before gfx8, a scalar load that ends after a write of $vcc corrupts VCCZ.
    if (flight_.has_scalar && writes(description_, instr, vcc_)) return true;
    if (accesses_memory(instr) && (flight_.has_store || !is_plain_load(instr) || overwrites_own_input(instr)))
      return true;
    return std::ranges::any_of(instr.operands, [&](const Operand& operand) {
      return touches(operand, flight_.written) || (operand.is_def() && touches(operand, flight_.read));
    });
  }

  // Returns whether it is a wait. Only one for a count of 0 is relied on.
  bool note_wait(const Instr& instr) {
    if (!instr.opcode.starts_with("S_WAITCNT") || instr.info == nullptr) return false;
    if (instr.explicit_count == 0 || instr.explicit_operands().back().value != 0) return true;
    if (instr.opcode == "S_WAITCNT") {
      const bool store_remains = flight_.has_store && has_store_counter_;
      flight_ = {.any = store_remains, .has_store = store_remains};
    } else if (instr.opcode == "S_WAITCNT_VSCNT") {
      flight_.has_store = false;
      flight_.any = flight_.blocks_all || !flight_.read.empty();
    }
    return true;
  }

  void visit(const Instr& instr) {
    if (note_wait(instr)) return;
    if (must_wait(instr)) {
      // gfx10.1 also needs the store counter's wait between LDS and vector memory across a branch.
      const bool crosses_branch = flight_.has_vector && instr.is(kBranch);
      waits_[&instr] = flight_.has_store || crosses_branch ? "all" : "loads";
      flight_ = {};
    }
    if (instr.opcode == "S_ENDPGM") flight_ = {};
    if (!accesses_memory(instr)) return;
    flight_.any = true;
    flight_.has_store |= !is_plain_load(instr);
    (trait(instr, "unit") == "smem" ? flight_.has_scalar : flight_.has_vector) = true;
    flight_.blocks_all = overwrites_own_input(instr) || trait(instr, "encoding") == "mimg" ||
                         (instr.is(kMayLoad) && instr.is(kMayStore));
    for (const Operand& operand : instr.operands) {
      if (!is_known_register(description_, operand)) continue;
      const auto& units = description_.registers[operand.reg.id].units;
      (operand.is_def() ? flight_.written : flight_.read).insert(units.begin(), units.end());
    }
  }

  const Description& description_;
  PhysRegId vcc_;
  bool has_store_counter_;
  InFlight flight_;
  std::unordered_map<const Instr*, std::string_view> waits_;
};

const ExternRegistration kWaits("waits_before", [](Function& function) -> std::unique_ptr<ExternAnalysis> {
  return std::make_unique<MemoryWaits>(function);
});

}  // namespace
}  // namespace remir::gcn
