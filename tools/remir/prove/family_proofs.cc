#include "tools/remir/prove/family_proofs.h"

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "tools/remir/io/ordered_tasks.h"
#include "tools/remir/prove/confirmation.h"

namespace remir {
namespace {

bool spreads(const Program& program, const Rule& rule) {
  return std::ranges::any_of(program.passes, [&](const PassDefinition& pass) {
    return std::ranges::any_of(pass.steps, [&](const StepDefinition& step) {
      return step.strategy == Strategy::kSpread && std::ranges::count(step.rules, &rule) != 0;
    });
  });
}

FamilyVerdict prove_family(const RuleFamily& family, std::chrono::seconds time_limit) {
  thread_local std::map<const Target*, Prover> provers;
  Prover& prover = provers.try_emplace(family.program->target, *family.program->target).first->second;
  const auto start = std::chrono::steady_clock::now();
  FamilyVerdict result;
  for (const Rule* member : family.members) {
    // After an undecided member, the others are only searched briefly for a counterexample.
    const bool is_open = result.verdict.kind == Verdict::kUndecided;
    if (is_open && std::chrono::steady_clock::now() > start + (2 * time_limit)) break;
    const bool is_part_of_set = spreads(*family.program, *member);
    Verdict verdict = prover.prove(*member, time_limit, [&](const Witness& witness) {
      return is_part_of_set ? Confirmation{.is_different = true} : confirm(*family.program, *member, witness);
    });
    if (verdict.kind == Verdict::kRefuted && is_part_of_set) {
      verdict = {Verdict::kUndecided,
                 "it does not hold by itself, but it is one rewrite of a set that `spread` commits together"};
    }
    if (verdict.kind == Verdict::kNeverFires) {
      ++result.idle_members;
    } else if (verdict.kind > result.verdict.kind) {
      result.verdict = std::move(verdict);
      result.member = member;
    }
    if (result.verdict.kind == Verdict::kRefuted) break;
  }
  if (result.idle_members == family.members.size()) result.verdict.kind = Verdict::kNeverFires;
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return result;
}

}  // namespace

void prove_families(std::span<const RuleFamily> families, std::chrono::seconds time_limit, uint64_t threads,
                    const std::function<void(const RuleFamily&, const FamilyVerdict&)>& report) {
  size_t next = 0;
  run_ordered_tasks(threads, [&]() -> std::optional<Task> {
    if (next == families.size()) return std::nullopt;
    const RuleFamily* family = &families[next++];
    const auto result = std::make_shared<FamilyVerdict>();
    return Task{[=] { *result = prove_family(*family, time_limit); },
                [=, &report] { report(*family, *result); }};
  });
}

}  // namespace remir
