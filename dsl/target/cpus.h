#pragma once

#include "dsl/target/model.h"
#include "dsl/target/script.h"

namespace remir::describe {

// The `cpu` and `mode` statements, which say what to ask MC.
void declare_cpus(const Script& script, TargetModel& model);
// The `feature`, `family`, `float_mode` and `cpus` statements, which may use its answers.
void describe_cpus(const Script& script, TargetModel& model);

CpuMask select_cpus(const Script& script, const TargetModel& model, Terms patterns);
// The attribute of that CPU that `name` names.
const AttributeValue& attribute_of(const Script& script, const CpuModel& cpu, const Node& name);
// A number, or the name of one of the CPU's.
int64_t number_on(const Script& script, const CpuModel& cpu, const Node& term);
// The one that `feature(NAME)` names.
FeatureId feature_of(const Script& script, const TargetModel& model, const Node& term);
// A number, a word, `true` or `false`.
AttributeValue attribute_value(const Script& script, const Node& term);
// The one term right of the `=` in `NAME = VALUE`.
const Node& assigned_term(const Script& script, const Statement& statement);

}  // namespace remir::describe
