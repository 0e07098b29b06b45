#!/usr/bin/env python3
"""Compares gcn-fold-clamp and gcn-fold-omod with llc's si-fold-operands.

usage: clamp_and_omod.py REMIR DUMP.fold.mir...
"""

import difflib
import re
import subprocess
import sys
from pathlib import Path

# max(x, x) with the clamp bit, and whatever multiplies by omod.
CLAMP = re.compile(r"V_(?:PK_)?MAX_F\d\d(?:_e64)? (\d), (?:killed )?(%\S+), \1, (?:killed )?\2, -?1,")
OMOD = re.compile(r"V_\w+_F\d\d\w*_e64 .*, [123], implicit \$mode")


def output(command: list[str], given: str = "") -> str:
    return subprocess.run(command, input=given, capture_output=True, text=True, check=True).stdout


def llc(pass_name: str, mir: str) -> str:
    return output(["llc-22", "-x", "mir", f"-run-pass={pass_name}", "-o", "-"], mir)


def check(remir: str, dump: Path) -> bool:
    before = dump.read_text()
    ours = output([remir, "rewrite", "--passes", "gcn-fold-clamp,gcn-fold-omod", str(dump)])
    theirs = llc("si-fold-operands", before)
    llc("none", ours)
    clamps = [len(CLAMP.findall(text)) for text in (before, ours, theirs)]
    omods = [len(OMOD.findall(text)) for text in (before, ours, theirs)]
    changed = [
        line
        for old, new in zip(before.split("\n---"), ours.split("\n---"))
        if old != new
        for line in difflib.unified_diff(old.splitlines(), new.splitlines(), n=0)
        if line.startswith(("+ ", "- ")) and not re.search(r" [VS]_\w+ | COPY | REG_SEQUENCE ", line)
    ]
    print(f"{dump.name}: clamps left {clamps[1]} (llc {clamps[2]}) of {clamps[0]}; "
          f"omods folded {omods[1] - omods[0]} (llc {omods[2] - omods[0]}); other lines changed {len(changed)}")
    return clamps[1] <= clamps[2] and omods[1] >= omods[2] and not changed


if __name__ == "__main__":
    sys.exit(0 if all([check(sys.argv[1], Path(dump)) for dump in sys.argv[2:]]) else 1)
