#include "engine/match/match.h"

#include <fmt/core.h>

#include <utility>

#include "engine/mir/printer.h"

namespace remir {
namespace {

constexpr unsigned kMaxAttempts = 1U << 17;
constexpr size_t kUsualOperands = 16;

}  // namespace

Match::Match(Rewriter& rewriter) : rewriter(rewriter), function(rewriter.function), facts(rewriter) {
  instrs.reserve(8);
  bounds_.reserve(16);
  choices_.reserve(8);
  placed.reserve(8);
  left_behind.reserve(16);
}

inline void Match::begin_attempt() {
  shortcut = {};
  instrs.clear();
  bounds_.clear();
  constant_makers.clear();
  memories_.clear();
  unmatched_.clear();
  if (!lists_.empty()) lists_.clear();
  if (!notes.empty()) notes.clear();
  next_choice_ = 0;
  is_refused = false;
}

bool Match::try_rule(const RuleEntry& entry, Instr& at, bool explains, OperandMask worth_picking) {
  rule = &entry;
  root_operands = worth_picking;
  root = &at;
  is_explaining = explains;
  is_over_ = false;
  furthest.rank = -1;
  choices_.clear();
  for (unsigned attempts = 1;; ++attempts) {
    begin_attempt();
    const bool fired = entry.attempt(*this);
    if (std::exchange(is_emitting_, false)) {
      rewriter.cells.end_attempt(fired);
      if (!fired) function.roll_back(before_emit_);
    }
    if (fired) return true;
    if (is_over_ || !failure.empty() || attempts == kMaxAttempts || !take_next_choice()) return false;
  }
}

bool Match::take_next_choice() {
  while (!choices_.empty() && ++choices_.back().taken >= choices_.back().count) choices_.pop_back();
  return !choices_.empty();
}

bool Match::stop(int clause, std::string_view label) {
  if (!is_explaining || clause <= furthest.rank) return false;
  // Those before the last are about the clauses that a compiled rule has passed.
  const bool keeps_all = is_interpreted() || notes.empty();
  furthest = {clause, std::string(label), keeps_all ? notes : std::vector{notes.back()}};
  return false;
}

bool Match::begin_emit() {
  if (RewriteObserver* observer = is_dry ? nullptr : rewriter.run.observer) {
    std::vector<const Instr*> seen;
    seen.reserve(instrs.size());
    for (const Matched& each : instrs) seen.push_back(each.instr);
    is_over_ = !observer->matched(function, seen, *rule);
    if (is_over_) return false;
  }
  is_emitting_ = true;
  before_emit_ = function.checkpoint();
  draft_count_ = 0;
  missing_row_.clear();
  repetitions_left_ = kMaxRepetitions;
  placed.clear();
  doomed.clear();
  gone.clear();
  site = root;
  new_edges.clear();
  lost_edges.clear();
  fresh_registers.clear();
  reclassed_registers.clear();
  return true;
}

bool Match::is_known(const Value& value, std::string_view what) {
  if (value.is_defined()) return true;
  if (!missing_row_.empty()) return refuse("no_row", [&] { return missing_row_; });
  return refuse("unknown_value", [&] { return fmt::format("{} has no known value", what); });
}

size_t Match::repetitions(const Value& count) {
  is_known(count);
  const Int128 wanted = count.kind() == Value::kBits ? static_cast<Int128>(count.low()) : count.as_signed();
  if (wanted > static_cast<Int128>(repetitions_left_)) {
    refuse("limit", [] { return fmt::format("an emit repeats at most {} times in all", kMaxRepetitions); });
  }
  if (is_refused || wanted <= 0) return 0;
  repetitions_left_ -= wanted;
  return wanted;
}

Value Match::keep(const MemOperand& memory) {
  memories_.push_back(memory);
  return handle(kMemory, memories_.size() - 1);
}

Value Match::new_list() {
  lists_.emplace_back();
  return handle(kList, lists_.size() - 1);
}

Value Match::new_draft() {
  if (draft_count_ == drafts_.size()) {
    Draft& added = *drafts_.emplace_back(std::make_unique<Draft>());
    added.operands.reserve(kUsualOperands);
    added.slots.reserve(kUsualOperands);
  }
  drafts_[draft_count_]->clear();
  return handle(kDraft, draft_count_++);
}

std::string Match::describe(const Value& value) {
  if (const Bound* held = bound(value)) {
    const std::string_view bar = held->abs ? "|" : "";
    return fmt::format("{}{}{}{}", held->neg ? "-" : "", bar, print_operand(function, held->operand), bar);
  }
  if (const Instr* held = instr(value)) return fmt::format("{} at {}", held->opcode, rewriter.line_of(*held));
  if (const MemOperand* held = memory(value)) return fmt::format("({})", held->text);
  if (const std::vector<Value>* items = list(value)) return fmt::format("a list of {}", items->size());
  // Small patterns read best as numbers.
  if (value.kind() == Value::kBits && value.raw() < 0x10000) return std::to_string(value.low());
  return to_string(value);
}

}  // namespace remir
