#include "targets/mc/machine.h"

#include <fmt/core.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCCodeEmitter.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCObjectFileInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <string>

#include "engine/base/diagnostic.h"

// LLVM installs this class's library but not its header.
namespace llvm {
class AMDGPUTargetStreamer {
 public:
  static unsigned getElfMach(StringRef cpu);  // NOLINT(readability-identifier-naming)
};
}  // namespace llvm

namespace remir::mc {
namespace {

const llvm::Target& find_target(const llvm::Triple& triple) {
  static std::once_flag registered;
  std::call_once(registered, [] {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTargetMC();
  });
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (target == nullptr)
    throw InputError(fmt::format("there is no encoder for the triple '{}'", triple.str()));
  return *target;
}

const llvm::SubtargetFeatureKV* find_feature(const llvm::MCSubtargetInfo& subtarget, llvm::StringRef name) {
  const auto features = subtarget.getAllProcessorFeatures();
  const auto* found = std::lower_bound(features.begin(), features.end(), name);
  return found != features.end() && name == found->Key ? found : nullptr;
}

}  // namespace

struct Machine::Parts {
  llvm::Triple triple;
  const llvm::Target* target = nullptr;
  llvm::MCTargetOptions options;
  llvm::SourceMgr sources;
  std::unique_ptr<llvm::MCRegisterInfo> registers;
  std::unique_ptr<llvm::MCAsmInfo> asm_info;
  std::unique_ptr<llvm::MCInstrInfo> instrs;
  std::map<std::string, std::unique_ptr<llvm::MCSubtargetInfo>> subtargets;
  const llvm::MCSubtargetInfo* first_subtarget = nullptr;
  std::unique_ptr<llvm::MCContext> context;
  std::unique_ptr<llvm::MCObjectFileInfo> sections;
  std::unique_ptr<llvm::MCCodeEmitter> emitter;
};

Machine::Machine(std::string_view triple, std::string_view cpu, std::string_view features)
    : parts_(std::make_unique<Parts>()) {
  Parts& parts = *parts_;
  parts.triple = llvm::Triple(llvm::Triple::normalize(triple));
  parts.target = &find_target(parts.triple);
  parts.registers.reset(parts.target->createMCRegInfo(parts.triple));
  parts.asm_info.reset(parts.target->createMCAsmInfo(*parts.registers, parts.triple, parts.options));
  parts.instrs.reset(parts.target->createMCInstrInfo());
  parts.first_subtarget = &subtarget(cpu, features);
  parts.context = std::make_unique<llvm::MCContext>(parts.triple, parts.asm_info.get(), parts.registers.get(),
                                                    parts.first_subtarget, &parts.sources, &parts.options);
  parts.sections.reset(parts.target->createMCObjectFileInfo(*parts.context, /*PIC=*/true));
  parts.context->setObjectFileInfo(parts.sections.get());
  parts.emitter.reset(parts.target->createMCCodeEmitter(*parts.instrs, *parts.context));
}

Machine::~Machine() = default;

const llvm::Target& Machine::target() const { return *parts_->target; }
const llvm::Triple& Machine::triple() const { return parts_->triple; }
const llvm::MCTargetOptions& Machine::options() const { return parts_->options; }
const llvm::MCAsmInfo& Machine::asm_info() const { return *parts_->asm_info; }
const llvm::MCInstrInfo& Machine::instrs() const { return *parts_->instrs; }
const llvm::MCRegisterInfo& Machine::registers() const { return *parts_->registers; }
const llvm::MCCodeEmitter& Machine::emitter() const { return *parts_->emitter; }
llvm::MCContext& Machine::context() const { return *parts_->context; }
llvm::SourceMgr& Machine::sources() const { return parts_->sources; }
const llvm::MCSubtargetInfo& Machine::subtarget() const { return *parts_->first_subtarget; }

const llvm::MCSubtargetInfo& Machine::subtarget(std::string_view cpu, std::string_view features) {
  auto& subtarget = parts_->subtargets[fmt::format("{} {}", cpu, features)];
  if (subtarget != nullptr) return *subtarget;
  subtarget.reset(parts_->target->createMCSubtargetInfo(parts_->triple, cpu, ""));
  llvm::SmallVector<llvm::StringRef> flags;
  llvm::StringRef(features).split(flags, ',', -1, /*KeepEmpty=*/false);
  for (const llvm::StringRef flag : flags) {
    const bool has_sign = flag.front() == '+' || flag.front() == '-';
    if (has_sign && find_feature(*subtarget, flag.drop_front()) != nullptr) subtarget->ApplyFeatureFlag(flag);
  }
  return *subtarget;
}

bool has_feature(const llvm::MCSubtargetInfo& subtarget, std::string_view name) {
  const llvm::SubtargetFeatureKV* feature = find_feature(subtarget, name);
  return feature != nullptr && subtarget.hasFeature(feature->Value);
}

uint32_t elf_processor(std::string_view cpu) { return llvm::AMDGPUTargetStreamer::getElfMach(cpu); }

}  // namespace remir::mc
