#include "dsl/authoring/suite/coverage.h"

#include <fmt/core.h>

namespace remir {

void Coverage::survey(const Program& program, Report& report) const {
  decltype(events_) seen;
  for (const auto& rule : program.rules) {
    if (rule->file != program.files[0].get()) continue;
    if (seen.emplace(rule->source, "").second) {
      ++report.rules;
      if (events_.contains({rule->source, ""})) {
        ++report.rules_fired;
      } else {
        report.gaps.emplace_back(Severity::kError, *rule->file, rule->source.substr(0, 4),
                                 fmt::format("{} fires in no test", rule->name));
      }
    }
    for (const Clause& clause : rule->clauses) {
      const bool is_labelled = clause.is_where && clause.label != "where";
      if (!is_labelled || !seen.emplace(rule->source, clause.label).second) continue;
      ++report.clauses;
      if (events_.contains({rule->source, clause.label})) {
        ++report.clauses_refused;
      } else {
        report.gaps.emplace_back(Severity::kError, *rule->file, clause.source,
                                 fmt::format("no test stops at {}.{}", rule->name, clause.label));
      }
    }
  }
}

}  // namespace remir
