#include <algorithm>
#include <string>

#include "engine/emulate/machine.h"
#include "targets/gcn/attributes.h"
#include "targets/gcn/calling_convention.h"
#include "targets/gcn/gcn.h"
#include "targets/gcn/meanings/blind_spots.h"
#include "targets/gcn/meanings/operations.h"
#include "targets/generic/meanings/files.h"

namespace remir::gcn {

std::vector<MeaningFile> meaning_files();

namespace {

// A multiple of every alignment in use, with room below it for the callers' frames.
constexpr uint32_t kCalleeFrameBase = 0x4000;
constexpr uint32_t kLocalAddressSpace = 3;
constexpr uint32_t kPrivateAddressSpace = 5;
// No bound, and a copy for each lane.
constexpr UInt128 kStackDescriptor = UInt128{0x00e8f000ffffffff} << 64;

// The descriptor that `instr` takes from a live-in register, if it accesses the stack.
std::optional<PhysRegId> stack_descriptor(const Function& function, const Instr& instr) {
  const int index = instr.info == nullptr ? -1 : instr.info->operand_index("srsrc");
  const bool is_private = instr.memory.empty() ? !function.stack().empty()
                                               : instr.memory[0].address_space == kPrivateAddressSpace;
  if (index < 0 || !is_private || traits_of(instr).encoding != Encoding::kMubuf) return std::nullopt;
  Operand descriptor = instr.operands[index];
  const Instr* def = descriptor.is_virtual() ? function.only_def(descriptor.reg) : nullptr;
  if (def != nullptr && def->is(Common::kCopy) && def->explicit_count == 2) descriptor = def->operands[1];
  return descriptor.is_physical() ? std::optional<PhysRegId>(descriptor.reg.id) : std::nullopt;
}

// The bytes from the end of the S_GETPC_B64 that starts its bundle to this symbol. gfx12 has more between
// them.
std::optional<uint64_t> distance_in_bundle(const Function& function, const Operand& symbol) {
  constexpr uint64_t kWord = 4;
  if (!function.subtarget().has_feature("gfx11-insts")) return std::nullopt;
  for (const Block* block : function.blocks()) {
    std::optional<uint64_t> distance;
    for (const Instr* instr = block->first; instr != nullptr; instr = instr->next) {
      if (!instr->bundled_with_previous) distance.reset();
      if (distance && !instr->is_debug) *distance += kWord;
      if (instr->in_bundle && traits_by_name(*instr).purpose == Purpose::kReadsPc) distance = 0;
      for (const Operand& operand : instr->operands) {
        if (&operand == &symbol) return distance;
        if (distance && operand.is_symbol()) *distance += kWord;
      }
    }
  }
  return std::nullopt;
}

class GcnMachine : public Machine {
 public:
  std::vector<MeaningFile> meaning_files() const override {
    return generic::meaning_files_and(gcn::meaning_files());
  }

  unsigned lanes(const Subtarget& subtarget) const override {
    return subtarget.attribute("wave_size")->number;
  }

  bool holds_lane_mask(const Function& function, Reg reg) const override {
    if (!reg.is_virtual()) return function.register_name(reg).starts_with("$vcc");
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

  std::string_view memory_named(unsigned address_space) const override {
    return address_space == kLocalAddressSpace     ? kLocalSpace
           : address_space == kPrivateAddressSpace ? kPrivateSpace
                                                   : kGlobalSpace;
  }

  uint32_t frame_base(const Function& function) const override {
    return is_entry(function) ? 0 : kCalleeFrameBase;
  }

  PhysRegId register_meant(const Function& function, PhysRegId reg) const override {
    const Description& description = function.description();
    const std::string_view written = description.registers[reg].name.view();
    if ((written == "vcc" || written == "exec") && lanes(function.subtarget()) == 32)
      return description.find_register(std::string(written) + "_lo").value_or(reg);
    if (written != "sp_reg") return reg;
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
    set("sgpr_null64", Value::bits(64, 0));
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
    const Value stack = Value::bits(32, UInt128{frame_base(function)} * stack_scale(function));
    const bool has_frame = !function.stack().empty() && !is_entry(function);
    set(field("stackPtrOffsetReg", has_frame ? "sgpr32" : ""), stack);
    set(field("frameOffsetReg", has_frame ? "sgpr33" : ""), stack);
    set(field("argumentInfo.privateSegmentWaveByteOffset.reg", ""), Value::bits(32, 0));
    return values;
  }

  // After S_GETPC_B64, which gives 0, the two halves' operands mostly lie 4 and 12 bytes on, as their offsets
  // say.
  uint64_t relocated(const Function& function, const Operand& symbol, uint64_t address) const override {
    const std::string_view flags = function.text(symbol.target_flags);
    const bool is_high = flags.ends_with("-hi");
    if (flags.find("rel32") != std::string_view::npos)
      address -= distance_in_bundle(function, symbol).value_or(is_high ? 12 : 4);
    return is_high ? address >> 32 : address;
  }

  // Those that every version of LLVM saves in the default convention: alternate groups of eight, and the
  // return address.
  bool is_callee_saved(const Function& function, PhysRegId reg) const override {
    const RegisterInfo& info = function.description().registers[reg];
    const unsigned number = info.encoding % 256;
    const std::string_view name = info.name.view();
    const bool is_saved = name.starts_with("vgpr") ? is_callee_saved_vgpr(number)
                                                   : name.starts_with("sgpr") && number >= 30 &&
                                                         (number < 32 || number / 8 % 2 == 0);
    return is_saved && !function.calling_convention().starts_with("amdgpu_") && !is_entry(function);
  }

  // By the callee's convention, which the mask names; of the SGPRs, those that no version of LLVM saves.
  std::optional<bool> is_clobbered(const Function& function, std::string_view mask,
                                   PhysRegId reg) const override {
    const RegisterInfo& info = function.description().registers[reg];
    const unsigned number = info.encoding % 256;
    if (info.is_reserved) return false;
    if (info.name.view().starts_with("vgpr")) return !is_callee_saved_vgpr(number);
    if (info.name.view().starts_with("agpr"))
      return number < kFirstSavedAgpr || !mask.ends_with("gfx90ainsts");
    if (!info.name.view().starts_with("sgpr")) return true;
    return mask.find("si_gfx") != std::string_view::npos ? number >= 35 && number < 64
                                                         : number >= 4 && number < 30;
  }

  // SelectionDAG's copy becomes a select of all ones [SIFixSGPRCopies::fixSCCCopies], and GlobalISel's one
  // of 1.
  bool copies_condition_as_mask(const Function& function) const override {
    return lanes(function.subtarget()) == 32 && function.field("legalized") == "false";
  }

  bool keeps_meaning(const Function& function, const Instr& instr) const override {
    const Purpose purpose = traits_by_name(instr).purpose;
    if (purpose == Purpose::kReadsPc) return has_its_sums_behind(function, instr);
    // In whole-wave mode this takes the active lanes from an operand that llc marks undef.
    if (purpose != Purpose::kSetsInactiveLanes) return true;
    for (const Instr* before = instr.previous; before != nullptr; before = before->previous) {
      if (traits_by_name(*before).purpose == Purpose::kEntersWholeWave) return false;
      if (traits_by_name(*before).purpose == Purpose::kLeavesWholeWave) break;
    }
    return true;
  }

  std::optional<Operation> operation_of(const Function& function, const Instr& instr) const override {
    return find_operation(function, instr);
  }

  std::optional<std::string_view> hidden_difference(const Replacement& replacement) const override {
    return find_hidden_difference(replacement);
  }
  std::optional<std::string_view> seeming_difference(const Replacement& replacement) const override {
    return find_seeming_difference(replacement);
  }

  bool ends_program(const Instr& instr) const override {
    return traits_by_name(instr).timing_class == TimingClass::kEnd;
  }
};

}  // namespace

const Machine& machine() {
  static const GcnMachine instance;
  return instance;
}

}  // namespace remir::gcn
