#pragma once

#include <cstdint>
#include <span>

#include "engine/base/name.h"

namespace remir {

// What the engine knows of the opcodes that every target has. Those that it treats alike share a value.
enum class Common : uint8_t {
  kNone,
  kCopy,
  kCopyToClass,
  kPhi,
  kImplicitDef,
  kKill,
  kRegSequence,
  kInsertSubreg,
  kExtractSubreg,
  kSubregToReg,
  kBundle,
  kInlineAsm,
  kFrameDirective,
  kMarker,
  kDebugValue,
  kDebugPhi,
  kGenericPhi,  // from here on, the G_ opcodes
  kGenericUndef,
  kConstant,
  kFloatConstant,
  kBitcast,
  kFreeze,
  kInsert,
  kExtract,
  kMerge,
  kUnmerge,
  kSelect,
  kFloatCompare,
  kIntToFloat,
  kOtherGeneric,
};
inline constexpr size_t kCommonCount = static_cast<size_t>(Common::kOtherGeneric);

struct CommonOpcode {
  Name name;
  Common common;
};

// Every target's tables are checked to have these.
std::span<const CommonOpcode> common_opcodes();
// For the tables, and for an opcode that they lack.
Common common_opcode(Name name);

}  // namespace remir
