#include "engine/analysis/timing.h"

#include <algorithm>
#include <ranges>

#include "engine/mir/target_hooks.h"

namespace remir {
namespace {

// What is pending on either of two paths.
void merge(PendingList& into, const PendingList& other) {
  into.insert(into.end(), other.begin(), other.end());
  std::ranges::sort(into, {},
                    [](const Pending& each) { return std::tuple(each.kind, each.reg, each.progress); });
  into.erase(std::ranges::unique(into, {}, &Pending::key).begin(), into.end());
}

}  // namespace

std::unique_ptr<Timing> Timing::of(const Function& function) {
  std::unique_ptr<TimingModel> model = function.subtarget().target->hooks.timing_model(function);
  return model ? std::make_unique<Timing>(function, std::move(model)) : nullptr;
}

Timing::Timing(const Function& function, std::unique_ptr<TimingModel> model)
    : function_(function),
      model_(std::move(model)),
      checkpoint_(function.checkpoint()),
      ends_(function.blocks().size()) {
  for (const Block* block : function.blocks()) tasks_[block->index] = {true, {block->first}};
  settle();
}

Timing::Sort Timing::sort_of(const Lapse& lapse) const {
  constexpr uint8_t kAnyWait = UINT8_MAX;
  const Pending& pending = lapse.pending;
  if (lapse.identity != 0) return {pending.kind, lapse.identity};
  // Code that has no waits yet may as well lack them for other accesses.
  const bool is_for_own_access =
      model_->needs_wait(pending.kind) && pending.cause != nullptr && !lapse.is_doubtful;
  return {is_for_own_access ? kAnyWait : pending.kind, 0};
}

const PendingList& Timing::at(Place place) const {
  const Instr* previous = place.next != nullptr ? place.next->previous : place.block->last;
  return previous != nullptr ? after(*previous) : ends_[place.block->index].entry;
}

void Timing::count_role(const Instr& instr, int step) {
  const TimingModel::Role role = model_->role_of(instr);
  if (role == TimingModel::Role::kUnlowered) unlowered_ += step;
  if (role == TimingModel::Role::kUnknown) unknown_ += step;
}

void Timing::set_record(const Instr& instr, std::optional<Record> record) {
  std::optional<Record> old;
  if (auto held = records_.extract(&instr)) old = std::move(held.mapped());
  if (old.has_value() != record.has_value()) count_role(instr, record ? 1 : -1);
  if (is_following_) {
    const std::span<const Lapse> before = old ? old->lapses : std::span<const Lapse>();
    for (const Lapse& lapse : before) tallies_[sort_of(lapse)].growth -= lapse.amount;
    for (const Lapse& lapse : record ? record->lapses : std::span<const Lapse>()) {
      Tally& tally = tallies_[sort_of(lapse)];
      tally.growth += lapse.amount;
      const auto is_as_bad = [&](const Lapse& earlier) {
        return earlier.pending.key() == lapse.pending.key() && earlier.amount >= lapse.amount;
      };
      if (!tally.witness || std::ranges::none_of(before, is_as_bad)) tally.witness = {&instr, lapse};
    }
    old_records_.emplace_back(&instr, std::move(old));
  }
  if (record) records_.emplace(&instr, std::move(*record));
}

void Timing::note_loss() {
  for (const auto& [key, tally] : tallies_) {
    if (tally.growth > 0 && (!loss_ || loss_->lapse.is_doubtful)) loss_ = tally.witness;
  }
}

// The first time it is made anew, so that what has gone is forgotten. Then it only grows, so that loops
// settle.
bool Timing::renew_entry(const Block& block) {
  PendingList entry = block.index == 0 ? model_->on_entry() : PendingList();
  for (const Block* from : block.predecessors) merge(entry, ends_[from->index].exit);
  model_->enter_block(entry);
  PendingList& known = ends_[block.index].entry;
  if (!entered_.insert(block.index).second) merge(entry, known);
  return std::exchange(known, entry) != entry;
}

// Returns the instruction after which all is as it was, or else the block's last.
const Instr* Timing::run_from(const Instr& start) {
  for (const Instr* instr = &start;; instr = instr->next) {
    Record record{.after = at({instr->block, instr})};
    model_->step(*instr, record.after, record.lapses);
    const auto old = records_.find(instr);
    const bool is_as_before = old != records_.end() && old->second.after == record.after;
    // It may be a wait, so no lapse after it makes up for a new one before it.
    if (is_following_ && has_unknown() && model_->role_of(*instr) == TimingModel::Role::kUnknown) note_loss();
    set_record(*instr, std::move(record));
    if (is_as_before || instr->next == nullptr) return instr;
  }
}

void Timing::settle() {
  while (!tasks_.empty()) {
    auto node = tasks_.extract(tasks_.begin());
    const Block& block = *function_.blocks()[node.key()];
    std::vector<const Instr*>& starts = node.mapped().starts;
    if (is_following_) old_ends_.emplace_back(block.index, ends_[block.index]);
    if (node.mapped().has_new_entry && renew_entry(block)) starts.push_back(block.first);
    std::erase(starts, nullptr);
    std::ranges::sort(starts, {}, &Instr::order);
    const Instr* done = nullptr;
    for (const Instr* start : starts) {
      if (done == nullptr || start->order > done->order) done = run_from(*start);
    }
    const PendingList& exit = at({&block, nullptr});
    if (std::exchange(ends_[block.index].exit, exit) == exit) continue;
    for (const Block* next : block.successors) tasks_[next->index].has_new_entry = true;
  }
  entered_.clear();
}

std::optional<Timing::Loss> Timing::follow(std::span<const Instr* const> erased,
                                           std::span<const Place> places,
                                           std::span<const Block* const> entered) {
  is_following_ = true;
  for (const Instr* instr : erased) set_record(*instr, std::nullopt);
  for (const Place& place : places) tasks_[place.block->index].starts.push_back(place.next);
  for (const Block* block : entered) tasks_[block->index].has_new_entry = true;
  settle();
  note_loss();
  is_following_ = false;
  tallies_.clear();
  return std::exchange(loss_, std::nullopt);
}

void Timing::keep() {
  checkpoint_ = function_.checkpoint();
  old_records_.clear();
  old_ends_.clear();
}

void Timing::take_back() {
  for (auto& [instr, record] : std::views::reverse(old_records_)) set_record(*instr, std::move(record));
  for (auto& [index, ends] : std::views::reverse(old_ends_)) ends_[index] = std::move(ends);
  keep();
}

}  // namespace remir
