#pragma once

#include <string>

#include "dsl/authoring/suite/test_runner.h"
#include "dsl/interpret/rule_files.h"

namespace remir {

// Runs it with the passes that it asks for. If these cannot be made, it is a bad test.
TestResult run_test_of(RuleFiles& files, const Program& program, const RuleTest& test,
                       bool wants_coverage = false, CompiledPasses* compiled = nullptr);

// With the test's own register names, unless numbering both sides anew leaves fewer lines that differ.
std::string diff_of(const TestResult& result, bool colour);
// Why it failed, then that diff.
std::string detail_of(const TestResult& result, bool colour);

}  // namespace remir
