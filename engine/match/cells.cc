#include "engine/match/cells.h"

#include <numeric>
#include <optional>
#include <unordered_map>
#include <utility>

#include "engine/match/rewriter.h"

namespace remir {
namespace {

// The SSA form of one cell: a join at the top of each block that its value enters, less the needless ones.
class Joins {
 public:
  Joins(Rewriter& rewriter, const Cells::Cell& cell)
      : rewriter_(rewriter), function_(rewriter.function), cell_(cell) {}

  void place() {
    for (const auto& [block, values] : cell_.blocks) {
      if (values.on_entry != Reg{}) join_at(block).reg = values.on_entry;
    }
    for (size_t next = 0; next < joins_.size(); ++next) find_inputs(next);
    drop_needless();
    for (size_t index = 0; index < joins_.size(); ++index) {
      if (!joins_[index].same_as) define(index);
    }
    for (size_t index = 0; index < joins_.size(); ++index) {
      const Reg read = joins_[index].reg;
      if (joins_[index].same_as && read != Reg{})
        rewriter_.redirect(function_.users(read), read, Operand::use(reg_of({.join = index})));
    }
  }

 private:
  // A register that a rule wrote, or else a join.
  struct Source {
    Reg written;
    size_t join = 0;

    bool operator==(const Source&) const = default;
  };
  struct Join {
    Block* block;
    Reg reg;
    std::vector<Source> inputs;
    std::vector<size_t> readers;
    std::optional<Source> same_as;
    // Each of the first `compared` inputs is `only`, or the join itself.
    size_t compared = 0;
    std::optional<Source> only;
  };

  Join& join_at(uint32_t block) {
    const auto [found, is_new] = by_block_.emplace(block, joins_.size());
    if (is_new) joins_.push_back({function_.blocks()[block]});
    return joins_[found->second];
  }

  std::vector<size_t>& readers_of(Source source) {
    return source.written == Reg{} ? joins_[source.join].readers : readers_of_written_[source.written.id];
  }

  void find_inputs(size_t index) {
    for (const Block* from : joins_[index].block->predecessors) {
      const auto values = cell_.blocks.find(from->index);
      Source input{values == cell_.blocks.end() ? Reg{} : values->second.last_written};
      if (input.written == Reg{}) {
        join_at(from->index);
        input.join = by_block_[from->index];
      }
      readers_of(input).push_back(index);
      joins_[index].inputs.push_back(input);
    }
  }

  Source resolved(Source source) {
    Source end = source;
    while (end.written == Reg{} && joins_[end.join].same_as) end = *joins_[end.join].same_as;
    while (source != end) source = *std::exchange(joins_[source.join].same_as, end);
    return end;
  }

  // What all its inputs are, apart from itself; nothing if they differ.
  std::optional<Source> only_input(size_t index) {
    Join& join = joins_[index];
    const Source self{.join = index};
    if (join.only) join.only = resolved(*join.only);
    if (join.only == self) join.only.reset();
    for (; join.compared < join.inputs.size(); ++join.compared) {
      const Source source = resolved(join.inputs[join.compared]);
      if (source == self) continue;
      if (join.only && join.only != source) return std::nullopt;
      join.only = source;
    }
    return join.only;
  }

  void drop_needless() {
    std::vector<size_t> work(joins_.size());
    std::iota(work.begin(), work.end(), 0);
    while (!work.empty()) {
      const size_t index = work.back();
      work.pop_back();
      const std::optional<Source> only = joins_[index].same_as ? std::nullopt : only_input(index);
      if (!only) continue;
      joins_[index].same_as = only;
      // Only that source and the joins that read both can have become needless, so the shorter list will do.
      std::vector<size_t> fewer = std::move(joins_[index].readers);
      std::vector<size_t>& more = readers_of(*only);
      if (fewer.size() > more.size()) fewer.swap(more);
      more.insert(more.end(), fewer.begin(), fewer.end());
      work.insert(work.end(), fewer.begin(), fewer.end());
      if (only->written == Reg{}) work.push_back(only->join);
    }
  }

  Reg reg_of(Source source) {
    source = resolved(source);
    if (source.written != Reg{}) return source.written;
    Reg& reg = joins_[source.join].reg;
    if (reg == Reg{}) reg = function_.new_register(cell_.kind);
    return reg;
  }

  void define(size_t index) {
    Block& block = *joins_[index].block;
    std::vector<Operand> operands{Operand::def(reg_of({.join = index}))};
    for (size_t input = 0; input < block.predecessors.size(); ++input) {
      operands.push_back(Operand::use(reg_of(joins_[index].inputs[input])));
      operands.push_back({.kind = Operand::kBlock, .value = block.predecessors[input]->number});
    }
    const OpcodeInfo& opcode =
        rewriter_.description.opcode(operands.size() == 1 ? Common::kImplicitDef : Common::kPhi);
    function_.insert(function_.make({.info = &opcode}, operands), block, block.first);
  }

  Rewriter& rewriter_;
  Function& function_;
  const Cells::Cell& cell_;
  std::vector<Join> joins_;
  std::unordered_map<uint32_t, size_t> by_block_;
  std::unordered_map<uint32_t, std::vector<size_t>> readers_of_written_;  // by register
};

}  // namespace

Reg Cells::read(Function& function, Block& block, const CellKey& key, const RegisterKind& kind) {
  is_touched_ = true;
  for (size_t index = pending_.size(); index-- > 0;) {
    const Access& access = pending_[index];
    if (access.key == key && (index < visible_ || !access.is_write)) return access.reg;
  }
  const InBlock known = cells_.contains(key) ? cells_[key].blocks[block.index] : InBlock{};
  if (known.last_written != Reg{}) return known.last_written;
  if (known.on_entry != Reg{}) return known.on_entry;
  // First, so that a write in this line is found before it.
  ++visible_;
  return pending_.insert(pending_.begin(), {key, kind, block.index, function.new_register(kind), false})->reg;
}

Reg Cells::write(Function& function, Block& block, const CellKey& key, const RegisterKind& kind) {
  is_touched_ = true;
  pending_.push_back({key, kind, block.index, function.new_register(kind), true});
  return pending_.back().reg;
}

void Cells::end_attempt(bool committed) {
  for (const Access& access : std::span(pending_).first(committed ? pending_.size() : 0)) {
    Cell& cell = cells_[access.key];
    cell.kind = access.kind;
    InBlock& values = cell.blocks[access.block];
    (access.is_write ? values.last_written : values.on_entry) = access.reg;
  }
  pending_.clear();
  visible_ = 0;
  is_touched_ = false;
}

void Cells::connect(Rewriter& rewriter) {
  if (cells_.empty()) return;
  for (const auto& [key, cell] : cells_) Joins(rewriter, cell).place();
  cells_.clear();
  if (rewriter.function.blocks().size() > 1 && rewriter.function.field("noPhis") == "true")
    rewriter.function.set_field("noPhis", "false");
}

}  // namespace remir
