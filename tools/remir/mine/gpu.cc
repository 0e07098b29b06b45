#include "tools/remir/mine/gpu.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>
#include <mutex>
#include <tuple>

#include "engine/mir/target_hooks.h"
#include "targets/gcn/attributes.h"
#include "tools/library/remir.h"

namespace remir::mine {
namespace {

constexpr gcn::Work kLiteral{0, 4, 0};
constexpr gcn::Work kMoveOfLiteral{1, 8, 1};

SnippetOptions options_like(const Function& function) {
  const Subtarget& subtarget = function.subtarget();
  const Description& description = subtarget.description();
  const CpuInfo& cpu = description.cpus[std::countr_zero(subtarget.cpus)];
  SnippetOptions options{{built_in().targets, "amdgcn", std::string(subtarget.cpu_name)}};
  if (subtarget.mode != cpu.default_mode)
    options.target.features = fmt::format("+{}", description.modes[subtarget.mode].feature.view());
  for (const ModeField& field : description.mode_fields) {
    if (subtarget.on_all(field.stated_on) && mode_on_entry(function, field) == false)
      options.mode.emplace_back(field.key.view(), "false");
  }
  return options;
}

int64_t sign_extended(uint64_t constant, unsigned bits) {
  return static_cast<int64_t>(Value::bits(bits == 0 ? 64 : bits, constant).as_signed());
}

// Whether its second source, or one that can change places with it, is a VGPR, and it has no modifier.
bool fits_short_form(const Code& code, const Node& node, const std::vector<Sort>& inputs) {
  const auto is_per_lane = [&](int operand) {
    const Argument& argument = node.arguments[operand - node.opcode->results];
    return (argument.kind == Argument::kInput && inputs[argument.number].is_per_lane) ||
           (argument.kind == Argument::kNode && code.nodes[argument.number].sort.is_per_lane);
  };
  for (size_t index = 0; index < node.arguments.size(); ++index) {
    const Argument& argument = node.arguments[index];
    if (argument.kind == Argument::kSetting && argument.number != node.operand(index).neutral) return false;
  }
  const int second = node.opcode->operand_index("src1");
  return second < 0 || is_per_lane(second) ||
         (node.opcode->commutes[0] >= 0 && is_per_lane(node.opcode->commutes[0]));
}

}  // namespace

bool is_cheaper(const gcn::Work& first, const gcn::Work& second) {
  return first.bytes <= second.bytes && first.cycles <= second.cycles &&
         first.bytes + first.cycles < second.bytes + second.cycles;
}

const Gpu& Gpu::of(const Function& function) {
  static std::mutex mutex;
  static std::map<std::tuple<std::string, std::string, decltype(SnippetOptions::mode)>, Gpu> all;
  const SnippetOptions options = options_like(function);
  const std::lock_guard lock(mutex);
  return all.try_emplace({options.target.cpu, options.target.features, options.mode}, options).first->second;
}

Gpu::Gpu(SnippetOptions options)
    : options(std::move(options)),
      blank_("S_ENDPGM 0\n", this->options),
      long_forms_(subtarget().description().opcodes.size()) {
  for (const OpcodeInfo& opcode : subtarget().description().opcodes) {
    const OpcodeInfo* shorter = subtarget().has_opcode(opcode) ? short_form(opcode) : nullptr;
    if (shorter != nullptr && shorter->results == opcode.results &&
        shorter->implicit_uses.size() == opcode.implicit_uses.size())
      long_forms_[shorter->id] = &opcode;
  }
}

const Meanings& Gpu::meanings() const { return built_in().meanings_of(blank_.function()); }

unsigned Gpu::wave_size() const { return subtarget().attribute("wave_size")->number; }

Reg Gpu::active_lanes() const {
  const TargetHooks& hooks = subtarget().target->hooks;
  return {hooks.implied_part(subtarget(), hooks.lane_mask_register(subtarget()).id)};
}

bool Gpu::mode(const ModeField& field) const {
  return mode_on_entry(blank_.function(), field).value_or(true);
}

bool Gpu::is_inline(uint64_t constant, ValueType type) const {
  return subtarget().target->hooks.is_inline(subtarget(), sign_extended(constant, type.bits()), type) == true;
}

const OpcodeInfo* Gpu::short_form(const OpcodeInfo& opcode) const {
  const OpcodeInfo* shorter = subtarget().description().find_opcode(gcn::word_of(opcode, "e32"));
  return shorter != nullptr && shorter != &opcode && subtarget().has_opcode(*shorter) ? shorter : nullptr;
}

gcn::Work Gpu::work_of(const OpcodeInfo& opcode) const {
  return gcn::work_of(blank_.function(), {.info = &opcode, .opcode = opcode.name.view()});
}

gcn::Work Gpu::least_price(const OpcodeInfo& opcode) const {
  const OpcodeInfo* shorter = short_form(opcode);
  return work_of(shorter != nullptr ? *shorter : opcode);
}

gcn::Work Gpu::price(const Code& code, const std::vector<Sort>& inputs) const {
  gcn::Work work;
  if (code.result.kind == Argument::kConstant) {
    work.add({1, 4, 1});
    if (!is_inline(code.constants[code.result.number], {ValueType::kInt, 1, 32})) work.add(kLiteral);
  }
  for (const Node& node : code.nodes) {
    const bool is_short = short_form(*node.opcode) != nullptr && fits_short_form(code, node, inputs);
    work.add(is_short ? least_price(*node.opcode) : work_of(*node.opcode));
    bool has_literal = false;
    for (size_t index = 0; index < node.arguments.size(); ++index) {
      if (node.arguments[index].kind != Argument::kConstant) continue;
      const uint64_t constant = code.constants[node.arguments[index].number];
      const ValueType type = node.operand(index).type;
      if (is_inline(constant, type)) continue;
      const bool has_room =
          is_short || subtarget().target->hooks.may_take_constant(
                          subtarget(), *node.opcode, static_cast<int>(node.opcode->results + index),
                          sign_extended(constant, type.bits()));
      work.add(has_room && !has_literal ? kLiteral : kMoveOfLiteral);
      has_literal = true;
    }
  }
  return work;
}

}  // namespace remir::mine
