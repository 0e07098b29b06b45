#pragma once

#include <bitset>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "engine/expr/value.h"
#include "engine/match/draft.h"
#include "engine/match/facts.h"
#include "engine/match/observer.h"
#include "engine/match/operands.h"
#include "engine/match/rewriter.h"

namespace remir {

// How often the loops of one emit may go round, in all.
inline constexpr size_t kMaxRepetitions = 4096;

// An operand that a rule holds.
struct Bound {
  Operand operand;
  Instr* reader = nullptr;  // the matched instruction that reads it there; null for a result or a new value
  Instr* writer = nullptr;  // the matched instruction of which it is a result, if there is one
  ValueType type;           // as that instruction reads it
  bool neg = false;
  bool abs = false;
  bool overwrites = false;
  bool awaits_class = false;  // a fresh register, until it is defined
};

// An instruction that a pattern matched. Bit i of each set is about its operand i.
struct Matched {
  using OperandSet = std::bitset<128>;

  Instr* instr = nullptr;
  bool is_commuted = false;
  bool has_picked = false;
  bool is_peer = false;
  OperandSet named, negated, under_abs, bare;

  // The index of the operand that the rule means by `key`, or -1.
  int index_of(const Value& key) const {
    int index = -1;
    if (key.kind() == Value::kWord) {
      index = instr->info->operand_index(key.as_name());
      if (index >= instr->info->results) index += instr->results - instr->info->results;
    } else if (key.kind() == Value::kInt && key.raw() < instr->explicit_count) {
      index = static_cast<int>(key.low());
    }
    if (index < 0 || index >= instr->explicit_count) return -1;
    return is_commuted ? commuted_index(*instr->info, index) : index;
  }
};

// The attempts of one rule at one instruction. A rule runs straight through; where it has a choice, it is run
// again with the next one.
class Match {
 public:
  explicit Match(Rewriter& rewriter);

  // `facts` have begun at `at`. Whether the rule fired. With `explains`, `furthest` gets notes.
  bool try_rule(const RuleEntry& entry, Instr& at, bool explains, OperandMask worth_picking = kAllOperands);

  // A number below `count`.
  unsigned choose(unsigned count) {
    if (next_choice_ == choices_.size()) choices_.push_back({0, count});
    return choices_[next_choice_++].taken;
  }
  // One of those that `find` gives, which is asked once for all the attempts that get here; null if there is
  // none.
  template <class Find>
  Instr* choose_among(Find find) {
    const size_t choice = next_choice_;
    if (choice == choices_.size()) {
      found_.resize(std::max(found_.size(), choice + 1));
      found_[choice] = find();
    }
    const unsigned taken = choose(found_[choice].size());
    return taken < found_[choice].size() ? found_[choice][taken] : nullptr;
  }
  // Ends an attempt.
  bool stop(int clause, std::string_view label);
  // Between `where` and `emit`: whether to go on.
  bool begin_emit();
  // If not, it refuses the rewrite.
  bool is_known(const Value& value, std::string_view what = "an opcode, class or condition of the emit");
  // The condition of an `if` and the length of a `for` of the emit. An unknown one refuses the rewrite.
  bool holds(const Value& condition) { return is_known(condition) && condition.is_true(); }
  size_t repetitions(const Value& count);

  // Makes the attempt fail when it commits. `reason` is only called if someone will read it. Returns false.
  template <class Reason>
  bool refuse(std::string_view label, Reason reason) {
    if (std::exchange(is_refused, true) || !is_explaining) return false;
    record_note(reason, true);
    return stop(Stop::kRefusal, label);
  }
  // Says why the clause at hand may fail.
  template <class Note>
  void note(Note text) {
    if (is_explaining) record_note(text, false);
  }

  // The same for a table's missing row, which is also the reason if the emit then lacks a value.
  template <class Note>
  void note_missing_row(Note text) {
    note(text);
    if (is_explaining && is_emitting_ && missing_row_.empty()) missing_row_ = notes.back();
  }

  // As `constant_of`. What it finds for the root is shared with the other rules.
  std::optional<uint64_t> constant(const Instr& reader, const Operand& operand, unsigned bits) {
    return &reader == root && !is_emitting_ ? facts.constant(operand, bits, &constant_makers)
                                            : constant_of(rewriter, reader, operand, bits, &constant_makers);
  }

  Value keep(const Bound& value) {
    bounds_.push_back(value);
    return last_bound();
  }
  // For the caller to fill in where it lies, which spares a copy.
  Bound& new_bound() { return bounds_.emplace_back(); }
  Value last_bound() const { return handle(kBound, bounds_.size() - 1); }
  Value keep(Instr& instr) {
    instrs.emplace_back().instr = &instr;
    return handle(kInstr, instrs.size() - 1);
  }
  // One that the rule may ask about, but has not matched.
  Value keep_unmatched(Instr& instr) {
    unmatched_.push_back(&instr);
    return handle(kUnmatched, unmatched_.size() - 1);
  }
  Value keep(const MemOperand& memory);
  Value new_list();
  Value new_draft();
  // A word that lasts as long as this Match's function.
  Value word(std::string_view text) { return Value::word(function.text(function.intern(text))); }

  // Each is null if the value is no such handle, and valid until the next `keep`.
  Bound* bound(const Value& value) { return open(value, kBound, bounds_, bounds_.size()); }
  Matched* matched(const Value& value) { return open(value, kInstr, instrs, instrs.size()); }
  MemOperand* memory(const Value& value) { return open(value, kMemory, memories_, memories_.size()); }
  std::vector<Value>* list(const Value& value) { return open(value, kList, lists_, lists_.size()); }
  Draft* draft(const Value& value) {
    const std::unique_ptr<Draft>* held = open(value, kDraft, drafts_, draft_count_);
    return held == nullptr ? nullptr : held->get();
  }
  Instr* instr(const Value& value) {
    if (const Matched* line = matched(value)) return line->instr;
    Instr** other = open(value, kUnmatched, unmatched_, unmatched_.size());
    return other == nullptr ? nullptr : *other;
  }

  // The instruction in whose place the draft goes.
  Instr& place_of(const Draft& draft) const { return draft.edited != nullptr ? *draft.edited : *root; }

  // The same, but for a draft that goes where another root stood.
  Instr& site_of(const Draft& draft) const { return &place_of(draft) == root ? *site : *draft.edited; }

  // The interpreter keeps the notes to the clause at hand, and adds the values that the clause saw.
  bool is_interpreted() const { return rule->context != nullptr; }

  // As a message shows it.
  std::string describe(const Value& value);

  Rewriter& rewriter;
  Function& function;
  Facts facts;  // of the root
  const RuleEntry* rule = nullptr;
  Instr* root = nullptr;
  OperandMask root_operands = kAllOperands;  // that the first `for S` tries
  bool is_explaining = false;
  bool is_dry = false;  // an attempt that could commit is taken back
  Stop furthest;
  std::vector<Value> interpreter_slots;

  // Of the attempt at hand.
  std::vector<Matched> instrs;          // the root first
  std::vector<Instr*> constant_makers;  // of physical registers
  std::vector<Draft*> placed;
  std::vector<Reg> fresh_registers;
  std::vector<Reg> reclassed_registers;
  std::vector<Instr*> gone;  // the lines besides the root that the emit stands for
  Instr* site = nullptr;     // where the root's drafts go: the root, or the first of those
  struct NewEdge {
    Block* to;
    Block* via;  // an old successor that only leads there
  };
  NewEdge shortcut{};              // what `decided_exit` has found
  std::vector<NewEdge> new_edges;  // of the root's block
  std::vector<Block*> lost_edges;
  std::vector<Instr*> doomed;       // what the safety checks count on being erased
  std::vector<Instr*> left_behind;  // what may be dead after the rewrite
  std::vector<std::string> notes;
  std::string failure;  // the message of a `refuse`
  bool is_refused = false;

 private:
  enum HandleKind : uint8_t { kBound, kInstr, kMemory, kList, kDraft, kUnmatched };
  struct Choice {
    unsigned taken, count;
  };

  static Value handle(HandleKind kind, size_t index) { return Value::handle(index << 3 | kind); }
  template <class Items>
  static Items::value_type* open(const Value& value, HandleKind kind, Items& items, size_t count) {
    const bool is_one =
        value.kind() == Value::kHandle && (value.low() & 7) == kind && value.low() >> 3 < count;
    return is_one ? &items[value.low() >> 3] : nullptr;
  }
  // Out of line, so that the built-ins carry none of the formatting.
  template <class Note>
  [[gnu::cold, gnu::noinline]] void record_note(Note text, bool is_alone) {
    if (is_alone) notes.clear();
    notes.push_back(text());
  }
  void begin_attempt();
  bool take_next_choice();

  std::vector<Bound> bounds_;
  std::vector<MemOperand> memories_;
  std::vector<std::vector<Value>> lists_;
  std::vector<std::unique_ptr<Draft>> drafts_;  // reused, to keep their storage
  size_t draft_count_ = 0;
  std::vector<Instr*> unmatched_;
  std::vector<Choice> choices_;
  std::vector<std::vector<Instr*>> found_;  // by choice
  size_t next_choice_ = 0;
  size_t repetitions_left_ = 0;
  std::string missing_row_;
  bool is_emitting_ = false;
  bool is_over_ = false;
  Function::Checkpoint before_emit_ = 0;
};

}  // namespace remir
