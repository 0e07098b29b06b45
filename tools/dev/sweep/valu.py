"""gcn-move-to-valu in the place of llc's si-fix-sgpr-copies."""

import re

import llc
import mir
from peers import sizes
from programs import Failure
from trial import Skipped, Trial

LLC_PASS = "si-fix-sgpr-copies"


def refusals(dump: str, messages: str) -> dict[str, str]:
    """The first reason for each function in which a set was taken back."""
    starts = [(dump.count("\n", 0, found.start()) + 1, mir.name_of(found)) for found in mir.FUNCTION.finditer(dump)]
    reasons: dict[str, str] = {}
    for line, reason in re.findall(r":(\d+):\d+: error: (?:the rewrite at line \d+ was taken back: )?(.*)", messages):
        name = max((start for start in starts if start[0] <= int(line)), default=(0, ""))[1]
        reasons.setdefault(name, re.sub(r"%\d+", "%N", re.sub(r"(BUFFER|IMAGE)_\w+", r"\1_*", reason))[:150])
    return reasons


def code_size(trial: Trial, text: str, names: set[str], side: str) -> int | Failure:
    """Of those functions, when llc goes on from before or after its pass."""
    try:
        image = trial.llc(mir.only(text, names), f"-start-{side}={LLC_PASS}", "-verify-machineinstrs", *llc.TO_OBJECT)
    except Failure as failure:
        return failure
    return sum(size for name, size in sizes(trial, image).items() if name in names)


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
    if trial.args.all and (refused or unverified):
        trial.find("not all functions are moved and verified", done.stderr, done.stdout)
    ours = code_size(trial, done.stdout, finished, "after")
    if isinstance(ours, Failure) or trial.args.bytes:
        theirs = code_size(trial, dump, finished, "before")
        if isinstance(theirs, Failure):
            raise Skipped("that llc does not compile from its own dump")
        if isinstance(ours, Failure):
            trial.find("llc does not compile it", str(ours), done.stdout)
        else:
            trial.count("bytes", ours, theirs)
