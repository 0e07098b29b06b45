#include "tools/remir/mine/palette.h"

#include <algorithm>
#include <map>
#include <optional>

#include "targets/gcn/attributes.h"
#include "tools/remir/mine/gpu.h"

namespace remir::mine {
namespace {

bool is_plain_arithmetic(const Gpu& gpu, const OpcodeInfo& opcode) {
  const std::string_view encoding = gcn::word_of(opcode, "encoding");
  const auto is_condition = [&](PhysRegId reg) {
    return gpu.subtarget().description().registers[reg].name == "scc";
  };
  return gpu.subtarget().has_opcode(opcode) && opcode.is(kNamedOperands) && opcode.results == 1 &&
         !opcode.is(kMayLoad | kMayStore | kHasSideEffects | kTerminator | kMove | kVariadic) &&
         (encoding == "vop3" || encoding == "sop1" || encoding == "sop2") &&
         std::ranges::all_of(opcode.implicit_defs, is_condition);
}

bool is_whole_value(const OperandInfo& operand) {
  const ValueType type = operand.type;
  return operand.tied_to < 0 && !operand.is_early_clobber &&
         (type.kind == ValueType::kLaneMask ||
          (type.elements == 1 && (type.bits() == 32 || type.bits() == 64)));
}

std::optional<Tool> tool_of(const Gpu& gpu, const OpcodeInfo& opcode) {
  if (!is_plain_arithmetic(gpu, opcode) || !is_whole_value(opcode.operands[0])) return std::nullopt;
  const bool is_scalar = gcn::word_of(opcode, "unit") == "salu";
  const bool gives_mask = opcode.operands[0].type.kind == ValueType::kLaneMask;
  Node node{
      &opcode,
      {},
      {gives_mask ? gpu.wave_size() : opcode.operands[0].type.bits(), !is_scalar && !gives_mask, gives_mask}};
  std::vector<size_t> sources;
  for (size_t index = 0; index + 1 < opcode.operands.size(); ++index) {
    const OperandInfo& operand = node.operand(index);
    const bool is_source = operand.kind == OperandKind::kSource || operand.kind == OperandKind::kRegister;
    if (is_source ? !is_whole_value(operand) : !operand.has_neutral) return std::nullopt;
    if (is_source) sources.push_back(index);
    node.arguments.push_back({Argument::kSetting, operand.neutral});
  }
  std::optional<Operator> apply = Operator::of(gpu, node);
  if (!apply || sources.empty()) return std::nullopt;
  return Tool{std::move(node), std::move(sources), std::move(*apply), gpu.least_price(opcode), is_scalar};
}

}  // namespace

const std::vector<Tool>& palette_of(const Gpu& gpu) {
  thread_local std::map<const Gpu*, std::vector<Tool>> palettes;
  const auto [found, is_new] = palettes.try_emplace(&gpu);
  if (!is_new) return found->second;
  for (const OpcodeInfo& opcode : gpu.subtarget().description().opcodes) {
    if (std::optional<Tool> tool = tool_of(gpu, opcode)) found->second.push_back(std::move(*tool));
  }
  return found->second;
}

}  // namespace remir::mine
