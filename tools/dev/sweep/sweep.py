#!/usr/bin/env python3
"""Dump IR at every stage of llc's pipeline, run each GCN pass that applies, and check what comes out.

It fails on a crash; a difference under --verify; MIR that llc's verifier accepted before and rejects after; a wait
or no-op that llc adds to the output and not to the input; and a dump that `validate` or gcn-check-compiled rejects.
A `.mir` input is taken as it is, for the CPU that it names.
"""

import argparse
import json
import os
import random
import re
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import llc

CPUS = ["tahiti", "fiji", "gfx900", "gfx1010", "gfx1030", "gfx1030:wave64"]
FIRST, LAST = llc.STAGES[0], llc.STAGES[-1]
# The first and the last stage to which each applies.
PASSES = {
    "gcn-peephole": (FIRST, LAST),
    "gcn-shrink": ("si-fix-sgpr-copies", LAST),
    "gcn-select": ("instruction-select", "instruction-select"),
    "gcn-compile": ("instruction-select", "instruction-select"),
    "gcn-move-to-valu": ("si-fix-sgpr-copies", "si-shrink-instructions"),
    "gcn-resolve-frame-index": (FIRST, "greedy"),
    "gcn-eliminate-frame-index": ("si-optimize-exec-masking", LAST),
    "gcn-lower-pseudos": ("postrapseudos", LAST),
    "gcn-insert-waits": (llc.WAIT_PASS, LAST),
}
FINISHING = ("gcn-compile", "gcn-insert-waits")


@dataclass(frozen=True)
class Job:
    path: Path
    cpu: str = ""
    stage: str = ""

    def name(self) -> str:
        return ".".join(part for part in (self.path.stem.removesuffix(f".{self.cpu}"), self.cpu.replace(":", "-"), self.stage) if part)


@dataclass
class Outcome:
    counts: Counter[str] = field(default_factory=Counter)
    findings: list[str] = field(default_factory=list)


def flags_for(cpu: str) -> list[str]:
    name, _, wave = cpu.partition(":wave")
    return [f"-mcpu={name}", *([f"-mattr=+wavefrontsize{wave}"] if wave else [])]


def flags_in(mir: str) -> list[str]:
    """Those of the first RUN line, as remir takes them."""
    line = re.search(r"RUN:.*", mir)
    flags = dict(re.findall(r"-(mtriple|mcpu|mattr)[= ](\S+)", line[0] if line else ""))
    return [f"-{key}={value}" for key, value in flags.items()]


def stage_of(mir: str) -> str:
    """A guess from the machine functions alone, good enough to choose the passes."""
    mir = mir.partition("\nname:")[2]
    if re.search(r"= G_", mir):
        return "instruction-select" if re.search(r"^regBankSelected: +true", mir, re.M) else FIRST
    if re.search(r"^[^;#\n]*%\d+(:\w+)? = ", mir, re.M):
        return "greedy" if re.search(r"^isSSA: +false|%\d+\.\w+(:\w+)? = ", mir, re.M) else "si-fold-operands"
    return "prologepilog" if re.search(r"^[^;#:\n]*(%(fixed-)?stack\.\d+,| COPY )", mir, re.M) else LAST


class Trial:
    """One dump, and the passes on it."""

    def __init__(self, args: argparse.Namespace, job: Job, mir: str, target: list[str]) -> None:
        self.args, self.job, self.mir, self.target = args, job, mir, target
        self.stage = job.stage or stage_of(mir)
        self.outcome = Outcome(Counter(dumps=1))

    def find(self, kind: str, by: str, details: str, output: str = "") -> None:
        self.outcome.findings.append(f"{self.job.name()}: {by}: {kind}\n{details.strip()[:1500]}")
        if self.args.keep:
            for name, text in ((self.job.name(), self.mir), (f"{self.job.name()}.{by}", output)):
                if text:
                    (self.args.keep / f"{name}.mir").write_text(text, errors="surrogateescape")

    def remir(self, by: str, words: list[str], mir: str) -> tuple[int, str, str]:
        done = llc.execute([self.args.remir, *words, *self.target, "-"], mir)
        if done.returncode not in (0, 1, 2, 3) or "internal error" in done.stderr:
            self.find("crash", by, done.stderr[-1500:])
        return done.returncode, done.stdout, done.stderr

    def run(self) -> Outcome:
        code, _, report = self.remir("validate", ["validate"], self.mir)
        if "with faults" not in report and re.search("not supported|no target", report):
            return Outcome(Counter({"for other CPUs": 1}))
        if code != 0 and self.job.stage:
            self.find("llc's MIR is rejected", "validate", report)
        elif code != 0:
            # It may have been written by hand, and really have a fault.
            self.outcome.counts["given MIR files with a fault"] += 1
        if self.job.stage == LAST:
            code, _, report = self.remir("check", ["rewrite", "--passes", "gcn-check-compiled", "--check"], self.mir)
            if code != 0:
                self.find("llc's code is rejected", "gcn-check-compiled", report)
        for name in self.args.passes:
            first, last = PASSES[name]
            if llc.STAGES.index(first) <= llc.STAGES.index(self.stage) <= llc.STAGES.index(last):
                self.run_pass(name)
        return self.outcome

    def run_pass(self, name: str) -> None:
        rewrite = ["rewrite", "-j1", "--passes", name]
        _, output, _ = self.remir(name, rewrite, self.mir)
        if output in ("", self.mir):
            return
        before = llc.functions(self.mir)
        changed = {function for function, text in llc.functions(output).items() if text != before.get(function)}
        self.outcome.counts[f"{name} changed"] += len(changed)
        self.verify(name, rewrite, output)
        if name == "gcn-peephole" and self.remir(name, rewrite, output)[1] != output:
            self.find("a second run changes it again", name, "", output)
        complaint = llc.complaint(llc.only(output, changed), self.target)
        if complaint is None:
            self.check_waits(name, output, changed)
        elif llc.complaint(llc.only(self.mir, changed), self.target) is None:
            self.find("llc's verifier rejects the output", name, complaint, output)
        else:
            self.outcome.counts["outputs of dumps that llc cannot reread"] += 1

    def verify(self, name: str, rewrite: list[str], output: str) -> None:
        _, printed, _ = self.remir(name, [*rewrite, "--verify", "--json"], self.mir)
        report = json.loads(printed or "{}")
        verified = report.get("verified", {})
        self.outcome.counts["verified"] += verified.get("same", 0)
        self.outcome.counts["undecided"] += sum(verified.get("undecided", {}).values())
        if verified.get("different"):
            messages = [each["message"] for each in report["diagnostics"] if "differently" in each["message"]]
            self.find("different", name, "\n".join(messages), output)

    def check_waits(self, name: str, output: str, changed: set[str]) -> None:
        if name in FINISHING:
            passes = [llc.WAIT_PASS, llc.HAZARD_PASS]
        else:
            passes = {llc.HAZARD_PASS: [llc.WAIT_PASS], LAST: [llc.WAIT_PASS, llc.HAZARD_PASS]}.get(self.stage, [])
        added = llc.fillers_added(llc.only(output, changed), self.target, passes) if passes else None
        if added is None:
            return
        self.outcome.counts["checked for waits"] += len(changed)
        suspects = {function for function in changed if added[function]}
        if suspects and name not in FINISHING:
            usual = llc.fillers_added(llc.only(self.mir, suspects), self.target, passes) or {}
            suspects = {function for function in suspects if added[function] > usual.get(function, 0)}
        if suspects:
            self.find("llc adds a wait or a no-op", name, " ".join(sorted(suspects)), output)


def run_job(args: argparse.Namespace, job: Job) -> Outcome:
    text = job.path.read_text(errors="surrogateescape")
    target = flags_for(job.cpu) if job.cpu else flags_in(text)
    mir = llc.dump(text, target, job.stage) if job.stage else text
    outcome = Trial(args, job, mir, target).run() if mir is not None else None
    # IR for another CPU may get as far as a dump.
    if outcome is None or (outcome.findings and job.stage and not llc.compiles(text, target, job.stage)):
        return Outcome(Counter({"that llc fails on": 1}))
    for finding in outcome.findings:
        print(finding, end="\n\n", flush=True)
    return outcome


def jobs_for(path: Path, args: argparse.Namespace) -> list[Job]:
    named = [cpu for cpu in args.cpus if f".{cpu.partition(':')[0]}" in path.suffixes]
    if path.suffix == ".mir":
        return [Job(path, *named[:1])]
    # MODULE.CPU.ll is for that CPU alone.
    cpus = named if len(path.suffixes) > 1 and '"target-cpu"' in path.read_text(errors="replace") else args.cpus
    return [Job(path, cpu, stage) for cpu in cpus for stage in args.stages]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("inputs", nargs="+", type=Path, help=".ll and .mir files, or folders of them")
    parser.add_argument("--remir", default="bazel-bin/remir")
    parser.add_argument("--cpus", nargs="+", default=CPUS, help="each perhaps with :wave32 or :wave64")
    parser.add_argument("--stages", nargs="+", default=llc.STAGES, choices=llc.STAGES, metavar="STAGE")
    parser.add_argument("--passes", nargs="*", default=list(PASSES), choices=PASSES, metavar="PASS")
    parser.add_argument("--sample", type=int, help="take this many dumps, drawn evenly over the stages")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder for the input and the output of each finding")
    parser.add_argument("-j", type=int, default=os.cpu_count())
    args = parser.parse_args()
    paths = [path for named in args.inputs
             for path in (sorted([*named.rglob("*.ll"), *named.rglob("*.mir")]) if named.is_dir() else [named])]
    jobs = [job for path in paths for job in jobs_for(path, args)]
    if args.sample:
        random.Random(args.seed).shuffle(jobs)
        seen: Counter[str] = Counter()

        def turn(job: Job) -> int:
            seen[job.stage] += 1
            return seen[job.stage]

        jobs = sorted(jobs, key=turn)[:args.sample]
    if args.keep:
        args.keep.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(args.j) as pool:
        outcomes = list(pool.map(lambda job: run_job(args, job), jobs))
    counts = sum((outcome.counts for outcome in outcomes), Counter[str]())
    findings = sum(len(outcome.findings) for outcome in outcomes)
    print(*(f"{count} {what}" for what, count in sorted(counts.items())), f"{findings} findings", sep="\n")
    return 1 if findings or not counts["dumps"] else 0


if __name__ == "__main__":
    sys.exit(main())
