#include "tools/remir/mine/census.h"

#include <algorithm>
#include <optional>

#include "dsl/authoring/suite/miss.h"
#include "tools/remir/mine/gpu.h"
#include "tools/remir/mine/harvest.h"
#include "tools/remir/mine/rule_text.h"

namespace remir::mine {
namespace {

void add_to(Census::Sightings& sum, const Census::Sightings& more) {
  if (sum.count == 0) sum.first = more.first;
  sum.count += more.count;
}

// The trees that are equal as patterns, whatever their CPU, flags and banks.
struct Kin {
  const Shape* shape = nullptr;
  std::vector<std::optional<uint64_t>> constants;  // those that all have
  Census::Rank rank;
};

}  // namespace

void Census::add(Function& function, bool wants_known_bits) {
  harvest(function, wants_known_bits, [&](Tree tree, const Instr& root) {
    Sightings& sightings = shapes[std::move(tree.shape)][std::move(tree.numbers)];
    if (sightings.count++ == 0) sightings.first = {function.file().path(), line_of(function, root)};
  });
}

void Census::add(const Census& later) {
  for (const auto& [shape, variants] : later.shapes) {
    Variants& own = shapes[shape];
    for (const auto& [numbers, sightings] : variants) add_to(own[numbers], sightings);
  }
}

std::vector<Census::Rank> Census::ranking() const {
  std::map<std::string, Kin> kins;
  for (const auto& [shape, variants] : shapes) {
    if (shape.nodes.size() < 2) continue;
    Kin& kin = kins[search_pattern(shape, std::vector<std::optional<uint64_t>>(shape.constant_bits.size()))];
    for (const auto& [numbers, sightings] : variants) {
      if (kin.shape == nullptr) kin = {&shape, {numbers.constants.begin(), numbers.constants.end()}};
      for (size_t index = 0; index < kin.constants.size(); ++index) {
        if (kin.constants[index] != numbers.constants[index]) kin.constants[index].reset();
      }
      add_to(kin.rank.sightings, sightings);
      kin.rank.work.add(shape.gpu->price(shape.code(numbers.constants), shape.inputs),
                        static_cast<int64_t>(sightings.count));
    }
  }
  std::vector<Rank> ranks;
  for (auto& [name, kin] : kins) {
    kin.rank.pattern = search_pattern(*kin.shape, kin.constants);
    ranks.push_back(std::move(kin.rank));
  }
  std::ranges::sort(ranks, std::greater(), [](const Rank& rank) { return rank.work.bytes; });
  return ranks;
}

}  // namespace remir::mine
