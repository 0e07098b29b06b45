#include "engine/emulate/changes.h"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <string_view>
#include <unordered_set>

namespace remir {
namespace {

uint64_t quick_hash(std::string_view text) { return std::hash<std::string_view>()(text); }

struct Line {
  const Instr* instr;
  Op* op;  // null for a PHI
  const uint32_t* last_run;
  uint64_t hash;
  Op::Change change = Op::kRewritten;
};

// Gives each instruction a hash that its twin in another version has too.
class LineReader {
 public:
  // Versions from one file tell equal instructions apart by their places in it.
  LineReader(DecodedFunction& program, bool uses_places)
      : program_(program),
        function_(program.function()),
        uses_places_(uses_places),
        names_(function_.register_count()) {}

  std::vector<Line> lines(const Block* block) {
    std::vector<Line> lines;
    if (block == nullptr) return lines;
    BlockCode& code = program_.blocks()[block->index];
    for (const Instr* instr = block->first; instr != nullptr && instr->is(kPhi); instr = instr->next)
      lines.push_back({instr, nullptr, &code.last_run, hash(*instr)});
    for (Op& op : code.ops) {
      if (op.instr != nullptr && op.kind != Op::kOnEntry)
        lines.push_back({op.instr, &op, &op.last_run, hash(*op.instr)});
    }
    return lines;
  }

 private:
  uint64_t hash(const Instr& instr) {
    uint64_t hash = mix(quick_hash(instr.opcode), instr.flags);
    if (uses_places_) hash = mix(hash, std::hash<const char*>()(instr.source.data()));
    for (const Operand& operand : instr.operands) {
      const uint64_t flags = operand.flags & (Operand::kDef | Operand::kUndef);
      hash = mix(hash, operand.kind | flags << 8 | uint64_t{operand.subreg} << 24);
      const bool has_name = operand.kind >= Operand::kGlobal;
      hash = mix(hash, operand.is_reg()
                           ? name(operand.reg)
                           : operand.value + (has_name ? quick_hash(function_.text(operand.name)) : 0));
    }
    return hash;
  }

  uint64_t name(Reg reg) {
    if (!reg.is_virtual()) return reg.id;
    uint64_t& name = names_[reg.index()];
    if (name == 0) name = quick_hash(function_.register_name(reg));
    return name;
  }

  DecodedFunction& program_;
  const Function& function_;
  bool uses_places_;
  std::vector<uint64_t> names_;
};

void pair_up(std::vector<Line>& source, std::vector<Line>& rewritten) {
  std::vector<std::pair<uint64_t, size_t>> by_hash;
  by_hash.reserve(source.size());
  for (size_t i = 0; i < source.size(); ++i) by_hash.emplace_back(source[i].hash, i);
  std::ranges::sort(by_hash);
  size_t next = 0;
  for (Line& line : rewritten) {
    const auto later = std::ranges::lower_bound(by_hash, std::pair(line.hash, next));
    if (later != by_hash.end() && later->first == line.hash) {
      line.change = source[later->second].change = Op::kKept;
      next = later->second + 1;
    } else if (later != by_hash.begin() && later[-1].first == line.hash &&
               source[later[-1].second].change == Op::kRewritten) {
      line.change = source[later[-1].second].change = Op::kMoved;
    }
  }
}

// An instruction that both versions have rounds alike in both, unless it feeds one that was changed. So a
// flag far from any change excuses no difference.
void limit_free_rounding(DecodedFunction& source) {
  const Function& function = source.function();
  std::vector<Op*> kept;
  std::unordered_set<const Instr*> bound;
  std::vector<const Instr*> free;
  for (BlockCode& block : source.blocks()) {
    for (Op& op : block.ops) {
      if (op.instr == nullptr || (op.instr->flags & kInexactFlags) == 0) continue;
      if (op.change == Op::kRewritten) {
        free.push_back(op.instr);
      } else {
        kept.push_back(&op);
        bound.insert(op.instr);
      }
    }
  }
  while (!free.empty()) {
    const Instr* user = free.back();
    free.pop_back();
    for (const Operand& operand : user->explicit_operands()) {
      if (!operand.is_use()) continue;
      // Outside SSA the producer is not known.
      if (!operand.is_virtual() || function.def_count(operand.reg) > 1) return;
      const Instr* def = function.only_def(operand.reg);
      if (bound.erase(def) != 0) free.push_back(def);
    }
  }
  for (Op* op : kept) op->rounds_freely = !bound.contains(op->instr);
}

}  // namespace

Changes::Changes(DecodedFunction& source, DecodedFunction& rewritten)
    : has_as_many_blocks_(source.blocks().size() == rewritten.blocks().size()) {
  const bool is_one_file = &source.function().file() == &rewritten.function().file();
  std::array readers{LineReader(source, is_one_file), LineReader(rewritten, is_one_file)};
  std::map<uint32_t, std::array<const Block*, 2>> blocks;
  for (const Block* block : source.function().blocks()) blocks[key_of(*block)][0] = block;
  for (const Block* block : rewritten.function().blocks()) blocks[key_of(*block)][1] = block;
  for (const auto& [key, twins] : blocks) {
    std::array lines{readers[0].lines(twins[0]), readers[1].lines(twins[1])};
    pair_up(lines[0], lines[1]);
    for (const size_t side : {0, 1}) {
      for (const Line& line : lines[side]) {
        if (line.op != nullptr) line.op->change = line.change;
        if (line.change == Op::kKept) continue;
        changes_.push_back({line.last_run, key, side == 0});
        if (line.change == Op::kRewritten)
          (side == 0 ? replacement_.gone : replacement_.made).push_back(line.instr);
        crosses_lanes_ |= line.instr->is(kConvergent) && !line.instr->is(kTerminator);
      }
    }
  }
  want(1);
  if (source.is_inexact()) limit_free_rounding(source);
}

Changes::Reached Changes::reached_in(uint32_t source_run, uint32_t rewritten_run) const {
  Reached reached;
  for (uint32_t i = 0; i < changes_.size(); ++i) {
    const Change& change = changes_[i];
    if (*change.last_run == (change.is_in_source ? source_run : rewritten_run)) reached.push_back(i);
  }
  return reached;
}

bool Changes::add(const Reached& reached, bool is_sure) {
  bool was_wanted = false;
  for (const uint32_t index : reached) {
    Change& change = changes_[index];
    change.is_sure |= is_sure;
    was_wanted |= change.times < wanted_times_;
    if (change.times == UINT8_MAX) continue;
    if (++change.times == wanted_times_ && --wanted_by_block_[change.block_key] == 0)
      wanted_by_block_.erase(change.block_key);
  }
  return was_wanted;
}

void Changes::want(uint8_t times) {
  wanted_times_ = times;
  wanted_by_block_.clear();
  for (const Change& change : changes_) {
    if (change.times < times) ++wanted_by_block_[change.block_key];
  }
}

bool Changes::are_sure(const Reached& reached) const {
  return std::ranges::all_of(reached, [&](uint32_t index) { return changes_[index].is_sure; });
}

bool Changes::is_any_reached() const {
  return std::ranges::any_of(changes_, [](const Change& change) { return change.times != 0; });
}

uint64_t Changes::count_where(bool is_unreached) const {
  uint64_t count = 0;
  for (size_t i = 0; i < changes_.size();) {
    std::array<uint64_t, 2> sides{};
    for (const uint32_t block = changes_[i].block_key; i < changes_.size() && changes_[i].block_key == block;
         ++i) {
      if (!is_unreached || changes_[i].times == 0) ++sides[changes_[i].is_in_source ? 0 : 1];
    }
    count += std::max(sides[0], sides[1]);
  }
  return count;
}

}  // namespace remir
