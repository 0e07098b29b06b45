#pragma once

#include <deque>
#include <span>
#include <vector>

#include "dsl/authoring/lint/conditions.h"
#include "engine/mir/snippet.h"

namespace remir::lint {

// An empty function for each CPU of a target in each of its modes.
class Machines {
 public:
  Machines(const Target& target, std::span<const Target* const> targets);

  // Those that have the rule's opcodes and on which no condition is false whatever the input. If there is
  // none, `obstacle` becomes a clause that ruled some out.
  std::vector<Function*> able_to_match(const Rule& rule, const Path& path,
                                       const Clause** obstacle = nullptr) const;

 private:
  std::deque<Snippet> snippets_;
  bool is_generic_;
};

}  // namespace remir::lint
