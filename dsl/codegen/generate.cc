#include "dsl/codegen/generate.h"

#include <fmt/core.h>

#include <array>

#include "dsl/codegen/rule_printer.h"
#include "dsl/ir/tree_builder.h"
#include "engine/base/text.h"

namespace remir {
namespace {

// What a rule compiles to, less the comments, which name its file.
std::string code_of(const Rule& rule) {
  RulePrinter printer;
  printer.function_of(rule);
  const std::string text = printer.text();
  std::string code;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = trim(take_until(rest, '\n'));
    if (!line.starts_with("//")) code += line;
  }
  return code;
}

uint32_t hash_of(const std::string& code) { return std::hash<std::string>()(code); }

// What the programs of one library share.
struct Unit {
  RulePrinter rules;
  // A rule that several programs load is printed once, unless it means something else in one of them.
  std::map<std::string, const Rule*> rules_by_code;
  Identifiers identifiers;
  std::string tables;
};

class PassPrinter {
 public:
  // `file` is the C++ for the address of the program's ShippedFile.
  PassPrinter(const Program& program, std::string file, Unit& unit)
      : program_(program), file_(std::move(file)), unit_(unit) {}

  // The name of its object. A pass of an import is printed with the one that runs it, and not registered.
  std::string print(const PassDefinition& pass) {
    if (const auto printed = names_.find(&pass); printed != names_.end()) return printed->second;
    const std::string name = names_[&pass] = unit_.identifiers.make(fmt::format("pass_{}", pass.name));
    std::string steps;
    for (const StepDefinition& step : pass.steps) steps += fmt::format("    {},\n", print(step, name));
    const std::string_view target = program_.target->name() == "generic" ? "" : program_.target->name();
    const std::string table = array("Step", name + "_steps", steps);
    unit_.tables +=
        fmt::format("constexpr Pass {}{{{}, {}, {}, nullptr, {}, {}}};\n", name, string_literal(pass.name),
                    string_literal(pass.doc), string_literal(target), table, file_);
    return name;
  }

 private:
  // Its name; C++ has no empty arrays.
  std::string array(std::string_view type, const std::string& hint, const std::string& rows) {
    if (rows.empty()) return "{}";
    const std::string name = unit_.identifiers.make(hint);
    unit_.tables += fmt::format("\nconstexpr {} {}[] = {{\n{}}};\n", type, name, rows);
    return name;
  }

  std::string print(const TreeTables& tree, const std::string& pass) {
    const auto table = [&](std::string_view type, const char* name, const auto& items, auto fields_of) {
      std::string rows;
      for (const auto& item : items) rows += fmt::format("    {{{}}},\n", fields_of(item));
      return array(type, pass + name, rows);
    };
    const std::array tables{
        table("DecisionTree::Node", "_nodes", tree.nodes,
              [](const DecisionTree::Node& node) {
                return fmt::format("{}, {}, {}, {}", node.first_switch, node.switch_count, node.first_leaf,
                                   node.leaf_count);
              }),
        table("DecisionTree::Switch", "_switches", tree.switches,
              [](const DecisionTree::Switch& at) {
                return fmt::format("FactKind{{{}}}, {}, {:#x}, {}, {}, {:#x}", static_cast<int>(at.kind),
                                   at.is_of_picked, at.traits, at.first_edge, at.edge_count, at.filter);
              }),
        table("DecisionTree::Edge", "_edges", tree.edges,
              [](const DecisionTree::Edge& edge) { return fmt::format("{}, {}", edge.fact, edge.node); }),
        table("DecisionTree::Leaf", "_leaves", tree.leaves,
              [](const DecisionTree::Leaf& leaf) {
                return fmt::format("{}, {:#x}, {:#x}, {}, {}", leaf.rule, leaf.traits, leaf.picked_traits,
                                   leaf.first_test, leaf.test_count);
              }),
        table("OpcodeTest", "_tests", tree.questions, [&](const OpcodeQuestion& question) {
          return fmt::format("{}_of, {}", builtin_of(question.builtin).name,
                             rules_.constant(question.argument));
        })};
    return fmt::format("{{{}, {}, {}, {}, {}}}", tables[0], tables[1], tables[2], tables[3], tables[4]);
  }

  std::string print(const StepDefinition& step, const std::string& pass) {
    static constexpr std::array<std::string_view, 6> kStrategies{"kOnce",   "kBottomUp", "kFixpoint",
                                                                 "kSpread", "kRun",      "kFinishSelection"};
    const std::string head =
        fmt::format("{{.strategy = Strategy::{}", kStrategies[static_cast<size_t>(step.strategy)]);
    if (step.strategy == Strategy::kRun) {
      const PassDefinition* inner = program_.find_pass(step.pass);
      return fmt::format("{}, .options = {{.stage = Stage{{{}}}}}, .pass_name = {}{}}}", head,
                         static_cast<int>(step.options.stage), string_literal(step.pass),
                         inner == nullptr || inner->is_implicit ? "" : ", .pass = &" + print(*inner));
    }
    std::string entries;
    for (const Rule* rule : step.rules) {
      const auto& [code, first] = *unit_.rules_by_code.emplace(code_of(*rule), rule).first;
      entries += fmt::format("    {{{}, {}, nullptr, {}, {:#x}}},\n", string_literal(rule->name),
                             rules_.function_of(*first), rule->refuses, hash_of(code));
    }
    entries = array("RuleEntry", pass + "_rules", entries);
    return fmt::format("{}, .options = {{.commutes = {}, .repairs = {}}}, .rules = {}, .tree = {}}}", head,
                       step.options.commutes, step.options.repairs, entries,
                       print(build_tree(step.rules), pass));
  }

  const Program& program_;
  std::string file_;
  Unit& unit_;
  RulePrinter& rules_ = unit_.rules;
  std::map<const PassDefinition*, std::string> names_;
};

}  // namespace

uint32_t fingerprint_of(const Rule& rule) { return hash_of(code_of(rule)); }

std::string generate_library(std::string_view function, std::span<const LibraryFile> files) {
  Unit unit;
  std::string additions;
  for (const auto& [shipped, program] : files) {
    std::string address = "nullptr";
    if (!shipped.path.empty()) {
      const std::string name = unit.identifiers.make(fmt::format("file_{}", shipped.path));
      unit.tables +=
          fmt::format("\nconstexpr ShippedFile {}{{{}, {{{}, {}}}}};\n", name, string_literal(shipped.path),
                      string_literal(shipped.text), shipped.text.size());
      additions += fmt::format("  registry.files.push_back(builtins::{});\n", name);
      address = "&" + name;
    }
    if (program == nullptr) continue;
    PassPrinter printer(*program, address, unit);
    for (const PassDefinition& pass : program->passes) {
      if (pass.file == program->files[0].get())
        additions += fmt::format("  registry.add(builtins::{});\n", printer.print(pass));
    }
  }
  return fmt::format(
      "// Generated by remir. Do not edit.\n#include \"engine/strategy/compiled_rules.h\"\n\n"
      "namespace remir {{\nnamespace builtins {{\nnamespace {{\n\n{}{}\n}}  // namespace\n}}  // namespace "
      "builtins\n\n"
      "void {}(Registry& registry) {{\n{}}}\n\n}}  // namespace remir\n",
      unit.rules.text(), unit.tables, function, additions);
}

}  // namespace remir
