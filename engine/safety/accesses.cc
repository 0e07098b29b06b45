#include "engine/safety/accesses.h"

#include <algorithm>
#include <string>

#include "engine/match/users.h"
#include "engine/mir/memory_operand.h"
#include "engine/safety/fate.h"

namespace remir {
namespace {

bool accesses_memory(const Instr& instr) { return instr.is(kMayLoad | kMayStore); }

// That of one new access in the place of the root and the lines that go; none if there is no such.
std::span<const MemOperand> merged_memory(Match& m) {
  if (m.gone.empty() || std::ranges::count_if(m.placed, accesses_memory, &Draft::instr) != 1) return {};
  std::vector<MemOperand> parts;
  for (const Matched& line : m.instrs) {
    if (!accesses_memory(*line.instr)) continue;
    if (line.instr->memory.size() != 1 || (line.instr != m.root && !goes(m, *line.instr))) return {};
    parts.push_back(line.instr->memory[0]);
  }
  const std::optional<MemOperand> whole = merge_memory(m.function, parts);
  return whole ? m.function.keep({&*whole, 1}) : std::span<const MemOperand>();
}

}  // namespace

bool accesses_are_kept(Match& m) {
  const Instr* access = nullptr;
  size_t accesses = 0;
  for (const Matched& line : m.instrs) {
    if (accesses_memory(*line.instr) && accesses++ == 0) access = line.instr;
  }
  const std::span<const MemOperand> merged = merged_memory(m);
  size_t made = 0;
  bool is_whole = true;
  for (Draft* draft : m.placed) {
    if (!accesses_memory(draft->instr)) continue;
    // With no memory operand an access may touch anything, which is safe.
    const auto goes_that_way = [&](const MemOperand& memory) {
      return ((memory.flags & MemOperand::kLoad) == 0 || draft->instr.is(kMayLoad)) &&
             ((memory.flags & MemOperand::kStore) == 0 || draft->instr.is(kMayStore));
    };
    const std::span<const MemOperand> given = accesses == 1 ? access->memory : merged;
    if (!draft->has_memory && std::ranges::all_of(given, goes_that_way)) draft->instr.memory = given;
    ++made;
    is_whole = is_whole && std::ranges::equal(draft->instr.memory, m.root->memory, {}, &MemOperand::bits,
                                              &MemOperand::bits);
  }
  // Nothing else can see a register, so an access to one may become a plain move.
  if (made == 0 && find_attribute(m.root->info->attributes, "accesses_registers") != nullptr) return true;
  if (!is_ordered(*m.root) || (made == 1 && is_whole) || std::ranges::any_of(m.placed, &Draft::is_unchanged))
    return true;
  return m.refuse("ordered_access",
                  [] { return std::string("a volatile or atomic access must stay one whole access"); });
}

}  // namespace remir
