#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "engine/mir/instr.h"

// The flags as MIR spells them, in the order that llc prints them.
namespace remir {

struct Keyword {
  std::string_view word;
  uint32_t flags;
};

inline constexpr std::array<Keyword, 21> kInstrFlagWords{{
    {"frame-setup", kFrameSetup},
    {"frame-destroy", kFrameDestroy},
    {"nnan", kNoNans},
    {"ninf", kNoInfs},
    {"nsz", kNoSignedZeros},
    {"arcp", kAllowReciprocal},
    {"contract", kAllowContract},
    {"afn", kApproximateFunctions},
    {"reassoc", kAllowReassociation},
    {"nuw", kNoUnsignedWrap},
    {"nsw", kNoSignedWrap},
    {"exact", kExact},
    {"nofpexcept", kNoFpException},
    {"nomerge", kNoMerge},
    {"unpredictable", kUnpredictable},
    {"noconvergent", kNoConvergent},
    {"nneg", kNonNegative},
    {"disjoint", kDisjoint},
    {"nusw", kNoUnsignedSignedWrap},
    {"samesign", kSameSign},
    {"inbounds", kInBounds},
}};

inline constexpr std::array<Keyword, 10> kOperandFlagWords{{
    {"implicit-def", Operand::kImplicit | Operand::kDef},
    {"implicit", Operand::kImplicit},
    {"def", Operand::kDef},
    {"internal", Operand::kInternal},
    {"dead", Operand::kDead},
    {"killed", Operand::kKilled},
    {"undef", Operand::kUndef},
    {"early-clobber", Operand::kEarlyClobber},
    {"renamable", Operand::kRenamable},
    {"debug-use", Operand::kDebugUse},
}};

// 0 if it is none of them.
template <size_t kSize>
uint32_t flags_named(const std::array<Keyword, kSize>& keywords, std::string_view word) {
#pragma clang loop unroll(full)
  for (size_t i = 0; i < kSize; ++i) {
    if (keywords[i].word == word) return keywords[i].flags;
  }
  return 0;
}

}  // namespace remir
