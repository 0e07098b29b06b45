// Waits and distances depend on all that a rewrite erases, so they are checked once it is made.
#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "engine/analysis/timing.h"
#include "engine/safety/apply.h"
#include "engine/safety/safety.h"

namespace remir {
namespace {

using Place = Timing::Place;
using Role = TimingModel::Role;

// The net effect of a rewrite on the instructions.
class Edits final : public FunctionObserver {
 public:
  explicit Edits(Match& m) {
    m.function.add_observer(*this);
    apply_rewrite(m);
    m.function.remove_observer(*this);
  }

  void inserted(Instr& instr) override { added.push_back(&instr); }
  void erasing(Instr& instr) override {
    left_.emplace(&instr, Place{instr.block, instr.next});
    if (std::erase(added, &instr) == 0) erased.push_back(&instr);
  }
  // Where it stands, or stood.
  Place place_of(const Instr& instr) const {
    Place place{instr.block, &instr};
    while (place.next != nullptr && place.next->block == nullptr) place = left_.at(place.next);
    return place;
  }

  std::vector<const Instr*> added, erased;

 private:
  std::unordered_map<const Instr*, Place> left_;
};

struct Refusal {
  std::string_view label;
  std::string reason;
};

// One that is fewer than the longest distance away, on some path in one direction.
const Instr* unknown_near(const TimingModel& model, Place place, bool looks_back) {
  struct Walk {
    const Block* block;
    const Instr* instr;
    int left;
  };
  const Instr* previous = place.next != nullptr ? place.next->previous : place.block->last;
  std::vector<Walk> walks{{place.block, looks_back ? previous : place.next, model.longest_distance()}};
  std::set<std::pair<const Block*, int>> seen;
  while (!walks.empty()) {
    auto [block, instr, left] = walks.back();
    walks.pop_back();
    for (; instr != nullptr && left > 0; instr = looks_back ? instr->previous : instr->next) {
      if (model.role_of(*instr) == Role::kUnknown) return instr;
      left -= model.states_of(*instr);
    }
    if (left <= 0) continue;
    for (const Block* other : looks_back ? block->predecessors : block->successors) {
      if (seen.emplace(other, left).second)
        walks.push_back({other, looks_back ? other->last : other->first, left});
    }
  }
  return nullptr;
}

class TimingCheck {
 public:
  TimingCheck(Match& m, Timing& timing)
      : m_(m), timing_(timing), model_(timing.model()), is_unfinished_(timing.is_unfinished()), edits_(m) {}

  std::optional<Refusal> run() {
    std::vector<Place> places;
    std::vector<std::pair<const Instr*, PendingList>> waits;
    for (const Instr* instr : edits_.erased) {
      places.push_back(edits_.place_of(*instr));
      if (model_.role_of(*instr) == Role::kWait) waits.emplace_back(instr, timing_.after(*instr));
    }
    for (const Instr* instr : edits_.added) places.push_back(edits_.place_of(*instr));
    std::vector<const Block*> entered(m_.lost_edges.begin(), m_.lost_edges.end());
    for (const Match::NewEdge& edge : m_.new_edges) entered.push_back(edge.to);
    const std::optional<Timing::Loss> loss = timing_.follow(edits_.erased, places, entered);
    if (is_lowering()) return std::nullopt;
    const bool only_fills = edits_.erased.empty() &&
                            std::ranges::all_of(edits_.added, [&](const Instr* i) { return is_filler(i); });
    if (loss && !(only_fills && loss->lapse.is_doubtful)) return refusal_for(*loss);
    for (const auto& [wait, after] : waits) {
      if (auto refusal = check_was_idle(*wait, after)) return refusal;
    }
    return timing_.has_unknown() ? check_unknown_neighbours() : std::nullopt;
  }

 private:
  bool is_filler(const Instr* instr) const {
    return model_.role_of(*instr) == Role::kWait || model_.role_of(*instr) == Role::kPadding;
  }

  // That comes before waits and distances are seen to.
  bool is_lowering() const {
    if (is_unfinished_ && edits_.erased.empty()) return true;
    return model_.role_of(*m_.root) == Role::kUnlowered && m_.gone.empty() &&
           std::ranges::all_of(m_.placed,
                               [&](const Draft* draft) { return &m_.place_of(*draft) == m_.root; });
  }

  std::string named(const Instr& instr) const {
    return m_.is_explaining ? fmt::format("{} at {}", instr.opcode, m_.rewriter.line_of(instr)) : "";
  }
  std::string named(const Pending& pending) const {
    const std::string_view what = model_.describe(pending.kind);
    return pending.cause == nullptr ? std::string(what) : fmt::format("{} ({})", what, named(*pending.cause));
  }

  Refusal refusal_for(const Timing::Loss& loss) const {
    const bool needs_wait = model_.needs_wait(loss.lapse.pending.kind);
    return {needs_wait ? "wait" : "hazard",
            fmt::format("{} {} {} {}", named(*loss.instr), loss.lapse.is_doubtful ? "might" : "would",
                        needs_wait ? "lack its wait for" : "come too soon after", named(loss.lapse.pending))};
  }

  // A wait may order memory, which no register shows.
  std::optional<Refusal> check_was_idle(const Instr& wait, const PendingList& after) const {
    for (const Pending& pending : timing_.at(edits_.place_of(wait))) {
      if (model_.needs_wait(pending.kind) && std::ranges::count(after, pending.key(), &Pending::key) == 0)
        return Refusal{"wait", fmt::format("{} waits for {}", named(wait), named(pending))};
    }
    return std::nullopt;
  }

  // Another encoding, or other flags, make no difference to a neighbour.
  bool has_twin_in(const Instr& instr, const std::vector<const Instr*>& others) const {
    const auto registers_of = [](const Instr& each) {
      std::set<std::pair<uint32_t, bool>> registers;
      for (const Operand& operand : each.operands) {
        if (operand.is_reg()) registers.emplace(operand.reg.id, operand.is_def());
      }
      return registers;
    };
    return std::ranges::any_of(others, [&](const Instr* other) {
      return other->source.data() == instr.source.data() &&
             model_.states_of(*other) == model_.states_of(instr) &&
             registers_of(*other) == registers_of(instr);
    });
  }

  std::optional<Refusal> check_unknown_neighbours() const {
    for (const bool is_added : {false, true}) {
      for (const Instr* instr : is_added ? edits_.added : edits_.erased) {
        if (model_.states_of(*instr) == 0 || (is_added && is_filler(instr)) ||
            has_twin_in(*instr, is_added ? edits_.erased : edits_.added))
          continue;
        const Place place = edits_.place_of(*instr);
        const Instr* unknown = unknown_near(model_, place, true);
        if (unknown == nullptr) unknown = unknown_near(model_, place, false);
        if (unknown == nullptr) continue;
        return Refusal{"hazard", fmt::format("{} is close to {}, whose hazards are not known", named(*instr),
                                             named(*unknown))};
      }
    }
    return std::nullopt;
  }

  Match& m_;
  Timing& timing_;
  const TimingModel& model_;
  bool is_unfinished_;
  Edits edits_;
};

}  // namespace

bool apply_if_timing_is_kept(Match& m) {
  Timing* timing = m.rewriter.timing();
  if (timing == nullptr) return apply_rewrite(m), true;
  const Function::Checkpoint before = m.function.checkpoint();
  std::optional<Refusal> refusal = TimingCheck(m, *timing).run();
  if (!refusal) return timing->keep(), true;
  m.rewriter.roll_back(before);
  timing->take_back();
  return m.refuse(refusal->label, [&] { return std::move(refusal->reason); });
}

}  // namespace remir
