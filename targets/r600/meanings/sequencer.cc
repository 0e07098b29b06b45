#include "targets/r600/meanings/sequencer.h"

#include <fmt/core.h>

#include <vector>

#include "engine/emulate/meaning.h"
#include "targets/r600/layout.h"

namespace remir::r600 {
namespace {

class Sequencer {
 public:
  Sequencer(const Function& function, WaveAccess& wave, AluState& alu) : wave_(wave), alu_(alu) {
    for (const Instr* instr = function.blocks()[0]->first; instr != nullptr; instr = instr->next) {
      if (instr->info == nullptr) throw Undecided(fmt::format("{} is not known", instr->opcode));
      const ClauseKind kind = layout_of(*instr).clause;
      if (kind != ClauseKind::kNone || instr->opcode == "LITERALS") words_.push_back(instr);
      if (kind == ClauseKind::kFetch) words_.push_back(nullptr);
    }
  }

  void run() {
    while (true) {
      const Instr& instr = word(next_++, ClauseKind::kControl);
      const bool is_store = instr.opcode.starts_with("RAT_") || instr.opcode.starts_with("EG_Export");
      if (is_active_ || !is_store) wave_.step(instr);
      if (instr.opcode.starts_with("CF_END") || is_set(instr, instr.info->operand_index("eop"))) return;
      if (!is_store) control(instr);
    }
  }

 private:
  struct Entry {
    bool was_active;
    bool is_loop;
  };

  const Instr& word(int64_t address, ClauseKind kind) const {
    const Instr* instr =
        address >= 0 && address < static_cast<int64_t>(words_.size()) ? words_[address] : nullptr;
    if (instr == nullptr ||
        (instr->opcode == "LITERALS" ? ClauseKind::kAlu : layout_of(*instr).clause) != kind) {
      wave_.fault(fmt::format("word {} is not of the kind that the program expects", address));
    }
    return *instr;
  }

  void control(const Instr& instr) {
    const std::string_view opcode = instr.opcode;
    const auto field = [&](std::string_view name) { return operand_named(instr, name).value; };
    if (opcode == "PAD") return;
    if (opcode.starts_with("CF_ALU")) {
      alu_clause(instr);
    } else if (opcode == "CF_TC_EG" || opcode == "CF_VC_EG") {
      for (int64_t fetch = 0; is_active_ && fetch <= field("COUNT"); ++fetch) {
        wave_.step(word(field("ADDR") + 2 * fetch, ClauseKind::kFetch));
      }
    } else if (opcode == "CF_PUSH_EG") {
      stack_.push_back({is_active_, false});
    } else if (opcode == "POP_EG") {
      pop(field("POP_COUNT"));
    } else if (opcode == "CF_JUMP_EG" || opcode == "CF_ELSE_EG") {
      if (opcode == "CF_ELSE_EG") is_active_ = top().was_active && !is_active_;
      if (is_active_) return;
      pop(field("POP_COUNT"));
      next_ = field("ADDR");
    } else if (instr.info->operand_index("ADDR") >= 0) {
      loop(opcode, field("ADDR"));
    } else {
      throw Undecided(fmt::format("{} has no meaning", opcode));
    }
  }

  // A break and a continue name the loop's end, which names its first word.
  void loop(std::string_view opcode, int64_t address) {
    if (opcode == "WHILE_LOOP_EG") {
      if (is_active_) stack_.push_back({true, true});
      if (!is_active_) next_ = address;
    } else if (opcode == "END_LOOP_EG") {
      if (is_active_) next_ = address;
      if (!is_active_) pop(1);
    } else if (is_active_) {
      while (!top().is_loop) stack_.pop_back();
      is_active_ = opcode == "CF_CONTINUE_EG";
      next_ = address;
    }
  }

  void alu_clause(const Instr& run) {
    if (run.opcode == "CF_ALU_BREAK" || run.opcode == "CF_ALU_CONTINUE" ||
        run.opcode == "CF_ALU_ELSE_AFTER") {
      throw Undecided(fmt::format("{} has no meaning", run.opcode));
    }
    if (run.opcode == "CF_ALU_PUSH_BEFORE") stack_.push_back({is_active_, false});
    if (is_active_) {
      alu_.begin_clause(run);
      const int64_t first = operand_named(run, "ADDR").value;
      const int64_t last = first + operand_named(run, "COUNT").value;
      for (int64_t address = first; address <= last; ++address) wave_.step(word(address, ClauseKind::kAlu));
      is_active_ = alu_.end_clause().value_or(true);
    }
    if (run.opcode == "CF_ALU_POP_AFTER") pop(1);
  }

  const Entry& top() const {
    if (stack_.empty()) wave_.fault("the control-flow stack is empty");
    return stack_.back();
  }

  void pop(int64_t count) {
    for (; count > 0; --count) {
      is_active_ = top().was_active;
      stack_.pop_back();
    }
  }

  WaveAccess& wave_;
  AluState& alu_;
  std::vector<const Instr*> words_;  // null for the second word of a fetch
  std::vector<Entry> stack_;
  int64_t next_ = 0;
  bool is_active_ = true;
};

}  // namespace

void run_program(const Function& function, WaveAccess& wave, AluState& alu) {
  Sequencer(function, wave, alu).run();
}

}  // namespace remir::r600
