#pragma once

#include <string>

#include "engine/mir/snippet.h"
#include "tools/remir/mine/draft.h"

namespace remir::mine {

// A tree as a small function, for a test.
struct Example {
  explicit Example(const Tree& tree, const Variation& variation = {});

  // What follows a test's name.
  std::string machine_text() const;

  SnippetOptions options;
  std::string given;
};

}  // namespace remir::mine
