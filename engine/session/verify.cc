#include "engine/session/verify.h"

#include <fmt/core.h>

#include <set>
#include <vector>

#include "engine/mir/printer.h"

namespace remir {
namespace {

constexpr size_t kMostShownChanges = 12;

struct Replay {
  std::unique_ptr<Function> function;
  PassRun run;
};

Replay replay(const Session& session, const Module& module, size_t index, uint64_t rewrites) {
  Replay state{read_again(module, index), {.rewrites_left = rewrites}};
  try {
    session.run_passes(*state.function, state.run);
  } catch (const InputError&) {
    // A pass may be unable to go on from where an earlier one was stopped.
    state.function = read_again(module, index);
  }
  return state;
}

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

Equivalence compare_functions(const Registry& registry, const Function& source, const Function& rewritten,
                              const EquivalenceOptions& options) {
  try {
    if (registry.meanings_of == nullptr) throw Undecided("the registry has no meanings");
    return check_equivalence(source, rewritten, registry.meanings_of(source), options);
  } catch (const Undecided& undecided) {
    return {.verdict = Equivalence::kUndecided, .cause = undecided.what()};
  }
}

std::unique_ptr<Function> read_again(const Module& module, size_t index) {
  std::vector<Diagnostic> repeated_warnings;
  return module.parse_function(index, repeated_warnings);
}

Equivalence verify_rewrites(const Session& session, const Module& module, size_t index, const Function& after,
                            uint64_t rewrites) {
  const std::unique_ptr<Function> before = read_again(module, index);
  Equivalence result = compare_functions(session.registry, *before, after);
  if (result.verdict != Equivalence::kDifferent) return result;

  Replay bad = replay(session, module, index, rewrites), good{read_again(module, index)};
  uint64_t fewest_bad = 0;
  for (const auto& [rule, count] : bad.run.fired) fewest_bad += count;
  uint64_t most_good = 0;
  while (fewest_bad > most_good + 1) {
    const uint64_t middle = most_good + ((fewest_bad - most_good) / 2);
    Replay state = replay(session, module, index, std::min(middle, rewrites));
    const bool differs =
        compare_functions(session.registry, *before, *state.function).verdict == Equivalence::kDifferent;
    (differs ? fewest_bad : most_good) = middle;
    (differs ? bad : good) = std::move(state);
  }
  if (bad.run.last_rule.empty()) return result;
  result.difference += fmt::format("the difference first shows after rewrite {}, by rule {}:\n{}{}",
                                   fewest_bad, bad.run.last_rule, only_in(*good.function, *bad.function, '-'),
                                   only_in(*bad.function, *good.function, '+'));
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
