#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/emulate/wave.h"

namespace remir {

// At most 32 bits that can be seen from outside a function, named in a way that holds for its other versions.
struct Spot {
  enum Kind : uint8_t {
    kRegister,       // the cell `key`
    kOperand,        // word `key` of the return's operand `index`
    kMemory,         // the word at address `key` of `space`
    kMemoryBefore,   // the same, as those who come in at the end of phase `index` find it
    kVolatileLoads,  // how often it is loaded so
    kStrayStore,     // which of its bits were stored
    kCallArgument,   // of call `index`
    kCallCount,
    kEvent,  // whether the entry `key` of the trace happens `index` times
    kEventCount,
    kEffect,  // word `key` of the lane's effect `index`
    kEffectCount,
    kComparand,    // what the site `key` compares, the time `index`
    kActiveLanes,  // half `key` of the mask
  };

  Kind kind;
  bool is_per_lane = false;
  unsigned lane = 0;
  uint32_t index = 0;
  uint64_t key = 0;
  uint32_t mask = ~0U;  // the bits that count
  std::string_view space;
};

// What the run has left: returned registers, memory, calls and events. A function that does not return leaves
// every physical register that it wrote.
std::vector<Spot> results_of(const Wave& wave);

// Where two runs must agree: the results of `source`, and what `rewritten` has changed besides.
std::vector<Spot> spots_to_compare(const Wave& source, const Wave& rewritten);

// Empty if the run has no such thing.
std::optional<Word> observe(const Wave& wave, const Spot& spot);

// `$vgpr0`, `%5 word 1`, `global memory at 0x10`.
std::string spot_name(const Wave& wave, const Spot& spot);
// Lines that give the last run's input as one lane saw it: live-in registers, loaded memory and the mode.
std::string describe_input(const Wave& wave, unsigned lane);
// `0x3f800000`, `poison`.
std::string word_text(Word word, uint32_t mask = ~0U);

}  // namespace remir
