#include "engine/emulate/moves.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/emulate/shuffle_mask.h"

namespace remir {
namespace {

constexpr int kMostCopies = 8;  // that are followed to their source

// Cut at the cells' edges.
void add_bits(Move::Kind kind, const Location& to, const Location& from, unsigned bits,
              std::vector<Move>& moves) {
  for (unsigned done = 0; done < bits;) {
    const unsigned count =
        std::min({bits - done, 32 - ((to.shift + done) % 32), 32 - ((from.shift + done) % 32)});
    moves.push_back({kind, Locations::part(to, done, count), Locations::part(from, done, count)});
    done += count;
  }
}

void add_undefined(const Location& to, std::vector<Move>& moves) {
  add_bits(Move::kUndefine, to, to, to.bits, moves);
}

Location within(const Location& whole, int64_t offset, unsigned bits) {
  if (offset < 0 || offset + bits > whole.bits) throw Undecided("a part lies outside its register");
  return Locations::part(whole, offset, bits);
}

class Decoder {
 public:
  Decoder(const Instr& instr, const Function& function, Locations& locations, std::vector<Move>& moves)
      : instr_(instr), function_(function), locations_(locations), moves_(moves) {}

  bool decode() {
    if (instr_.is(Common::kCopy) && saves_condition_as_mask(instr_)) {
      moves_.push_back({Move::kSpread, at(0), at(1)});
    } else if (instr_.is(Common::kCopy) && restores_condition()) {
      moves_.push_back({Move::kPick, at(0), at(1)});
    } else if (instr_.is(Common::kCopy, Common::kBitcast, Common::kCopyToClass, Common::kFreeze)) {
      add_copy(at(0), at(1), instr_.is(Common::kFreeze) ? Move::kFreeze : Move::kCopy, moves_);
      order_overlapping();
    } else if (instr_.is(Common::kImplicitDef, Common::kGenericUndef)) {
      add_undefined(at(0), moves_);
    } else if (instr_.is(Common::kRegSequence)) {
      sequence();
    } else if (instr_.is(Common::kInsertSubreg, Common::kSubregToReg)) {
      copy(at(0), at(1));
      copy(subregister(at(0), 3), at(2));
    } else if (instr_.is(Common::kExtractSubreg)) {
      copy(at(0), subregister(at(1), 2));
    } else if (instr_.is(Common::kInsert)) {
      copy(at(0), at(1));
      copy(within(at(0), operand(3).value, at(2).typed_bits), at(2));
    } else if (instr_.is(Common::kExtract)) {
      copy(at(0), within(at(1), operand(2).value, at(0).typed_bits));
    } else if (instr_.is(Common::kMerge)) {
      const int64_t bits = at(0).typed_bits / std::max(instr_.explicit_count - 1, 1);
      for (int i = 1; i < instr_.explicit_count; ++i) copy(within(at(0), (i - 1) * bits, bits), at(i));
    } else if (instr_.is(Common::kUnmerge)) {
      const int64_t bits = at(0).typed_bits;
      for (int i = 0; i < instr_.results; ++i) copy(at(i), within(at(instr_.results), i * bits, bits));
    } else if (instr_.opcode == "G_SHUFFLE_VECTOR") {
      shuffle();
    } else if (instr_.is(Common::kKill)) {
      if (instr_.results == 1 && operand(0).is_virtual() && instr_.explicit_count == 2) copy(at(0), at(1));
    } else {
      return instr_.is(Common::kBundle, Common::kFrameDirective, Common::kMarker);
    }
    return true;
  }

 private:
  const Operand& operand(int index) const {
    if (index >= instr_.explicit_count) throw Undecided(fmt::format("{} lacks an operand", instr_.opcode));
    return instr_.operands[index];
  }

  bool is_condition_code(const Operand& operand) const {
    return operand.is_physical() && function_.bits(operand) == 1;
  }

  bool saves_condition_as_mask(const Instr& copy) {
    if (copy.explicit_count != 2 || !copy.operands[0].is_virtual() || !is_condition_code(copy.operands[1]))
      return false;
    const Location to = locations_.of(copy.operands[0]);
    return !to.is_per_lane &&
           (to.bits == 64 || (to.bits == 32 && locations_.machine().copies_condition_as_mask(function_)));
  }

  // Each lane gets back the condition that it saved.
  bool restores_condition() {
    if (!is_condition_code(operand(0))) return false;
    const ClassId from = operand(1).is_virtual() ? function_.kind(operand(1).reg).reg_class : kNoClass;
    if (from != kNoClass && function_.description().classes[from].bits == 1) return true;
    const Instr* copy = &instr_;
    for (int depth = 0; depth < kMostCopies && copy->explicit_count == 2 && copy->operands[1].is_virtual();
         ++depth) {
      copy = function_.only_def(copy->operands[1].reg);
      if (copy == nullptr || !copy->is(Common::kCopy)) return false;
      if (saves_condition_as_mask(*copy)) return true;
    }
    return false;
  }

  Location at(int index) {
    if (index == 0 && !operand(0).is_reg()) throw Undecided(fmt::format("{} lacks a result", instr_.opcode));
    return locations_.of(operand(index));
  }

  void copy(const Location& to, const Location& from) { add_copy(to, from, Move::kCopy, moves_); }

  Location subregister(const Location& whole, int index) const {
    const Table<SubRegInfo>& subregs = function_.description().subregs;
    const uint64_t id = operand(index).is_imm() ? operand(index).value : operand(index).subreg;
    if (id >= subregs.size()) throw Undecided("a subregister index is not known");
    return within(whole, subregs[id].offset, subregs[id].bits);
  }

  void sequence() {
    for (int i = 1; i < instr_.explicit_count; i += 2) copy(subregister(at(0), i + 1), at(i));
  }

  void shuffle() {
    const std::vector<int> mask = shuffle_mask(function_, operand(3));
    if (mask.empty()) throw Undecided("a shuffle has no mask");
    const int64_t bits = at(0).typed_bits / mask.size(), first_bits = at(1).typed_bits;
    for (size_t i = 0; i < mask.size(); ++i) {
      const Location to = within(at(0), i * bits, bits);
      const int64_t from = mask[i] * bits;
      if (from < 0) {
        add_undefined(to, moves_);
      } else {
        copy(to, from < first_bits ? within(at(1), from, bits) : within(at(2), from - first_bits, bits));
      }
    }
  }

  // A tuple copied to one that starts inside it is copied from the top down.
  void order_overlapping() {
    if (moves_.empty() || !moves_[0].to.is_physical || !moves_[0].from.is_physical) return;
    const CellId first = locations_.cell(moves_[0].to, 0);
    if (std::ranges::any_of(moves_,
                            [&](const Move& move) { return locations_.cell(move.from, 0) == first; })) {
      std::ranges::reverse(moves_);
    }
  }

  const Instr& instr_;
  const Function& function_;
  Locations& locations_;
  std::vector<Move>& moves_;
};

}  // namespace

void add_copy(const Location& to, const Location& from, Move::Kind kind, std::vector<Move>& moves) {
  const bool is_condition_code = from.is_physical && from.bits == 1;
  const bool is_truth_value = !from.is_lane_mask && (from.typed_bits == 1 || from.is_per_lane);
  // As in llc, which after allocation makes the number 1 of a condition code.
  const bool may_be_wide_mask = to.bits == 64 && !to.is_per_lane && !to.is_physical;
  if (from.kind != Location::kCells) {
    add_bits(Move::kConstant, to, from, to.bits, moves);
  } else if (is_truth_value && (to.is_lane_mask || (is_condition_code && may_be_wide_mask))) {
    moves.push_back({Move::kSpread, to, from});
  } else if (from.is_lane_mask && !to.is_lane_mask && !to.is_physical && to.typed_bits == 1) {
    moves.push_back({Move::kPick, to, from});
  } else if (is_condition_code || (to.is_physical && to.bits == 1)) {
    moves.push_back({Move::kNonZero, to, from});
  } else {
    const unsigned bits = std::min(to.bits, from.is_lane_mask ? from.bits : from.typed_bits);
    add_bits(to.is_physical && !to.is_per_lane ? Move::kFirstLane : kind, to, from, bits, moves);
    if (bits < to.bits) add_undefined(Locations::part(to, bits, to.bits - bits), moves);
  }
}

bool decode_moves(const Instr& instr, const Function& function, Locations& locations,
                  std::vector<Move>& moves) {
  return Decoder(instr, function, locations, moves).decode();
}

}  // namespace remir
