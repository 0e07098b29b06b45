#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "dsl/ir/program.h"

// What is known of each shipped rule. shipped.txt records it, and the tests of //tools/dev/proofs
// keep that true; see docs/proving.md.
namespace remir {

enum class Evidence : uint8_t {
  kProved,
  kVerified,  // it fires in a test whose input and result were run and did not differ
  kNeither,
};

// "proved", "verified" or "neither".
std::string_view name_of(Evidence evidence);

// Empty for a rule that is not shipped, or not recorded.
std::optional<Evidence> evidence_for(const Rule& rule);

// Its line of shipped.txt.
std::string evidence_line(const Rule& rule, Evidence evidence);

// The text of shipped.txt.
std::string_view recorded_evidence();

}  // namespace remir
