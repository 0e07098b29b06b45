#pragma once

#include <string>
#include <vector>

#include "engine/session/session.h"
#include "tools/remir/reduce/dump.h"

namespace remir::reduce {

// A function that the passes fail on, or that `--verify` finds them to change the behaviour of.
class PassFailure {
 public:
  // That of the shortest such function. Throws InputError if there is none.
  PassFailure(const Session& session, const Dump& dump);

  size_t function_index() const { return index_; }
  // Whether the same rule is at fault in the same function, or the error is the same but for its numbers.
  bool shows_in(const Dump& dump) const { return !messages_in(dump).empty(); }
  // What `rewrite --verify` says of it; nothing if it does not show.
  std::vector<Diagnostic> messages_in(const Dump& dump) const;

 private:
  const Session& session_;
  size_t index_ = 0;
  std::string function_, gist_;
};

}  // namespace remir::reduce
