// Where a function's frame is at run time: the `extern`s of gcn-eliminate-frame-index.

#include "passes/gcn/frame/base.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <vector>

#include "engine/base/diagnostic.h"
#include "engine/match/match.h"
#include "engine/match/operands.h"
#include "passes/gcn/frame/objects.h"
#include "targets/gcn/calling_convention.h"

namespace remir::gcn {
namespace {

// What the body does to its stack.
struct Survey {
  Reg stack_pointer;
  const Instr* first_use = nullptr;
  const Instr* copies_pointer = nullptr;  // to the frame pointer, before that use
  const Instr* raises_pointer = nullptr;  // by a constant, before that use
  const Instr* moves_pointer = nullptr;   // in any other way than these and the epilogue's
  bool has_scratch_access = false;
};

Survey survey(const Function& function) {
  Survey found{.stack_pointer = stated_register(function, "stackPtrOffsetReg").value_or(Reg{})};
  const Operand stack_pointer = Operand::use(found.stack_pointer);
  const Operand frame_pointer = Operand::use(stated_register(function, "frameOffsetReg").value_or(Reg{}));
  const std::vector<FrameUse> uses = frame_uses(function);
  if (uses.empty()) return found;
  found.first_use = uses[0].instr;
  bool is_prologue = function.blocks()[0]->predecessors.empty();
  for (const Block* block : function.blocks()) {
    for (const Instr* instr = block->first; instr != nullptr; instr = instr->next) {
      is_prologue = is_prologue && block->index == 0 && instr != found.first_use;
      found.has_scratch_access |= instr->opcode.starts_with("SCRATCH_");
      const bool reads_pointer =
          is_prologue && instr->explicit_count >= 2 && instr->operands[1].same_value(stack_pointer);
      if (reads_pointer && instr->is(kMove) && instr->operands[0].same_value(frame_pointer) &&
          found.raises_pointer == nullptr && found.moves_pointer == nullptr)
        found.copies_pointer = instr;
      if (instr->results == 0 ||
          !overlap(function.description(), instr->operands[0].reg, found.stack_pointer) ||
          (instr->flags & kFrameDestroy) != 0)
        continue;
      const bool raises = reads_pointer && instr->opcode == "S_ADD_I32" && instr->info != nullptr &&
                          instr->operands[2].is_imm() && (instr->flags & kFrameSetup) != 0 &&
                          found.raises_pointer == nullptr;
      (raises ? found.raises_pointer : found.moves_pointer) = instr;
    }
  }
  return found;
}

// The bytes by which the stack pointer has yet to rise, so that callees leave the frame alone.
uint64_t missing_room(const Function& function) {
  const Survey body = survey(function);
  if (body.first_use == nullptr || !makes_calls(function) || body.raises_pointer != nullptr ||
      body.moves_pointer != nullptr)
    return 0;
  uint64_t end = 0;
  for (const StackObject& object : local_objects(function)) end = std::max(end, object.offset + object.size);
  return aligned(end + realignment(function), kStackAlignment);
}

// In a kernel the placeholder stands for registers that only a prologue picks.
Reg find_descriptor(const Function& function) {
  const Reg reg = stated_register(function, "scratchRSrcReg").value_or(Reg{});
  return uses_flat_scratch(function.subtarget()) || survey(function).has_scratch_access ||
                 function.register_name(reg) == "$private_rsrc_reg"
             ? Reg{}
             : reg;
}

Reg find_stack_pointer(const Function& function) {
  return stated_register(function, "stackPtrOffsetReg").value_or(Reg{});
}

const Instr* find_start(const Function& function) {
  const Block& entry = *function.blocks()[0];
  const Instr* first = entry.predecessors.empty() ? entry.first : nullptr;
  while (first != nullptr && first->is_debug) first = first->next;
  return first;
}

Value as_register(Match& match, Reg reg) {
  return reg == Reg{} ? Value() : match.keep(Bound{.operand = Operand::use(reg)});
}
Value as_number(Match& /*match*/, uint64_t number) { return Value::integer(number); }
Value as_truth(Match& /*match*/, bool truth) { return Value::boolean(truth); }
Value base_register(Match& match, Base base) { return as_register(match, base.reg); }
Value base_bias(Match& /*match*/, Base base) { return Value::integer(base.bias); }
Value is_root(Match& match, const Instr* instr) { return Value::boolean(match.root == instr); }

// An `extern` that looks at the function once, and then always gives the same.
template <auto kSurvey, auto kAnswer>
std::unique_ptr<ExternAnalysis> answer_from(Function& function) {
  class Answer final : public ExternAnalysis {
   public:
    explicit Answer(const Function& surveyed) : facts_(kSurvey(surveyed)) {}
    Value call(Match& match, std::span<const Value> /*arguments*/) override { return kAnswer(match, facts_); }

   private:
    decltype(kSurvey(std::declval<const Function&>())) facts_;
  };
  return std::make_unique<Answer>(function);
}

}  // namespace

void add_frame_base(Registry& registry) {
  registry.add_extern("in_kernel", answer_from<is_entry, as_truth>);
  registry.add_extern("stack_scale", answer_from<stack_scale, as_number>);
  registry.add_extern("frame_register", answer_from<find_base, base_register>);
  registry.add_extern("frame_bias", answer_from<find_base, base_bias>);
  registry.add_extern("frame_realignment", answer_from<realignment, as_number>);
  registry.add_extern("missing_room", answer_from<missing_room, as_number>);
  registry.add_extern("stack_pointer", answer_from<find_stack_pointer, as_register>);
  registry.add_extern("stack_descriptor", answer_from<find_descriptor, as_register>);
  registry.add_extern("starts_function", answer_from<find_start, is_root>);
}

Base find_base(const Function& function) {
  const Survey body = survey(function);
  if (body.first_use == nullptr || is_entry(function)) return {};
  const auto refuse = [&](const Instr& at, std::string_view why) {
    return InputError(function.file(), at.source,
                      fmt::format("the frame of '{}' has no base: {}", function.name(), why));
  };
  if (body.has_scratch_access && !uses_flat_scratch(function.subtarget()))
    throw refuse(*body.first_use, "it has flat scratch accesses, but not the feature +enable-flat-scratch");
  if (missing_room(function) != 0)
    throw refuse(*body.first_use,
                 "it makes calls, and a prologue cannot be put before its first instruction");
  if (body.copies_pointer != nullptr) return {body.copies_pointer->operands[0].reg};
  if (body.moves_pointer != nullptr)
    throw refuse(*body.moves_pointer,
                 "the stack pointer moves, and no prologue copies it to the frame pointer");
  const int64_t raised = body.raises_pointer == nullptr ? 0 : body.raises_pointer->operands[2].value;
  return {body.stack_pointer, -raised / static_cast<int64_t>(stack_scale(function))};
}

std::optional<Reg> stated_register(const Function& function, std::string_view key) {
  const std::string_view name = function.field(std::string("machineFunctionInfo.").append(key)).value_or("");
  if (!name.starts_with('$')) return std::nullopt;
  const std::optional<PhysRegId> reg = function.description().find_register(name.substr(1));
  return reg ? std::optional(Reg{*reg}) : std::nullopt;
}

bool makes_calls(const Function& function) {
  for (const Block* block : function.blocks()) {
    for (const Instr* instr = block->first; instr != nullptr; instr = instr->next) {
      if (instr->is(kCall) && !instr->is(kReturn)) return true;
    }
  }
  return false;
}

uint64_t realignment(const Function& function) {
  const uint64_t alignment = greatest_alignment(local_objects(function));
  return alignment > kStackAlignment && !is_entry(function) ? alignment : 0;
}

}  // namespace remir::gcn
