#include "engine/safety/legalize.h"

#include <fmt/core.h>

#include "engine/match/operands.h"
#include "engine/safety/drafting.h"
#include "engine/safety/legality.h"

namespace remir {
namespace {

std::optional<Illegal> check(Match& m, const Draft& draft) {
  const Function::Checkpoint before = m.function.checkpoint();
  std::optional<Illegal> illegal = find_illegal(m.rewriter, draft.instr, draft.slots, m.is_explaining);
  if (illegal) m.function.roll_back(before);
  return illegal;
}

bool try_commuted(Match& m, Draft& draft, const Illegal& illegal) {
  const OpcodeInfo& info = *draft.instr.info;
  if (info.commutes[0] < 0 || draft.instr.results != info.results || illegal.holds_in_any_order ||
      (illegal.label == "tie" && commuted_index(info, illegal.operand) == illegal.operand))
    return false;
  const OpcodeInfo& other = m.rewriter.description.opcodes[info.commuted];
  if (other.operands.size() != info.operands.size()) return false;
  Draft& turned = *m.draft(m.new_draft()) = draft;
  turned.instr.info = &other;
  turned.instr.opcode = other.name.view();
  turned.sync();
  for (int index = 0; index < static_cast<int>(info.operands.size()); ++index) {
    const int to = commuted_index(info, index);
    if (to < 0 && !is_neutral(info.operands[index], draft.operands[index])) return false;
    if (to < 0 || to == index) continue;
    turned.operands[to] = draft.operands[index];
    turned.slots[to] = draft.slots[index];
    turned.slots[to].is_new = true;
  }
  if (check(m, turned)) return false;
  std::swap(draft, turned);
  draft.sync();
  return true;
}

// Sends the operand through a new register. `at` follows the draft as a move goes in before it.
bool repair(Match& m, size_t& at, const Illegal& illegal) {
  Draft& draft = *m.placed[at];
  const bool stands_at_root = draft.edited == nullptr || draft.edited == m.root;
  if (illegal.operand < 0 || illegal.repair_class == kNoClass || !stands_at_root || draft.instr.is(kPhi) ||
      draft.is_repair)
    return false;
  const int index = illegal.operand;
  const bool is_result = index < draft.instr.results;
  const ClassId reg_class = m.rewriter.hooks.class_to_make(
      m.function.subtarget(),
      m.rewriter.description.common_subclass(illegal.repair_class, illegal.repair_class));
  if (reg_class == kNoClass || (is_result && draft.instr.is(kTerminator))) return false;
  const Bound old{.operand = read_operand(m.rewriter, draft.instr, index),
                  .reader = draft.slots[index].reader};
  // Nothing checks the widths of a copy of a typed register, which would cut or widen the value.
  const Table<ClassInfo>& classes = m.rewriter.description.classes;
  const bool is_typed = old.operand.is_virtual() && m.function.kind(old.operand.reg).type.text != 0;
  const ClassId own = is_typed ? class_of(m.rewriter, old.operand) : kNoClass;
  if (own != kNoClass && classes[own].bits != classes[reg_class].bits) return false;
  const Bound between{.operand = Operand::use(fresh_register(m, m.function.kind_of_class(reg_class)))};
  Draft* move = m.is_refused ? nullptr
                : is_result  ? draft_move(m, old, between)
                             : draft_move(m, between, old);
  if (move == nullptr) return false;
  move->is_repair = true;
  if (check(m, *move)) return false;
  fill(m, draft, index, between);
  m.placed.insert(m.placed.begin() + (is_result ? at + 1 : at++), move);
  return !m.is_refused;
}

// In a `spread` step such a copy hands a per-lane value to the readers of a physical register. It has to be
// gone when they are done, or the step takes all back.
bool is_left_to_readers(const Match& m, const Draft& draft, const Illegal& illegal) {
  return m.rewriter.step->strategy == Strategy::kSpread && illegal.label == "per_lane" &&
         draft.instr.is(Common::kCopy) && draft.operands[0].is_physical();
}

bool legalize_draft(Match& m, size_t& at) {
  Draft& draft = *m.placed[at];
  const StepOptions options = m.rewriter.step->options;
  for (size_t repairs = 0;; ++repairs) {
    const std::optional<Illegal> illegal = check(m, draft);
    if (!illegal || (options.commutes && try_commuted(m, draft, *illegal))) return true;
    if (is_left_to_readers(m, draft, *illegal)) return true;
    if (options.repairs && repairs <= draft.operands.size() && repair(m, at, *illegal)) continue;
    const std::string label = m.is_explaining ? "legal." + std::string(illegal->label) : std::string();
    return m.refuse(label, [&] { return illegal->reason; });
  }
}

// A register of another class must still suit the instructions that stay.
bool suits_users(Match& m, Reg reg) {
  for (const Instr* user : m.function.users(reg)) {
    if (user == m.root || user->is(kGeneric)) continue;
    const std::optional<Illegal> illegal = user->info == nullptr
                                               ? Illegal{"class", "its operands are not known"}
                                               : find_illegal(m.rewriter, *user, {}, m.is_explaining);
    if (!illegal) continue;
    return m.refuse("legal.user", [&] {
      return fmt::format("the user at {} would be illegal: {}", m.rewriter.line_of(*user), illegal->reason);
    });
  }
  return true;
}

}  // namespace

bool legalize(Match& m) {
  for (size_t at = 0; at < m.placed.size(); ++at) {
    if (!m.placed[at]->is_unchanged() && !legalize_draft(m, at)) return false;
  }
  return m.rewriter.step->strategy == Strategy::kSpread ||
         std::ranges::all_of(m.reclassed_registers, [&](Reg reg) { return suits_users(m, reg); });
}

}  // namespace remir
