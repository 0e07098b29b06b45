#pragma once

#include <string>
#include <utility>
#include <vector>

#include "engine/mir/function.h"

namespace remir {

// A part of a function that can stand as a test's `given`. A register that it reads and does not define
// becomes an IMPLICIT_DEF.
struct Excerpt {
  std::vector<const Instr*> instrs;  // in the function's order; if empty, the whole body with its blocks
  std::vector<std::string> header;   // top-level YAML entries
  std::vector<std::pair<std::string, std::string>> mode;
  bool reads_results = true;  // a FAKE_USE keeps the root's results alive

  std::string text(const Function& function, const Instr& root) const;
};

// Ever larger excerpts around `root`, of which the last is the whole function.
std::vector<Excerpt> excerpts_around(const Function& function, const Instr& root);

}  // namespace remir
