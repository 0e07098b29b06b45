#include "dsl/target/mode_fields.h"

#include <algorithm>

#include "dsl/target/cpus.h"
#include "dsl/target/name_pattern.h"

namespace remir::describe {
namespace {

std::vector<std::string> spelled_out(const Script& script, const Statement& statement) {
  std::vector<std::string> names;
  for (const Node& term : statement.after_keyword())
    std::ranges::copy(NamePattern(script, term).globs(), std::back_inserter(names));
  return names;
}

void refine(const Script& script, const TargetModel& model, const Statement& line, ModeFieldModel& field) {
  const std::string& keyword = line.keyword();
  if (keyword == "key") {
    field.key = script.words(1, line)[0].text;
  } else if (keyword == "alias") {
    field.aliases = spelled_out(script, line);
  } else if (keyword == "input_of" || keyword == "output_of") {
    field.attributes = spelled_out(script, line);
    field.is_of_input = keyword == "input_of";
  } else if (keyword == "stated_on" || keyword == "true_on" || keyword == "false_on") {
    const CpuMask cpus = select_cpus(script, model, line.after_keyword());
    for (CpuMask* mask : {&field.stated_on, &field.true_on, &field.false_on}) *mask &= ~cpus;
    (keyword == "stated_on" ? field.stated_on
     : keyword == "true_on" ? field.true_on
                            : field.false_on) |= cpus;
  } else {
    script.fail(line.node(), "unknown statement '" + keyword + "'");
  }
}

}  // namespace

void describe_mode_fields(const Script& script, TargetModel& model) {
  std::vector<ModeFieldModel>& fields = model.mode_fields;
  for (const Statement& statement : script.all("float_mode")) {
    for (const std::string& name : spelled_out(script, statement)) {
      const auto found = std::ranges::find(fields, name, &ModeFieldModel::name);
      ModeFieldModel& field = found != fields.end() ? *found : fields.emplace_back(name);
      for (const Statement& line : statement.body()) refine(script, model, line, field);
      if (field.key.empty()) script.fail(statement.node(), "the new field '" + name + "' needs a key");
      if (fields.size() > kMaxModeFields) script.fail(statement.node(), "a mode has at most 8 fields");
    }
  }
}

}  // namespace remir::describe
