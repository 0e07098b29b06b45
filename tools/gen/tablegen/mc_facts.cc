#include "tools/gen/tablegen/mc_facts.h"

#include <llvm/CodeGen/TargetOpcodes.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>

#include <algorithm>
#include <array>
#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "engine/base/diagnostic.h"
#include "targets/gcn/mc/probe.h"
#include "tools/gen/tablegen/gcn_tables.h"

namespace remir {
namespace {

using describe::TargetModel;
using HwModes = std::array<unsigned, kMaxModes>;

void register_targets() {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86TargetMC();
  LLVMInitializeHexagonTargetInfo();
  LLVMInitializeHexagonTargetMC();
}

uint32_t flags_of(const llvm::MCInstrDesc& desc) {
  const std::array<std::pair<bool, uint32_t>, 12> facts = {{
      {desc.isVariadic(), kVariadic},
      {desc.mayLoad(), kMayLoad},
      {desc.mayStore(), kMayStore},
      {desc.hasUnmodeledSideEffects(), kHasSideEffects},
      {desc.mayRaiseFPException(), kMayRaiseFpException},
      {desc.isTerminator(), kTerminator},
      {desc.isBranch(), kBranch},
      {desc.isBarrier(), kBarrier},
      {desc.isCall(), kCall},
      {desc.isReturn(), kReturn},
      {desc.isConvergent(), kConvergent},
      {desc.isPreISelOpcode(), kGeneric},
  }};
  uint32_t flags = 0;
  for (const auto& [holds, flag] : facts) flags |= holds ? flag : 0;
  return flags;
}

describe::OpcodeModel read_opcode(const llvm::MCInstrInfo& info, unsigned id, const HwModes& hw_modes) {
  const llvm::MCInstrDesc& desc = info.get(id);
  describe::OpcodeModel opcode{.name = info.getName(id).str(),
                               .flags = flags_of(desc),
                               .target_flags = desc.TSFlags,
                               .is_pseudo = desc.isPseudo(),
                               .is_commutable = desc.isCommutable(),
                               .results = static_cast<uint8_t>(desc.getNumDefs()),
                               .implicit_defs = desc.implicit_defs().vec(),
                               .implicit_uses = desc.implicit_uses().vec()};
  opcode.operands.resize(desc.getNumOperands());
  for (unsigned i = 0; i < desc.getNumOperands(); ++i) {
    describe::OperandModel& operand = opcode.operands[i];
    for (size_t mode = 0; mode < kMaxModes; ++mode) {
      operand.classes[mode] = static_cast<ClassId>(info.getOpRegClassID(desc.operands()[i], hw_modes[mode]));
    }
    operand.tied_to = static_cast<int8_t>(desc.getOperandConstraint(i, llvm::MCOI::TIED_TO));
    operand.is_early_clobber = desc.getOperandConstraint(i, llvm::MCOI::EARLY_CLOBBER) != -1;
    operand.mc_type = desc.operands()[i].OperandType;
    if (desc.operands()[i].isGenericType())
      operand.type_index = static_cast<int8_t>(desc.operands()[i].getGenericTypeIndex());
  }
  return opcode;
}

void read_registers(const llvm::MCRegisterInfo& info, TargetModel& model) {
  for (unsigned id = 1; id < info.getNumRegs(); ++id) {
    describe::RegisterModel reg{.name = llvm::StringRef(info.getName(id)).lower(),
                                .encoding = info.getEncodingValue(id),
                                .is_constant = info.isConstant(id)};
    for (const llvm::MCRegUnit unit : info.regunits(id)) reg.units.push_back(static_cast<uint16_t>(unit));
    std::ranges::sort(reg.units);
    for (llvm::MCSubRegIndexIterator part(id, &info); part.isValid(); ++part) {
      reg.parts.push_back(
          {static_cast<SubRegId>(part.getSubRegIndex()), static_cast<PhysRegId>(part.getSubReg().id())});
    }
    model.registers.push_back(std::move(reg));
  }
  for (const llvm::MCRegisterClass& each : info.regclasses()) {
    model.classes.push_back({.name = llvm::StringRef(info.getRegClassName(&each)).lower(),
                             .bits = static_cast<uint16_t>(each.getSizeInBits()),
                             .is_allocatable = each.isAllocatable(),
                             .members = {each.begin(), each.end()}});
  }
  model.subregs.resize(info.getNumSubRegIndices());
  model.unit_count = info.getNumRegUnits();
}

std::vector<FeatureId> enabled_features(const llvm::MCSubtargetInfo& subtarget) {
  std::vector<FeatureId> enabled;
  const auto features = subtarget.getAllProcessorFeatures();
  for (size_t id = 0; id < features.size(); ++id) {
    if (subtarget.hasFeature(features[id].Value)) enabled.push_back(static_cast<FeatureId>(id));
  }
  return enabled;
}

std::vector<describe::FeatureModel> read_features(llvm::MCSubtargetInfo& scratch) {
  std::vector<describe::FeatureModel> features;
  for (const llvm::SubtargetFeatureKV& feature : scratch.getAllProcessorFeatures()) {
    scratch.setFeatureBits({});
    scratch.SetFeatureBitsTransitively(feature.Implies.getAsBitset());
    features.push_back({.name = feature.Key, .implies = enabled_features(scratch)});
  }
  return features;
}

class McFacts : public describe::MachineFacts {
 public:
  void read(TargetModel& model) override {
    register_targets();
    const bool is_shared_part = model.architectures.empty();
    triple_ = llvm::Triple(is_shared_part ? "r600" : model.architectures[0]);
    std::string problem;
    target_ = llvm::TargetRegistry::lookupTarget(triple_, problem);
    if (target_ == nullptr) throw InputError("the table generator links no MC for '" + triple_.str() + "'");

    read_cpus(model);
    HwModes hw_modes;
    for (size_t mode = 0; mode < kMaxModes; ++mode)
      hw_modes[mode] = hw_mode(model, std::min(mode, model.modes.size() - 1));
    const std::unique_ptr<llvm::MCInstrInfo> opcodes(target_->createMCInstrInfo());
    const unsigned count = is_shared_part ? llvm::TargetOpcode::GENERIC_OP_END + 1 : opcodes->getNumOpcodes();
    for (unsigned id = 0; id < count; ++id) model.opcodes.push_back(read_opcode(*opcodes, id, hw_modes));
    if (triple_.isAMDGCN()) read_gcn_tables(model);
    model.registers.push_back({.name = "noreg"});
    model.subregs.resize(1);
    if (is_shared_part) {
      model.cpu_names.clear();
      model.features.clear();
      for (describe::OpcodeModel& opcode : model.opcodes) {
        for (describe::OperandModel& operand : opcode.operands) operand.classes.fill(kNoClass);
      }
    } else {
      read_registers(*std::unique_ptr<llvm::MCRegisterInfo>(target_->createMCRegInfo(triple_)), model);
    }
  }

  bool encodes(size_t cpu, OpcodeId opcode) override { return probe_that_encodes(cpu, opcode) != nullptr; }

  bool reaches_encoding(size_t cpu, OpcodeId opcode, size_t operand, int64_t value,
                        int64_t neutral) override {
    const gcn::Probe* probe = probe_that_encodes(cpu, opcode);
    return probe != nullptr && probe->reaches_encoding(opcode, operand, value, neutral);
  }

 private:
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget(const std::string& cpu,
                                                   const std::string& features = "") const {
    return std::unique_ptr<llvm::MCSubtargetInfo>(target_->createMCSubtargetInfo(triple_, cpu, features));
  }

  void read_cpus(TargetModel& model) {
    const auto any = subtarget("");
    for (const auto& cpu : any->getAllProcessorDescriptions()) model.cpu_names.insert(cpu.Key);
    model.features = read_features(*any);
    for (const describe::CpuModel& cpu : model.cpus) {
      const CpuMask bit = CpuMask{1} << cpus_.size();
      cpus_.push_back(model.cpu_names.contains(cpu.name) ? cpu.name : "");
      std::vector<std::string>& features = mode_features_.emplace_back();
      for (size_t mode = 0; mode < model.modes.size(); ++mode) {
        if ((cpu.modes >> mode & 1) != 0) features.push_back(model.modes[mode].feature);
      }
      for (const FeatureId feature : enabled_features(*subtarget(cpus_.back())))
        model.features[feature].cpus |= bit;
    }
    probes_.resize(cpus_.size());
  }

  unsigned hw_mode(const TargetModel& model, size_t mode) const {
    const auto cpu =
        std::ranges::find_if(model.cpus, [&](const auto& each) { return (each.modes >> mode & 1) != 0; });
    const std::string& feature = model.modes[mode].feature;
    return subtarget(cpus_[cpu - model.cpus.begin()], feature.empty() ? "" : "+" + feature)
        ->getHwMode(llvm::MCSubtargetInfo::HwMode_RegInfo);
  }

  // Some opcodes exist in one wave size alone.
  const gcn::Probe* probe_that_encodes(size_t cpu, OpcodeId opcode) {
    if (!triple_.isAMDGCN()) throw InputError("'probe' needs an encoder, and only amdgcn has one for it");
    std::deque<gcn::Probe>& probes = probes_[cpu];
    for (size_t i = probes.size(); i < mode_features_[cpu].size(); ++i)
      probes.emplace_back(cpus_[cpu], "-wavefrontsize32,+" + mode_features_[cpu][i]);
    const auto found =
        std::ranges::find_if(probes, [&](const gcn::Probe& each) { return each.encodes(opcode); });
    return found == probes.end() ? nullptr : &*found;
  }

  llvm::Triple triple_;
  const llvm::Target* target_ = nullptr;
  std::vector<std::string> cpus_;
  std::vector<std::vector<std::string>> mode_features_;  // by CPU
  std::deque<std::deque<gcn::Probe>> probes_;
};

}  // namespace

std::unique_ptr<describe::MachineFacts> make_mc_facts() { return std::make_unique<McFacts>(); }

}  // namespace remir
