#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "targets/gcn/cost/cost.h"
#include "tools/remir/io/json.h"

namespace remir {

struct FunctionCost {
  std::string file;  // its name below the folder that was given; empty for a single file
  std::string name;
  gcn::Cost cost;

  std::string label() const { return file.empty() ? name : file + ": " + name; }
};

struct Figure {
  std::string_view key, heading;
  int64_t (*of)(const gcn::Cost& cost);
  bool is_better_higher = false;
};

inline constexpr std::array<Figure, 7> kFigures{{
    {"instructions", "instructions", [](const gcn::Cost& cost) { return cost.work.instructions; }},
    {"bytes", "bytes", [](const gcn::Cost& cost) { return cost.work.bytes; }},
    {"vgprs", "VGPRs", [](const gcn::Cost& cost) { return cost.vgprs; }},
    {"agprs", "AGPRs", [](const gcn::Cost& cost) { return cost.agprs; }},
    {"sgprs", "SGPRs", [](const gcn::Cost& cost) { return cost.sgprs; }},
    {"occupancy", "occupancy", [](const gcn::Cost& cost) { return cost.occupancy; }, true},
    {"cycles", "cycles", [](const gcn::Cost& cost) { return cost.work.cycles; }},
}};

// Sums, but the most registers and the lowest occupancy.
void add_to_total(const gcn::Cost& cost, gcn::Cost& total);
Json json_of(const gcn::Cost& cost);

// Columns of numbers, then one of text that may be long or coloured.
using Rows = std::vector<std::vector<std::string>>;
std::string table_text(const Rows& rows);
// Of up to 12 cells, for `value` out of `most`, padded to that width.
std::string bar(int64_t value, int64_t most);

inline constexpr size_t kRowsOnTerminal = 10;
inline constexpr std::string_view kEstimateNote = "~ marks an estimate: the code is not final\n";

}  // namespace remir
