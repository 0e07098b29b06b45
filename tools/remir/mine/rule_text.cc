#include "tools/remir/mine/rule_text.h"

#include <fmt/args.h>
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <functional>
#include <map>
#include <regex>

#include "tools/remir/mine/gpu.h"

namespace remir::mine {
namespace {

using Spell = std::function<std::string(const Argument&)>;

std::string constant_name(size_t index) { return {static_cast<char>('a' + index)}; }

std::string active_lanes_name(const Gpu& gpu) {
  return fmt::format("${}", gpu.subtarget().description().registers[gpu.active_lanes().id].name.view());
}

bool is_set(const Node& node, size_t index) {
  const OperandInfo& operand = node.operand(index);
  return node.arguments[index].kind != Argument::kSetting || !operand.has_neutral ||
         node.arguments[index].number != operand.neutral;
}

std::string setting_text(const OperandInfo& operand, int64_t number) {
  if (operand.kind == OperandKind::kFlag) return number != 0 ? "true" : "false";
  const auto named = std::ranges::find(operand.values, number, &EnumValue::value);
  return named != operand.values.end() ? fmt::format(".{}", named->name.view()) : std::to_string(number);
}

std::string operands_text(const Node& node, const Spell& spell) {
  std::vector<std::string> operands;
  for (size_t index = 0; index < node.arguments.size(); ++index) {
    const Argument& argument = node.arguments[index];
    if (!is_set(node, index)) continue;
    operands.push_back(fmt::format("{}: {}", node.operand(index).name.view(),
                                   argument.kind == Argument::kSetting
                                       ? setting_text(node.operand(index), argument.number)
                                       : spell(argument)));
  }
  return fmt::format("{{ {} }}", fmt::join(operands, ", "));
}

// Both encodings, if the short one can say the same.
std::string opcodes_text(const Gpu& gpu, const Node& node) {
  const OpcodeInfo* shorter = gpu.short_form(*node.opcode);
  bool has_both = shorter != nullptr && gpu.long_form(*shorter) == node.opcode;
  for (size_t index = 0; has_both && index < node.arguments.size(); ++index)
    has_both = !is_set(node, index) || shorter->operand_index(node.operand(index).name.view()) >= 0;
  return has_both ? fmt::format("[{}, {}]", node.opcode->name.view(), shorter->name.view())
                  : std::string(node.opcode->name.view());
}

// `rest` is what follows the pattern. A name that nothing else mentions is left out.
std::vector<std::string> match_lines(const Shape& shape, const std::vector<std::string>& constants,
                                     const std::string& rest) {
  const auto is_mentioned = [&](const std::string& name) {
    return std::regex_search(rest, std::regex("(^|[^%.\\w])" + name + "\\b"));
  };
  const Spell spell = [&](const Argument& argument) -> std::string {
    if (argument.kind == Argument::kActiveLanes) return active_lanes_name(*shape.gpu);
    if (argument.kind == Argument::kNode) return node_name(shape, argument.number);
    if (argument.kind == Argument::kConstant) {
      const std::string& text = constants[argument.number];
      return text != constant_name(argument.number) ? text
             : rest.empty() || is_mentioned(text)   ? "const " + text
                                                    : "_";
    }
    int64_t uses = 0;
    for (const Node& node : shape.nodes) uses += std::ranges::count(node.arguments, argument);
    const std::string name = input_name(argument.number);
    return uses > 1 || rest.empty() || is_mentioned(name) ? name : "_";
  };
  std::vector<std::string> lines;
  for (size_t index = 0; index < shape.nodes.size(); ++index) {
    const std::string label = node_label(shape, index);
    lines.push_back(fmt::format("{}{} = {} {}", !rest.empty() && is_mentioned(label) ? label + ": " : "",
                                node_name(shape, index), opcodes_text(*shape.gpu, shape.nodes[index]),
                                operands_text(shape.nodes[index], spell)));
  }
  return lines;
}

std::string filled(const std::string& text, const std::vector<std::string>& constants) {
  fmt::dynamic_format_arg_store<fmt::format_context> arguments;
  for (const std::string& constant : constants) arguments.push_back(constant);
  return fmt::vformat(text, arguments);
}

std::vector<std::string> emit_lines(const Draft& draft, const std::vector<std::string>& constants) {
  const Code& code = draft.replacement;
  const Spell spell = [&](const Argument& argument) -> std::string {
    if (argument.kind == Argument::kConstant) return filled(draft.formulas[argument.number], constants);
    if (argument.kind == Argument::kInput) return input_name(argument.number);
    return argument.kind == Argument::kNode ? "%first" : active_lanes_name(*draft.tree.shape.gpu);
  };
  std::vector<std::string> lines;
  lines.reserve(code.nodes.size());
  for (const Node& node : code.nodes) {
    lines.push_back(fmt::format("{} = {} {}", &node == &code.nodes.back() ? "%r" : "%first",
                                node.opcode->name.view(), operands_text(node, spell)));
  }
  if (lines.empty()) lines.push_back("%r = " + spell(code.result));
  return lines;
}

// `V_AND_OR_B32_e64` is `and_or`.
std::string verb_of(const Node& node) {
  static const std::regex noise("^[VS]_|_[BIUF][0-9]+|_e64$");
  std::string verb = std::regex_replace(std::string(node.opcode->name.view()), noise, "");
  for (char& letter : verb) letter = static_cast<char>(std::tolower(letter));
  return verb;
}

}  // namespace

std::string input_name(size_t index) {
  return index < 3 ? fmt::format("%{}", static_cast<char>('x' + index)) : fmt::format("%x{}", index);
}

std::string node_name(const Shape& shape, size_t index) {
  return index + 1 == shape.nodes.size() ? "%r" : fmt::format("%{}", static_cast<char>('t' + index));
}

std::string node_label(const Shape& shape, size_t index) {
  return index + 1 == shape.nodes.size() ? "last" : index == 0 ? "first" : "second";
}

std::string constant_text(uint64_t value, unsigned bits) {
  constexpr int64_t kLargestDecimal = 64;
  const auto number = static_cast<int64_t>(Value::bits(bits, value).as_signed());
  return number >= -kLargestDecimal && number <= kLargestDecimal ? std::to_string(number)
                                                                 : fmt::format("{:#x}", value);
}

std::string search_pattern(const Shape& shape, const std::vector<std::optional<uint64_t>>& constants) {
  std::vector<std::string> texts;
  texts.reserve(constants.size());
  for (const std::optional<uint64_t>& constant : constants)
    texts.push_back(constant ? constant_text(*constant, shape.constant_bits[texts.size()])
                             : constant_name(texts.size()));
  return fmt::to_string(fmt::join(match_lines(shape, texts, ""), "; "));
}

std::string name_for(const Draft& draft) {
  const std::vector<Node>& nodes = draft.tree.shape.nodes;
  std::vector<std::string> verbs(nodes.size());
  std::ranges::transform(nodes, verbs.rbegin(), verb_of);
  const std::string tree = fmt::format(
      "{}{}", nodes.back().opcode->name.view().starts_with('S') ? "scalar_" : "", fmt::join(verbs, "_of_"));
  const std::vector<Node>& made = draft.replacement.nodes;
  if (made.empty()) return "drop_" + tree;
  return verb_of(made.back()) == verbs.front() ? "merge_" + tree
                                               : fmt::format("{}_to_{}", tree, verb_of(made.back()));
}

std::vector<std::string> labels_of(const Draft& draft) {
  std::vector<std::string> labels;
  std::map<std::string, int> counts;
  for (const WhereClause& clause : draft.clauses) {
    const int count = ++counts[clause.label];
    labels.push_back(count == 1 ? clause.label : fmt::format("{}_{}", clause.label, count));
  }
  return labels;
}

std::string rule_text(const Draft& draft, std::string_view name) {
  const auto& [shape, numbers] = draft.tree;
  std::vector<std::string> constants;
  constants.reserve(numbers.constants.size());
  for (size_t index = 0; index < numbers.constants.size(); ++index) {
    constants.push_back(draft.is_free[index]
                            ? constant_name(index)
                            : constant_text(numbers.constants[index], shape.constant_bits[index]));
  }
  std::vector<std::string> clauses = labels_of(draft);
  for (size_t index = 0; index < clauses.size(); ++index)
    clauses[index] += ": " + filled(draft.clauses[index].text, constants);
  const std::string rest =
      fmt::format("{}{}\nemit {}", clauses.empty() ? "" : "\nwhere ", fmt::join(clauses, "\n"),
                  fmt::join(emit_lines(draft, constants), "\n"));
  return fmt::format("rule {} {{\nmatch {}{}\n}}\n", name,
                     fmt::join(match_lines(shape, constants, rest), "\n"), rest);
}

}  // namespace remir::mine
