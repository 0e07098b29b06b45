#!/usr/bin/env python3
"""Compare remir's encoding of each NAME.final.mir in a folder with llc's NAME.final.text and NAME.final.o."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path


def output(*command: str | Path) -> bytes:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def rows(flag: str, elf: Path) -> list[list[str]]:
    return [line.split() for line in output("llvm-readelf-22", flag, elf).decode().splitlines()]


def functions(elf: Path) -> list[list[str]]:
    """Value, size, type, binding, visibility and name."""
    return sorted(row[1:6] + row[7:] for row in rows("--symbols", elf) if row[3:4] == ["FUNC"])


def text_relocations(elf: Path) -> list[tuple[str, str]]:
    found = []
    in_text = False
    for row in rows("--relocations", elf):
        if row[:2] == ["Relocation", "section"]:
            in_text = row[2].endswith(".text'")
        elif in_text and len(row) > 2 and row[2].startswith("R_"):
            found.append((row[0], row[2]))
    return sorted(found)


def header(elf: Path) -> list[list[str]]:
    return [row for row in rows("--file-header", elf) if row[:1] in (["Magic:"], ["Flags:"])]


def faults(remir: Path, dump: Path, scratch: Path) -> list[str]:
    ours, theirs = scratch / "ours.o", dump.with_suffix(".o")
    found = []
    if output(remir, "encode", dump, "--emit", "bin") != dump.with_suffix(".text").read_bytes():
        found.append("bytes")
    output(remir, "encode", dump, "--emit", "obj", "-o", ours)
    found += [part.__name__ for part in (functions, text_relocations, header) if part(ours) != part(theirs)]
    if "HSA" in str(rows("--file-header", ours)):
        output("ld.lld-22", "-shared", ours, "-o", scratch / "ours.so")
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--remir", type=Path, default=Path("bazel-bin/remir"))
    args = parser.parse_args()
    dumps = sorted(args.folder.glob("*.final.mir"))
    failed = not dumps
    with tempfile.TemporaryDirectory() as scratch:
        for dump in dumps:
            found = faults(args.remir, dump, Path(scratch))
            print(f"{dump.name}: {'differs in ' + ', '.join(found) if found else 'same'}")
            failed |= bool(found)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
