#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "engine/expr/value.h"
#include "engine/mir/function.h"

namespace remir {

class Match;

// What answers an `extern` of the rules. One is made for each step and function, on its first call. It
// changes nothing: work that does is a Pass of its own, which an earlier step runs.
class ExternAnalysis {
 public:
  virtual ~ExternAnalysis() = default;
  // Match::bound and Match::instr open handles, and Match::keep makes one.
  virtual Value call(Match& match, std::span<const Value> arguments) = 0;
};

using ExternFactory = std::unique_ptr<ExternAnalysis> (*)(Function& function);

// Null if there is none.
ExternFactory find_extern(std::string_view name);

// A global of this type supplies the `extern` of that name.
struct ExternRegistration {
  ExternRegistration(std::string_view name, ExternFactory factory);
};

}  // namespace remir
