#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "engine/base/diagnostic.h"
#include "engine/base/text.h"
#include "engine/match/registry.h"
#include "passes/allocate/assign_registers.h"
#include "targets/gcn/attributes.h"

namespace remir::gcn {
namespace {

// The 32-bit encodings keep their lane mask in $vcc, so a mask that is there lets its instructions shrink.
bool shrinks_with_vcc(const Instr& instr, size_t operand) {
  return instr.info != nullptr && operand < instr.info->operands.size() &&
         instr.info->operands[operand].type.kind == ValueType::kLaneMask &&
         !word_of(*instr.info, "e32").empty();
}

// What no instruction shows, so that no rule can refuse it.
void check_header(const Function& function) {
  if (const auto failed = function.field("failedISel"); failed == "true")
    throw InputError(function.file(), *failed,
                     "GlobalISel has failed on this function, so it is not compiled");
  const std::string_view bytes = function.field("machineFunctionInfo.ldsSize").value_or("");
  const int64_t limit = least_of(function.subtarget(), "lds_bytes");
  if (parse_number<int64_t>(bytes).value_or(0) > limit) {
    throw InputError(
        function.file(), bytes,
        "this function needs more than the CPU's " + std::to_string(limit) + " bytes of local memory");
  }
}

void assign_with_vcc(Function& function, PassRun& /*run*/) {
  check_header(function);
  const bool is_wave32 = function.subtarget().attribute("wave_size")->number == 32;
  const PhysRegId vcc = function.description().find_register(is_wave32 ? "vcc_lo" : "vcc").value_or(0);
  allocate::assign_registers(function, [vcc](const Instr& instr, size_t operand) -> PhysRegId {
    return shrinks_with_vcc(instr, operand) ? vcc : 0;
  });
}

}  // namespace

void add_assign_pass(Registry& registry) {
  registry.add({"gcn-assign-registers", "Runs assign-registers, with $vcc for lane masks where it is free.",
                "gcn", assign_with_vcc});
}

}  // namespace remir::gcn
