#pragma once

#include <map>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "engine/match/pass.h"

namespace remir {

class ExternAnalysis;
class Meanings;

using ExternFactory = std::unique_ptr<ExternAnalysis> (*)(Function& function);

// All that a program has built in. What its names and passes view outlives it.
struct Registry {
  // Of two passes with one name, the first stays.
  void add(const Pass& pass) { passes.emplace(pass.name, pass); }
  // Supplies the `extern` of that name. Throws InputError if another analysis does.
  void add_extern(std::string_view name, ExternFactory factory);

  // Null if there is none.
  const Pass* find_pass(std::string_view name) const;
  // Throws InputError, with a suggestion.
  const Pass& pass(std::string_view name) const;
  std::vector<std::string_view> pass_names() const;

  std::span<const Target* const> targets;
  // What the function's opcodes compute. The engine cannot read that language by itself.
  const Meanings& (*meanings_of)(const Function& function) = nullptr;
  std::map<std::string_view, Pass> passes;
  std::map<std::string_view, ExternFactory> externs;
  std::vector<ShippedFile> files;
};

}  // namespace remir
