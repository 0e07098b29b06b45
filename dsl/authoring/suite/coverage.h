#pragma once

#include <cstddef>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "dsl/ir/program.h"
#include "engine/base/diagnostic.h"

namespace remir {

// Which rules fired and which of their clauses refused. A family counts as one rule, and so does a rule that
// several files load. The rules outlive it.
class Coverage {
 public:
  struct Report {
    size_t rules = 0, rules_fired = 0, clauses = 0, clauses_refused = 0;
    std::vector<Diagnostic> gaps;
  };

  void fired(const Rule& rule) { events_.emplace(rule.source, ""); }
  void refused(const Rule& rule, int clause) { events_.emplace(rule.source, rule.clauses[clause].label); }
  void add(const Coverage& other) { events_.insert(other.events_.begin(), other.events_.end()); }

  // Adds the rules of the program's first file to `report`.
  void survey(const Program& program, Report& report) const;

 private:
  std::set<std::pair<std::string_view, std::string_view>> events_;  // a rule's text, and a label or nothing
};

}  // namespace remir
