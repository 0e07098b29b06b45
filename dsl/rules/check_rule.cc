#include "dsl/rules/check_rule.h"

#include "dsl/rules/emit_checker.h"
#include "dsl/rules/match_checker.h"
#include "dsl/syntax/family.h"

namespace remir {
namespace {

// Takes out the `for`s that range over an instruction's operands, which only a match can tell.
MatchChecker::OperandVariables take_operand_variables(const Library& library, Node& item) {
  MatchChecker::OperandVariables variables;
  std::erase_if(item.children, [&](const Node& clause) {
    if (!clause.is(Syntax::kFor) || (clause[1].text != "sources" && clause[1].text != "uses") ||
        library.lists.contains(clause[1].text))
      return false;
    variables[clause[0][0].text] = clause[1].text == "uses";
    return true;
  });
  return variables;
}

// One mistake in a part of a rule does not hide those in the next.
template <class Check>
bool attempt(RuleBuilder& builder, Check check) {
  try {
    check();
    return true;
  } catch (const InputError& error) {
    builder.errors.insert(builder.errors.end(), error.diagnostics().begin(), error.diagnostics().end());
    return false;
  }
}

void check_member(RuleBuilder& builder, const Node& node, const Node* file_clause,
                  const MatchChecker::OperandVariables& operand_variables) {
  Rule& rule = builder.rule;
  MatchChecker checker(builder, operand_variables);
  const bool has_pattern = attempt(builder, [&] {
    if (const Node* priority = node.find(Syntax::kPriority)) {
      const Expr number = builder.check((*priority)[0], Type::kNumber).expr;
      if (number.kind != Expr::kConstant || number.constant.kind() != Value::kInt)
        builder.at(*priority).fail("a priority is a whole number");
      rule.priority = static_cast<int64_t>(number.constant.as_signed());
    }
    checker.check_lines(*node.find(Syntax::kMatch));
  });
  if (!has_pattern) return;
  if (file_clause != nullptr && !attempt(builder, [&] { checker.check_clause(*file_clause, false); })) return;
  if (const Node* where = node.find(Syntax::kWhere)) {
    for (const Node& clause : where->children) {
      // After a mistake inside a pattern or a binding, the names in sight are not to be trusted.
      const bool is_condition =
          clause.find(Syntax::kBinding) == nullptr && clause.find(Syntax::kOperand) == nullptr;
      if (!attempt(builder, [&] { checker.check_clause(clause, true); }) && !is_condition) return;
    }
  }
  builder.out = &rule.emit;
  attempt(builder, [&] {
    const Node* refusal = node.find(Syntax::kRefuse);
    if (refusal == nullptr) return check_emit(builder, *node.find(Syntax::kEmit));
    std::vector<Typed> parts;
    parts.reserve(refusal->children.size());
    for (const Node& part : refusal->children) parts.push_back(builder.check(part));
    builder.perform(builtin(BuiltinId::refuse, {joined_expr(std::move(parts))}).expr);
    rule.refuses = true;
  });
  if (builder.errors.empty()) builder.report_unused(builder.variables);
}

}  // namespace

std::vector<std::unique_ptr<Rule>> check_rule(Library& library, const Definition& item,
                                              const Node* file_clause, std::vector<Diagnostic>& errors) {
  // Only a family needs a copy to work on.
  const bool is_family = item.node->find(Syntax::kFor) != nullptr;
  Node node = is_family ? *item.node : Node();
  const MatchChecker::OperandVariables operand_variables = take_operand_variables(library, node);
  const std::string doc = doc_comment(item.file->text(), *item.node);
  std::vector<FamilyMember> members = node.find(Syntax::kFor) == nullptr
                                          ? std::vector<FamilyMember>(1)
                                          : expand_family(*item.file, node, library.named_lists());
  if (node.find(Syntax::kFor) == nullptr) members[0].node = std::move(node);
  std::vector<std::unique_ptr<Rule>> rules;
  for (const FamilyMember& member : members) {
    const Node& written = is_family ? member.node : *item.node;
    Rule& rule = *rules.emplace_back(new Rule{.name = lasting(written[0].text),
                                              .member = member.label,
                                              .doc = doc,
                                              .file = item.file,
                                              .source = item.node->source});
    RuleBuilder builder(library, rule);
    check_member(builder, written, file_clause, operand_variables);
    if (builder.uses_broken_item) break;
    for (Diagnostic& error : builder.errors) {
      if (!member.label.empty()) error.message += " (for " + member.label + ")";
      errors.push_back(std::move(error));
    }
    if (!builder.errors.empty()) break;
  }
  return rules;
}

}  // namespace remir
