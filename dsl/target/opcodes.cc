#include "dsl/target/opcodes.h"

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "dsl/target/cpus.h"
#include "dsl/target/formats.h"
#include "dsl/target/opcode_choice.h"

namespace remir::describe {
namespace {

constexpr size_t kMaxMisfits = 20;

using Ids = std::vector<uint32_t>;

// These say which opcodes exist and what their operands are called, so they come before all others.
bool is_early(const Statement& line) {
  const std::string& keyword = line.keyword();
  return !line.has_value() && !line.has_properties() &&
         (keyword == "format" || keyword == "on" || keyword == "needs" || keyword == "probe");
}

// A number, or `range(MIN, MAX)` with a step if there is one.
ValueRange range_on(const Script& script, const CpuModel& cpu, const Node& term) {
  if (!term.is(Syntax::kCall)) return {number_on(script, cpu, term), number_on(script, cpu, term), 1};
  if (head(term) != "range") script.fail(term, "expected a number or range(MIN, MAX)");
  const Terms bounds = script.arguments_of(arguments(term).size() == 3 ? 3 : 2, term);
  const int64_t step = bounds.size() == 3 ? number_on(script, cpu, bounds[2]) : 1;
  if (step < 1) script.fail(term, "a step is at least 1");
  return {number_on(script, cpu, bounds[0]), number_on(script, cpu, bounds[1]), step};
}

// Of `limit NAME VALUES... if CONDITION`, one for each set of values that the CPUs have.
std::vector<LimitModel> limits_of(const Script& script, const TargetModel& model, const Statement& line) {
  Terms terms = line.after_keyword();
  LimitModel common;
  if (terms.size() >= 2 && terms[terms.size() - 2].text == "if") {
    const Negatable condition(script, terms.back());
    attribute_of(script, model.cpus[0], condition.term);
    common = {.condition = condition.term.text, .wanted = condition.wanted};
    terms = terms.first(terms.size() - 2);
  }
  if (terms.size() < 2) script.fail(line.node(), "name an operand and its values");
  std::vector<LimitModel> limits;
  for (size_t cpu = 0; cpu < model.cpus.size(); ++cpu) {
    LimitModel own = common;
    for (const Node& term : terms.subspan(1)) own.ranges.push_back(range_on(script, model.cpus[cpu], term));
    const auto same = std::ranges::find(limits, own.ranges, &LimitModel::ranges);
    (same != limits.end() ? *same : limits.emplace_back(own)).cpus |= CpuMask{1} << cpu;
  }
  return limits;
}

class OpcodeDescriber {
 public:
  OpcodeDescriber(const Script& script, MachineFacts& facts, TargetModel& model)
      : script_(script),
        facts_(facts),
        model_(model),
        opcodes_(script, "opcode", model.opcodes),
        registers_(script, "register", model.registers, "$"),
        formats_(script, model, opcodes_, registers_),
        format_lines_(model.opcodes.size()),
        is_probed_(model.opcodes.size()) {}

  void run() {
    for (size_t id = 0; id < model_.opcodes.size(); ++id) start(static_cast<OpcodeId>(id));
    std::vector<std::pair<Statement, OpcodeChoice>> blocks;
    for (const Statement& block : script_.all("opcodes"))
      blocks.emplace_back(block, OpcodeChoice(script_, opcodes_, block));

    for (const auto& [block, choice] : blocks) {
      for (const Statement& line : block.body()) {
        if (!is_early(line)) continue;
        if (choice.needs_formats()) script_.fail(line.node(), "this cannot depend on has(...)");
        run_early(line, choice.chosen(model_));
      }
    }
    probe_opcodes();
    for (OpcodeModel& opcode : model_.opcodes) apply_features(opcode);
    name_operands();
    for (const auto& [block, choice] : blocks) {
      const Ids ids = choice.chosen(model_);
      for (const Statement& line : block.body()) {
        if (!is_early(line)) run_late(line, ids);
      }
    }
    for (size_t id = 0; id < model_.opcodes.size(); ++id) finish(static_cast<OpcodeId>(id));
  }

 private:
  void start(OpcodeId id) {
    OpcodeModel& opcode = model_.opcodes[id];
    opcode.cpus = model_.all_cpus();
    opcode.commuted = id;
    for (OperandModel& operand : opcode.operands) {
      const ClassId first = operand.classes[0], second = operand.classes[1];
      if (first == kNoClass) continue;
      operand.kind = OperandKind::kRegister;
      if (second != kNoClass && model_.classes[first].bits != model_.classes[second].bits) {
        operand.type.kind = ValueType::kLaneMask;
      }
    }
  }

  void run_early(const Statement& line, const Ids& ids) {
    const std::string& keyword = line.keyword();
    if (keyword == "format") {
      if (line.after_keyword().empty()) script_.fail(line.node(), "name a format, or 'none'");
      const bool is_none = line.terms()[1].text == "none";
      if (!is_none)
        std::ranges::for_each(line.after_keyword(), [&](const Node& name) { formats_.check_exists(name); });
      for (const uint32_t id : ids) format_lines_[id] = is_none ? nullptr : &line.node();
    } else if (keyword == "probe") {
      for (const uint32_t id : ids) is_probed_[id] = true;
    } else if (keyword == "on") {
      narrow(ids, select_cpus(script_, model_, line.after_keyword()));
    } else {
      for (const Node& term : line.after_keyword()) require(ids, term);
    }
  }

  void narrow(const Ids& ids, CpuMask cpus) {
    for (const uint32_t id : ids) model_.opcodes[id].cpus &= cpus;
  }

  void require(const Ids& ids, const Node& term) {
    if (head(term) != "feature" || !term.is(Syntax::kCall))
      return narrow(ids, cpus_with(Negatable(script_, term)));
    const FeatureId feature = feature_of(script_, model_, term);
    for (const uint32_t id : ids) model_.opcodes[id].features.push_back(feature);
  }

  CpuMask cpus_with(const Negatable& needed) const {
    return model_.cpus_where([&](size_t cpu) {
      return (attribute_of(script_, model_.cpus[cpu], needed.term).number != 0) == needed.wanted;
    });
  }

  // A CPU that is given the features can encode the opcode if another of its family has it.
  void apply_features(OpcodeModel& opcode) const {
    CpuMask featured = model_.all_cpus();
    for (const FeatureId feature : opcode.features) featured &= model_.features[feature].cpus;
    opcode.cpus &= featured;
    for (const FamilyModel& family : model_.families) {
      if ((family.cpus & opcode.cpus) != 0) opcode.cpus_but_for_features |= family.cpus & ~featured;
    }
  }

  void probe_opcodes() {
    for (OpcodeId id = 0; id < model_.opcodes.size(); ++id) {
      CpuMask& cpus = model_.opcodes[id].cpus;
      if (is_probed_[id]) cpus = model_.cpus_where([&](size_t cpu) { return facts_.encodes(cpu, id); }, cpus);
    }
  }

  void name_operands() {
    std::vector<Diagnostic> misfits;
    for (size_t id = 0; id < model_.opcodes.size() && misfits.size() < kMaxMisfits; ++id) {
      OpcodeModel& opcode = model_.opcodes[id];
      const Node* line = format_lines_[id];
      if (line == nullptr || opcode.cpus == 0 || formats_.apply(Statement(*line).after_keyword(), opcode))
        continue;
      misfits.push_back(
          script_.error(*line, opcode.name + " does not fit: MC gives it " + formats_.shape_of(opcode)));
    }
    if (!misfits.empty()) throw InputError(std::move(misfits));
  }

  void run_late(const Statement& line, const Ids& ids) {
    const std::string& keyword = line.keyword();
    if (line.has_properties()) return change_operands(line, ids);
    if (line.has_value()) return set_attribute(line, ids);
    if (keyword == "commutes") return set_commutes(line, ids);
    if (keyword == "limit") return add_limits(line, ids);
    if (keyword == "types_like") return copy_types(script_.words(1, line)[0], ids);
    if (keyword == "is") return set_flags(line.after_keyword(), ids);
    if (keyword != "reads" && keyword != "writes")
      script_.fail(line.terms()[0], "unknown statement '" + keyword + "'");
    const Ids registers = registers_.select(line.after_keyword());
    for (const uint32_t id : ids) {
      auto& hidden = keyword == "reads" ? model_.opcodes[id].hidden_uses : model_.opcodes[id].hidden_defs;
      hidden.insert(hidden.end(), registers.begin(), registers.end());
    }
  }

  template <class Visit>
  void for_each_operand(const Node& name, const Ids& ids, Visit visit) {
    const NamePattern pattern(script_, name);
    for (const uint32_t id : ids) {
      OpcodeModel& opcode = model_.opcodes[id];
      for (size_t i = 0; (opcode.flags & kNamedOperands) != 0 && i < opcode.operands.size(); ++i) {
        if (pattern.matches(opcode.operands[i].name)) visit(opcode, i);
      }
    }
  }

  void change_operands(const Statement& line, const Ids& ids) {
    const OperandSpec spec(script_, line.properties());
    for (const Node& name : line.terms()) {
      for_each_operand(name, ids, [&](OpcodeModel& opcode, size_t index) {
        if (!spec.admits(script_, model_, opcode, index))
          script_.fail(name,
                       "this does not fit " + opcode.name + ": MC gives it " + formats_.shape_of(opcode));
        spec.apply(script_, registers_, opcode, index);
      });
    }
  }

  void add_limits(const Statement& line, const Ids& ids) {
    const std::vector<LimitModel> limits = limits_of(script_, model_, line);
    for_each_operand(line.terms()[1], ids, [&](OpcodeModel& opcode, size_t index) {
      opcode.flags |= kHasLimits;
      std::ranges::copy(limits, std::back_inserter(opcode.operands[index].limits));
    });
  }

  // Only opcodes that some CPU has are siblings.
  OpcodeModel* sibling(const Node& term, uint32_t id) const {
    if (head(term) != "sibling" && head(term) != "relative")
      script_.fail(term, "expected sibling(OLD, NEW) or relative(RELATION)");
    const int64_t other = head(term) == "sibling" ? renamed(term, id) : related(term, id);
    return other >= 0 && model_.opcodes[other].cpus != 0 ? &model_.opcodes[other] : nullptr;
  }

  int64_t renamed(const Node& term, uint32_t id) const {
    const Terms texts = script_.arguments_of(2, term);
    std::string name = model_.opcodes[id].name;
    const size_t at = name.rfind(texts[0].text);
    return at == std::string::npos ? -1
                                   : opcodes_.find(name.replace(at, texts[0].text.size(), texts[1].text));
  }

  int64_t related(const Node& term, uint32_t id) const {
    const Node& name = script_.arguments_of(1, term)[0];
    const auto relation = model_.relations.find(name.text);
    if (relation == model_.relations.end()) script_.fail(name, "LLVM has no such relation for this target");
    const auto other = relation->second.find(id);
    return other == relation->second.end() ? -1 : int64_t{other->second};
  }

  void set_attribute(const Statement& line, const Ids& ids) {
    const Node& value = assigned_term(script_, line);
    for (const uint32_t id : ids) {
      Attributes& attributes = model_.opcodes[id].attributes;
      if (!value.is(Syntax::kCall)) {
        attributes[line.keyword()] = attribute_value(script_, value);
      } else if (const OpcodeModel* other = sibling(value, id)) {
        attributes[line.keyword()] = {.word = other->name};
      }
    }
  }

  void set_commutes(const Statement& line, const Ids& ids) {
    const Terms words = script_.words(line.after_keyword().size() == 3 ? 3 : 2, line);
    const auto link = [&](OpcodeModel& from, const OpcodeModel& to) {
      for (size_t i = 0; i < 2; ++i) {
        from.commutes[i] = from.operand_index(words[i].text);
        if (from.commutes[i] < 0) script_.fail(words[i], from.name + " has no such operand");
      }
      from.commuted = static_cast<OpcodeId>(&to - model_.opcodes.data());
    };
    for (const uint32_t id : ids) {
      OpcodeModel& opcode = model_.opcodes[id];
      OpcodeModel* other = words.size() == 3 ? sibling(words[2], id) : &opcode;
      if (other == nullptr || opcode.cpus == 0) continue;
      if (!std::ranges::equal(opcode.operands, other->operands, {}, &OperandModel::name,
                              &OperandModel::name)) {
        script_.fail(line.node(), opcode.name + " and " + other->name + " have different operands");
      }
      link(opcode, *other);
      link(*other, opcode);
    }
  }

  void copy_types(const Node& term, const Ids& ids) {
    for (const uint32_t id : ids) {
      const OpcodeModel* other = sibling(term, id);
      if (other == nullptr || (other->flags & kNamedOperands) == 0) continue;
      for (OperandModel& operand : model_.opcodes[id].operands) {
        if (const int8_t index = other->operand_index(operand.name); index >= 0)
          operand.type = other->operands[index].type;
      }
    }
  }

  void set_flags(Terms names, const Ids& ids) {
    const std::map<std::string_view, uint32_t> flags = {{"move", kMove},
                                                        {"side_effects", kHasSideEffects},
                                                        {"loads", kMayLoad},
                                                        {"stores", kMayStore},
                                                        {"convergent", kConvergent},
                                                        {"fp_exception", kMayRaiseFpException},
                                                        {"float_arithmetic", kFloatArithmetic},
                                                        {"intrinsic", kIntrinsic},
                                                        {"debug", kDebug},
                                                        {"unchecked", kUnchecked},
                                                        {"phi", kPhi},
                                                        {"variadic", kVariadic},
                                                        {"variadic_results", kVariadicResults}};
    for (const Node& each : names) {
      const Negatable name(script_, each);
      const auto flag = flags.find(name.term.text);
      if (flag == flags.end()) script_.fail(name.term, "unknown flag '" + head(name.term) + "'");
      for (const uint32_t id : ids) {
        uint32_t& own = model_.opcodes[id].flags;
        own = name.wanted ? own | flag->second : own & ~flag->second;
      }
    }
  }

  void finish(OpcodeId id) {
    OpcodeModel& opcode = model_.opcodes[id];
    if ((opcode.flags & kMayRaiseFpException) != 0) opcode.flags |= kFloatArithmetic;
    for (size_t i = 0; i < opcode.operands.size(); ++i) {
      OperandModel& operand = opcode.operands[i];
      ValueType& type = operand.type;
      if ((type.kind == ValueType::kFloat || type.kind == ValueType::kBrainFloat) &&
          (opcode.flags & kMove) == 0)
        opcode.flags |= kFloatArithmetic;
      if (type.element_bits == 0 && type.kind != ValueType::kLaneMask && operand.classes[0] != kNoClass) {
        type.element_bits = model_.classes[operand.classes[0]].bits;
      }
      if (type.kind == ValueType::kInt) operand.neg = operand.abs = {};
      operand.settable = model_.all_cpus();
      const bool is_choice = operand.kind == OperandKind::kFlag || operand.kind == OperandKind::kEnum;
      if (!is_probed_[id] || !is_choice || !operand.has_neutral) continue;
      const int64_t least = operand.kind == OperandKind::kFlag ? 0 : operand.min;
      const int64_t other = operand.neutral == least ? least + 1 : least;
      operand.settable = model_.cpus_where(
          [&](size_t cpu) { return facts_.reaches_encoding(cpu, id, i, other, operand.neutral); },
          opcode.cpus);
      for (const FamilyModel& family : model_.families) {
        if ((family.cpus & operand.settable) != 0)
          operand.settable |= family.cpus & opcode.cpus_but_for_features;
      }
    }
  }

  const Script& script_;
  MachineFacts& facts_;
  TargetModel& model_;
  const NameList opcodes_, registers_;
  const Formats formats_;
  std::vector<const Node*> format_lines_;
  std::vector<bool> is_probed_;
};

}  // namespace

void describe_opcodes(const Script& script, MachineFacts& facts, TargetModel& model) {
  OpcodeDescriber(script, facts, model).run();
}

}  // namespace remir::describe
