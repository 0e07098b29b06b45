#pragma once

#include <llvm/ADT/DenseMap.h>

#include <vector>

namespace remir::plugin {

// Stands in for LLVM's slot numbers, which take a walk over the whole module.
template <class Thing>
class Numbering {
 public:
  unsigned number_of(Thing thing) {
    const auto [found, is_new] = numbers_.try_emplace(thing, things_.size());
    if (is_new) things_.push_back(thing);
    return found->second;
  }
  // Null if there is none.
  Thing numbered(unsigned number) const { return number < things_.size() ? things_[number] : Thing(); }

 private:
  llvm::DenseMap<Thing, unsigned> numbers_;
  std::vector<Thing> things_;
};

}  // namespace remir::plugin
