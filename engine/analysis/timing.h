#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "engine/mir/function.h"
#include "engine/mir/timing_model.h"

namespace remir {

// The waits and distances that each instruction of an allocated function lacks, on any path to it.
class Timing {
 public:
  // Null if the target has no model.
  static std::unique_ptr<Timing> of(const Function& function);
  Timing(const Function& function, std::unique_ptr<TimingModel> model);

  const TimingModel& model() const { return *model_; }
  // False once the function has changed without `follow`.
  bool is_current() const { return checkpoint_ == function_.checkpoint(); }
  // Whether a later pass has yet to lower something, and will then see to the waits and distances.
  bool is_unfinished() const { return unlowered_ != 0; }
  bool has_unknown() const { return unknown_ != 0; }
  std::span<const Lapse> lapses_of(const Instr& instr) const { return records_.at(&instr).lapses; }
  const PendingList& after(const Instr& instr) const { return records_.at(&instr).after; }
  // Lapses of one sort may stand in for each other.
  using Sort = std::pair<uint8_t, uint64_t>;
  Sort sort_of(const Lapse& lapse) const;

  // Before `next`, or at the end of the block.
  struct Place {
    const Block* block;
    const Instr* next;
  };
  const PendingList& at(Place place) const;

  struct Loss {
    const Instr* instr;
    Lapse lapse;
  };
  // Takes in a change, in time by how far its effects reach. `erased` are the instructions that were there
  // before it, and `places` where they were and where new ones are; `entered` have other predecessors.
  // Returns a lapse of a sort that has grown.
  std::optional<Loss> follow(std::span<const Instr* const> erased, std::span<const Place> places,
                             std::span<const Block* const> entered);
  // One of these comes after each `follow`: the change stays, or it has been rolled back.
  void keep();
  void take_back();

 private:
  struct Record {
    PendingList after;
    std::vector<Lapse> lapses;
  };
  struct Ends {
    PendingList entry, exit;
  };
  struct Tally {
    int growth = 0;
    std::optional<Loss> witness;
  };
  // What is left to do in a block.
  struct Task {
    bool has_new_entry = false;
    std::vector<const Instr*> starts;
  };

  void settle();
  bool renew_entry(const Block& block);
  const Instr* run_from(const Instr& start);
  void set_record(const Instr& instr, std::optional<Record> record);
  void count_role(const Instr& instr, int step);
  void note_loss();

  const Function& function_;
  std::unique_ptr<TimingModel> model_;
  Function::Checkpoint checkpoint_;
  std::unordered_map<const Instr*, Record> records_;
  std::vector<Ends> ends_;  // by block
  int unlowered_ = 0, unknown_ = 0;

  // Of the change at hand.
  bool is_following_ = false;
  std::map<uint32_t, Task> tasks_;
  std::set<uint32_t> entered_;
  std::map<Sort, Tally> tallies_;
  std::optional<Loss> loss_;
  std::vector<std::pair<const Instr*, std::optional<Record>>> old_records_;
  std::vector<std::pair<uint32_t, Ends>> old_ends_;
};

}  // namespace remir
