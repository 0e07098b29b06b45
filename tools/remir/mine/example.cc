#include "tools/remir/mine/example.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/mir/keywords.h"
#include "engine/mir/target_hooks.h"
#include "targets/gcn/attributes.h"
#include "tools/remir/mine/gpu.h"
#include "tools/remir/mine/rule_text.h"

namespace remir::mine {
namespace {

class GivenWriter {
 public:
  GivenWriter(const Tree& tree, const Variation& variation)
      : shape_(tree.shape),
        gpu_(*shape_.gpu),
        numbers_(variation.numbers.value_or(tree.numbers)),
        variation_(variation) {}

  std::string text() {
    for (size_t index = 0; index < shape_.inputs.size(); ++index) write_input(index);
    for (size_t index = 0; index < shape_.nodes.size(); ++index) write_node(index);
    text_ += "S_ENDPGM 0, implicit %r";
    if (variation_.node >= 0 && variation_.dropped_flag == 0)
      text_ += ", implicit " + node_name(shape_, variation_.node);
    return text_ + "\n";
  }

 private:
  std::string_view class_of(const Sort& sort) const {
    if (!sort.is_per_lane && sort.bits == 32) return sort.is_mask ? "sreg_32_xm0_xexec" : "sreg_32";
    if (!sort.is_per_lane) return sort.is_mask ? "sreg_64_xexec" : "sreg_64";
    const Subtarget& subtarget = gpu_.subtarget();
    const Description& description = subtarget.description();
    const ClassId plain = description.find_class(sort.bits == 32 ? Name("vgpr_32") : Name("vreg_64"));
    return description.classes[subtarget.target->hooks.class_to_make(subtarget, plain)].name.view();
  }

  std::string_view register_name(PhysRegId reg) const {
    return gpu_.subtarget().description().registers[reg].name.view();
  }

  // Known bits are seen through a copy, and patterns are not, so the mask is no part of any rule's match.
  void write_input(size_t index) {
    const Sort& sort = shape_.inputs[index];
    const char file = sort.is_per_lane ? 'v' : 's';
    std::string source = fmt::format("${}gpr{}", file, 2 * index);
    if (sort.bits == 64) source += fmt::format("_{}gpr{}", file, (2 * index) + 1);
    if (numbers_.zeros[index] != 0) {
      text_ += fmt::format("%masked{}:{} = {} {}, {}, {}\n", index, class_of(sort),
                           sort.is_per_lane ? "V_AND_B32_e32" : "S_AND_B32",
                           static_cast<int32_t>(~numbers_.zeros[index]), source,
                           sort.is_per_lane ? "implicit $exec" : "implicit-def dead $scc");
      source = fmt::format("%masked{}", index);
    }
    text_ += fmt::format("{}:{} = COPY {}\n", input_name(index), class_of(sort), source);
  }

  std::string write_constant(const Node& node, size_t argument) {
    const int64_t index = node.arguments[argument].number;
    const uint64_t value = numbers_.constants[index];
    const unsigned bits = std::max(shape_.constant_bits[index], 32U);
    const auto number = static_cast<int64_t>(Value::bits(bits, value).as_signed());
    if (gpu_.is_inline(value, node.operand(argument).type)) return std::to_string(number);
    const bool is_per_lane = gcn::word_of(*node.opcode, "unit") == "valu";
    text_ += fmt::format("%k{}:{} = {} {}{}\n", index, class_of({bits, is_per_lane}),
                         is_per_lane ? (bits == 64 ? "V_MOV_B64_PSEUDO" : "V_MOV_B32_e32")
                                     : (bits == 64 ? "S_MOV_B64_IMM_PSEUDO" : "S_MOV_B32"),
                         number, is_per_lane ? ", implicit $exec" : "");
    return fmt::format("%k{}", index);
  }

  std::string operand_of(const Node& node, size_t index) {
    const Argument& argument = node.arguments[index];
    switch (argument.kind) {
      case Argument::kInput: return input_name(argument.number);
      case Argument::kNode: return node_name(shape_, argument.number);
      case Argument::kConstant: return write_constant(node, index);
      case Argument::kActiveLanes: return fmt::format("${}", register_name(gpu_.active_lanes().id));
      default: return std::to_string(argument.number);
    }
  }

  void write_node(size_t index) {
    const Node& node = shape_.nodes[index];
    std::vector<std::string> operands;
    operands.reserve(node.arguments.size());
    for (size_t each = 0; each < node.arguments.size(); ++each) operands.push_back(operand_of(node, each));
    for (const PhysRegId reg : node.opcode->implicit_defs)
      operands.push_back(fmt::format("implicit-def dead ${}", register_name(reg)));
    for (const PhysRegId reg : node.opcode->implicit_uses)
      operands.push_back(fmt::format("implicit ${}", register_name(reg)));
    text_ += fmt::format("{}:{}", node_name(shape_, index), class_of(node.sort));
    if (node.opcode->results > 1)
      text_ += fmt::format(", dead %carry{}:{}", index, class_of({gpu_.wave_size(), false, true}));
    text_ += " = ";
    const uint32_t flags =
        node.flags & ~(std::cmp_equal(index, variation_.node) ? variation_.dropped_flag : 0);
    for (const Keyword& keyword : kInstrFlagWords) {
      if ((flags & keyword.flags) != 0) text_ += fmt::format("{} ", keyword.word);
    }
    text_ += fmt::format("{} {}\n", node.opcode->name.view(), fmt::join(operands, ", "));
  }

  const Shape& shape_;
  const Gpu& gpu_;
  Numbers numbers_;
  const Variation& variation_;
  std::string text_;
};

}  // namespace

Example::Example(const Tree& tree, const Variation& variation)
    : options(tree.shape.gpu->options), given(GivenWriter(tree, variation).text()) {
  if (!tree.shape.has_flag(kFloatArithmetic)) options.mode.clear();
  if (variation.flipped == nullptr) return;
  const std::string key(variation.flipped->key.view());
  if (std::erase(options.mode, std::pair<std::string, std::string>(key, "false")) == 0)
    options.mode.emplace_back(key, "false");
}

std::string Example::machine_text() const {
  std::string text = "on " + options.target.cpu;
  std::vector<std::string> fields;
  fields.reserve(options.mode.size());
  for (const auto& [key, value] : options.mode) fields.push_back(fmt::format("{}: {}", key, value));
  if (!fields.empty()) text += fmt::format(" with mode {{ {} }}", fmt::join(fields, ", "));
  if (!options.target.features.empty()) text += fmt::format(" with features \"{}\"", options.target.features);
  return text;
}

}  // namespace remir::mine
