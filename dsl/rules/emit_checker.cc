#include "dsl/rules/emit_checker.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "dsl/rules/operand_syntax.h"

namespace remir {
namespace {

class EmitChecker {
 public:
  explicit EmitChecker(RuleBuilder& builder) : builder_(builder) {}

  void check_body(const Node& body) {
    for (const Node& line : body.children) {
      builder_.line = line.is(Syntax::kLine) || line.is(Syntax::kBinding) ? line.source : "";
      if (line.is(Syntax::kBinding)) {
        builder_.bind(line[0], builder_.check(line[1]), !line[0].is(Syntax::kValue));
      } else if (line.is(Syntax::kChoice)) {
        check_choice(line);
      } else if (line.is(Syntax::kLoop)) {
        check_loop(line, [&] { check_body(line[2]); });
      } else if (line.is(Syntax::kLine)) {
        check_line(line);
      }
    }
  }

  // The last operand that was set is `S: k`, in an edit of the root, and `k` is the constant that was there.
  bool folds_picked_constant = false;

 private:
  // A result of a line. A new name is bound once the line's operands are read.
  struct Result {
    const Node* name;
    Typed value;
  };

  template <size_t kCount>
  void perform(BuiltinId id, Expr (&&arguments)[kCount]) {
    builder_.perform(builtin(id, std::move(arguments)).expr);
  }

  // Runs `fill` in a branch, and takes the names that it bound out of sight again.
  template <class Fill>
  RuleBuilder::Variables scoped(std::vector<Statement>& statements, Fill fill) {
    const RuleBuilder::Variables outer = builder_.variables;
    Constraints none;
    statements = builder_.branch(none, fill);
    RuleBuilder::Variables inner;
    for (auto at = builder_.variables.begin(); at != builder_.variables.end();) {
      const auto before = outer.find(at->first);
      if (before == outer.end()) {
        inner.insert(builder_.variables.extract(at++));
        continue;
      }
      if (before->second.source.data() != at->second.source.data()) at->second = before->second;
      ++at;
    }
    return inner;
  }

  void check_choice(const Node& choice) {
    Expr condition = builder_.check(choice[0], Type::kBool).expr;
    const auto check_arm = [&](size_t arm) {
      if (arm < choice.children.size()) check_body(choice[arm]);
    };
    if (condition.kind == Expr::kConstant && condition.constant.is_defined()) {
      mark_used(choice);
      return check_arm(condition.constant.is_true() ? 1 : 2);
    }
    Statement statement{.kind = Statement::kIf, .expr = std::move(condition), .branches = {{}, {}}};
    RuleBuilder::Variables first = scoped(statement.branches[0], [&] { check_arm(1); });
    const RuleBuilder::Variables second = scoped(statement.branches[1], [&] { check_arm(2); });
    for (auto& [name, variable] : first) {
      if (!second.contains(name)) continue;
      const uint32_t slot = builder_.new_slot();
      statement.branches[0].push_back({.kind = Statement::kLet, .slot = slot, .expr = variable.value.expr});
      statement.branches[1].push_back(
          {.kind = Statement::kLet, .slot = slot, .expr = second.at(name).value.expr});
      builder_.variables[name] = {variable_expr(slot, variable.value.type), variable.file, variable.source};
    }
    builder_.add(std::move(statement));
  }

  // A name in the arm that this member of a family leaves out is still used.
  void mark_used(const Node& node) {
    if (node.is(Syntax::kName)) builder_.find(node.text);
    for (const Node& child : node.children) mark_used(child);
  }

  template <class Fill>
  void check_loop(const Node& loop, Fill fill) {
    const std::vector<Node>& names = loop[0].children;
    const Node& over = loop[1];
    const bool is_range = over.is(Syntax::kCall) && over[0].text == "range" && over.children.size() == 3;
    if (names.size() > (is_range ? 1U : 2U))
      builder_.at(loop[0]).fail("write `for i in range(a, b)`, `for %x in %e` or `for i, %x in %e`");
    const Typed base =
        builder_.hold(is_range ? builder_.check(over[1], Type::kNumber) : builder_.check(over, Type::kList));
    Statement statement{.kind = Statement::kFor, .slot = builder_.new_slot(), .branches = {{}}};
    statement.expr = is_range
                         ? primitive_expr("sub", {builder_.check(over[2], Type::kNumber).expr, base.expr})
                         : builtin(BuiltinId::count, {base.expr}).expr;
    const Typed index = variable_expr(statement.slot, Type::kNumber);
    RuleBuilder::Variables made = scoped(statement.branches[0], [&] {
      if (is_range) {
        builder_.bind(names[0], {primitive_expr("add", {base.expr, index.expr}), Type::kNumber});
      } else {
        if (names.size() == 2) builder_.bind(names[0], index);
        builder_.bind(names.back(), {builtin(BuiltinId::item, {base.expr, index.expr}).expr,
                                     names.back().is(Syntax::kValue) ? Type::kValue : Type::kAny});
      }
      fill();
    });
    for (const auto& [name, variable] : made) {
      if (!name.starts_with('%') || name == names.back().text) continue;
      const Typed list = builder_.hold(builtin(BuiltinId::empty_list));
      statement.branches[0].push_back(
          {.expr = builtin(BuiltinId::push, {list.expr, variable.value.expr}).expr});
      builder_.variables[name] = {list, variable.file, variable.source};
    }
    builder_.add(std::move(statement));
  }

  Typed check_cell(const Node& operand) {
    const Node& core = core_of(operand);
    const auto cells =
        core.is(Syntax::kCall) ? builder_.library.cells.find(core[0].text) : builder_.library.cells.end();
    if (cells == builder_.library.cells.end())
      builder_.at(core).fail("expected a cell such as cell(i), declared by `cells cell: CLASS`");
    const Node& class_name = (*cells->second.node)[1];
    const std::string_view reg_class = builder_.library.class_or_bank(class_name.text);
    if (reg_class.empty())
      Place{*cells->second.file, class_name}.fail(
          fmt::format("unknown register class '{}'", class_name.text));
    std::vector<Typed> indices;
    for (size_t index = 1; index < core.children.size(); ++index)
      indices.push_back(builder_.check(core[index], Type::kNumber));
    return builtin(has_prefix(operand, "read") ? BuiltinId::read_cell : BuiltinId::write_cell,
                   {word_expr(core[0].text), word_expr(reg_class), list_expr(std::move(indices))});
  }

  Typed check_operand(const Node& operand, bool is_result = false) {
    if (operand.is(Syntax::kLoop))
      builder_.at(operand).fail("in braces, `for` repeats names with their operands");
    const Node& core = core_of(operand);
    if (has_prefix(operand, "read") || has_prefix(operand, "write")) return check_cell(operand);
    const bool is_predicate = core.is(Syntax::kCall) && core[0].text.ends_with("pred") &&
                              core.children.size() == 2 && core[1].is(Syntax::kName);
    Typed value =
        is_predicate && builder_.find(core[1].text) == nullptr
            ? builtin(core[0].text == "intpred" ? BuiltinId::int_predicate : BuiltinId::float_predicate,
                      {word_expr(core[1].text)})
        : core.is(Syntax::kMember) && builder_.variables.contains(core.source)
            ? builder_.find(core.source)->value
            : builder_.check(core, operand.find(Syntax::kMany) != nullptr ? Type::kList : Type::kAny);
    if (const Variable* named = is_result && core.is(Syntax::kValue) ? builder_.find(core.text) : nullptr)
      value = named->result.value_or(value);
    if (value.type == Type::kList && operand.find(Syntax::kMany) == nullptr && core.is(Syntax::kValue)) {
      builder_.at(core).fail(fmt::format("{0} is a list; write {0}... for all its items", core.text));
    }
    if (has_prefix(operand, "overwrite")) value = builtin(BuiltinId::overwritten, {std::move(value.expr)});
    if (has_prefix(operand, "undef")) value = builtin(BuiltinId::as_undef, {std::move(value.expr)});
    return value;
  }

  Result check_result(const Node& operand) {
    const Node& core = core_of(operand);
    const bool is_new =
        core.text == "_" || (core.is(Syntax::kValue) && !builder_.variables.contains(core.text));
    Expr kind = class_annotation(builder_, operand);
    const bool has_kind = kind.kind != Expr::kConstant || kind.constant.is_defined();
    if (kind.kind != Expr::kConstant) kind = builtin(BuiltinId::required, {std::move(kind)}).expr;
    if (is_new)
      return {core.is(Syntax::kValue) ? &core : nullptr,
              builder_.hold(builtin(BuiltinId::fresh, {std::move(kind), type_annotation(operand)}))};
    Typed value = check_operand(operand, true);
    if (value.type != Type::kList) require_type(builder_.at(core), value, Type::kValue);
    if (has_kind || operand.find(Syntax::kType) != nullptr)
      value =
          builtin(BuiltinId::reclassed, {std::move(value.expr), std::move(kind), type_annotation(operand)});
    return {core.is(Syntax::kRegister) ? &core : nullptr, builder_.hold(std::move(value))};
  }

  void check_line(const Node& line) {
    std::vector<Result> results;
    if (const Node* listed = line.find(Syntax::kResults)) {
      for (const Node& operand : listed->children) results.push_back(check_result(operand));
    }
    // A family may have put an expression in the place of a lone name.
    const Node& written = line.children.back();
    const bool is_value = written.is(Syntax::kInstr) && written.children.size() == 1 &&
                          !written[0].is(Syntax::kName) && !written[0].is(Syntax::kString);
    const Node value_of_family =
        is_value ? Node{.kind = Syntax::kOperand, .source = written.source, .children = written.children}
                 : Node{};
    const Node& body = is_value ? value_of_family : written;
    const Node& core = body.is(Syntax::kOperand) ? core_of(body) : body[0];
    const Variable* bare =
        body.is(Syntax::kInstr) && body.children.size() == 1 ? builder_.find(core.text) : nullptr;
    if (body.is(Syntax::kOperand) && core.is(Syntax::kCall) &&
        builder_.library.macros.contains(core[0].text)) {
      check_macro(core, results);
    } else if (body.is(Syntax::kInstr) &&
               (bare == nullptr || bare->value.type == Type::kInstr || bare->value.type == Type::kWord)) {
      check_instr(body, results);
    } else if (results.size() == 1) {
      const Typed value = bare != nullptr ? bare->value : check_operand(body);
      if (value.type == Type::kWord || value.type > Type::kValue)
        builder_.at(body).fail(fmt::format("a result cannot be {}", type_name(value.type)));
      perform(BuiltinId::forward, {results[0].value.expr, value.expr});
    } else {
      if (core.is(Syntax::kCall)) builder_.check(core);
      builder_.at(line).fail("expected an instruction, or one result and its value as in `%r = %x`");
    }
    for (const Result& result : results) {
      if (result.name != nullptr && result.name->is(Syntax::kRegister))
        builder_.variables.erase(result.name->text);
      if (result.name != nullptr && result.name->is(Syntax::kValue))
        builder_.bind(*result.name, result.value);
    }
  }

  void check_macro(const Node& call, const std::vector<Result>& results) {
    const Definition& definition = builder_.library.macros.at(call[0].text);
    const std::vector<Node>& parameters = definition.node->find(Syntax::kParameters)->children;
    const Node* own_results = definition.node->find(Syntax::kResults);
    const size_t result_count = own_results == nullptr ? 0 : own_results->children.size();
    if (parameters.size() + 1 != call.children.size() || results.size() != result_count) {
      builder_.at(call).fail(fmt::format("'{}' takes {} and gives {}, not {} and {}", call[0].text,
                                         parameters.size(), result_count, call.children.size() - 1,
                                         results.size()));
    }
    RuleBuilder::Variables inner;
    for (size_t index = 0; index < parameters.size(); ++index) {
      const Variable* passed = builder_.find(call[index + 1].text);
      inner[parameters[index].text] =
          passed != nullptr ? *passed : Variable{builder_.hold(builder_.check(call[index + 1]))};
    }
    for (size_t index = 0; index < result_count; ++index)
      inner[(*own_results)[index].text] = {results[index].value};
    builder_.inside(call, definition, std::move(inner),
                    [&] { check_body(*definition.node->find(Syntax::kBody)); });
  }

  // Adds the opcode to `opcodes` if it is known now.
  Expr check_opcode(const Node& head, Opcodes& opcodes) {
    const bool is_computed = head.is(Syntax::kComputed) || builder_.variables.contains(head.text);
    Expr opcode =
        is_computed ? builder_.check(head.is(Syntax::kComputed) ? head[0] : head, Type::kWord).expr : Expr{};
    if (is_computed && opcode.kind != Expr::kConstant)
      return builtin(BuiltinId::required, {std::move(opcode)}).expr;
    const Node name{.kind = Syntax::kName,
                    .source = head.source,
                    .text = is_computed ? std::string(opcode.constant.as_word()) : head.text};
    if (!is_computed && !head.is(Syntax::kString) && !head.text.empty() && head.text[0] >= 'a' &&
        builder_.library.description.find_opcode(head.text) == nullptr) {
      std::vector<std::string_view> labels;
      for (const auto& [label, variable] : builder_.variables) {
        if (variable.value.type == Type::kInstr) labels.push_back(label);
      }
      builder_.at(head).fail(
          fmt::format("'{}' is no opcode and labels no line{}", head.text, did_you_mean(head.text, labels)));
    }
    opcodes = {&builder_.library.opcode(builder_.at(head.is(Syntax::kString) ? head : name))};
    builder_.needs(opcodes);
    return word_expr(opcodes[0]->name.view());
  }

  void check_instr(const Node& instr, const std::vector<Result>& results) {
    const Node& head =
        *std::ranges::find_if(instr.children, [](const Node& child) { return !child.is(Syntax::kFlag); });
    const Variable* label = builder_.find(head.text);
    const bool is_edit = label != nullptr && label->value.type == Type::kInstr;
    const Node* conversion = instr.find(Syntax::kAs);
    if (!is_edit && (conversion != nullptr || flags_of(instr) < 0))
      builder_.at(head).fail("only a matched instruction can be edited; label its line");
    const Expr matched = is_edit ? label->value.expr : Expr{};
    Opcodes opcodes = is_edit && conversion == nullptr ? label->opcodes : Opcodes();
    Expr opcode = conversion != nullptr ? check_opcode((*conversion)[0], opcodes)
                  : is_edit             ? Expr{}
                                        : check_opcode(head, opcodes);
    const Expr flags = number_expr(flags_of(instr));
    const Expr draft = builder_
                           .hold(is_edit ? builtin(BuiltinId::edit, {matched, std::move(opcode), flags})
                                         : builtin(BuiltinId::build, {std::move(opcode), flags}))
                           .expr;
    const OpcodeInfo* known = opcodes.size() == 1 && !opcodes[0]->is(kVariadicResults) ? opcodes[0] : nullptr;
    if (known != nullptr && results.size() > known->results) {
      builder_.at(head).fail(fmt::format("{} has {} result{}", known->name.view(), known->results,
                                         known->results == 1 ? "" : "s"));
    }
    for (const Result& result : results) perform(BuiltinId::define, {draft, result.value.expr});

    std::set<std::string_view> given;
    has_computed_key_ = false;
    keeps_root_ = is_edit && conversion == nullptr && label->value.inferred.role.kind == MatchRole::kRoot;
    if (const Node* fields = instr.find(Syntax::kFields))
      check_fields(*fields, draft, opcodes, matched, given);
    size_t position = known == nullptr ? 0 : known->results;
    for (const Node& operand : instr.children) {
      if (!operand.is(Syntax::kOperand) && !operand.is(Syntax::kLoop)) continue;
      if (!check_positional(operand, draft)) continue;
      if (is_edit || instr.find(Syntax::kFields) != nullptr)
        builder_.at(operand).fail("these operands go by name, in braces");
      if (operand.is(Syntax::kLoop) || operand.find(Syntax::kMany) != nullptr) known = nullptr;
      if (known != nullptr && position < known->operands.size()) {
        given.insert(known->operands[position++].name.view());
      } else if (known != nullptr && !known->is(kVariadic)) {
        builder_.at(operand).fail(
            fmt::format("{} has no more operands than {}", known->name.view(), operand_list(*known)));
      }
    }
    if (known != nullptr && !is_edit && !has_computed_key_) require_all_given(head, *known, given);
    if (const Node* memory = instr.find(Syntax::kMemory))
      perform(BuiltinId::access, {draft, builder_.check((*memory)[0], Type::kMemory).expr});
    perform(BuiltinId::place, {draft});
  }

  void require_all_given(const Node& head, const OpcodeInfo& opcode,
                         const std::set<std::string_view>& given) const {
    for (size_t index = opcode.results; index < opcode.operands.size(); ++index) {
      const OperandInfo& info = opcode.operands[index];
      if (info.has_neutral || info.is_part_of_value || given.contains(info.name.view())) continue;
      builder_.at(head).fail(fmt::format("{} needs {}; its operands are {}", opcode.name.view(),
                                         info.name.view(), operand_list(opcode)));
    }
  }

  void check_fields(const Node& fields, const Expr& draft, const Opcodes& opcodes, const Expr& matched,
                    std::set<std::string_view>& given) {
    if (const Node* rest = fields.find(Syntax::kRest))
      builder_.at(*rest).fail(
          "`..` is for patterns; to keep the other operands, edit with `LABEL with { … }`");
    for (const Node& field : fields.children) {
      if (field.is(Syntax::kLoop)) {
        check_loop(field, [&] { check_fields(field[2], draft, opcodes, matched, given); });
        continue;
      }
      const Key key = field[0].is(Syntax::kComputed)
                          ? Key{builtin(BuiltinId::required, {builder_.check(field[0][0]).expr}).expr}
                          : key_of(builder_, field, opcodes, matched);
      has_computed_key_ |= field[0].is(Syntax::kComputed);
      const Typed value = check_operand(field.children.back());
      check_value_of(builder_.at(field.children.back()), key.info, value);
      const MatchRole& role = value.inferred.role;
      folds_picked_constant = keeps_root_ && key.is_picked && role.kind == MatchRole::kNumber &&
                              role.is_picked && !role.is_widened && value.expr.kind == Expr::kVariable &&
                              field.find(Syntax::kOptional) == nullptr;
      if (key.expr.kind == Expr::kConstant && !given.insert(key.expr.constant.as_word()).second)
        builder_.at(field[0]).fail("this operand is given twice");
      perform(field.find(Syntax::kOptional) != nullptr ? BuiltinId::set_if_present : BuiltinId::set,
              {draft, key.expr, value.expr});
    }
  }

  // Whether it gives an explicit operand.
  bool check_positional(const Node& operand, const Expr& draft) {
    if (operand.is(Syntax::kLoop)) {
      bool is_explicit = false;
      check_loop(operand, [&] {
        for (const Node& inner : operand[2].children) is_explicit |= check_positional(inner, draft);
      });
      return is_explicit;
    }
    const bool is_def = has_prefix(operand, "implicit-def");
    if (core_of(operand).is(Syntax::kRest)) {
      perform(BuiltinId::keep_implicit, {draft});
    } else if (is_def || has_prefix(operand, "implicit")) {
      perform(BuiltinId::add_implicit, {draft, check_operand(operand).expr, bool_expr(is_def)});
    } else {
      perform(BuiltinId::append, {draft, check_operand(operand).expr});
      return true;
    }
    return false;
  }

  RuleBuilder& builder_;
  bool keeps_root_ = false;
  bool has_computed_key_ = false;
};

}  // namespace

void check_emit(RuleBuilder& builder, const Node& emit) {
  EmitChecker checker(builder);
  checker.check_body(emit);
  // The edit, that operand, and placing it.
  constexpr size_t kLoneFold = 3;
  if (checker.folds_picked_constant && builder.rule.emit.size() == kLoneFold &&
      calls(builder.rule.emit[0].expr, BuiltinId::edit))
    builder.rule.constraints.picked_traits |= kFittingConstant;
}

}  // namespace remir
