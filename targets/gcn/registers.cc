#include "targets/gcn/registers.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <optional>
#include <string>

#include "engine/analysis/effects.h"
#include "targets/gcn/attributes.h"
#include "targets/gcn/calling_convention.h"
#include "targets/gcn/hooks.h"
#include "targets/gcn/register_budget.h"
#include "targets/gcn/tables.h"

namespace remir::gcn {
namespace {

constexpr unsigned kFirstArgumentSgpr = 4;
constexpr std::string_view kAligned = "_align2";

Reg named(Name name) { return {description().find_register(name).value_or(0)}; }

ClassId class_of(const Function& function, Reg reg) {
  if (reg.is_virtual()) return function.kind(reg).reg_class;
  const Table<RegisterInfo>& registers = function.description().registers;
  return reg.id < registers.size() ? registers[reg.id].smallest_class : kNoClass;
}

// Of a generic register that has no class yet.
std::string_view generic_bank(const Function& function, Reg reg) {
  return reg.is_virtual() ? function.text(function.kind(reg).name) : "";
}

// The numbers that a register such as `$vgpr4_vgpr5` covers in its file.
struct Span {
  unsigned first, last;
};

std::optional<Span> span_in(std::string_view file, PhysRegId reg) {
  const RegisterInfo& info = description().registers[reg];
  const std::string_view name = info.name.view();
  unsigned first = 0;
  if (!name.starts_with(file) ||
      std::from_chars(name.begin() + file.size(), name.end(), first).ec != std::errc()) {
    return std::nullopt;
  }
  return Span{first, first + std::max(info.bits / 32U, 1U) - 1};
}

}  // namespace

bool is_scalar(const Function& function, Reg reg) {
  const ClassId id = class_of(function, reg);
  if (id == kNoClass) return generic_bank(function, reg) == "sgpr" || generic_bank(function, reg) == "vcc";
  const Text& bank = function.description().classes[id].bank;
  return bank == "sgpr" || bank == "vcc";
}

ClassId class_in_bank(std::string_view bank, unsigned bits) {
  // By dwords. There are tuples of up to 12, and of 16 and 32.
  using Classes = std::array<ClassId, 33>;
  const auto classes_of = [](const std::string& letter) {
    Classes classes;
    for (unsigned dwords = 0; dwords < classes.size(); ++dwords) {
      const bool is_reg = letter == "s" ? dwords <= 2 : dwords > 1;
      const unsigned width = 32 * (dwords <= 12 ? dwords : std::bit_ceil(dwords));
      classes[dwords] = description().find_class(letter + (is_reg ? "reg_" : "gpr_") + std::to_string(width));
    }
    return classes;
  };
  static const std::array<Classes, 3> by_bank = {classes_of("s"), classes_of("v"), classes_of("a")};
  const int file = bank == "sgpr" ? 0 : bank == "vgpr" ? 1 : bank == "agpr" ? 2 : -1;
  return file < 0 || bits > 1024 ? kNoClass : by_bank[file][(bits + 31) / 32];
}

bool is_even(const Function& function, const Operand& operand) {
  if (!operand.is_virtual()) return description().registers[operand.reg.id].encoding % 2 == 0;
  const ClassId id = class_of(function, operand.reg);
  return id != kNoClass && description().classes[id].name.view().ends_with(kAligned) &&
         description().subregs[operand.subreg].offset % 64 == 0;
}

Reg Hooks::mode_register() const {
  static const Reg mode = named("mode");
  return mode;
}

Reg Hooks::lane_mask_register(const Subtarget& /*subtarget*/) const {
  static const Reg exec = named("exec");
  return exec;
}

bool Hooks::is_per_lane(const Function& function, Reg reg) const {
  const ClassId id = class_of(function, reg);
  if (id == kNoClass) return generic_bank(function, reg) == "vgpr" || generic_bank(function, reg) == "agpr";
  // `vreg_1` has a bit for each lane, and `av_32` is in either vector file.
  return function.description().classes[id].bank != "sgpr";
}

bool Hooks::is_reserved(const Function& function, PhysRegId reg) const {
  if (reg >= description().registers.size()) return false;
  const auto is_named_by = [&](std::string_view path) { return is_named_in_header(function, path, reg); };
  const bool is_lacking = !function.subtarget().on_all(description().registers[reg].cpus);
  if (span_in("vgpr", reg)) return is_lacking || is_named_by("machineFunctionInfo.wwmReservedRegs");
  const auto sgprs = span_in("sgpr", reg);
  if (!sgprs) return is_lacking && span_in("agpr", reg);
  constexpr std::array<std::string_view, 5> kFields = {
      "machineFunctionInfo.scratchRSrcReg", "machineFunctionInfo.stackPtrOffsetReg",
      "machineFunctionInfo.frameOffsetReg", "machineFunctionInfo.sgprForEXECCopy",
      "machineFunctionInfo.longBranchReservedReg"};
  return sgprs->last >= least_of(function.subtarget(), "sgpr_count") ||
         std::ranges::any_of(kFields, is_named_by);
}

bool Hooks::is_scratch(const Function& function, PhysRegId reg) const {
  if (reg >= description().registers.size() || description().registers[reg].is_reserved ||
      is_reserved(function, reg))
    return false;
  if (const auto vgprs = span_in("vgpr", reg); vgprs && vgprs->last >= vgpr_budget(function)) return false;
  if (const auto sgprs = span_in("sgpr", reg); sgprs && sgprs->last >= sgpr_budget(function)) return false;
  if (const auto agprs = span_in("agpr", reg))
    return agprs->last < agpr_budget(function) && (is_entry(function) || agprs->last < kFirstSavedAgpr);
  if (is_entry(function)) return true;
  if (const auto vgprs = span_in("vgpr", reg)) {
    // These must leave the inactive lanes of every VGPR as they are.
    const std::string_view convention = function.calling_convention();
    if (convention == "amdgpu_cs_chain_preserve" || convention == "amdgpu_gfx_whole_wave") return false;
    for (unsigned number = vgprs->first; number <= vgprs->last; ++number) {
      if (is_callee_saved_vgpr(number)) return false;
    }
    return true;
  }
  // Those that no version of LLVM makes a callee save.
  const Span scratch = function.calling_convention().starts_with("amdgpu_gfx") ? Span{35, 63} : Span{4, 29};
  const auto sgprs = span_in("sgpr", reg);
  return !sgprs || (sgprs->first >= scratch.first && sgprs->last <= scratch.last);
}

bool Hooks::is_kept_for_caller(const Function& function, const Instr& exit, PhysRegId reg) const {
  const Traits& traits = traits_by_name(exit);
  const bool has_caller =
      traits.timing_class != TimingClass::kEnd && traits.purpose != Purpose::kFallsIntoEpilog;
  // The first four SGPRs are reserved where they hold the stack's descriptor.
  const auto sgprs = span_in("sgpr", reg);
  return has_caller && (!sgprs || sgprs->last >= kFirstArgumentSgpr) && !is_scratch(function, reg);
}

// Each dword has two bits, in order [SIRegisterInfo::getNumCoveredRegs].
bool Hooks::is_in_lane_mask(uint64_t mask, unsigned offset, unsigned bits) const {
  return bits != 32 || offset >= 32 * 32 || (mask >> offset / 32 * 2 & 3) != 0;
}

PhysRegId Hooks::implied_part(const Subtarget& subtarget, PhysRegId listed) const {
  static const std::array wholes{named("vcc"), named("exec")}, low_halves{named("vcc_lo"), named("exec_lo")};
  const auto* found = std::ranges::find(wholes, Reg{listed});
  const bool is_halved = found != wholes.end() && subtarget.attribute("wave_size")->number == 32;
  return is_halved ? low_halves[found - wholes.begin()].id : listed;
}

unsigned Hooks::pointer_bits(const Subtarget& /*subtarget*/, unsigned address_space) const {
  constexpr std::array<unsigned, 10> kBits = {64, 64, 32, 32, 64, 32, 32, 160, 128, 192};
  return address_space < kBits.size() ? kBits[address_space] : 64;
}

ClassId Hooks::class_for(const Function& function, const RegisterKind& kind) const {
  if (kind.reg_class != kNoClass) return kind.reg_class;
  const std::string_view bank = function.text(kind.name);
  return bank == "vcc" ? description().find_class("lane_mask", function.subtarget().mode)
                       : class_to_make(function.subtarget(), class_in_bank(bank, kind.type.bits()));
}

ClassId Hooks::class_to_make(const Subtarget& subtarget, ClassId asked) const {
  if (asked == kNoClass || description().classes[asked].bits <= 32 || !subtarget.may_have("aligns_tuples"))
    return asked;
  const ClassId aligned =
      description().find_class(std::string(description().classes[asked].name.view()).append(kAligned));
  return aligned != kNoClass ? aligned : asked;
}

const OpcodeInfo* Hooks::move_into(const Subtarget& /*subtarget*/, ClassId reg_class) const {
  if (reg_class == kNoClass) return nullptr;
  const ClassInfo& info = description().classes[reg_class];
  if ((info.bank != "sgpr" && info.bank != "vgpr") || (info.bits != 32 && info.bits != 64)) return nullptr;
  if (info.bank == "sgpr")
    return description().find_opcode(info.bits == 32 ? "S_MOV_B32" : "S_MOV_B64_IMM_PSEUDO");
  return description().find_opcode(info.bits == 32 ? "V_MOV_B32_e32" : "V_MOV_B64_PSEUDO");
}

}  // namespace remir::gcn
