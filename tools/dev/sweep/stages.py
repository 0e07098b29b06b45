"""The sweep: each GCN pass on each dump that it applies to."""

import json
import random
import re
from argparse import Namespace
from collections import Counter

import llc
import mir
from programs import Failure
from trial import Skipped, Trial, find_trials, run_trials

FIRST, LAST = llc.STAGES[0], llc.STAGES[-1]
# The first and the last stage to which each applies.
PASSES = {
    "gcn-peephole": (FIRST, LAST),
    "gcn-shrink": ("si-fix-sgpr-copies", LAST),
    "gcn-cse": (FIRST, "si-shrink-instructions"),
    "gcn-fold-compare": ("si-fix-sgpr-copies", LAST),
    "gcn-fold-dpp": ("si-fix-sgpr-copies", "si-shrink-instructions"),
    "gcn-merge-memory": ("si-fix-sgpr-copies", "greedy"),
    "gcn-fold-sdwa": ("si-fix-sgpr-copies", "si-shrink-instructions"),
    "gcn-fold-exec": ("si-optimize-exec-masking", LAST),
    "gcn-found": ("si-fix-sgpr-copies", LAST),
    "gcn-thread-branches": ("si-fix-sgpr-copies", LAST),
    "gcn-optimize": (FIRST, LAST),
    "gcn-select": ("instruction-select", "instruction-select"),
    "gcn-compile": ("instruction-select", "instruction-select"),
    "gcn-move-to-valu": ("si-fix-sgpr-copies", "si-shrink-instructions"),
    "gcn-resolve-frame-index": (FIRST, "greedy"),
    "gcn-eliminate-frame-index": ("si-optimize-exec-masking", LAST),
    "gcn-lower-pseudos": ("postrapseudos", LAST),
    "gcn-insert-waits": (llc.WAIT_PASS, LAST),
}
FINISHING = ("gcn-compile", "gcn-insert-waits")


def stage_of(text: str) -> str:
    """A guess from the machine functions alone, good enough to choose the passes."""
    text = text.partition("\nname:")[2]
    if re.search(r"= G_", text):
        return "instruction-select" if re.search(r"^regBankSelected: +true", text, re.M) else FIRST
    if re.search(r"^[^;#\n]*%\w+(:\w+)? = ", text, re.M):
        return "greedy" if re.search(r"^isSSA: +false|%\d+\.\w+(:\w+)? = ", text, re.M) else "si-fold-operands"
    return "prologepilog" if re.search(r"^[^;#:\n]*(%(fixed-)?stack\.\d+,| COPY )", text, re.M) else LAST


def verify(trial: Trial, name: str, dump: str, result: str) -> None:
    report = json.loads(trial.remir(dump, "rewrite", "-j1", "--passes", name, "--verify", "--json").stdout or "{}")
    counts = report.get("verified", {})
    causes, changed = counts.get("undecided", {}), counts.get("changed_instructions", 0)
    trial.report.rows[name].update({
        "verified": counts.get("same", 0), "undecided": sum(causes.values()),
        "changed instructions": changed, "that ran": changed - counts.get("unreached_instructions", 0)})
    trial.report.notes.update({f"undecided: {cause}": count for cause, count in causes.items()})
    if counts.get("different"):
        messages = [each["message"] for each in report["diagnostics"] if "differently" in each["message"]]
        trial.find(f"{name}: different", "\n".join(messages), result)


def check_waits(trial: Trial, name: str, stage: str, dump: str, result: str) -> None:
    late = [llc.WAIT_PASS, llc.HAZARD_PASS, llc.SGPR_HAZARD_PASS]
    passes = late if name in FINISHING else {llc.HAZARD_PASS: [llc.WAIT_PASS], LAST: late}.get(stage, [])
    changed = mir.changed(dump, result)
    added = llc.fillers_added(mir.only(result, changed), trial.target, *passes) if passes else None
    if added is None:
        return
    trial.report.rows[name]["checked for waits"] += len(changed)
    suspects = {function for function in changed if added[function]}
    if suspects and name not in FINISHING:
        usual = llc.fillers_added(mir.only(dump, suspects), trial.target, *passes) or {}
        suspects = {function for function in suspects if added[function] > usual.get(function, 0)}
    if suspects:
        trial.find(f"{name}: llc adds a wait or a no-op", " ".join(sorted(suspects)), result)


def check_pass(trial: Trial, name: str, stage: str, dump: str) -> None:
    rewrite = "rewrite", "-j1", "--passes", name
    result = trial.remir(dump, *rewrite).stdout
    if result in ("", dump):
        return
    changed = mir.changed(dump, result)
    trial.report.rows[name]["changed functions"] += len(changed)
    verify(trial, name, dump, result)
    if name == "gcn-peephole" and trial.remir(result, *rewrite).stdout != result:
        trial.find(f"{name}: a second run changes it again", "", result)
    complaint = llc.complaint(mir.only(result, changed), trial.target)
    if complaint is None:
        check_waits(trial, name, stage, dump, result)
    elif llc.complaint(mir.only(dump, changed), trial.target) is None:
        trial.find(f"{name}: llc's verifier rejects the output", complaint, result)
    else:
        trial.report.notes["outputs of dumps that llc cannot reread"] += 1


def check_dump(trial: Trial) -> None:
    dump = trial.dump()
    validated = trial.remir(dump, "validate")
    if "with faults" not in validated.stderr and re.search("not supported|no target", validated.stderr):
        raise Skipped("for other CPUs")
    if validated.returncode and trial.is_ir:
        trial.find("validate rejects llc's MIR", validated.stderr, dump)
    elif validated.returncode:
        # It may have been written by hand, and really have a fault.
        trial.report.notes["given MIR files with a fault"] += 1
    stage = trial.stage or stage_of(dump)
    if trial.stage == LAST:
        checked = trial.remir(dump, "rewrite", "--passes", "gcn-check-compiled", "--check")
        if checked.returncode:
            trial.find("gcn-check-compiled rejects llc's code", checked.stderr, dump)
    for name in trial.args.passes:
        first, last = PASSES[name]
        if llc.STAGES.index(first) <= llc.STAGES.index(stage) <= llc.STAGES.index(last):
            check_pass(trial, name, stage, dump)
    # IR for another CPU may get as far as a dump.
    if trial.report.findings and trial.is_ir and not llc.compiles(trial.text, trial.target, stage):
        raise Skipped("that llc fails on")


def sample(trials: list[Trial], size: int, seed: int) -> list[Trial]:
    random.Random(seed).shuffle(trials)
    seen: Counter[str] = Counter()

    def turn(trial: Trial) -> int:
        seen[trial.stage] += 1
        return seen[trial.stage]

    return sorted(trials, key=turn)[:size]


def sweep(args: Namespace) -> int:
    """Run each GCN pass at every stage where it applies, and check what comes out."""
    args.stages = [llc.SHORT_STAGES.get(stage, stage) for stage in args.stages]
    if not set(args.stages) <= set(llc.STAGES):
        raise Failure(f"the stages are {', '.join(llc.STAGES)}")
    trials = list(find_trials(args, takes_any_mir=True))
    report = run_trials(args, check_dump, sample(trials, args.sample, args.seed) if args.sample else trials)
    for name, row in report.rows.items():
        if row["verified"] < args.least_decided * (row["verified"] + row["undecided"]):
            report.find(f"{name}: --verify decides too few functions")
    return report.print()
