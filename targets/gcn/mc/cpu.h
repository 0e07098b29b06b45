#pragma once

#include <string_view>

#include "targets/gcn/mc/real_opcodes.h"
#include "targets/mc/machine.h"

namespace remir::gcn {

// One CPU at one wave size, as MC knows it.
struct Cpu {
  Cpu(const mc::Machine& machine, const llvm::MCSubtargetInfo& subtarget, std::string_view name)
      : machine(machine),
        subtarget(subtarget),
        name(name),
        generation(gcn::generation(subtarget)),
        reals(machine.instrs(), subtarget) {}

  const mc::Machine& machine;
  const llvm::MCSubtargetInfo& subtarget;
  std::string_view name;
  int generation;
  RealOpcodes reals;
};

}  // namespace remir::gcn
