#pragma once

#include <functional>
#include <string_view>

#include "dsl/ir/program.h"
#include "engine/match/observer.h"
#include "engine/mir/function.h"

namespace remir {

// Gets a test's input, and a function that rewrites it with the test's passes, interpreted.
using TestVisitor = std::function<void(const RuleTest& test, Function& function,
                                       const std::function<void(RewriteObserver&)>& rewrite)>;

// Visits each shipped test that expects a change, on each of its CPUs. A folder is as `gcn/select/`.
void visit_shipped_tests(const TestVisitor& visit, std::string_view folder = {});

}  // namespace remir
