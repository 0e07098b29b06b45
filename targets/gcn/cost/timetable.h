#pragma once

#include <cstdint>

#include "engine/target/target.h"
#include "targets/gcn/mc/real_opcodes.h"
#include "targets/mc/machine.h"

namespace remir::gcn {

// What LLVM MC says of one CPU's opcodes.
struct Timetable {
  // This thread's. The subtarget has one CPU.
  static const Timetable& of(const Subtarget& subtarget);

  Timetable(std::string_view cpu, std::string_view features)
      : machine("amdgcn--", cpu, features), reals(machine.instrs(), machine.subtarget()) {}

  // 1 if the scheduling model gives none, or one that depends on the operands.
  int64_t latency(unsigned opcode) const;

  mc::Machine machine;
  RealOpcodes reals;
};

}  // namespace remir::gcn
