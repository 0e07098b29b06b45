#pragma once

#include <set>
#include <string>

#include "dsl/expr/check.h"
#include "engine/emulate/meaning.h"

namespace remir {

// What all the meanings of a target share.
struct MeaningContext {
  Functions functions;
  std::set<std::string, std::less<>> ignored_operands;
};

// `declaration` is a kMeaning node whose family is expanded. Throws InputError and Undecided.
Meaning compile_meaning(const Place& declaration, const MeaningContext& context, const MeaningQuery& query,
                        const KnownPorts& known);

Meaning::Reach reach_of(const Node& meaning);

}  // namespace remir
