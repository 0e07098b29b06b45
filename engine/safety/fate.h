#pragma once

#include "engine/match/match.h"

// What becomes of a matched producer if the placed drafts are committed.
namespace remir {

// The draft that edits it, or null.
const Draft* edit_of(const Match& m, const Instr& instr);
// Whether a draft reads what `producer` puts in `reg`.
bool drafts_read(Match& m, const Instr& producer, Reg reg);
// Whether only the root and producers that will be erased use that result.
bool serves_only_root(Match& m, const Instr& producer, Reg reg);
// Whether nothing will need it. If so it joins Match::doomed.
bool doom(Match& m, Instr& producer);

}  // namespace remir
