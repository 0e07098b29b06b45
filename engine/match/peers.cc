#include "engine/match/peers.h"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <functional>

#include "engine/match/operands.h"
#include "engine/match/users.h"

namespace remir {
namespace {

uint64_t operand_hash(const Operand& operand) {
  size_t hash = operand.kind;
  boost::hash_combine(hash, operand.reg.id);
  boost::hash_combine(hash, operand.subreg);
  boost::hash_combine(hash, operand.value);
  return hash;
}

bool mentions(const Instr& instr, Reg reg) {
  return std::ranges::count(instr.operands, reg, &Operand::reg) != 0;
}

// Of the shared registers with one value, that with the fewest users, if they are few.
Reg rarest_register(const Rewriter& rewriter, const PeerQuery& query) {
  Reg rarest;
  size_t fewest = kMostPeers + 1;
  for (const Operand& operand : query.shared) {
    if (!operand.is_virtual() || !is_stable(rewriter, operand.reg)) continue;
    if (const size_t users = rewriter.function.user_count(operand.reg); users < fewest)
      fewest = users, rarest = operand.reg;
  }
  return rarest;
}

}  // namespace

OperandIndex::OperandIndex(Rewriter& rewriter) : rewriter_(rewriter) {
  for (const Block* block : rewriter.function.blocks()) {
    for (Instr* instr = block->first; instr != nullptr; instr = instr->next) inserted(*instr);
  }
  rewriter.function.add_observer(*this);
}

OperandIndex::~OperandIndex() { rewriter_.function.remove_observer(*this); }

uint64_t OperandIndex::hash_of(const Instr& instr) const {
  uint64_t sum = 0;
  for (int index = instr.results; index < instr.explicit_count; ++index)
    sum += operand_hash(read_operand(rewriter_, instr, index));
  return sum;
}

std::vector<Instr*> OperandIndex::above(const Instr& next, std::span<const Operand> operands) const {
  uint64_t sum = 0;
  for (const Operand& operand : operands) sum += operand_hash(operand);
  std::vector<Instr*> found;
  auto at = entries_.lower_bound(Key(sum, point_at(next)));
  for (; found.size() < kMostPeers && at != entries_.begin() && std::prev(at)->first == sum; --at)
    found.push_back(std::prev(at)->second);
  return found;
}

std::vector<Instr*> find_peers(Rewriter& rewriter, const Instr& next, const PeerQuery& query) {
  rewriter.has_looked_far = true;
  const auto suits = [&](const Instr* instr) {
    const auto has = [&](const Operand& operand) {
      return !operand.is_virtual() || mentions(*instr, operand.reg);
    };
    if (instr->info == nullptr || instr->is_debug ||
        (!query.opcodes.empty() && std::ranges::count(query.opcodes, instr->info) == 0) ||
        (!query.shares_all && !std::ranges::all_of(query.shared, has)))
      return false;
    return (instr->block == next.block || (rewriter.is_ssa() && is_pure(rewriter, *instr))) &&
           rewriter.precedes(*instr, next);
  };
  std::vector<Instr*> found;
  if (query.shares_all) {
    found = rewriter.operand_index().above(next, query.shared);
  } else if (const Reg rarest = rarest_register(rewriter, query); rarest != Reg{}) {
    found = rewriter.function.users(rarest);
    std::ranges::sort(found, std::greater(), [](const Instr* instr) { return point_at(*instr); });
  } else {
    int steps = 0;
    for (Instr* at = next.previous; at != nullptr && steps < kFarthestPeer && found.size() < kMostPeers;
         at = at->previous) {
      steps += at->is_debug ? 0 : 1;
      if (suits(at)) found.push_back(at);
    }
    return found;
  }
  std::erase_if(found, std::not_fn(suits));
  return found;
}

}  // namespace remir
