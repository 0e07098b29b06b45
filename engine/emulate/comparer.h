#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/emulate/changes.h"
#include "engine/emulate/observation.h"

namespace remir {

// Runs two versions of a function on one input at a time.
class Comparer {
 public:
  struct Trial {
    enum Kind : uint8_t {
      kSame,
      kDifferent,
      kDiscarded,  // the source is not defined on the input
      kStrayed,    // the same, since it leaves a stack object; and the two differ
    };

    Kind kind = kSame;
    std::string text;  // the difference, or why the input is discarded
    Changes::Reached reached;
    bool stays_in_stack = true;
    uint64_t steps = 0;  // of the source
    uint64_t work = 0;   // of the source, as Wave counts it
  };

  enum Scope : uint8_t { kEverything, kOnlyComparands };

  Comparer(DecodedFunction& source, DecodedFunction& rewritten, const Changes& changes);

  // Throws Undecided.
  Trial compare(const Input& input, uint64_t max_steps, Steering* steering, Scope scope = kEverything);

  bool has_extension() const { return rewritten_.has_extension(); }

 private:
  // A spot at which the two runs differ, and how far the source's own variants go there.
  struct Mismatch {
    Spot spot;
    Word expected;
    std::optional<Word> actual;
    uint32_t open_bits = 0;
    uint32_t spread = 0;

    uint32_t differing_bits() const;
  };

  Frame frame_of(const Function& function, const Function& other) const;
  std::vector<Mismatch> find_mismatches() const;
  bool is_excused(Mismatch& mismatch) const;
  bool regroups_accesses() const;
  bool leaves_spread_stack(const Input& input, const RunOptions& options);
  std::string describe(const Mismatch& mismatch) const;

  const Changes& changes_;
  Wave source_, rewritten_;
  Frame source_frame_, rewritten_frame_, spread_frame_;
};

}  // namespace remir
