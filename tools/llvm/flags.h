#pragma once

#include <llvm/CodeGen/MachineInstr.h>

#include <array>
#include <utility>

#include "engine/mir/instr.h"

namespace remir::plugin {

inline constexpr std::array<std::pair<InstrFlag, llvm::MachineInstr::MIFlag>, 21> kInstrFlags{{
    {kFrameSetup, llvm::MachineInstr::FrameSetup},
    {kFrameDestroy, llvm::MachineInstr::FrameDestroy},
    {kNoNans, llvm::MachineInstr::FmNoNans},
    {kNoInfs, llvm::MachineInstr::FmNoInfs},
    {kNoSignedZeros, llvm::MachineInstr::FmNsz},
    {kAllowReciprocal, llvm::MachineInstr::FmArcp},
    {kAllowContract, llvm::MachineInstr::FmContract},
    {kApproximateFunctions, llvm::MachineInstr::FmAfn},
    {kAllowReassociation, llvm::MachineInstr::FmReassoc},
    {kNoUnsignedWrap, llvm::MachineInstr::NoUWrap},
    {kNoSignedWrap, llvm::MachineInstr::NoSWrap},
    {kExact, llvm::MachineInstr::IsExact},
    {kNoFpException, llvm::MachineInstr::NoFPExcept},
    {kNoMerge, llvm::MachineInstr::NoMerge},
    {kUnpredictable, llvm::MachineInstr::Unpredictable},
    {kNoConvergent, llvm::MachineInstr::NoConvergent},
    {kNonNegative, llvm::MachineInstr::NonNeg},
    {kDisjoint, llvm::MachineInstr::Disjoint},
    {kNoUnsignedSignedWrap, llvm::MachineInstr::NoUSWrap},
    {kSameSign, llvm::MachineInstr::SameSign},
    {kInBounds, llvm::MachineInstr::InBounds},
}};

}  // namespace remir::plugin
