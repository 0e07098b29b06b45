#include "targets/x86/x86.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "engine/base/text.h"
#include "engine/mir/target_hooks.h"
#include "targets/x86/tables.h"

namespace remir::x86 {
namespace {

bool realigns_stack(const Function& function) {
  constexpr unsigned kStackAlignment = 16;
  return function.attribute("stackrealign") ||
         parse_number<unsigned>(function.field("frameInfo.maxAlignment").value_or("")).value_or(0) >
             kStackAlignment;
}

bool moves_stack_pointer(const Function& function) {
  return function.field("frameInfo.hasOpaqueSPAdjustment") == "true" ||
         function.field("stack").value_or("").find("variable-sized") != std::string_view::npos;
}

bool may_have_frame_pointer(const Function& function) {
  constexpr std::array<std::string_view, 6> kCauses = {"frameInfo.isFrameAddressTaken",
                                                       "frameInfo.hasStackMap",
                                                       "frameInfo.hasPatchPoint",
                                                       "callsEHReturn",
                                                       "callsUnwindInit",
                                                       "hasEHFunclets"};
  return function.attribute("frame-pointer").value_or("none") != "none" || realigns_stack(function) ||
         moves_stack_pointer(function) ||
         std::ranges::any_of(kCauses, [&](std::string_view key) { return function.field(key) == "true"; });
}

class Hooks final : public TargetHooks {
 public:
  std::optional<Illegal> check_legal(const Function& function, const Instr& instr,
                                     Asker /*asker*/) const override {
    const int displacement = instr.info != nullptr ? instr.info->operand_index("disp") : -1;
    if (displacement < 0) return std::nullopt;
    // The tables bound a number, but not the offset of a symbol.
    if (!std::in_range<int32_t>(instr.operands[displacement].value)) {
      return Illegal{"range", "the displacement does not fit 32 bits"};
    }
    if (!std::has_single_bit(
            static_cast<uint64_t>(instr.operands[instr.info->operand_index("scale")].value))) {
      return Illegal{"range", "the scale must be 1, 2, 4 or 8"};
    }
    const std::string_view relocation = function.text(instr.operands[displacement].target_flags);
    if (instr.opcode == "MOV32rm" && (relocation == "x86-gottpoff" || relocation == "x86-tlvp")) {
      return Illegal{"relocation", "the linker rewrites this thread-local access, and expects a 64-bit load"};
    }
    return std::nullopt;
  }

  // No block lists the frame pointer or the base pointer as live in.
  bool is_reserved(const Function& function, PhysRegId reg) const override {
    static const PhysRegId frame = description().find_register("rbp").value_or(0);
    static const PhysRegId base = description().find_register("rbx").value_or(0);
    if (description().overlap(frame, reg)) return may_have_frame_pointer(function);
    return description().overlap(base, reg) && realigns_stack(function) && moves_stack_pointer(function);
  }

  // What the System V and the Windows convention both leave to the callee; the others may save anything.
  bool is_scratch(const Function& function, PhysRegId reg) const override {
    if (!function.calling_convention().empty() || function.attribute("no_caller_saved_registers"))
      return false;
    for (const char* name : {"rax", "rcx", "rdx", "r8", "r9", "r10", "r11", "eflags"}) {
      if (description().covers(description().find_register(name).value_or(0), reg)) return true;
    }
    return false;
  }
};

}  // namespace

const Target& target() {
  static const Hooks hooks;
  static const Target instance{description(), hooks};
  return instance;
}

}  // namespace remir::x86
