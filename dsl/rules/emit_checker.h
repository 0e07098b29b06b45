#pragma once

#include "dsl/rules/rule_builder.h"

namespace remir {

// Turns the lines of an "emit" node into statements.
void check_emit(RuleBuilder& builder, const Node& emit);

}  // namespace remir
