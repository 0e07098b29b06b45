#include "passes/r600/schedule/clauses.h"

#include <algorithm>
#include <array>
#include <compare>

#include "engine/base/diagnostic.h"

namespace remir::r600 {
namespace {

// How far back a place is looked for, which keeps the time linear.
constexpr int kClauseReach = 8;
constexpr int kGroupReach = 32;

struct Position {
  int clause = -1;
  int step = 0;
  auto operator<=>(const Position&) const = default;
};

// The windows with those that the packet needs, or nothing if that makes more than two.
std::optional<std::vector<Window>> with_windows_of(const Packet& packet, std::vector<Window> windows) {
  for (const std::vector<Instr*>& group : packet.groups) {
    for (const Instr* instr : group) {
      for (const SourceLayout& source : layout_of(*instr).sources) {
        if (instr->operands[source.value].reg != special().constant) continue;
        const Window window =
            Window::around(*BufferConstant::selected_by(instr->operands[source.selector].value));
        if (std::ranges::find(windows, window) == windows.end()) windows.push_back(window);
      }
    }
  }
  return windows.size() <= 2 ? std::optional(std::move(windows)) : std::nullopt;
}

class ClauseFormer {
 public:
  explicit ClauseFormer(const Function& function)
      : function_(function), has_trans_slot_(function.subtarget().has("has_trans_slot")) {}

  std::vector<Clause> run(std::span<const Packet> packets) {
    for (const Packet& packet : packets) {
      const Position at = place(packet);
      for (const int resource : packet.reads) last_read_[resource] = std::max(last_read_[resource], at);
      for (const int resource : packet.writes) last_write_[resource] = at;
    }
    return std::move(clauses_);
  }

 private:
  // A group reads before it writes, so it may hold a register's last reader and its next writer. Fetches of
  // one clause overlap in time, so none may use another's result.
  Position earliest(const Packet& packet) const {
    Position from{0, 0};
    const auto follow = [&](Position write) {
      const bool is_fetch = packet.kind == ClauseKind::kFetch;
      from =
          std::max(from, is_fetch ? Position{write.clause + 1, 0} : Position{write.clause, write.step + 1});
    };
    for (const int resource : packet.reads) follow(last_write_[resource]);
    for (const int resource : packet.writes) {
      follow(last_write_[resource]);
      from = std::max(from, last_read_[resource]);
    }
    return from;
  }

  // Gives the position of the packet's last part.
  Position place(const Packet& packet) {
    const int count = static_cast<int>(clauses_.size());
    if (packet.kind != ClauseKind::kControl) {
      const Position from = std::max(earliest(packet), Position{count - kClauseReach, 0});
      for (int clause = from.clause; clause < count; ++clause) {
        if (const auto step = add(packet, clauses_[clause], clause == from.clause ? from.step : 0)) {
          return {clause, *step};
        }
      }
    }
    const auto step = add(packet, clauses_.emplace_back(Clause{.kind = packet.kind}), 0);
    if (!step) {
      throw InputError(
          function_.file(), packet.front().source,
          "this needs more slots, literals, constants or read ports than a group or a clause has");
    }
    return {count, *step};
  }

  std::optional<int> add(const Packet& packet, Clause& clause, int first_step) const {
    if (clause.kind != packet.kind || clause.is_ended) return std::nullopt;
    if (packet.kind != ClauseKind::kAlu) {
      if (clause.instrs.size() == kMaxFetches) return std::nullopt;
      clause.instrs.push_back(&packet.front());
      return 0;
    }
    auto windows = with_windows_of(packet, clause.windows);
    if (!windows) return std::nullopt;
    auto step = join_group(packet, clause, first_step);
    if (!step) step = append_groups(packet, clause);
    if (step) clause.windows = std::move(*windows);
    return step;
  }

  static std::optional<int> join_group(const Packet& packet, Clause& clause, int first_step) {
    if (!packet.shares_groups || packet.groups.size() != 1) return std::nullopt;
    const int count = static_cast<int>(clause.steps.size());
    for (int step = std::max(first_step, count - kGroupReach); step < count; ++step) {
      Group& group = clause.steps[step].group;
      if (!clause.steps[step].is_shared || !group.may_take(packet.front())) continue;
      Group larger = group;
      if (!larger.add(packet.groups[0]) || clause.words + larger.size() - group.size() > kMaxAluClauseWords)
        continue;
      clause.words += larger.size() - group.size();
      group = std::move(larger);
      return step;
    }
    return std::nullopt;
  }

  std::optional<int> append_groups(const Packet& packet, Clause& clause) const {
    std::vector<Clause::Step> steps;
    int words = clause.words;
    for (const std::vector<Instr*>& members : packet.groups) {
      Group group(has_trans_slot_);
      if (!group.add(members)) return std::nullopt;
      words += group.size();
      if (words > kMaxAluClauseWords) return std::nullopt;
      steps.push_back({std::move(group), packet.shares_groups});
    }
    clause.steps.insert(clause.steps.end(), steps.begin(), steps.end());
    clause.words = words;
    clause.is_ended = packet.ends_clause;
    return static_cast<int>(clause.steps.size()) - 1;
  }

  const Function& function_;
  bool has_trans_slot_;
  std::vector<Clause> clauses_;
  std::array<Position, kResourceCount> last_read_, last_write_;
};

}  // namespace

std::vector<Clause> form_clauses(const Function& function, std::span<const Packet> packets) {
  return ClauseFormer(function).run(packets);
}

}  // namespace remir::r600
