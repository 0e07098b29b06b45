#include <algorithm>
#include <utility>

#include "engine/analysis/ssa.h"
#include "tools/remir/reduce/body.h"

namespace remir::reduce {
namespace {

// Every target calls them so, and llc wants them in pairs.
bool bounds_call_frame(const BodyLine& line) { return line.instr.opcode.starts_with("ADJCALLSTACK"); }

// Branches go with their edges, and an input with its last reader.
bool may_go_alone(const Function& function, const BodyLine& line) {
  return !line.is_return() && !line.is_branch() &&
         (!line.is_input || function.user_count(line.operands[0].reg) == 0);
}

// A source that the readers of its result could read instead; $noreg if there is none.
Reg stand_in_for(const Function& function, const BodyLine& line) {
  if (line.instr.results != 1 || line.instr.in_bundle || line.instr.is(kPhi | kTerminator)) return {};
  const Operand& result = line.operands[0];
  if (!result.is_virtual() || function.user_count(result.reg) == 0) return {};
  for (const Operand& source : line.operands) {
    if (source.is_use() && source.is_virtual() && source.subreg == 0 && !source.has(Operand::kUndef) &&
        source.reg != result.reg && function.kind(source.reg) == function.kind(result.reg))
      return source.reg;
  }
  return {};
}

}  // namespace

std::string drop_instructions(const Dump& dump, Choice& choice) {
  return cut_bodies(dump, choice, [&](Body& body) {
    const BodyLine *previous = nullptr, *frame_start = nullptr;
    for (BodyLine& line : body.lines()) {
      if (line.instr.bundled_with_previous) {
        line.is_dropped = previous->is_dropped;
      } else if (bounds_call_frame(line) && frame_start != nullptr) {
        line.is_dropped = std::exchange(frame_start, nullptr)->is_dropped;
      } else {
        line.is_dropped = may_go_alone(body.function, line) && choice.takes_next();
        if (bounds_call_frame(line)) frame_start = &line;
      }
      previous = &line;
    }
  });
}

// For one that only links two that matter.
std::string bypass_instructions(const Dump& dump, Choice& choice) {
  return cut_bodies(dump, choice, [&](Body& body) {
    if (!is_in_ssa(body.function)) return;
    std::vector<Reg> stand_ins(body.function.register_count());
    for (BodyLine& line : body.lines()) {
      const Reg source = stand_in_for(body.function, line);
      if (source == Reg{} || !choice.takes_next()) continue;
      line.is_dropped = true;
      stand_ins[line.operands[0].reg.index()] = source;
    }
    for (BodyLine& line : body.lines()) {
      for (Operand& operand : line.operands) {
        if (line.is_dropped || !operand.is_use() || !operand.is_virtual()) continue;
        // In a block that nothing reaches, the stand-ins may form a ring.
        for (size_t left = stand_ins.size(); left > 0 && stand_ins[operand.reg.index()] != Reg{}; --left)
          operand.reg = stand_ins[operand.reg.index()];
      }
    }
  });
}

std::string drop_outputs(const Dump& dump, Choice& choice) {
  return cut_bodies(dump, choice, [&](Body& body) {
    for (BodyLine& line : body.lines())
      std::erase_if(line.operands,
                    [&](const Operand& each) { return line.is_output(each) && choice.takes_next(); });
  });
}

// Those that are read come back.
std::string drop_live_ins(const Dump& dump, Choice& choice) {
  return cut_bodies(dump, choice, [&](Body& body) {
    for (BodyBlock& block : body.blocks)
      std::erase_if(block.live_ins, [&](const LiveIn&) { return choice.takes_next(); });
  });
}

}  // namespace remir::reduce
