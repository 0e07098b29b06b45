#pragma once

#include "engine/session/session.h"

namespace remir {

// check_equivalence with the target's own meanings. A target that has none is undecided.
Equivalence compare_functions(const Registry& registry, const Function& source, const Function& rewritten,
                              const EquivalenceOptions& options = {});

// Compares the module's function with `after`, which so many rewrites made of it. On a difference it replays
// fewer and fewer of them, to name the first one that makes it.
Equivalence verify_rewrites(const Session& session, const Module& module, size_t index, const Function& after,
                            uint64_t rewrites);

// A fresh copy of a function whose warnings have been given.
std::unique_ptr<Function> read_again(const Module& module, size_t index);

// `text` with two spaces before each line.
std::string indented(std::string_view text);

}  // namespace remir
