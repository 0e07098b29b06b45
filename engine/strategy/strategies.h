#pragma once

#include "engine/strategy/rule_runner.h"

// The orders in which a step visits instructions. Each throws InputError if the function cannot be done.
namespace remir {

std::vector<Instr*> all_instrs(const Function& function);

void run_once(RuleRunner& runner, bool bottom_up);
void run_to_fixpoint(RuleRunner& runner);
void run_spread(RuleRunner& runner);
void finish_selection(Rewriter& rewriter);

}  // namespace remir
