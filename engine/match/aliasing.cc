#include "engine/match/aliasing.h"

#include <algorithm>

#include "engine/match/operands.h"
#include "engine/match/users.h"
#include "engine/mir/memory_operand.h"

namespace remir {
namespace {

// The next one is taken to alias.
constexpr int kMostAccessesPassed = 256;

bool orders_memory(const Instr& instr) {
  return instr.info == nullptr || instr.is(kHasSideEffects | kCall) || instr.is(Common::kInlineAsm) ||
         is_ordered(instr);
}

// Fixed objects may overlap, so they are left out.
std::optional<int64_t> stack_object_of(Function& function, const Instr& access, const Footprint& footprint) {
  for (const Operand* base : footprint.bases) {
    if (base != nullptr && base->kind == Operand::kFrameIndex && base->value >= 0) return base->value;
  }
  return access.memory.size() == 1 ? stack_object_named(function, access.memory[0]) : std::nullopt;
}

bool have_one_base(Rewriter& rewriter, const Instr& first, const Footprint& early, const Instr& second,
                   const Footprint& late) {
  const auto is_same = [&](const Operand* a, const Operand* b) {
    if (a == nullptr || b == nullptr) return a == b;
    return a->same_value(*b) && !a->has(Operand::kUndef) && !b->has(Operand::kUndef) &&
           (!a->is_reg() || (!writes(rewriter.description, first, a->reg) &&
                             write_between(rewriter, first, second, a->reg) == nullptr));
  };
  return early.form == late.form && std::ranges::equal(early.bases, late.bases, is_same);
}

}  // namespace

bool is_invariant_load(const Instr& instr) {
  return !instr.is(kMayStore) && !instr.memory.empty() &&
         std::ranges::all_of(instr.memory, [](const MemOperand& memory) {
           return (memory.flags & MemOperand::kInvariant) != 0;
         });
}

bool may_alias(Rewriter& rewriter, const Instr& first, const Instr& second) {
  if (first.order > second.order) return may_alias(rewriter, second, first);
  if (is_invariant_load(first) || is_invariant_load(second)) return false;
  Function& function = rewriter.function;
  const Footprint early = rewriter.hooks.footprint(function, first);
  const Footprint late = rewriter.hooks.footprint(function, second);
  if ((early.memories & late.memories) == 0) return false;
  const std::optional<int64_t> object = stack_object_of(function, first, early);
  if (object && stack_object_of(function, second, late).value_or(*object) != *object) return false;
  const bool are_apart =
      early.offset + early.bytes <= late.offset || late.offset + late.bytes <= early.offset;
  return early.bytes == 0 || late.bytes == 0 || !are_apart ||
         !have_one_base(rewriter, first, early, second, late);
}

const Instr* memory_obstacle(Rewriter& rewriter, const Instr& access, const Instr& first, const Instr& second,
                             bool minds_loads, const std::function<bool(const Instr&)>& is_exempt) {
  PhysicalRegisters& index = rewriter.physical();
  if (first.block != second.block) return index.store_between(first, second);
  int passed = 0;
  for (const auto between : {&PhysicalRegisters::store_between, &PhysicalRegisters::load_between}) {
    for (const Instr* at = (index.*between)(first, second); at != nullptr;
         at = (index.*between)(*at, second)) {
      if (++passed > kMostAccessesPassed ||
          (!is_exempt(*at) && (orders_memory(*at) || may_alias(rewriter, access, *at))))
        return at;
    }
    if (!minds_loads) break;
  }
  return nullptr;
}

}  // namespace remir
