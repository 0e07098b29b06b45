#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dsl/authoring/suite/compiled_passes.h"
#include "dsl/authoring/suite/coverage.h"
#include "engine/base/text.h"
#include "engine/mir/snippet.h"

namespace remir {

struct TestResult {
  enum Verdict : uint8_t {
    kPassed,
    kMissedMatch,    // a rewrite was expected, and nothing changed
    kUnwantedMatch,  // the other way round
    kWrongResult,
    kWrongStop,
    kWrongFailure,  // the pass failed and should not have, or the other way round
    kCompiledDiffers,
    kBadTest,  // it could not be run
  };
  struct Texts {
    std::string expected, actual;
  };

  Verdict verdict = kPassed;
  std::string_view cpu;            // on which it failed
  std::vector<std::string> notes;  // why
  // What differs, with the test's own register names and with both sides renumbered.
  Texts as_written, renumbered;
  std::vector<Diagnostic> diagnostics;
  // The MIR that would make a failed `expect` pass, if the rules change something and all CPUs agree.
  std::optional<std::string> better_expectation;
  // If there is one: the edits to the test's file that put it there, keeping comments and listed keys.
  std::vector<TextEdit> update;
  std::map<std::string_view, uint64_t> fired;  // by rule
  Coverage coverage;                           // whole only if it was asked for
};

// "missed match".
std::string_view name_of(TestResult::Verdict verdict);

// How the test's MIR is read, but for its CPU. Throws InputError.
SnippetOptions options_of(const Target& own, const RuleTest& test, std::span<const Target* const> targets);

// Runs a test on each of its CPUs. With `compiled`, each run that passes is repeated with compiled matchers.
TestResult run_test(std::span<const Pass* const> passes, const Target& target, const RuleTest& test,
                    const Registry& registry, bool wants_coverage = true, CompiledPasses* compiled = nullptr);

}  // namespace remir
