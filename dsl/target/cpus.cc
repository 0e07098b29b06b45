#include "dsl/target/cpus.h"

#include <algorithm>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "dsl/target/name_pattern.h"

namespace remir::describe {
namespace {

void declare_mode(const Script& script, const Statement& statement, TargetModel& model) {
  if (model.modes.size() == kMaxModes) script.fail(statement.node(), "a target has at most four modes");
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

FeatureId feature_named(const Script& script, const TargetModel& model, const Node& name) {
  std::vector<std::string_view> known;
  for (const FeatureModel& feature : model.features) {
    if (feature.name == name.text) return static_cast<FeatureId>(known.size());
    known.push_back(feature.name);
  }
  script.fail(name, "MC has no feature '" + name.text + "'" + did_you_mean(name.text, known));
}

void describe_features(const Script& script, TargetModel& model) {
  for (FeatureModel& feature : model.features) {
    for (size_t mode = 0; mode < model.modes.size(); ++mode)
      feature.modes |= model.modes[mode].feature == feature.name ? 1U << mode : 0;
  }
  for (const Statement& statement : script.all("feature")) {
    const Terms words = script.words(2, statement);
    if (head(words[1]) != "open_with") script.fail(words[1], "expected open_with(FEATURE)");
    FeatureModel& feature = model.features[feature_named(script, model, words[0])];
    const FeatureId support = feature_of(script, model, words[1]);
    const auto is_support = [&](const FeatureModel& each) {
      return each.support != kNoFeature && &model.features[each.support] == &feature;
    };
    feature.support = support;
    if (model.features[support].support != kNoFeature || std::ranges::any_of(model.features, is_support))
      script.fail(words[1], "an open feature cannot support another");
    feature.cpus = model.features[support].cpus;
  }
}

AttributeValue cpu_attribute(const Script& script, const TargetModel& model, uint32_t cpu, const Node& term) {
  if (head(term) != "feature") return attribute_value(script, term);
  const FeatureId feature = feature_of(script, model, term);
  return {.number = static_cast<int64_t>(model.features[feature].cpus >> cpu & 1), .feature = feature};
}

std::vector<std::string> spelled_out(const Script& script, const Statement& statement) {
  std::vector<std::string> names;
  for (const Node& term : statement.after_keyword())
    std::ranges::copy(NamePattern(script, term).globs(), std::back_inserter(names));
  return names;
}

void refine_field(const Script& script, const TargetModel& model, const Statement& line,
                  ModeFieldModel& field) {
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

void describe_mode_fields(const Script& script, TargetModel& model) {
  std::vector<ModeFieldModel>& fields = model.mode_fields;
  for (const Statement& statement : script.all("float_mode")) {
    for (const std::string& name : spelled_out(script, statement)) {
      const auto found = std::ranges::find(fields, name, &ModeFieldModel::name);
      ModeFieldModel& field = found != fields.end() ? *found : fields.emplace_back(name);
      for (const Statement& line : statement.body()) refine_field(script, model, line, field);
      if (field.key.empty()) script.fail(statement.node(), "the new field '" + name + "' needs a key");
      if (fields.size() > kMaxModeFields) script.fail(statement.node(), "a mode has at most 8 fields");
    }
  }
}

}  // namespace

FeatureId feature_of(const Script& script, const TargetModel& model, const Node& term) {
  return feature_named(script, model, script.arguments_of(1, term)[0]);
}

CpuMask select_cpus(const Script& script, const TargetModel& model, Terms patterns) {
  CpuMask mask = 0;
  for (const uint32_t cpu : NameList(script, "CPU", model.cpus).select(patterns)) mask |= CpuMask{1} << cpu;
  return mask;
}

const AttributeValue& attribute_of(const Script& script, const CpuModel& cpu, const Node& name) {
  const auto found = cpu.attributes.find(name.text);
  if (found == cpu.attributes.end()) script.fail(name, "the CPUs have no such attribute");
  return found->second;
}

int64_t number_on(const Script& script, const CpuModel& cpu, const Node& term) {
  return is_number(term) ? script.number(term) : attribute_of(script, cpu, term).number;
}

AttributeValue attribute_value(const Script& script, const Node& term) {
  if (term.is(Syntax::kCall)) script.fail(term, "expected a number or a word");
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
    for (const Node& alias : statement.terms().subspan(2)) {
      if (alias.is(Syntax::kCall) && head(alias) == "triple") {
        cpu.architecture = script.arguments_of(1, alias)[0].text;
      } else {
        cpu.aliases.push_back(alias.text);
      }
    }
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
  describe_features(script, model);
  describe_mode_fields(script, model);
  for (const Statement& family : script.all("family")) {
    const std::string& first = family.terms()[1].text;
    model.families.push_back(
        {first.substr(0, first.find_first_of("*[")), select_cpus(script, model, family.after_keyword())});
  }
  model.unnamed_cpus = model.all_cpus();
  for (const Statement& unnamed : script.all("unnamed")) {
    model.unnamed_cpus = select_cpus(script, model, unnamed.after_keyword());
    if (model.unnamed_cpus == 0) script.fail(unnamed.node(), "name at least one CPU");
  }
  const NameList cpus(script, "CPU", model.cpus);
  const std::vector<Statement> statements = script.all("cpus");
  for (const Statement& statement : statements) {
    for (const uint32_t number : cpus.select(statement.after_keyword())) {
      CpuModel& cpu = model.cpus[number];
      for (const Statement& line : statement.body()) {
        cpu.attributes[line.keyword()] = cpu_attribute(script, model, number, assigned_term(script, line));
      }
    }
  }
  for (const Statement& statement : statements) {
    for (const Statement& line : statement.body()) {
      std::vector<AttributeValue> values;
      for (const CpuModel& cpu : model.cpus) {
        if (!cpu.attributes.contains(line.keyword()))
          script.fail(line.node(), cpu.name + " lacks this attribute");
        values.emplace_back(cpu.attributes.at(line.keyword())).cpus = 0;
      }
      for (size_t own = 0; own < values.size(); ++own) {
        model.cpus[own].attributes[line.keyword()].cpus =
            model.cpus_where([&](size_t cpu) { return values[cpu] == values[own]; });
      }
    }
  }
}

}  // namespace remir::describe
