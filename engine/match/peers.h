#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "engine/analysis/access_index.h"
#include "engine/match/rewriter.h"

// The search for a peer: a line of a pattern that no def-use edge joins to the later ones.
namespace remir {

inline constexpr size_t kMostPeers = 64;
inline constexpr int kFarthestPeer = 256;

struct PeerQuery {
  std::vector<const OpcodeInfo*> opcodes;  // empty for any
  std::vector<Operand> shared;             // operands that it must have
  bool shares_all = false;                 // and it reads no others
};

// What may be that line, the nearest first: instructions above `next` in its block, and in SSA pure ones in
// blocks that dominate it.
std::vector<Instr*> find_peers(Rewriter& rewriter, const Instr& next, const PeerQuery& query);

// The instructions by all the explicit operands that they read, in whatever order.
class OperandIndex final : public FunctionObserver {
 public:
  explicit OperandIndex(Rewriter& rewriter);
  ~OperandIndex() override;

  void inserted(Instr& instr) override { entries_.emplace(hash_of(instr), &instr); }
  void erasing(Instr& instr) override { entries_.erase(Entry(hash_of(instr), &instr)); }
  // Those above `next` in the text that may read just these, the nearest first.
  std::vector<Instr*> above(const Instr& next, std::span<const Operand> operands) const;

 private:
  using Entry = std::pair<uint64_t, Instr*>;
  using Key = std::pair<uint64_t, Point>;
  // Renumbering a block keeps the order of its instructions, so the set stays sorted.
  struct Earlier {
    using is_transparent = void;
    static Key key(const Key& key) { return key; }
    static Key key(const Entry& entry) { return {entry.first, point_at(*entry.second)}; }
    bool operator()(const auto& left, const auto& right) const { return key(left) < key(right); }
  };

  uint64_t hash_of(const Instr& instr) const;

  Rewriter& rewriter_;
  std::set<Entry, Earlier> entries_;
};

}  // namespace remir
