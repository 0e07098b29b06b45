#include "engine/encode/encoder.h"

#include <fmt/core.h>
#include <llvm/BinaryFormat/ELF.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/TargetParser/Triple.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <map>
#include <utility>
#include <vector>

#include "targets/gcn/attributes.h"
#include "targets/gcn/gcn.h"
#include "targets/gcn/mc/lowering.h"
#include "targets/mc/code_writer.h"

namespace remir::gcn {
namespace {

constexpr size_t kMaxErrors = 20;

uint64_t leading_number(std::string_view text) {
  uint64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

std::string_view cpu_name(const Subtarget& subtarget, const SourceFile& file, std::string_view where) {
  if (!std::has_single_bit(subtarget.cpus))
    throw InputError(file, where, "the encoding differs between CPUs; name one with --mcpu");
  return subtarget.description().cpus[std::countr_zero(subtarget.cpus)].name.view();
}

// Only the wave size is passed on: turning another feature off would also turn off the generation that
// implies it.
std::string_view features_of(const Subtarget& subtarget) {
  const bool is_wave32 = subtarget.description().modes[subtarget.mode].feature == "wavefrontsize32";
  return is_wave32 ? "+wavefrontsize32" : "-wavefrontsize32,+wavefrontsize64";
}

uint64_t alignment_of(const Function& function) {
  const uint64_t least = function.field("machineFunctionInfo.isEntryFunction") == "true" ? 256 : 4;
  return std::max(least, leading_number(function.field("alignment").value_or("1")));
}

// What the features ask of `xnack` or `sramecc`, numbered as in the flags of an amdhsa object.
enum Setting : uint8_t { kUnsupported, kAny, kOff, kOn };

Setting setting_of(std::string_view feature, std::string_view features, const llvm::MCSubtargetInfo& cpu) {
  if (!mc::has_feature(cpu, fmt::format("{}-support", feature))) return kUnsupported;
  const size_t at = features.rfind(feature);
  if (at == std::string_view::npos || at == 0) return kAny;
  return features[at - 1] == '+' ? kOn : kOff;
}

mc::ElfHeader elf_header(const Module& module, const llvm::MCSubtargetInfo& cpu, std::string_view features) {
  namespace elf = llvm::ELF;
  const Setting xnack = setting_of("xnack", features, cpu);
  const Setting sramecc = setting_of("sramecc", features, cpu);
  mc::ElfHeader header{.flags = mc::elf_processor(cpu.getCPU())};
  if (cpu.getTargetTriple().getOS() != llvm::Triple::AMDHSA) {
    if (xnack == kAny || xnack == kOn) header.flags |= elf::EF_AMDGPU_FEATURE_XNACK_V3;
    if (sramecc == kAny || sramecc == kOn) header.flags |= elf::EF_AMDGPU_FEATURE_SRAMECC_V3;
    return header;
  }
  header.flags |= (uint32_t{xnack} * elf::EF_AMDGPU_FEATURE_XNACK_ANY_V4) |
                  (uint32_t{sramecc} * elf::EF_AMDGPU_FEATURE_SRAMECC_ANY_V4);
  if (cpu.getCPU().ends_with("-generic")) header.flags |= 1U << elf::EF_AMDGPU_GENERIC_VERSION_OFFSET;
  constexpr std::string_view kVersionFlag = "!\"amdhsa_code_object_version\", i32 ";
  const size_t at = module.ir().rfind(kVersionFlag);
  const uint64_t version =
      at == std::string_view::npos ? 600 : leading_number(module.ir().substr(at + kVersionFlag.size()));
  header.abi_version = version >= 600   ? elf::ELFABIVERSION_AMDGPU_HSA_V6
                       : version >= 500 ? elf::ELFABIVERSION_AMDGPU_HSA_V5
                                        : elf::ELFABIVERSION_AMDGPU_HSA_V4;
  return header;
}

void warn_of_entry_points(const Module& module, std::span<const Function* const> functions,
                          std::vector<Diagnostic>& warnings) {
  std::string names;
  for (const Function* function : functions) {
    if (function->calling_convention().ends_with("_kernel") ||
        function->field("machineFunctionInfo.isEntryFunction") == "true")
      names += fmt::format("{}'{}'", names.empty() ? "" : ", ", function->name());
  }
  if (names.empty()) return;
  warnings.emplace_back(
      Severity::kWarning, module.file(), std::string_view(),
      fmt::format("the object has no kernel descriptor or metadata, so a runtime cannot launch {}", names));
}

// One output. Its functions may each be for another CPU.
class Program {
 public:
  Program(const Module& module, const Subtarget& subtarget, std::string_view where, CodeFormat format)
      : module_(module),
        subtarget_(subtarget),
        machine_(subtarget.triple.starts_with("amdgcn") ? subtarget.triple : "amdgcn--",
                 cpu_name(subtarget, module.file(), where), features_of(subtarget)),
        writer_(machine_, module, format) {}

  void add(const Function& function) {
    if (function.field("failedISel") == "true")
      throw InputError(function.file(), function.name(), "cannot encode a function whose selection failed");
    const llvm::MCSubtargetInfo& cpu = mc_subtarget_of(function.subtarget(), function.name());
    Lowering& lowering = lowerings_.try_emplace(&cpu, machine_, cpu, writer_).first->second;
    writer_.begin_function(function, cpu, alignment_of(function));
    try {
      for (const Block* block : function.blocks()) {
        writer_.begin_block(*block);
        for (const Instr* instr = block->first; instr != nullptr; instr = instr->next)
          lowering.write(function, *instr);
      }
    } catch (const InputError& error) {
      errors_.insert(errors_.end(), error.diagnostics().begin(), error.diagnostics().end());
      if (errors_.size() >= kMaxErrors) throw InputError(std::move(errors_));
    }
    writer_.end_function();
  }

  std::string finish(std::vector<Diagnostic>& warnings) {
    if (!errors_.empty()) throw InputError(std::move(errors_));
    const llvm::Triple::OSType system = machine_.triple().getOS();
    constexpr uint32_t kCodeEnd = 0xbf9f0000, kNop = 0xbf800000;
    const uint64_t line = greatest_of(subtarget_, "cache_line_bytes");
    const uint64_t lines = greatest_of(subtarget_, "prefetched_lines");
    if (lines != 0 && module_.function_count() != 0 &&
        (system == llvm::Triple::AMDHSA || system == llvm::Triple::AMDPAL))
      writer_.fill(subtarget_.has_feature("gfx10-insts") ? kCodeEnd : kNop, line,
                   lines * line / sizeof kCodeEnd);
    return writer_.finish(elf_header(module_, mc_subtarget_of(subtarget_, {}), subtarget_.features),
                          warnings);
  }

 private:
  const llvm::MCSubtargetInfo& mc_subtarget_of(const Subtarget& subtarget, std::string_view where) {
    const std::string_view name = cpu_name(subtarget, module_.file(), where);
    const llvm::MCSubtargetInfo& mc_subtarget = machine_.subtarget(name, features_of(subtarget));
    // The checker would count on fields that MC leaves out.
    for (const char* feature :
         {"inv-2pi-inline-imm", "vop3-literal", "sdwa-scalar", "sdwa-sdst", "flat-inst-offsets"}) {
      if (subtarget.has_feature(feature) && !mc::has_feature(mc_subtarget, feature))
        throw InputError(module_.file(), where, fmt::format("{} has no encoding for +{}", name, feature));
    }
    return mc_subtarget;
  }

  const Module& module_;
  const Subtarget& subtarget_;
  mc::Machine machine_;
  mc::CodeWriter writer_;
  std::map<const llvm::MCSubtargetInfo*, Lowering> lowerings_;
  std::vector<Diagnostic> errors_;
};

class GcnEncoder final : public Encoder {
 public:
  std::string encode(const Module& module, std::span<const Function* const> functions, CodeFormat format,
                     std::vector<Diagnostic>& warnings) const override {
    const Function* first = functions.empty() ? nullptr : functions.front();
    Program program(module, first != nullptr ? first->subtarget() : module.subtarget(),
                    first != nullptr ? first->name() : "", format);
    for (const Function* function : functions) program.add(*function);
    std::string output = program.finish(warnings);
    if (format == CodeFormat::kObject) warn_of_entry_points(module, functions, warnings);
    return output;
  }
};

}  // namespace

const Encoder& encoder() {
  static const GcnEncoder instance;
  return instance;
}

}  // namespace remir::gcn
