#include "dsl/target/cpus.h"

#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "dsl/target/name_pattern.h"

namespace remir::describe {
namespace {

void declare_mode(const Script& script, const Statement& statement, TargetModel& model) {
  if (model.modes.size() == kMaxModes) script.fail(statement.node(), "a target has at most two modes");
  const auto number = static_cast<uint8_t>(model.modes.size());
  ModeModel mode{.name = script.words(1, statement)[0].text};
  CpuMask on = model.all_cpus();
  CpuMask default_on = 0;
  for (const Statement& line : statement.body()) {
    if (line.has_value()) {
      mode.attributes[line.keyword()] = attribute_value(script, assigned_term(script, line));
    } else if (line.keyword() == "feature") {
      mode.feature = script.words(1, line)[0].text;
    } else if (line.keyword() == "on") {
      on = select_cpus(script, model, line.after_keyword());
    } else if (line.keyword() == "default_on") {
      default_on = select_cpus(script, model, line.after_keyword());
    } else {
      script.fail(line.node(), "expected 'feature', 'on', 'default_on' or an attribute");
    }
  }
  if (on == 0) script.fail(statement.terms()[1], "no CPU has this mode");
  for (size_t i = 0; i < model.cpus.size(); ++i) {
    if ((on >> i & 1) != 0) model.cpus[i].modes |= 1U << number;
    if ((default_on >> i & 1) != 0) model.cpus[i].default_mode = number;
  }
  model.modes.push_back(std::move(mode));
}

AttributeValue cpu_attribute(const Script& script, const TargetModel& model, const CpuModel& cpu,
                             const Node& term) {
  if (head(term) != "feature") return attribute_value(script, term);
  const Node& feature = script.arguments_of(1, term)[0];
  if (!model.feature_names.contains(feature.text)) {
    script.fail(feature,
                "MC has no feature '" + feature.text + "'" +
                    did_you_mean(feature.text, {model.feature_names.begin(), model.feature_names.end()}));
  }
  return {.number = cpu.features.contains(feature.text) ? 1 : 0};
}

}  // namespace

CpuMask select_cpus(const Script& script, const TargetModel& model, Terms patterns) {
  CpuMask mask = 0;
  for (const uint32_t cpu : NameList(script, "CPU", model.cpus).select(patterns)) mask |= CpuMask{1} << cpu;
  return mask;
}

AttributeValue attribute_value(const Script& script, const Node& term) {
  if (term.is("call")) script.fail(term, "expected a number or a word");
  if (term.text == "true" || term.text == "false") return {.number = term.text == "true" ? 1 : 0};
  return is_number(term) ? AttributeValue{.number = script.number(term)} : AttributeValue{.word = term.text};
}

const Node& assigned_term(const Script& script, const Statement& statement) {
  if (!statement.has_value() || statement.terms().size() != 1)
    script.fail(statement.node(), "expected NAME = VALUE");
  return script.exactly(1, statement.value(), statement.node())[0];
}

void declare_cpus(const Script& script, TargetModel& model) {
  for (const Statement& statement : script.all("cpu")) {
    if (model.cpus.size() == std::numeric_limits<CpuMask>::digits) {
      script.fail(statement.node(), "a target has at most 64 CPUs");
    }
    CpuModel& cpu = model.cpus.emplace_back(CpuModel{.name = statement.terms()[1].text});
    for (const Node& alias : statement.terms().subspan(2)) cpu.aliases.push_back(alias.text);
  }
  if (model.cpus.empty()) model.cpus.push_back({.name = "generic"});
  for (const Statement& statement : script.all("mode")) declare_mode(script, statement, model);
  if (model.modes.empty()) {
    model.modes.push_back({.name = "default"});
    for (CpuModel& cpu : model.cpus) cpu.modes = 1;
  }
}

void describe_cpus(const Script& script, TargetModel& model) {
  for (const Statement& statement : script.all("cpu")) {
    const Node& name = statement.terms()[1];
    if (!model.cpu_names.contains(name.text)) script.fail(name, "MC has no CPU '" + name.text + "'");
  }
  const NameList cpus(script, "CPU", model.cpus);
  const std::vector<Statement> statements = script.all("cpus");
  for (const Statement& statement : statements) {
    for (const uint32_t number : cpus.select(statement.after_keyword())) {
      CpuModel& cpu = model.cpus[number];
      for (const Statement& line : statement.body()) {
        cpu.attributes[line.keyword()] = cpu_attribute(script, model, cpu, assigned_term(script, line));
      }
    }
  }
  for (const Statement& statement : statements) {
    for (const Statement& line : statement.body()) {
      for (const CpuModel& cpu : model.cpus) {
        if (!cpu.attributes.contains(line.keyword()))
          script.fail(line.node(), cpu.name + " lacks this attribute");
      }
    }
  }
}

}  // namespace remir::describe
