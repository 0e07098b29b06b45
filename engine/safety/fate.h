#pragma once

#include "engine/match/match.h"

// What becomes of a matched line if the placed drafts are committed.
namespace remir {

// Fills Match::gone. Whether the rewrite has several roots: a peer, or a result of another line than the
// last.
bool settle_fates(Match& m);
inline bool goes(const Match& m, const Instr& instr) { return std::ranges::count(m.gone, &instr) != 0; }
// Whether it is an edit that leaves the operation and its explicit operands as they are.
bool keeps_values(const Draft& draft);

// The draft that edits it, or null.
const Draft* edit_of(const Match& m, const Instr& instr);
// Whether a draft reads what `producer` puts in `reg`.
bool drafts_read(Match& m, const Instr& producer, Reg reg);
// Whether only the root and producers that will be erased use that result.
bool serves_only_root(Match& m, const Instr& producer, Reg reg);
// Whether nothing will need it. If so it joins Match::doomed.
bool doom(Match& m, Instr& producer);

}  // namespace remir
