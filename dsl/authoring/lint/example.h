#pragma once

#include <random>
#include <span>
#include <vector>

#include "dsl/authoring/lint/conditions.h"
#include "engine/mir/function.h"

namespace remir::lint {

// The numbers that the path mentions, their neighbours, and some that are often special.
std::vector<Value> numbers_to_try(const Path& path);

// Appends instructions in the shape that the path asks for, with the rest chosen at random, and returns the
// root; null if they are not legal. Only running the rule tells whether they match.
Instr* add_example(Function& function, const Path& path, std::span<const Value> numbers,
                   std::minstd_rand& random);

}  // namespace remir::lint
