#pragma once

#include "dsl/rules/rule_builder.h"

namespace remir {

// Turns the lines of an kEmit node into statements.
void check_emit(RuleBuilder& builder, const Node& emit);

}  // namespace remir
