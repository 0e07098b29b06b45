"""gcn-move-to-valu in the place of llc's si-fix-sgpr-copies."""

import re

import mir
from peers import sizes
from trial import Trial

LLC_PASS = "si-fix-sgpr-copies"


def refusals(dump: str, messages: str) -> dict[str, str]:
    """The first reason for each function in which a set was taken back."""
    starts = [(dump.count("\n", 0, found.start()) + 1, mir.name_of(found)) for found in mir.FUNCTION.finditer(dump)]
    reasons: dict[str, str] = {}
    for line, reason in re.findall(r":(\d+):\d+: error: (?:the rewrite at line \d+ was taken back: )?(.*)", messages):
        name = max((start for start in starts if start[0] <= int(line)), default=(0, ""))[1]
        reasons.setdefault(name, re.sub(r"%\d+", "%N", reason)[:150])
    return reasons


def check_moving(trial: Trial) -> None:
    """Run gcn-move-to-valu with --verify; llc verifies and compiles the functions that it does not refuse."""
    dump = trial.dump()
    done = trial.remir(dump, "rewrite", "--passes", trial.args.passes, "--verify")
    refused = refusals(dump, done.stderr)
    unverified = dict(re.findall(r"'(.*)' (behaves differently|is undecided)", done.stderr))
    finished = mir.functions(dump).keys() - refused.keys() - unverified.keys()
    trial.report.notes.update(refused.values())
    trial.row.update({"functions": len(mir.functions(dump)), "changed": len(mir.changed(dump, done.stdout)),
                      "refused": len(refused), "undecided": list(unverified.values()).count("is undecided")})
    if "behaves differently" in unverified.values():
        trial.find("--verify finds a difference", done.stderr[done.stderr.index("behaves differently"):], done.stdout)
    go_on = "-verify-machineinstrs", "-filetype=obj"
    if not trial.args.bytes:
        trial.llc(mir.only(done.stdout, finished), f"-start-after={LLC_PASS}", *go_on)
        return
    theirs = sizes(trial, trial.peer(mir.only(dump, finished), f"-start-before={LLC_PASS}", *go_on))
    ours = sizes(trial, trial.llc(mir.only(done.stdout, finished), f"-start-after={LLC_PASS}", *go_on))
    trial.count("bytes", *(sum(side.get(name, 0) for name in finished) for side in (ours, theirs)))
