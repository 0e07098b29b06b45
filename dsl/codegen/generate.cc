#include "dsl/codegen/generate.h"

#include <fmt/core.h>

#include <array>

#include "dsl/codegen/rule_printer.h"
#include "dsl/ir/tree_builder.h"

namespace remir {
namespace {

class PassPrinter {
 public:
  explicit PassPrinter(const Program& program) : program_(program) {}

  // The name of its object. A pass of an import is printed with the one that runs it, and not registered.
  std::string print(const PassDefinition& pass) {
    if (const auto printed = names_.find(&pass); printed != names_.end()) return printed->second;
    const std::string name = names_[&pass] = identifiers_.make(fmt::format("pass_{}", pass.name));
    std::string steps;
    for (const StepDefinition& step : pass.steps) steps += fmt::format("    {},\n", print(step, name));
    const std::string_view target = program_.target->name() == "generic" ? "" : program_.target->name();
    const std::string table = array("Step", name + "_steps", steps);
    text_ += fmt::format("const RulePass {}({}, {}, {}, {});\n", name, string_literal(pass.name),
                         string_literal(pass.doc), string_literal(target), table);
    return name;
  }

  std::string text() const { return rules_.text() + text_; }

 private:
  // Its name; C++ has no empty arrays.
  std::string array(std::string_view type, const std::string& hint, const std::string& rows) {
    if (rows.empty()) return "{}";
    const std::string name = identifiers_.make(hint);
    text_ += fmt::format("\nconst {} {}[] = {{\n{}}};\n", type, name, rows);
    return name;
  }

  std::string fact_text(Fact fact) const {
    static constexpr std::array<std::string_view, kFactKinds> kKinds{
        "kOpcodeFact",  "kProducerFact",  "kConstantFact",       "kNameFact",        "kAnyConstantFact",
        "kUnreadFact",  "kFieldFact",     "kRepeatedFact",       "kAskedOpcodeFact", "kPropertyFact",
        "kVirtualFact", "kAttributeFact", "kFittingConstantFact"};
    const uint32_t which = fact & 0xffffff;
    const std::string opcode =
        fact < kConstantFact || kind_of(fact) == kind_of(kAskedOpcodeFact)
            ? fmt::format(" /* {} */", program_.target->description.opcodes[which].name.view())
            : "";
    return fmt::format("{} | {}{}", kKinds[kind_of(fact)], which, opcode);
  }

  std::string print(const TreeTables& tree, const std::string& pass) {
    std::string nodes;
    std::string edges;
    std::string leaves;
    for (const DecisionTree::Node& node : tree.nodes) {
      nodes += fmt::format("    {{{}, {}, {}, {}}},\n", node.first_edge, node.edge_count, node.first_rule,
                           node.rule_count);
    }
    for (const DecisionTree::Edge& edge : tree.edges)
      edges += fmt::format("    {{{}, {}}},\n", fact_text(edge.fact), edge.node);
    for (const uint32_t rule : tree.rules) {
      leaves += fmt::format("    {}{},\n", rule & ~DecisionTree::kPicksByEdge,
                            rule >= DecisionTree::kPicksByEdge ? " | DecisionTree::kPicksByEdge" : "");
    }
    nodes = array("DecisionTree::Node", pass + "_nodes", nodes);
    edges = array("DecisionTree::Edge", pass + "_edges", edges);
    return fmt::format("{{{}, {}, {}}}", nodes, edges, array("uint32_t", pass + "_leaves", leaves));
  }

  std::string print(const StepDefinition& step, const std::string& pass) {
    static constexpr std::array<std::string_view, 6> kStrategies{"kOnce",   "kBottomUp", "kFixpoint",
                                                                 "kSpread", "kRun",      "kFinishSelection"};
    const std::string head =
        fmt::format("{{.strategy = Strategy::{}", kStrategies[static_cast<size_t>(step.strategy)]);
    if (step.strategy == Strategy::kRun) {
      const PassDefinition* inner = program_.find_pass(step.pass);
      return fmt::format("{}, .pass_name = {}{}}}", head, string_literal(step.pass),
                         inner == nullptr || inner->is_implicit ? "" : ", .pass = &" + print(*inner));
    }
    std::string entries;
    for (const Rule* rule : step.rules) {
      entries += fmt::format("    {{{}, {}{}}},\n", string_literal(rule->name), rules_.function_of(*rule),
                             rule->refuses ? ", nullptr, true" : "");
    }
    entries = array("RuleEntry", pass + "_rules", entries);
    return fmt::format("{}, .options = {{.commutes = {}, .repairs = {}}}, .rules = {}, .tree = {}}}", head,
                       step.options.commutes, step.options.repairs, entries,
                       print(build_tree(step.rules), pass));
  }

  const Program& program_;
  RulePrinter rules_;
  Identifiers identifiers_;
  std::map<const PassDefinition*, std::string> names_;
  std::string text_;
};

}  // namespace

std::string generate_passes(const Program& program) {
  const SourceFile* own = program.files[0].get();
  PassPrinter printer(program);
  std::string registrations;
  for (const PassDefinition& pass : program.passes) {
    if (pass.file != own) continue;
    registrations += fmt::format("const PassRegistration registered_{0}({0});\n", printer.print(pass));
  }
  return fmt::format(
      "// Generated by remir from {}. Do not edit.\n#include \"engine/strategy/compiled_rules.h\"\n\n"
      "namespace remir::builtins {{\nnamespace {{\n\n{}\n{}\n}}  // namespace\n}}  // namespace "
      "remir::builtins\n",
      comment_text(own->path()), printer.text(), registrations);
}

std::string generate_shipped_files(std::span<const ShippedFile> files) {
  std::string rows;
  for (const ShippedFile& file : files) {
    rows += fmt::format("    {{{},\n    {{{}, {}}},\n    {}}},\n", string_literal(file.path),
                        string_literal(file.text), file.text.size(), string_literal(file.passes));
  }
  return fmt::format(
      "// Generated by remir. Do not edit.\n#include \"engine/match/shipped_files.h\"\n\nnamespace {{\n\n"
      "constexpr remir::ShippedFile kFiles[] = {{\n{}}};\nconst remir::ShippedFileRegistration "
      "kRegistration(kFiles);\n\n}}  // namespace\n",
      rows);
}

}  // namespace remir
