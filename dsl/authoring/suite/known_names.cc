#include "dsl/authoring/suite/known_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "dsl/authoring/suite/expected_keys.h"
#include "engine/base/text.h"
#include "engine/mir/opaque.h"

namespace remir {
namespace {

constexpr std::string_view kMode = "machineFunctionInfo.mode";

// The keys of LLVM 22's maps, by their path; a list's items have the list's.
constexpr std::array<std::pair<std::string_view, std::string_view>, 20> kKeys{{
    {"",
     "name alignment exposesReturnsTwice legalized regBankSelected selected failedISel tracksRegLiveness "
     "hasWinCFI noPhis isSSA noVRegs hasFakeUses callsEHReturn callsUnwindInit hasEHContTarget hasEHScopes "
     "hasEHFunclets isOutlined debugInstrRef failsVerification tracksDebugUserValues registers liveins "
     "calleeSavedRegisters frameInfo fixedStack stack entry_values callSites debugValueSubstitutions "
     "constants machineFunctionInfo jumpTable machineMetadataNodes calledGlobals body "
     // The engine reads this one too.
     "tiedOpsRewritten"},
    {"registers", "id class preferred-register flags"},
    {"liveins", "reg virtual-reg"},
    {"frameInfo",
     "isFrameAddressTaken isReturnAddressTaken hasStackMap hasPatchPoint stackSize offsetAdjustment "
     "maxAlignment adjustsStack hasCalls stackProtector functionContext maxCallFrameSize "
     "cvBytesOfCalleeSavedRegisters hasOpaqueSPAdjustment hasVAStart hasMustTailInVarArgFunc hasTailCall "
     "isCalleeSavedInfoValid localFrameSize savePoint restorePoint"},
    {"frameInfo.savePoint", "point registers"},
    {"frameInfo.restorePoint", "point registers"},
    {"stack",
     "id name type offset size alignment stack-id callee-saved-register callee-saved-restored local-offset "
     "debug-info-variable debug-info-expression debug-info-location"},
    {"fixedStack",
     "id type offset size alignment stack-id isImmutable isAliased callee-saved-register "
     "callee-saved-restored debug-info-variable debug-info-expression debug-info-location"},
    {"entry_values", "entry-value-register debug-info-variable debug-info-expression debug-info-location"},
    {"callSites", "bb offset fwdArgRegs calleeTypeIds"},
    {"callSites.fwdArgRegs", "arg reg"},
    {"debugValueSubstitutions", "srcinst srcop dstinst dstop subreg"},
    {"constants", "id value alignment isTargetSpecific"},
    {"jumpTable", "kind entries"},
    {"jumpTable.entries", "id blocks"},
    {"calledGlobals", "bb offset callee flags"},
    // Of all targets.
    {"machineFunctionInfo",
     "explicitKernArgSize maxKernArgAlign ldsSize gdsSize dynLDSAlign isEntryFunction isChainFunction "
     "noSignedZerosFPMath memoryBound waveLimiter hasSpilledSGPRs hasSpilledVGPRs numWaveDispatchSGPRs "
     "numWaveDispatchVGPRs scratchRSrcReg frameOffsetReg stackPtrOffsetReg bytesInStackArgArea returnsVoid "
     "argumentInfo psInputAddr psInputEnable maxMemoryClusterDWords mode highBitsOf32BitAddress occupancy "
     "spillPhysVGPRs wwmReservedRegs scavengeFI vgprForAGPRCopy sgprForEXECCopy longBranchReservedReg "
     "hasInitWholeWave dynamicVGPRBlockSize scratchReservedForDynamicVGPRs numKernargPreloadSGPRs "
     "isWholeWaveFunction amxProgModel stackAlignBaseReg"},
    {"machineFunctionInfo.argumentInfo",
     "privateSegmentBuffer dispatchPtr queuePtr kernargSegmentPtr dispatchID flatScratchInit "
     "privateSegmentSize firstKernArgPreloadReg workGroupIDX workGroupIDY workGroupIDZ workGroupInfo "
     "LDSKernelId privateSegmentWaveByteOffset implicitArgPtr implicitBufferPtr workItemIDX workItemIDY "
     "workItemIDZ"},
    {"machineFunctionInfo.argumentInfo.*", "reg offset mask"},
    {kMode,
     "ieee dx10-clamp fp32-input-denormals fp32-output-denormals fp64-fp16-input-denormals "
     "fp64-fp16-output-denormals"},
}};

std::vector<std::string_view> keys_of(std::string_view path) {
  const std::string any_sibling = fmt::format("{}.*", path.substr(0, path.rfind('.')));
  std::vector<std::string_view> keys;
  for (auto [map, words] : kKeys) {
    while ((map == path || map == any_sibling) && !words.empty()) keys.push_back(take_until(words, ' '));
  }
  return keys;
}

void require_class(const Function& function, std::string_view name, std::string_view where) {
  const Description& description = function.description();
  if (name == "_" || description.find_class(name, function.subtarget().mode) != kNoClass) return;
  std::vector<std::string_view> known;
  for (const Text& bank : description.banks) known.push_back(bank.view());
  if (std::ranges::count(known, name) != 0) return;
  for (const ClassInfo& each : description.classes) known.push_back(each.name.view());
  throw InputError(function.file(), where,
                   fmt::format("{} has no register class or bank '{}'{}", description.name.view(), name,
                               did_you_mean(name, known)));
}

void require_keys(const Function& function, const YamlNode& node, const std::string& path) {
  std::vector<std::string_view> seen;
  for (YamlChildren child(node); child.next();) {
    if (child.key.empty()) {
      require_keys(function, child.value, path);
      continue;
    }
    const std::vector<std::string_view> known = keys_of(path);
    if (std::ranges::count(known, child.key) == 0) {
      node.fail(child.key, fmt::format("{} has no key '{}'{}", path.empty() ? "a function" : path, child.key,
                                       did_you_mean(child.key, known)));
    }
    if (std::ranges::count(seen, child.key) != 0)
      node.fail(child.key, fmt::format("a second '{}'", child.key));
    seen.push_back(child.key);
    std::string storage;
    if (path == "registers" && child.key == "class")
      require_class(function, unquote(child.value.scalar(), storage), child.value.scalar());
    if (child.key != "body")
      require_keys(function, child.value, fmt::format("{}{}{}", path, path.empty() ? "" : ".", child.key));
  }
}

void require_classes(const Function& function, const Instr& instr) {
  for (const Operand& operand : instr.operands) {
    if (!operand.is_virtual()) continue;
    const RegisterKind& kind = function.kind(operand.reg);
    if (kind.name == 0 || kind.reg_class != kNoClass) continue;
    const std::string_view name = function.text(kind.name);
    const size_t at = instr.source.find(fmt::format(":{}", name));
    require_class(function, name,
                  at == std::string_view::npos ? instr.source : instr.source.substr(at + 1, name.size()));
  }
}

}  // namespace

void require_known_names(const Snippet& snippet) {
  const Function& function = snippet.function();
  require_keys(function, keys_of_document(function.file(), function.source()), "");
  for (const Block* block : function.blocks()) {
    for (const Instr* instr = block->first; instr != nullptr; instr = instr->next)
      require_classes(function, *instr);
  }
}

void require_no_slip_in_opcodes(const Function& function) {
  const Description& description = function.description();
  for (const Instr* instr : function.opaque_instrs()) {
    std::string hint;
    if (description.find_opcode(instr->opcode) == nullptr) {
      std::vector<std::string_view> known;
      for (const OpcodeInfo& opcode : description.opcodes) known.push_back(opcode.name.view());
      hint = did_you_mean(instr->opcode, known);
      if (hint.empty()) continue;
    }
    Diagnostic error = opaque_warning(function, *instr);
    error.severity = Severity::kError;
    error.message = fmt::format("this test would pass by a slip: {}{}", error.message, hint);
    throw InputError(std::vector{std::move(error)});
  }
}

}  // namespace remir
