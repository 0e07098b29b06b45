#include "engine/target/common_opcodes.h"

#include <algorithm>

namespace remir {
namespace {

constexpr CommonOpcode kCommonOpcodes[] = {
    {"COPY", Common::kCopy},
    {"COPY_TO_REGCLASS", Common::kCopyToClass},
    {"PHI", Common::kPhi},
    {"IMPLICIT_DEF", Common::kImplicitDef},
    {"KILL", Common::kKill},
    {"REG_SEQUENCE", Common::kRegSequence},
    {"INSERT_SUBREG", Common::kInsertSubreg},
    {"EXTRACT_SUBREG", Common::kExtractSubreg},
    {"SUBREG_TO_REG", Common::kSubregToReg},
    {"BUNDLE", Common::kBundle},
    {"INLINEASM", Common::kInlineAsm},
    {"INLINEASM_BR", Common::kInlineAsm},
    {"CFI_INSTRUCTION", Common::kFrameDirective},
    {"EH_LABEL", Common::kMarker},
    {"LIFETIME_START", Common::kMarker},
    {"LIFETIME_END", Common::kMarker},
    {"FAKE_USE", Common::kMarker},
    {"MEMBARRIER", Common::kMarker},
    {"PSEUDO_PROBE", Common::kMarker},
    {"DBG_VALUE", Common::kDebugValue},
    {"DBG_VALUE_LIST", Common::kDebugValue},
    {"DBG_INSTR_REF", Common::kDebugValue},
    {"DBG_LABEL", Common::kDebugValue},
    {"DBG_PHI", Common::kDebugPhi},
    {"G_PHI", Common::kGenericPhi},
    {"G_IMPLICIT_DEF", Common::kGenericUndef},
    {"G_CONSTANT", Common::kConstant},
    {"G_FCONSTANT", Common::kFloatConstant},
    {"G_BITCAST", Common::kBitcast},
    {"G_CONSTANT_FOLD_BARRIER", Common::kBitcast},
    {"G_FREEZE", Common::kFreeze},
    {"G_INSERT", Common::kInsert},
    {"G_EXTRACT", Common::kExtract},
    {"G_MERGE_VALUES", Common::kMerge},
    {"G_BUILD_VECTOR", Common::kMerge},
    {"G_BUILD_VECTOR_TRUNC", Common::kMerge},
    {"G_CONCAT_VECTORS", Common::kMerge},
    {"G_UNMERGE_VALUES", Common::kUnmerge},
    {"G_SELECT", Common::kSelect},
    {"G_FCMP", Common::kFloatCompare},
    {"G_SITOFP", Common::kIntToFloat},
    {"G_UITOFP", Common::kIntToFloat},
};

}  // namespace

std::span<const CommonOpcode> common_opcodes() { return kCommonOpcodes; }

Common common_opcode(Name name) {
  const auto* found = std::ranges::find(kCommonOpcodes, name, &CommonOpcode::name);
  if (found != std::end(kCommonOpcodes)) return found->common;
  return name.text.starts_with("G_") ? Common::kOtherGeneric : Common::kNone;
}

}  // namespace remir
