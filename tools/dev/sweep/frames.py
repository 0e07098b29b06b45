"""gcn-eliminate-frame-index on what llc has before its own prologue pass."""

import re

import llc
import mir
from peers import partial_result
from stages import verify
from trial import Trial


def with_frame_index(text: str) -> set[str]:
    """Memory operands go on naming their objects."""
    return {name for name, function in mir.functions(text).items()
            if any(re.search(r"%(fixed-)?stack\.\d", line.partition(" :: ")[0]) for line in mir.instructions(function))}


def check_elimination(trial: Trial) -> None:
    """No frame index is left but beside dynamic objects; llc verifies the result, and it runs as before."""
    dump = trial.dump()
    dynamic = {name for name, function in mir.functions(dump).items() if "variable-sized" in function}
    result = partial_result(trial, dump)
    before, left = with_frame_index(dump) - dynamic, with_frame_index(result) - dynamic
    trial.row.update({"with frame indices": len(before), "left": len(left)})
    if left:
        trial.find("frame indices are left", " ".join(sorted(left)), result)
    changed = mir.changed(dump, result)
    if not changed:
        return
    verify(trial, trial.args.passes, dump, result)
    complaint = llc.complaint(mir.only(result, changed), trial.target)
    if complaint is not None and llc.complaint(mir.only(dump, changed), trial.target) is None:
        trial.find("llc's verifier rejects the output", complaint, result)
