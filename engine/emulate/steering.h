#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "engine/emulate/changes.h"

namespace remir {

// Overrules the compares that decide the path, to reach what no input has and to end loops early. The source
// chooses which outcomes to flip, and the other version flips the same ones. So the two still take different
// paths if they compute different outcomes; but no input may lead along the path that they take.
class Steering {
 public:
  // Gives a site to each decision that both versions have.
  Steering(DecodedFunction& source, DecodedFunction& rewritten);

  size_t site_count() const { return sites_.size(); }
  // The next run chooses a path. Those after `keep_path` follow it.
  void choose_path(uint64_t seed, const Changes& changes);
  void keep_path() { is_choosing_ = false; }
  // Whether the path took an outcome that no earlier one had.
  bool is_path_new() const { return is_path_new_; }
  // The lanes in which to flip the outcome, when the run comes to the site after `time` earlier visits.
  LaneMask flips(uint32_t site, size_t time, LaneMask holds, LaneMask active);

 private:
  static constexpr uint32_t kFar = UINT32_MAX;

  struct Choice {
    uint32_t site;
    bool outcome;

    bool operator==(const Choice&) const = default;
  };
  struct Outcome {
    bool is_tried = false;
    uint32_t distance = kFar;  // in decisions, to one that is worth trying
    uint32_t times = 0;        // on this path
  };
  struct Site {
    const Block* block;
    std::array<Outcome, 2> outcomes;
    std::vector<Choice> arrivals;  // the decisions that have come just before
    std::vector<LaneMask> flips;   // on this path
  };

  void measure_distances(const Changes& changes, bool retries);
  bool choose(const Site& site, bool natural);

  std::vector<Site> sites_;
  bool is_choosing_ = false;
  bool is_path_new_ = false;
  uint64_t idle_paths_ = 0, random_ = 0;
  std::optional<Choice> last_choice_;
};

}  // namespace remir
