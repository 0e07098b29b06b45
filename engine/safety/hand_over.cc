#include "engine/safety/hand_over.h"

#include <algorithm>
#include <iterator>
#include <ranges>
#include <vector>

#include "engine/mir/instr_references.h"

namespace remir {
namespace {

// A symbol before the root goes to the first new line, and one after it to the last.
void share_annotations(Match& m) {
  const Annotations old(m.function, m.root->annotations);
  std::vector<Draft*> drafts;
  std::ranges::copy_if(m.placed, std::back_inserter(drafts),
                       [&](const Draft* draft) { return &m.place_of(*draft) == m.root; });
  const Draft* heir = heir_of_root(m);
  const bool stays = heir != nullptr && heir->is_unchanged();
  for (Draft* draft : drafts) {
    Annotations own = old;
    if (draft != (stays ? heir : drafts.front())) own.symbol_before = {};
    if (draft != (stays ? heir : drafts.back())) own.symbol_after = {};
    if (draft != heir && (stays || !draft->instr.is(kMayLoad | kMayStore | kCall))) own.others = {};
    draft->instr.annotations = own.joined(m.function);
  }
}

// A debug reference names an operand by its place, so the number stays only where all those places do.
void pass_on_debug_number(Match& m) {
  struct Successor {
    size_t old_index;
    Draft* draft;
    size_t index;
  };
  const Instr& root = *m.root;
  std::vector<Successor> successors;
  bool has_lost_one = false;
  for (size_t old = 0; old < root.operands.size(); ++old) {
    const Operand& result = root.operands[old];
    if (!result.is_def()) continue;
    const auto is_it = [&](const Operand& operand) { return operand.is_def() && operand.same_value(result); };
    const auto last_first = std::views::reverse(m.placed);
    const auto writer = std::ranges::find_if(
        last_first, [&](const Draft* draft) { return std::ranges::any_of(draft->operands, is_it); });
    has_lost_one |= writer == last_first.end() && !result.has(Operand::kDead);
    if (writer == last_first.end()) continue;
    const std::vector<Operand>& operands = (*writer)->operands;
    successors.push_back(
        {old, *writer, static_cast<size_t>(std::ranges::find_if(operands, is_it) - operands.begin())});
  }
  Draft* keeper = successors.empty() ? heir_of_root(m) : successors[0].draft;
  const auto keeps_place = [&](const Successor& each) {
    return each.draft == keeper && each.index == each.old_index;
  };
  if (keeper != nullptr && !has_lost_one && std::ranges::all_of(successors, keeps_place)) {
    keeper->instr.debug_number = root.debug_number;
    return;
  }
  for (const Successor& each : successors) {
    NameId& number = each.draft->instr.debug_number;
    if (number == 0) number = new_debug_number(m.function);
    substitute_debug_value(m.function, {root.debug_number, each.old_index}, {number, each.index});
  }
}

}  // namespace

Draft* heir_of_root(const Match& m) {
  const Instr& root = *m.root;
  const auto gives_first_result = [&](const Draft& draft) {
    return root.results != 0 && draft.instr.results != 0 && draft.operands[0].same_value(root.operands[0]);
  };
  Draft* found = nullptr;
  for (Draft* draft : m.placed) {
    if (&m.place_of(*draft) != &root || (root.is(kPhi) && !draft->instr.is(kPhi))) continue;
    if (draft->edited != nullptr) return draft;
    if (found == nullptr || !gives_first_result(*found)) found = draft;
  }
  return found;
}

void hand_over(Match& m) {
  for (Draft* draft : m.placed) {
    const Instr& place = m.place_of(*draft);
    draft->instr.source = place.source;
    draft->instr.debug_location = place.debug_location;
    draft->instr.annotations = &place == m.root ? 0 : place.annotations;
    draft->instr.debug_number = {};
  }
  if (m.root->annotations != 0) share_annotations(m);
  if (m.root->debug_number != 0) pass_on_debug_number(m);
}

}  // namespace remir
