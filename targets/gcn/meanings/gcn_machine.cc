#include <algorithm>
#include <string>

#include "engine/run/machine.h"
#include "targets/gcn/calling_convention.h"
#include "targets/generic/meanings/files.h"

namespace remir::gcn {

std::vector<MeaningFile> meaning_files();

namespace {

// A multiple of every alignment in use, with room below it for the callers' frames.
constexpr uint32_t kCalleeFrameBase = 0x4000;
constexpr uint32_t kPrivateAddressSpace = 5;
// No bound, and a copy for each lane.
constexpr UInt128 kStackDescriptor = UInt128{0x00e8f000ffffffff} << 64;

// The descriptor that `instr` takes from a live-in register, if it accesses the stack.
std::optional<PhysRegId> stack_descriptor(const Function& function, const Instr& instr) {
  const int index = instr.info == nullptr ? -1 : instr.info->operand_index("srsrc");
  const bool is_private = instr.memory.empty() ? !function.stack().empty()
                                               : instr.memory[0].address_space == kPrivateAddressSpace;
  if (index < 0 || !is_private || !instr.opcode.starts_with("BUFFER_")) return std::nullopt;
  Operand descriptor = instr.operands[index];
  const Instr* def = descriptor.is_virtual() ? function.only_def(descriptor.reg) : nullptr;
  if (def != nullptr && def->opcode == "COPY" && def->explicit_count == 2) descriptor = def->operands[1];
  return descriptor.is_physical() ? std::optional<PhysRegId>(descriptor.reg.id) : std::nullopt;
}

class GcnMachine : public Machine {
 public:
  std::string_view target() const override { return "gcn"; }

  std::vector<MeaningFile> meaning_files() const override {
    return generic::meaning_files_and(gcn::meaning_files());
  }

  unsigned lanes(const Subtarget& subtarget) const override {
    return subtarget.attribute("wave_size")->number;
  }

  bool holds_lane_mask(const Function& function, Reg reg) const override {
    const RegisterKind& kind = function.kind(reg);
    if (kind.reg_class == kNoClass) return function.text(kind.name) == "vcc";
    const ClassInfo& info = function.description().classes[kind.reg_class];
    if (info.bits == 1) return true;
    // As in LLVM's selector, a truth value in a class of the mask's size is a mask unless it was cut from a
    // number.
    const Instr* def = function.only_def(reg);
    return kind.type.bits() == 1 && info.bank == "sgpr" && info.bits == lanes(function.subtarget()) &&
           (def == nullptr || def->opcode != "G_TRUNC");
  }

  uint32_t frame_base(const Function& function) const override {
    return is_entry(function) ? 0 : kCalleeFrameBase;
  }

  PhysRegId register_meant(const Function& function, PhysRegId reg) const override {
    const Description& description = function.description();
    if (description.registers[reg].name.view() != "sp_reg") return reg;
    const std::string_view name = function.field("machineFunctionInfo.stackPtrOffsetReg").value_or("");
    return name.starts_with('$') ? description.find_register(name.substr(1)).value_or(reg) : reg;
  }

  std::vector<RegisterValue> entry_values(const Function& function) const override {
    const Description& description = function.description();
    std::vector<RegisterValue> values;
    const auto set = [&](std::string_view name, Value value) {
      if (name.starts_with('$')) name.remove_prefix(1);
      if (const auto reg = description.find_register(name)) values.push_back({*reg, value});
    };
    const auto field = [&](std::string_view key, std::string_view otherwise) {
      return function.field(std::string("machineFunctionInfo.").append(key)).value_or(otherwise);
    };
    const Value descriptor = Value::bits(128, kStackDescriptor);
    set("sgpr_null", Value::bits(32, 0));
    set(field("scratchRSrcReg", ""), descriptor);
    set(field("argumentInfo.privateSegmentBuffer.reg", ""), descriptor);
    for (const Block* block : function.blocks()) {
      for (const Instr* instr = block->first; instr != nullptr; instr = instr->next) {
        const auto reg = stack_descriptor(function, *instr);
        if (reg && std::ranges::count(values, *reg, &RegisterValue::reg) == 0)
          values.push_back({*reg, descriptor});
      }
    }
    // Without a prologue both point at the frame; a prologue copies the first to the second.
    const Value stack = Value::bits(32, UInt128{frame_base(function)} * lanes(function.subtarget()));
    const bool has_frame = !function.stack().empty() && !is_entry(function);
    set(field("stackPtrOffsetReg", has_frame ? "sgpr32" : ""), stack);
    set(field("frameOffsetReg", has_frame ? "sgpr33" : ""), stack);
    set(field("argumentInfo.privateSegmentWaveByteOffset.reg", ""), Value::bits(32, 0));
    return values;
  }

  // After S_GETPC_B64, which gives 0, the two halves' operands lie 4 and 12 bytes on, as their offsets say.
  uint64_t relocated(const Function& function, const Operand& symbol, uint64_t address) const override {
    const std::string_view flags = function.text(symbol.target_flags);
    const bool is_high = flags.ends_with("-hi");
    if (flags.find("rel32") != std::string_view::npos) address -= is_high ? 12 : 4;
    return is_high ? address >> 32 : address;
  }

  // Those that every version of LLVM saves in the default convention: alternate groups of eight.
  bool is_callee_saved(const Function& function, PhysRegId reg) const override {
    const RegisterInfo& info = function.description().registers[reg];
    const unsigned number = info.encoding % 256;
    if (function.calling_convention().starts_with("amdgpu_") || is_entry(function)) return false;
    if (info.name.view().starts_with("vgpr")) return number >= 40 && number / 8 % 2 == 1;
    return info.name.view().starts_with("sgpr") && number >= 32 && number / 8 % 2 == 0;
  }

  bool ends_program(const Instr& instr) const override { return instr.opcode.starts_with("S_ENDPGM"); }
};

const GcnMachine kMachine;
const MachineRegistration kRegistration(kMachine);

}  // namespace
}  // namespace remir::gcn
