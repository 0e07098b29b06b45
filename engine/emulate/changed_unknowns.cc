#include "engine/emulate/changed_unknowns.h"

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "engine/emulate/unknown.h"

namespace remir {
namespace {

template <class Wanted>
std::vector<Op*> ops_where(DecodedFunction& program, Wanted is_wanted) {
  std::vector<Op*> ops;
  for (BlockCode& block : program.blocks()) {
    for (Op& op : block.ops) {
      if (op.instr != nullptr && op.kind != Op::kOnEntry && is_wanted(op)) ops.push_back(&op);
    }
  }
  return ops;
}

// How many more of each shape the rewritten version has.
std::unordered_map<uint64_t, int64_t> gains(DecodedFunction& source, DecodedFunction& rewritten) {
  std::unordered_map<uint64_t, int64_t> gains;
  for (DecodedFunction* program : {&source, &rewritten}) {
    for (const Op* op : ops_where(*program, [](const Op& op) { return op.change == Op::kRewritten; }))
      gains[shape_of(*program, *op->instr)] += program == &source ? -1 : 1;
  }
  return gains;
}

}  // namespace

std::optional<std::string> find_new_unknown(DecodedFunction& source, DecodedFunction& rewritten,
                                            bool has_extension) {
  const std::vector<Op*> made = ops_where(rewritten, [&](Op& op) {
    if (op.change != Op::kRewritten) return false;
    if (has_extension) return op.unknown != nullptr;
    if (op.kind == Op::kMeaning && op.bound.empty()) rewritten.bind(op, 0, false);
    return !op.cause.empty();
  });
  if (made.empty()) return std::nullopt;
  std::unordered_map<uint64_t, int64_t> gained = gains(source, rewritten);
  const auto is_new = [&](const Op* op) { return gained[shape_of(rewritten, *op->instr)] > 0; };
  const auto found = std::ranges::find_if(made, is_new);
  return found == made.end() ? std::nullopt : std::optional((*found)->cause);
}

std::optional<std::string> find_replaced_unknown(DecodedFunction& source, DecodedFunction& rewritten) {
  const auto was_run = [](const Op& op) { return op.unknown != nullptr && op.change == Op::kRewritten; };
  std::unordered_map<uint64_t, int64_t> gained = gains(source, rewritten);
  const bool only_erases = std::ranges::none_of(gained, [](const auto& gain) { return gain.second > 0; });
  for (DecodedFunction* program : {&source, &rewritten}) {
    for (const Op* op : ops_where(*program, was_run)) {
      // An effect that goes with nothing in its stead is missing, whatever it means.
      const bool is_missing = only_erases && (op->unknown->stores || op->unknown->has_side_effects);
      if (gained[op->unknown->shape] != 0 && !is_missing) return op->cause;
    }
  }
  return std::nullopt;
}

}  // namespace remir
