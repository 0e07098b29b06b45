#include "tools/remir/verify/verify.h"

#include <fmt/core.h>

#include <limits>
#include <memory>
#include <set>
#include <vector>

#include "dsl/meaning/meanings.h"
#include "engine/mir/printer.h"

namespace remir {
namespace {

constexpr size_t kMostShownChanges = 12;

class Bisector {
 public:
  Bisector(const Module& module, size_t index, const std::function<void(Function&, PassRun&)>& run_passes)
      : module_(module), index_(index), run_passes_(run_passes) {}

  struct State {
    std::unique_ptr<Function> function;
    std::string rule;
    uint64_t rewrites = 0;
  };

  std::unique_ptr<Function> original() const {
    std::vector<Diagnostic> warnings;
    return module_.parse_function(index_, warnings);
  }

  State after(uint64_t rewrites) const {
    State state{original()};
    PassRun run{.rewrites_left = rewrites};
    try {
      run_passes_(*state.function, run);
    } catch (const InputError&) {
      // A pass may be unable to go on from where an earlier one was stopped.
      state.function = original();
    }
    state.rule = run.last_rule;
    for (const auto& [rule, count] : run.fired) state.rewrites += count;
    return state;
  }

 private:
  const Module& module_;
  size_t index_;
  const std::function<void(Function&, PassRun&)>& run_passes_;
};

std::vector<std::string> lines_of(const Function& function) {
  std::vector<std::string> lines;
  for (const Block* block : function.blocks()) {
    for (const Instr* instr = block->first; instr != nullptr; instr = instr->next)
      lines.push_back(print_instr(function, *instr));
  }
  return lines;
}

// The instructions of `one` that `other` lacks.
std::string only_in(const Function& one, const Function& other, char sign) {
  const std::vector<std::string> others = lines_of(other);
  const std::set<std::string_view> known(others.begin(), others.end());
  std::string text;
  size_t count = 0;
  for (const std::string& line : lines_of(one)) {
    if (!known.contains(line) && ++count <= kMostShownChanges) text += fmt::format("  {} {}\n", sign, line);
  }
  return count <= kMostShownChanges
             ? text
             : text + fmt::format("  {} and {} more\n", sign, count - kMostShownChanges);
}

}  // namespace

Equivalence compare_functions(const Function& source, const Function& rewritten,
                              const EquivalenceOptions& options) {
  try {
    return check_equivalence(source, rewritten, meanings_of(source), options);
  } catch (const Undecided& undecided) {
    return {.verdict = Equivalence::kUndecided, .cause = undecided.what()};
  }
}

Verification verify_rewrite(const Module& module, size_t function_index, const Function& after,
                            const std::function<void(Function&, PassRun&)>& run_passes) {
  const Bisector bisector(module, function_index, run_passes);
  const std::unique_ptr<Function> before = bisector.original();
  const Equivalence whole = compare_functions(*before, after);
  Verification result{.cause = whole.cause,
                      .detail = whole.difference,
                      .inputs = whole.inputs,
                      .changed_instructions = whole.changed_instructions,
                      .unreached_instructions = whole.unreached_instructions};
  if (whole.verdict == Equivalence::kUndecided) result.exit = Exit::kUndecided;
  if (whole.verdict != Equivalence::kDifferent) return result;
  result.exit = Exit::kCheckFailed;

  Bisector::State bad = bisector.after(std::numeric_limits<uint64_t>::max());
  Bisector::State good{bisector.original()};
  uint64_t fewest_bad = bad.rewrites;
  uint64_t most_good = 0;
  while (fewest_bad > most_good + 1) {
    const uint64_t middle = most_good + ((fewest_bad - most_good) / 2);
    Bisector::State state = bisector.after(middle);
    const bool differs = compare_functions(*before, *state.function).verdict == Equivalence::kDifferent;
    (differs ? fewest_bad : most_good) = middle;
    (differs ? bad : good) = std::move(state);
  }
  if (bad.rule.empty()) return result;
  result.rule = bad.rule;
  result.detail +=
      fmt::format("the difference first shows after rewrite {}, by rule {}:\n{}{}", fewest_bad, bad.rule,
                  only_in(*good.function, *bad.function, '-'), only_in(*bad.function, *good.function, '+'));
  return result;
}

std::string indented(std::string_view text) {
  std::string out;
  for (const char letter : text) {
    if (out.empty() || out.back() == '\n') out += "  ";
    out += letter;
  }
  return out;
}

}  // namespace remir
