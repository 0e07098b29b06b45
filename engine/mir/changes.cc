// The members of Function that change it, and the journal that takes changes back.
#include <algorithm>
#include <utility>

#include "engine/base/diagnostic.h"
#include "engine/mir/declarations.h"
#include "engine/mir/function_state.h"
#include "engine/mir/opaque.h"

namespace remir {
namespace {

constexpr uint64_t kOrderGap = uint64_t{1} << 32;

// Where there is no room, the fewest following instructions are spread out that leave each of n a gap of n
// (Dietz and Sleator), which costs a logarithm per insertion on average.
void assign_order(Instr& instr) {
  const uint64_t floor = instr.previous == nullptr ? 0 : instr.previous->order;
  uint64_t count = 1;
  Instr* stop = instr.next;
  while (stop != nullptr && stop->order - floor <= count * count) {
    stop = stop->next;
    ++count;
  }
  const uint64_t gap = stop == nullptr ? kOrderGap : (stop->order - floor) / (count + 1);
  uint64_t order = floor;
  for (Instr* moved = &instr; moved != stop; moved = moved->next) moved->order = order += gap;
}

void attach(Function::State& state, Instr& instr, Block& block, Instr* before) {
  state.link(instr, block, before);
  for (FunctionObserver* observer : state.observers) observer->inserted(instr);
}

void detach(Function::State& state, Instr& instr) {
  for (FunctionObserver* observer : state.observers) observer->erasing(instr);
  state.unlink(instr);
}

}  // namespace

void Function::State::link(Instr& instr, Block& block, Instr* before) {
  instr.block = &block;
  instr.next = before;
  instr.previous = before == nullptr ? block.last : before->previous;
  (instr.previous == nullptr ? block.first : instr.previous->next) = &instr;
  (before == nullptr ? block.last : before->previous) = &instr;
  assign_order(instr);

  const std::span<Mention> mentions = arena.array<Mention>(instr.operands.size());
  size_t used = 0;
  for (const Operand& operand : instr.operands) {
    if (!operand.is_virtual()) continue;
    VirtualRegister& entry = (*this)[operand.reg];
    entry.may_be_killed |= operand.has(Operand::kKilled);
    MentionList& list = operand.is_def() ? entry.defs : instr.is_debug ? entry.debug_users : entry.users;
    if (!list.ends_among(mentions.first(used))) list.append(mentions[used++], instr);
  }
  instr.mentions = arena.shorten(mentions, used).data();
  mention_count += instr.mention_count = used;
  debug_instr_count += instr.is_debug;
  ++instr_count;
}

void Function::State::unlink(Instr& instr) {
  (instr.previous == nullptr ? instr.block->first : instr.previous->next) = instr.next;
  (instr.next == nullptr ? instr.block->last : instr.next->previous) = instr.previous;
  instr.block = nullptr;
  instr.previous = instr.next = nullptr;
  for (Mention& mention : std::span(instr.mentions, instr.mention_count)) mention.list->remove(mention);
  mention_count -= instr.mention_count;
  debug_instr_count -= instr.is_debug;
  --instr_count;
  for (const Operand& operand : instr.operands) {
    if (operand.is_virtual()) (*this)[operand.reg].has_lost_mention = true;
  }
}

Instr& Function::make(const Instr& prototype, std::span<const Operand> operands) {
  Instr& instr = state_->instr_arena.make<Instr>(prototype);
  instr.operands = state_->arena.copy(operands);
  if (instr.info != nullptr) instr.opcode = instr.info->name.view();
  instr.is_debug = instr.is(Common::kDebugValue, Common::kDebugPhi);
  instr.is_from_source = false;
  instr.block = nullptr;
  instr.previous = instr.next = nullptr;
  instr.line = 0;
  count_operands(instr);
  return instr;
}

std::span<const MemOperand> Function::keep(std::span<const MemOperand> memory) {
  const std::span<MemOperand> kept = state_->arena.copy(memory);
  for (MemOperand& access : kept) access.text = state_->keep(access.text);
  return kept;
}

void Function::before_next_change(std::function<void()> check) { state_->before_change = std::move(check); }
void Function::run_pending_check() const { state_->announce_change(); }

void Function::insert(Instr& instr, Block& block, Instr* before) {
  state_->announce_change();
  instr.line = 0;
  instr.in_bundle = instr.bundled_with_previous = before != nullptr && before->bundled_with_previous;
  state_->journal.emplace_back(&instr);
  attach(*state_, instr, block, before);
}

void Function::erase(Instr& instr) {
  state_->announce_change();
  state_->journal.emplace_back(&instr, instr.block, instr.next, instr.line);
  detach(*state_, instr);
}

void Function::replace(Instr& old, Instr& with) {
  Block& block = *old.block;
  Instr* before = old.next;
  erase(old);
  with.line = old.line;
  with.in_bundle = old.in_bundle;
  with.bundled_with_previous = old.bundled_with_previous;
  state_->journal.emplace_back(&with);
  attach(*state_, with, block, before);
}

Reg Function::new_register(const RegisterKind& kind) {
  State& state = *state_;
  state.announce_change();
  read_declarations(*this);
  if (state.next_register_number > UINT32_MAX) throw InputError(file(), name(), "no register number is left");
  const Reg reg = state.add_register();
  state[reg].kind = kind;
  state[reg].number = state.next_register_number++;
  state[reg].is_new = true;
  state.on_roll_back([&state] {
    state.registers.pop_back();
    --state.next_register_number;
  });
  return reg;
}

void Function::set_kind(Reg reg, const RegisterKind& kind) {
  VirtualRegister& entry = (*state_)[reg];
  if (entry.kind == kind) return;
  // Two references fit a std::function without an allocation.
  state_->on_roll_back([&entry, &old = state_->arena.make<RegisterKind>(entry.kind)] { entry.kind = old; });
  entry.kind = kind;
}

void Function::set_live_ins(Block& block, std::vector<LiveIn> live_ins) {
  const auto assign = [&state = *state_, &block](std::vector<LiveIn> list, int step) {
    block.live_ins = std::move(list);
    state.block_texts[block.index].live_in_changes += step;
    for (FunctionObserver* observer : state.observers) observer->live_ins_changed(block);
  };
  state_->on_roll_back([assign, old = block.live_ins] { assign(old, -1); });
  assign(std::move(live_ins), 1);
}

void Function::set_field(std::string_view path, std::string_view yaml) {
  State& state = *state_;
  const auto forget_places = [&state, moves_registers = path.starts_with("registers")] {
    state.last_map_path.clear();
    state.has_read_declarations &= !moves_registers;
  };
  state.on_roll_back([&state, forget_places, old = state.header] { state.header = old, forget_places(); });
  forget_places();
  state.header.set(path, yaml);
}

void Function::set_stack_object(const StackObject& object) {
  StackObject kept = object;
  for (std::string_view* text : {&kept.name, &kept.type, &kept.stack_id}) *text = state_->keep(*text);
  const StackObject* known = stack_object(kept.index);
  std::vector<StackObject>& objects = *state_->stack;
  const auto place = std::ranges::lower_bound(objects, kept.index, {}, &StackObject::index) - objects.begin();
  state_->has_changed_stack = true;
  if (known != nullptr) {
    state_->on_roll_back([&objects, place, old = *known] { objects[place] = old; });
    objects[place] = kept;
  } else {
    state_->on_roll_back([&objects, place] { objects.erase(objects.begin() + place); });
    objects.insert(objects.begin() + place, kept);
  }
}

void Function::roll_back(Checkpoint to) {
  while (state_->journal.size() > to) {
    const State::Undo undo = state_->journal.back();
    state_->journal.pop_back();
    if (undo.instr == nullptr) {
      state_->restorers.back()();
      state_->restorers.pop_back();
    } else if (undo.erased_from == nullptr) {
      detach(*state_, *undo.instr);
    } else {
      undo.instr->line = undo.line;
      attach(*state_, *undo.instr, *undo.erased_from, undo.before);
    }
  }
}

std::vector<Function::Change> Function::changes_since(Checkpoint from) const {
  std::vector<Change> changes;
  list_changes_since(from, changes);
  return changes;
}

void Function::list_changes_since(Checkpoint from, std::vector<Change>& changes) const {
  changes.clear();
  changes.reserve(checkpoint() - from);
  for (const State::Undo& undo : std::span(state_->journal).subspan(from)) {
    if (undo.instr != nullptr) changes.emplace_back(undo.instr, undo.erased_from == nullptr);
  }
}

void Function::forget_changes() {
  state_->has_forgotten_changes |= is_changed();
  state_->journal.clear();
  state_->restorers.clear();
}

void Function::add_observer(FunctionObserver& observer) { state_->observers.push_back(&observer); }
void Function::remove_observer(FunctionObserver& observer) { std::erase(state_->observers, &observer); }

}  // namespace remir
