#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "dsl/rules/match_checker.h"
#include "engine/match/layouts.h"
#include "engine/match/opcode_glob.h"

namespace remir {
namespace {

bool is_implicit(const Node& operand) {
  return has_prefix(operand, "implicit") || has_prefix(operand, "implicit-def");
}

const Node& head_of(const Node& instr) {
  return *std::ranges::find_if(instr.children, [](const Node& child) { return !child.is(Syntax::kFlag); });
}

// The names that a line has for its opcode, if one of them holds a `*`.
std::vector<const Node*> globs_of(const Node& head) {
  std::vector<const Node*> names = head.is(Syntax::kList) ? head.all(Syntax::kName) : std::vector{&head};
  const auto is_glob = [](const Node* name) { return name->text.find('*') != std::string::npos; };
  if (std::ranges::none_of(names, is_glob)) names.clear();
  return names;
}

bool frees_rest(const Node& instr) {
  const Node* fields = instr.find(Syntax::kFields);
  return instr.find(Syntax::kRest) != nullptr ||
         (fields != nullptr && fields->find(Syntax::kRest) != nullptr);
}

// The one that all have, or -1.
int shared_result_count(const Opcodes& opcodes) {
  const auto differs = [&](const OpcodeInfo* opcode) {
    return opcode->is(kVariadicResults) || opcode->results != opcodes[0]->results;
  };
  return opcodes.empty() || std::ranges::any_of(opcodes, differs) ? -1 : opcodes[0]->results;
}

bool is_never_a_field(const Expr& key, const Opcodes& opcodes) {
  if (key.kind != Expr::kConstant || opcodes.empty()) return false;
  return std::ranges::all_of(opcodes, [&](const OpcodeInfo* opcode) {
    const auto is_field_at = [&](int index) {
      return index >= 0 && std::cmp_less(index, opcode->operands.size()) && is_field(opcode->operands[index]);
    };
    const int index = key.constant.kind() == Value::kWord ? opcode->operand_index(key.constant.as_name())
                                                          : static_cast<int>(key.constant.low());
    return !is_field_at(index) && std::ranges::none_of(opcode->commutes, is_field_at);
  });
}

// Its explicit operands, but for those that it need not have.
std::vector<const Node*> operands_of(const Node& line) {
  const Node& instr = line.children.back();
  std::vector<const Node*> operands = instr.all(Syntax::kOperand);
  std::erase_if(operands, [](const Node* operand) { return is_implicit(*operand); });
  if (const Node* fields = instr.find(Syntax::kFields)) {
    for (const Node* field : fields->all(Syntax::kField)) {
      if (field->find(Syntax::kOptional) == nullptr) operands.push_back(&field->children.back());
    }
  }
  return operands;
}

bool has_as_source(const Node& line, std::string_view name) {
  return std::ranges::any_of(operands_of(line),
                             [&](const Node* operand) { return core_of(*operand).text == name; });
}

bool mentions_any(const Node& node, const RuleBuilder::Variables& variables) {
  return ((node.is(Syntax::kValue) || node.is(Syntax::kName)) && variables.contains(node.text)) ||
         std::ranges::any_of(node.children,
                             [&](const Node& child) { return mentions_any(child, variables); });
}

bool is_root(const Typed& instr) { return instr.inferred.role.kind == MatchRole::kRoot; }

void require_all_named(const Place& place, const OpcodeInfo& opcode,
                       const std::set<std::string_view>& named) {
  for (size_t index = opcode.results; index < opcode.operands.size(); ++index) {
    const OperandInfo& info = opcode.operands[index];
    if (info.has_neutral || info.is_part_of_value || info.name.empty() || named.contains(info.name.view()))
      continue;
    place.fail(fmt::format(
        "this leaves out {} of {}, which has no neutral value; name it, or add `..` (the operands are {})",
        info.name.view(), opcode.name.view(), operand_list(opcode)));
  }
}

}  // namespace

Opcodes MatchChecker::opcodes_of(const Node& instr) {
  const Node& head = head_of(instr);
  Opcodes opcodes;
  if (!globs_of(head).empty()) return opcodes;
  if (head.is(Syntax::kList)) {
    for (const Node& name : head.children) opcodes.push_back(&builder_.library.opcode(builder_.at(name)));
  } else if (const auto list = builder_.library.lists.find(head.text); list != builder_.library.lists.end()) {
    for (const Node& name : (*list->second.node)[1].children)
      opcodes.push_back(&builder_.library.opcode({*list->second.file, name}));
  } else if (!head.is(Syntax::kAny)) {
    opcodes.push_back(&builder_.library.opcode(builder_.at(head)));
  }
  if (opcodes.empty() && !head.is(Syntax::kAny)) builder_.at(head).fail("this list has no opcode");
  constexpr size_t kMostOpcodes = 400;
  if (opcodes.size() > kMostOpcodes)
    builder_.at(head).fail(fmt::format("a line lists at most {} opcodes; use `any`", kMostOpcodes));
  return opcodes;
}

void MatchChecker::check_lines(const Node& match) {
  const Node& root = match.children.back();
  for (const OpcodeInfo* opcode : opcodes_of(root.children.back())) builder_.rule.roots.push_back(opcode->id);
  builder_.line = root.source;
  Typed instr = builder_.hold(builtin(BuiltinId::root));
  instr.inferred.role = {.kind = MatchRole::kRoot, .description = &builder_.library.description};
  check_line(root, last_root_ = instr, -1);
  for (size_t index = match.children.size() - 1; index-- > 0;) {
    if (!check_producer(match[index])) check_peer(match[index]);
  }
  for (const auto& [name, any_use] : operand_variables_) {
    if (!builder_.variables.contains(name))
      builder_.at(match).fail(fmt::format("no line has {0} as a key, as in any {{ {0}: %x, .. }}", name));
  }
}

Typed MatchChecker::open_producer(const Node& line, const Typed& value, int result, std::string_view source) {
  builder_.line = line.source;
  Typed instr = builder_.require_known(ask(BuiltinId::producer, value, {number_expr(result)}), source);
  builder_.rule.clauses.back().is_producer = true;
  return instr;
}

// False if no later line uses a result of it.
bool MatchChecker::check_producer(const Node& line) {
  std::vector<const Node*> results;
  if (const Node* listed = line.find(Syntax::kResults)) results = listed->all(Syntax::kOperand);
  const int explicit_results = static_cast<int>(results.size());
  for (const Node* operand : line.children.back().all(Syntax::kOperand)) {
    if (has_prefix(*operand, "implicit-def")) results.push_back(operand);
  }
  for (int index = 0; index < static_cast<int>(results.size()); ++index) {
    const Node& core = core_of(*results[index]);
    const Variable* used =
        core.is(Syntax::kValue) || core.is(Syntax::kRegister) ? builder_.find(core.text) : nullptr;
    if (used == nullptr || !used->is_source) continue;
    const Typed value = used->value;
    require_type(builder_.at(core), value, Type::kValue);
    const Typed instr = open_producer(line, value, index < explicit_results ? index : -1, line.source);
    check_annotations(*results[index], value);
    if (core.is(Syntax::kRegister)) builder_.variables.erase(core.text);
    if (core.is(Syntax::kValue) && index < explicit_results && has_as_source(line, core.text)) {
      Variable& variable = builder_.variables.at(core.text);
      variable.result = variable.value =
          builder_.require_known(builtin(BuiltinId::result, {instr.expr, number_expr(index)}), core.source);
      variable.is_source = false;
    }
    check_line(line, instr, index);
    return true;
  }
  return false;
}

void MatchChecker::check_peer(const Node& line) {
  const Node& node = line.children.back();
  const std::vector<const Node*> operands = operands_of(line);
  std::vector<Typed> shared;
  std::optional<Typed> all;
  bool shares_a_name = line.find(Syntax::kLabel) != nullptr;
  for (const Node* operand : operands) {
    const Node& core = core_of(*operand);
    const auto known = builder_.variables.find(core.text);
    shares_a_name |= mentions_any(*operand, builder_.variables);
    if (known == builder_.variables.end() || !core.is(Syntax::kValue) || has_prefix(*operand, "const"))
      continue;
    const Typed& value = known->second.value;
    if (value.type == Type::kValue) shared.push_back(value);
    if (value.type == Type::kList && operands.size() == 1 && node.find(Syntax::kRest) == nullptr) all = value;
  }
  const Node* results = line.find(Syntax::kResults);
  if (!shares_a_name && (results == nullptr || !mentions_any(*results, builder_.variables)))
    builder_.at(line).fail(
        "no later line uses a result of this one or shares a name with it; producers come first and the root "
        "last");
  std::vector<Typed> opcodes;
  for (const OpcodeInfo* opcode : opcodes_of(node))
    opcodes.push_back({word_expr(opcode->name.view()), Type::kWord});
  builder_.line = line.source;
  last_root_ = builder_.require_known(
      builtin(BuiltinId::peer, {last_root_.expr, list_expr(std::move(opcodes)),
                                all ? all->expr : list_expr(std::move(shared)), bool_expr(all.has_value())}),
      line.source);
  builder_.rule.clauses.back().is_producer = true;
  const RuleBuilder::Variables before = builder_.variables;
  check_line(line, last_root_, -1);
  // A slip in a producer's result must not make it a peer unseen.
  for (const Node* result :
       results == nullptr ? std::vector<const Node*>() : results->all(Syntax::kOperand)) {
    const std::string& name = core_of(*result).text;
    if (name.starts_with('%') && !name.starts_with("%_") && !before.contains(name) &&
        builder_.variables.contains(name))
      builder_.variables.at(name).must_be_used = true;
  }
}

void MatchChecker::check_nested(const Node& line, const Typed& value) {
  check_line(line, open_producer(line, value, 0, line.source), 0);
}

bool MatchChecker::may_commute(const Node& node, const Opcodes& opcodes) {
  const auto commutes = [](const OpcodeInfo* opcode) {
    return opcode->commutes[0] >= 0 && opcode->commuted == opcode->id;
  };
  if (!opcodes.empty() && std::ranges::none_of(opcodes, commutes)) return false;
  if (std::ranges::any_of(node.all(Syntax::kOperand),
                          [](const Node* operand) { return !is_implicit(*operand); }))
    return true;
  const Node* fields = node.find(Syntax::kFields);
  return fields != nullptr && std::ranges::any_of(fields->all(Syntax::kField), [&](const Node* field) {
           const std::string& name = (*field)[0].text;
           if (operand_variables_.contains(name) || name.starts_with("${")) return false;
           const OperandInfo* info = key_of(builder_, *field, opcodes, {}).info;
           return info != nullptr &&
                  (info->owner >= 0 || info->kind == OperandKind::kSource ||
                   info->kind == OperandKind::kRegister || info->kind == OperandKind::kAny);
         });
}

void MatchChecker::check_opcode(const Node& head, const Typed& instr, const Opcodes& opcodes) {
  std::optional<Expr> is_one;
  const auto allow = [&](BuiltinId test, std::string_view name) {
    Expr is_it = builtin(test, {instr.expr, word_expr(name)}).expr;
    is_one = is_one ? Expr{.kind = Expr::kOr, .arguments = {std::move(*is_one), std::move(is_it)}}
                    : std::move(is_it);
  };
  for (const OpcodeInfo* opcode : opcodes) allow(BuiltinId::is_opcode, opcode->name.view());
  for (const Node* glob : globs_of(head)) {
    const auto fits = [&](const OpcodeInfo& opcode) { return is_like(opcode.name.view(), glob->text); };
    if (std::ranges::none_of(builder_.library.description.opcodes, fits))
      builder_.at(*glob).fail(fmt::format("no opcode is called '{}'", glob->text));
    allow(BuiltinId::is_opcode_like, glob->text);
  }
  if (!is_one) return;
  const MatchRole& role = instr.inferred.role;
  std::vector<Fact> producers;
  for (const OpcodeInfo* opcode : role.kind == MatchRole::kProducer ? opcodes : Opcodes())
    producers.push_back({FactKind::kProducer, opcode->id});
  builder_.require({std::move(*is_one), Type::kBool, {.if_true = role.with_one_of(std::move(producers))}},
                   head.source);
  builder_.rule.clauses.back().is_producer = !is_root(instr);
  builder_.out->back().is_tested_by_tree = is_root(instr) && !opcodes.empty();
}

void MatchChecker::check_line(const Node& line, const Typed& instr, int skipped_result) {
  const Node& node = line.children.back();
  const Node& head = head_of(node);
  const Opcodes opcodes = opcodes_of(node);
  builder_.needs(opcodes);
  if (const Node* label = line.find(Syntax::kLabel)) {
    if (builder_.find(label->text) != nullptr) {
      bind_or_compare(*label, instr, false);
    } else {
      builder_.bind(*label, instr).opcodes = opcodes;
    }
  }
  check_opcode(head, instr, opcodes);
  if (const int64_t flags = flags_of(node); flags > 0)
    builder_.require(builtin(BuiltinId::has_flags, {instr.expr, number_expr(flags)}).expr, node[0].source);
  if (const Node* results = line.find(Syntax::kResults))
    check_results(*results, instr, opcodes, skipped_result);
  if (may_commute(node, opcodes)) builder_.perform(builtin(BuiltinId::either_way, {instr.expr}).expr);

  std::set<std::string_view> named;
  const Node* fields = node.find(Syntax::kFields);
  if (fields != nullptr) check_fields(*fields, instr, opcodes, named);
  check_positions(node, instr, opcodes, named);
  const bool is_search = builder_.library.options.allows_unused_bindings && fields == nullptr &&
                         node.find(Syntax::kOperand) == nullptr;
  const bool is_free = frees_rest(node) || is_search;
  if (!is_free && !named.contains("")) {
    for (const OpcodeInfo* opcode : opcodes) require_all_named(builder_.at(head), *opcode, named);
  }
  builder_.require(builtin(BuiltinId::rest_is_neutral, {instr.expr, bool_expr(is_free)}).expr, node.source);
}

void MatchChecker::check_results(const Node& results, const Typed& instr, const Opcodes& opcodes,
                                 int skipped) {
  const int count = static_cast<int>(results.children.size());
  const int described = shared_result_count(opcodes);
  if (described >= 0 && count > described) {
    builder_.at(results).fail(
        fmt::format("{} has {} result{}", opcodes[0]->name.view(), described, described == 1 ? "" : "s"));
  }
  if (!opcodes.empty() && opcodes[0]->is(kVariadicResults) &&
      results.children.back().find(Syntax::kMany) == nullptr) {
    builder_.require(
        primitive_expr("eq", {builtin(BuiltinId::result_count, {instr.expr}).expr, number_expr(count)}),
        results.source);
  }
  for (int index = 0; index < count; ++index) {
    const Node& operand = results[index];
    const Node& core = core_of(operand);
    if (index == skipped) continue;
    if (operand.find(Syntax::kMany) != nullptr) {
      bind_or_compare(core, builtin(BuiltinId::results_from, {instr.expr, number_expr(index)}), false);
      continue;
    }
    Typed value =
        builder_.require_known(builtin(BuiltinId::result, {instr.expr, number_expr(index)}), operand.source);
    if (is_root(instr)) value.inferred.role.kind = MatchRole::kResult;
    if (core.is(Syntax::kRegister)) {
      builder_.require(builtin(BuiltinId::is_register, {value.expr, builder_.check(core).expr}).expr,
                       core.source);
    } else {
      const bool is_new = core.is(Syntax::kValue) && !builder_.variables.contains(core.text);
      is_at_result_ = true;
      check_operand(operand, {.value = value});
      is_at_result_ = false;
      if (!is_new || !builder_.variables.contains(core.text)) continue;
      Variable& variable = builder_.variables.at(core.text);
      variable.result = variable.value;
      variable.is_source = false;
    }
  }
}

void MatchChecker::pick_operand(const Node& key, const Typed& instr) {
  const std::string name = key.text.starts_with("${") ? key.text.substr(2, key.text.find('}') - 2) : key.text;
  const auto variable = operand_variables_.find(name);
  if (variable == operand_variables_.end() || builder_.variables.contains(name)) return;
  Typed index = builder_.require_known(
      builtin(BuiltinId::pick_operand, {instr.expr, bool_expr(variable->second)}), key.source);
  if (is_root(instr) && !std::exchange(has_picked_, true)) index.inferred.role.kind = MatchRole::kPickedIndex;
  builder_.bind({.source = key.source, .text = name}, index);
}

MatchChecker::Subject MatchChecker::subject_at(const Typed& instr, Key key, const Node& operand,
                                               const Opcodes& opcodes) {
  MatchRole role;
  if (is_root(instr)) {
    const ValueType type = opcodes.size() == 1 && key.info != nullptr ? key.info->type : ValueType();
    role = {.kind = MatchRole::kOperand,
            .is_picked = key.is_picked,
            .is_use = key.is_picked,
            .is_value = is_never_a_field(key.expr, opcodes),
            .is_modifier = calls(key.expr, BuiltinId::owned_operand),
            .is_bare = has_prefix(operand, "bare"),
            .width = static_cast<uint16_t>(type.bits()),
            .elements = type.kind == ValueType::kBrainFloat ? uint8_t{0} : type.elements};
  } else if (instr.inferred.role.kind == MatchRole::kProducer) {
    role = {.kind = MatchRole::kProducerOperand, .is_picked = instr.inferred.role.is_picked};
  }
  return {.instr = instr.expr, .key = std::move(key), .role = role};
}

void MatchChecker::check_fields(const Node& fields, const Typed& instr, const Opcodes& opcodes,
                                std::set<std::string_view>& named) {
  for (const Node* field : fields.all(Syntax::kField)) {
    pick_operand((*field)[0], instr);
    Subject subject =
        subject_at(instr, key_of(builder_, *field, opcodes, instr.expr), field->children.back(), opcodes);
    subject.is_optional = field->find(Syntax::kOptional) != nullptr;
    const bool is_static = subject.key.expr.kind == Expr::kConstant;
    const std::string_view name = is_static ? subject.key.expr.constant.as_word() : "";
    if (!named.insert(name).second && is_static)
      builder_.at((*field)[0]).fail(fmt::format("{} is named twice", name));
    if (is_static && opcodes.empty() && !subject.is_optional)
      builder_.rule.constraints.add(
          infer_call(BuiltinId::has_operand, instr.inferred.role, subject.key.expr.constant).if_true);
    const size_t first_clause = builder_.rule.clauses.size();
    check_operand(field->children.back(), subject);
    // `clamp: true` tells a reader more than `true`.
    for (Clause& clause : std::span(builder_.rule.clauses).subspan(first_clause)) {
      if (clause.source.end() == field->source.end()) clause.source = field->source;
    }
  }
}

void MatchChecker::check_positions(const Node& node, const Typed& instr, const Opcodes& opcodes,
                                   std::set<std::string_view>& named) {
  const int results = shared_result_count(opcodes);
  int position = 0;
  for (const Node* operand : node.all(Syntax::kOperand)) {
    const Node& core = core_of(*operand);
    if (has_prefix(*operand, "implicit-def")) continue;
    if (has_prefix(*operand, "implicit")) {
      const Expr reg = core.is(Syntax::kRegister)
                           ? builtin(BuiltinId::physical, {word_expr(core.text.substr(1))}).expr
                           : Expr{};
      if (core.is(Syntax::kRegister) && !builder_.library.description.find_register(core.text.substr(1)))
        builder_.check(core);
      const Typed value =
          builder_.require_known(builtin(BuiltinId::implicit_use, {instr.expr, reg}), operand->source);
      if (core.is(Syntax::kRegister)) {
        builder_.bind(core, value);
      } else {
        check_operand(*operand, {.value = value});
      }
      continue;
    }
    if (node.find(Syntax::kFields) != nullptr)
      builder_.at(*operand).fail("operands go by name or by position, not both");
    const int index = results + position;
    Key key{results >= 0 ? number_expr(index)
                         : primitive_expr("add", {builtin(BuiltinId::result_count, {instr.expr}).expr,
                                                  number_expr(position)})};
    ++position;
    if (operand->find(Syntax::kMany) != nullptr || results < 0) named.insert("");
    if (operand->find(Syntax::kMany) != nullptr) {
      bind_or_compare(core, builtin(BuiltinId::operands_from, {instr.expr, key.expr}), false);
      continue;
    }
    for (const OpcodeInfo* opcode : results < 0 ? Opcodes() : opcodes) {
      if (index < static_cast<int>(opcode->operands.size())) {
        key.info = &opcode->operands[index];
        named.insert(key.info->name.view());
      } else if (!opcode->is(kVariadic)) {
        builder_.at(*operand).fail(
            fmt::format("{} has no more operands than {}", opcode->name.view(), operand_list(*opcode)));
      }
    }
    Subject subject = subject_at(instr, std::move(key), *operand, opcodes);
    subject.role.is_use = results >= 0;
    check_operand(*operand, subject);
  }
}

void MatchChecker::check_clause(const Node& clause, bool is_own) {
  const Node* label = clause.find(Syntax::kLabel);
  const Node& body = clause[label == nullptr ? 0 : 1];
  const std::string_view outer = builder_.label;
  const bool was_in_where =
      std::exchange(builder_.is_in_where, is_own && (label != nullptr || !body.is(Syntax::kBinding)));
  builder_.label = label != nullptr ? lasting(label->text) : is_own ? "where" : outer;
  builder_.line = clause.source;
  if (body.is(Syntax::kBinding)) {
    if (builder_.variables.contains(body[0].text) && is_own)
      builder_.at(body[0]).fail(fmt::format("{} has a value already; compare with ==", body[0].text));
    bind_or_compare(body[0], builder_.require_known(builder_.check(body[1]), body.source),
                    is_own && !body[0].is(Syntax::kValue));
  } else if (const Node* pattern = clause.find(Syntax::kOperand)) {
    check_operand(*pattern, {.value = builder_.require_known(builder_.check(body), body.source)});
  } else {
    builder_.require(builder_.check(body, Type::kBool), body.source);
  }
  builder_.label = outer;
  builder_.is_in_where = was_in_where;
}

}  // namespace remir
