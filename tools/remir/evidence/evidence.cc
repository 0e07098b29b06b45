#include "tools/remir/evidence/evidence.h"

#include <fmt/core.h>

#include <array>

namespace remir {

std::string_view name_of(Evidence evidence) {
  return std::array<std::string_view, 3>{"proved", "verified", "neither"}[static_cast<size_t>(evidence)];
}

std::string evidence_line(const Rule& rule, Evidence evidence) {
  return fmt::format("{} {} {}\n", rule.file->path(), rule.name, name_of(evidence));
}

std::optional<Evidence> evidence_for(const Rule& rule) {
  if (!rule.file->path().starts_with("<shipped>/")) return std::nullopt;
  for (const Evidence evidence : {Evidence::kProved, Evidence::kVerified, Evidence::kNeither}) {
    if (recorded_evidence().find(evidence_line(rule, evidence)) != std::string_view::npos) return evidence;
  }
  return std::nullopt;
}

}  // namespace remir
