#pragma once

#include "dsl/rules/library.h"

// The items of a file other than rules. Each throws InputError.
namespace remir {

// Its steps name rules of `program`.
PassDefinition check_pass(const Program& program, const Definition& item);
// Of `rules`, for a file that has no pass.
PassDefinition implicit_pass(const SourceFile& file, std::string_view name, std::vector<const Rule*> rules);
void check_no_pass_runs_itself(const Program& program);
// A pass that runs another twice doubles its steps. No pass runs itself.
void check_step_counts(const Program& program);

RuleTest check_test(const Program& program, const Definition& item);

}  // namespace remir
