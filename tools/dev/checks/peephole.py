#!/usr/bin/env python3
"""Compares gcn-peephole and gcn-shrink with llc's passes, by instructions and by the size of the final code.

usage: peephole.py REMIR (DUMP.fold.mir | DUMP.shrink.mir)...
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

INSTRUCTION = re.compile(r"^    (?:\S.* = )?(?:[a-z-]+ )*([A-Z]\w+)", re.MULTILINE)


def output(command: list[str], given: str = "") -> str:
    return subprocess.run(command, input=given, capture_output=True, text=True, check=True).stdout


def llc(options: list[str], mir: str) -> str:
    return output(["llc-22", "-x", "mir", *options], mir)


def opcodes(mir: str) -> list[str]:
    return [name for body in mir.split("\nbody:")[1:] for name in INSTRUCTION.findall(body.split("\n...")[0])]


def code_size(mir: str) -> int:
    """The functions' bytes, without the padding between them, when llc goes on from this."""
    with tempfile.NamedTemporaryFile() as file:
        llc(["-start-before=si-fold-operands", "-filetype=obj", "-o", file.name], mir)
        symbols = output(["llvm-nm-22", "--print-size", "--defined-only", file.name])
    return sum(int(row[1], 16) for row in map(str.split, symbols.splitlines()) if len(row) == 4 and row[2] in "tTW")


def check(remir: str, dump: Path) -> bool:
    shrinks = dump.name.endswith(".shrink.mir")
    ours = output([remir, "rewrite", "--passes", "gcn-shrink" if shrinks else "gcn-peephole", str(dump)])
    peer = "si-shrink-instructions" if shrinks else "si-fold-operands,dead-mi-elimination"
    theirs = llc([f"-run-pass={peer}", "-o", "-"], dump.read_text())
    llc(["-run-pass=none", "-o", "-"], ours)
    if shrinks:
        figures = {"_e64": [sum(name.endswith("_e64") for name in opcodes(mir)) for mir in (ours, theirs)]}
    else:
        figures = {
            "instructions": [len(opcodes(mir)) for mir in (ours, theirs)],
            "bytes": [code_size(mir) for mir in (ours, theirs)],
        }
    print(f"{dump.name}:", "; ".join(f"{pair[0]} {name} (llc {pair[1]})" for name, pair in figures.items()))
    return all(pair[0] <= pair[1] for pair in figures.values())


if __name__ == "__main__":
    sys.exit(0 if all([check(sys.argv[1], Path(dump)) for dump in sys.argv[2:]]) else 1)
