#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <span>

#include "dsl/prove/symbolic/prover.h"
#include "tools/remir/prove/rule_selection.h"

namespace remir {

struct FamilyVerdict {
  Verdict verdict;
  const Rule* member = nullptr;  // the one that it is about, unless it is about all
  size_t idle_members = 0;       // that can never fire
  double seconds = 0;
};

// Proves the families on up to `threads` threads, and reports each in order. The time limit is a member's.
void prove_families(std::span<const RuleFamily> families, std::chrono::seconds time_limit, uint64_t threads,
                    const std::function<void(const RuleFamily&, const FamilyVerdict&)>& report);

}  // namespace remir
