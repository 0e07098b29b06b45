#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "dsl/ir/program.h"
#include "dsl/prove/smt/solver.h"
#include "dsl/prove/symbolic/catalog.h"
#include "engine/mir/function.h"

namespace remir::prove {

// What the prover takes a rule to emit for some instructions that the engine has matched.
class Forecast {
 public:
  // The root is the first of `instrs`.
  Forecast(Catalog& catalog, Solver& solver, const Rule& rule, const Function& function,
           std::span<const Instr* const> instrs);

  // No path through the rule covers these instructions.
  bool is_empty() const { return outcomes_.empty(); }
  // Whether one of the paths emits these, but for the copies, moves and commutations by which the engine
  // repairs them.
  bool came_true(const Function& function, std::span<const Instr* const> inserted) const;

  bool has_uncovered_type = false;

 private:
  struct Emitted {
    const OpcodeInfo* opcode;
    std::map<int, Operand> operands;  // the numbers and the matched virtual registers

    bool is(const Function& function, const Instr& instr, std::span<const Instr* const> inserted) const;
  };

  std::vector<std::vector<Emitted>> outcomes_;
};

}  // namespace remir::prove
