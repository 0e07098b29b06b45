#!/usr/bin/env python3
"""Compares gcn-select with llc's instruction-select, and has llc verify and compile the result.

usage: selection.py REMIR DUMP.select.mir...
"""

import re
import subprocess
import sys
from pathlib import Path

GENERIC = re.compile(r"(?:^ +|= )(?:[a-z]+ )*G_[A-Z]", re.M)
INSTRUCTION = re.compile(r"^    (?!successors:|liveins:)\S", re.M)
LEAST_SELECTED = 0.9
MOST_INSTRUCTIONS = 1.05


def run(command: list[str], given: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, input=given, capture_output=True, text=True, check=False)


def llc(flags: str, mir: str) -> subprocess.CompletedProcess[str]:
    return run(["llc-22", "-x", "mir", "-o", "-", *flags.split()], mir)


def bodies(mir: str) -> list[str]:
    return [document.split("\nbody:")[1] for document in mir.split("\n---") if "\nbody:" in document]


def check(remir: str, dump: Path) -> bool:
    given = dump.read_text()
    selected = run([remir, "rewrite", "--passes", "gcn-select", "-"], given).stdout
    by_llc = llc("-global-isel-abort=2 -run-pass=instruction-select", given).stdout
    rows = [row for row in zip(bodies(given), bodies(selected), bodies(by_llc), strict=True) if GENERIC.search(row[0])]
    ours = [row for row in rows if not GENERIC.search(row[1])]
    both = [row for row in ours if not GENERIC.search(row[2]) and INSTRUCTION.search(row[2])]
    counts = [sum(len(INSTRUCTION.findall(row[side])) for row in both) for side in (1, 2)]
    verified = llc("-run-pass=none", selected)
    compiled = llc("-global-isel -global-isel-abort=2 -start-before=instruction-select -verify-machineinstrs", selected)
    print(f"{dump.name}: {len(ours)} of {len(rows)} selected; {counts[0]} instructions (llc {counts[1]}) in "
          f"{len(both)} functions; llc exits {verified.returncode} verifying and {compiled.returncode} compiling")
    return (len(ours) >= LEAST_SELECTED * len(rows) and counts[0] <= MOST_INSTRUCTIONS * counts[1]
            and verified.returncode == 0 and compiled.returncode == 0)


if __name__ == "__main__":
    sys.exit(0 if all([check(sys.argv[1], Path(dump)) for dump in sys.argv[2:]]) else 1)
