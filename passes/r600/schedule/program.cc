#include "passes/r600/schedule/program.h"

#include <algorithm>
#include <string_view>
#include <vector>

#include "passes/r600/schedule/clauses.h"
#include "targets/r600/sources.h"

namespace remir::r600 {
namespace {

constexpr int kWordsPerFetch = 2;
constexpr int kLockTwoLines = 2;  // a KCACHE_MODE; a line holds half a window

class ProgramWriter {
 public:
  ProgramWriter(Function& function, Block& block) : function_(function), block_(block) {}

  void write(const std::vector<Clause>& clauses) {
    // Fetches must start at an even word.
    const bool needs_pad = clauses.size() % 2 == 0;
    const int64_t fetch_start = static_cast<int64_t>(clauses.size()) + 1 + needs_pad;
    int64_t next_fetch = fetch_start;
    int64_t next_alu = fetch_start;
    for (const Clause& clause : clauses) next_alu += clause.kind == ClauseKind::kFetch ? words_of(clause) : 0;

    std::vector<int64_t> addresses;
    for (const Clause& clause : clauses) {
      int64_t& next = clause.kind == ClauseKind::kFetch ? next_fetch : next_alu;
      addresses.push_back(next);
      write_control(clause, next);
      next += words_of(clause);
    }
    append(function_.subtarget().has("has_trans_slot") ? "CF_END_EG" : "CF_END_CM", {});
    if (needs_pad) append("PAD", {});
    for (const ClauseKind kind : {ClauseKind::kFetch, ClauseKind::kAlu}) {
      for (size_t index = 0; index < clauses.size(); ++index) {
        if (clauses[index].kind == kind) write_body(clauses[index], addresses[index]);
      }
    }
  }

 private:
  static int64_t words_of(const Clause& clause) {
    return clause.kind == ClauseKind::kFetch ? kWordsPerFetch * static_cast<int64_t>(clause.instrs.size())
                                             : clause.words;
  }

  static std::vector<Operand> numbers(std::initializer_list<int64_t> values) {
    std::vector<Operand> operands;
    for (const int64_t value : values) operands.push_back(Operand::immediate(value));
    return operands;
  }

  // Instructions have moved, so what was a last use may be one no more.
  static std::vector<Operand> moved_operands(const Instr& instr) {
    std::vector<Operand> operands(instr.operands.begin(), instr.operands.end());
    for (Operand& operand : operands)
      operand.flags &= ~(Operand::kKilled | Operand::kDead | Operand::kRenamable);
    return operands;
  }

  void append(const Instr& prototype, const std::vector<Operand>& operands) {
    function_.insert(function_.make(prototype, operands), block_, nullptr);
  }

  void append(std::string_view opcode, const std::vector<Operand>& operands) {
    const OpcodeInfo* info = function_.description().find_opcode(opcode);
    append(Instr{.info = info, .opcode = info->name.view(), .source = function_.source().substr(0, 3)},
           operands);
  }

  void write_control(const Clause& clause, int64_t address) {
    if (clause.kind == ClauseKind::kControl) {
      const Instr& store = *clause.instrs[0];
      std::vector<Operand> operands = moved_operands(store);
      if (const int eop = store.info->operand_index("eop"); eop >= 0) operands[eop].value = 0;
      append(store, operands);
    } else if (clause.kind == ClauseKind::kFetch) {
      append("CF_TC_EG", numbers({address, static_cast<int64_t>(clause.instrs.size()) - 1}));
    } else {
      std::vector<Operand> operands = numbers({address, 0, 0, 0, 0, 0, 0, clause.words - 1, 1});
      const OpcodeInfo& run = *function_.description().find_opcode("CF_ALU");
      for (size_t index = 0; index < clause.windows.size(); ++index) {
        operands[run.operand_index("KCACHE_BANK0") + index].value = clause.windows[index].buffer;
        operands[run.operand_index("KCACHE_MODE0") + index].value = kLockTwoLines;
        operands[run.operand_index("KCACHE_ADDR0") + index].value = 2 * clause.windows[index].number;
      }
      append("CF_ALU", operands);
    }
  }

  void write_body(const Clause& clause, int64_t address) {
    append(clause.kind == ClauseKind::kFetch ? "FETCH_CLAUSE" : "ALU_CLAUSE", numbers({address}));
    for (const Instr* fetch : clause.instrs) append(*fetch, moved_operands(*fetch));
    for (const Clause::Step& step : clause.steps) write_group(step.group, clause);
  }

  void write_group(const Group& group, const Clause& clause) {
    const Instr* last = nullptr;
    for (const Group::Slot& slot : group.slots()) last = slot.instr == nullptr ? last : slot.instr;
    for (const auto& [instr, bank_swizzle] : group.slots()) {
      if (instr == nullptr) continue;
      const Layout& layout = layout_of(*instr);
      std::vector<Operand> operands = moved_operands(*instr);
      if (layout.last >= 0) operands[layout.last].value = instr == last;
      if (layout.bank_swizzle >= 0) operands[layout.bank_swizzle].value = bank_swizzle;
      for (const SourceLayout& source : layout.sources) {
        operands[source.value].reg = placed_source(*instr, source, group, clause);
      }
      append(*instr, operands);
    }
    const std::vector<Operand>& literals = group.literals();
    for (size_t index = 0; index < literals.size(); index += 2) {
      append("LITERALS",
             {literals[index], index + 1 < literals.size() ? literals[index + 1] : Operand::immediate(0)});
    }
  }

  // The register by which this group and clause know the source.
  static Reg placed_source(const Instr& instr, const SourceLayout& source, const Group& group,
                           const Clause& clause) {
    const Reg reg = instr.operands[source.value].reg;
    if (literal_slot(reg) >= 0) {
      const Operand literal = read_source(instr, source.value);
      const auto held = std::ranges::find_if(group.literals(),
                                             [&](const Operand& each) { return each.same_value(literal); });
      return special().literal[held - group.literals().begin()];
    }
    if (reg != special().constant) return reg;
    const BufferConstant constant = *BufferConstant::selected_by(instr.operands[source.selector].value);
    const int window = clause.windows[0] == Window::around(constant) ? 0 : 1;
    return cached_constant(
        {window * kWindowSize + constant.dword / kChannels % kWindowSize, constant.dword % kChannels});
  }

  Function& function_;
  Block& block_;
};

}  // namespace

void schedule_program(Function& function) {
  Block& block = *function.blocks()[0];
  const std::vector<Clause> clauses = form_clauses(function, make_packets(function, block));
  while (block.last != nullptr) function.erase(*block.last);
  ProgramWriter(function, block).write(clauses);
}

}  // namespace remir::r600
