#!/usr/bin/env python3
"""Run passes over LLVM's MIR tests: remir must not crash, and what llc verified before must verify after."""
import argparse
import collections
import csv
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

FAULTS = ("crash", "newly fails", "different", "changed again")
SECONDS = 120


def execute(command: list[str], given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(command, input=given, capture_output=True, timeout=SECONDS, check=False)
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(command, -1, b"", b"timed out")


def llc_complaint(mir: bytes, target: list[str]) -> str | None:
    done = execute(["llc-22", *target, "-x", "mir", "-run-pass=none", "-verify-machineinstrs", "-o", os.devnull], mir)
    lines = done.stderr.decode(errors="replace").splitlines()
    return None if done.returncode == 0 else "\n".join([x for x in lines if x.startswith(("***", "- instr", "error"))][:4])


def check(args: argparse.Namespace, passes: str, row: dict[str, str]) -> tuple[str, str]:
    """The outcome for one file, and what to say about it."""
    path = args.corpus / "llvm-tests" / row["path"]
    target = [f"-{flag}={row[key]}" for flag, key in (("mtriple", "triple"), ("mcpu", "cpu"), ("mattr", "mattr")) if row[key]]
    done = execute([args.remir, "rewrite", *target, "--passes", passes, *(["--verify"] if args.verify else []), str(path)])
    report = done.stderr.decode(errors="replace")
    if done.returncode not in (0, 1, 2, 3):
        return "crash", report
    if "behaves differently" in report:
        return "different", report
    before = path.read_bytes()
    if done.stdout in (b"", before):
        return ("refused" if done.returncode == 2 else "unchanged"), report
    if args.twice and execute([args.remir, "rewrite", *target, "--passes", passes, "-"], done.stdout).stdout != done.stdout:
        return "changed again", report
    complaint = llc_complaint(done.stdout, target)
    if complaint is None:
        return ("changed, some functions refused" if done.returncode == 2 else "changed"), report
    return ("newly fails" if llc_complaint(before, target) is None else "failed before"), complaint


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("passes", nargs="+", help="each is run by itself; join passes with commas to chain them")
    parser.add_argument("--remir", default="bazel-bin/remir")
    parser.add_argument("--triple", default="amdgcn", help="take the files whose triple starts with this")
    parser.add_argument("--verify", action="store_true", help="also compare each changed function in the emulator")
    parser.add_argument("--twice", action="store_true", help="a second run must change nothing")
    parser.add_argument("--verbose", action="store_true", help="show every file's messages")
    args = parser.parse_args()
    with (args.corpus / "llvm-tests/INDEX.tsv").open() as index:
        rows = [row for row in csv.DictReader(index, delimiter="\t") if row["triple"].startswith(args.triple)]
    faults = 0
    for passes in args.passes:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            results = list(pool.map(check, [args] * len(rows), [passes] * len(rows), rows))
        for row, (outcome, details) in zip(rows, results):
            if outcome in FAULTS or args.verbose:
                print(f"{row['path']}: {outcome}\n{details}")
        counts = collections.Counter(outcome for outcome, _ in results)
        print(f"{passes}: {len(rows)} files: " + "; ".join(f"{count} {outcome}" for outcome, count in counts.most_common()))
        faults += sum(counts[fault] for fault in FAULTS)
    return 1 if faults or not rows else 0


if __name__ == "__main__":
    sys.exit(main())
