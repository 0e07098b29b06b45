#!/usr/bin/env python3
"""Compare remir's encoding of each NAME.final.mir in a folder with llc's NAME.final.o."""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

CLAUSE = re.compile(rb"^( +CF_ALU\w* (?:\d+, ){7})(\d+)", re.M)
CLAUSE_COUNTS = 128


def output(*command: str | Path) -> bytes:
    return subprocess.run(command, check=True, capture_output=True).stdout


def table(flag: str, elf: Path) -> str:
    return output("llvm-readelf-22", "--wide", flag, elf).decode(errors="replace")


class Object:
    def __init__(self, path: Path) -> None:
        self.path = path
        image = path.read_bytes()
        rows = re.findall(r"\[ *(\d+)\] (\S+) +(\w+) +\w{8,16} (\w+) (\w+)", table("--sections", path))
        self.sections = {number: name for number, name, *_ in rows}
        self.bytes = {number: b"" if kind == "NOBITS" else image[int(start, 16):][:int(size, 16)]
                      for number, _, kind, start, size in rows}
        # Value, size, type, binding, visibility, section and name.
        self.symbols = [row[1:] for row in map(str.split, table("--symbols", path).splitlines())
                        if len(row) > 7 and row[0][:-1].isdigit() and not row[7].endswith(".kd")]
        self.relocations: dict[str, list[tuple[int, str, str]]] = {}
        for name, rest in re.findall(r"section '\.rela?(\S+)'(.*?)(?:\n\n|\Z)", table("--relocations", path), re.S):
            entries = (row for row in map(str.split, rest.splitlines()) if len(row) > 4 and row[2].startswith("R_"))
            # A place in a section differs, since llc also has descriptors and mergeable sections.
            self.relocations.setdefault(name, []).extend(
                (int(row[0], 16), row[2], "" if row[4].startswith(".") else " ".join(row[4:])) for row in entries)

    def text(self) -> bytes:
        return b"".join(self.bytes[number] for number, name in self.sections.items() if name == ".text")

    def functions(self) -> list[list[str]]:
        return sorted(row[:5] + row[6:] for row in self.symbols if row[2] == "FUNC")

    def variables(self) -> dict[str, object]:
        found: dict[str, object] = {}
        for value, size, kind, binding, visibility, number, *name in self.symbols:
            start, end = int(value, 16), int(value, 16) + int(size, 0)
            section = self.sections.get(number, number)
            inside = [(at - start, *rest) for at, *rest in self.relocations.get(section, []) if start <= at < end]
            is_constant = section.startswith(".rodata") or (section == ".data.rel.ro" and not inside)
            if kind == "OBJECT" and not name[0].startswith(".L"):
                found[" ".join(name)] = (size, binding, visibility, ".rodata" if is_constant else section,
                                         self.bytes[number][start:end] if number in self.bytes else value, inside)
        return found

    def undefined(self) -> set[str]:
        return {" ".join(row[3:]) for row in self.symbols if row[5] == "UND"}

    def text_relocations(self) -> list[tuple[int, str, str]]:
        return sorted(self.relocations.get(".text", []))

    def header(self) -> list[str]:
        return re.findall(r"(?:Magic|Flags):.*", table("--file-header", self.path))

    def links(self, library: Path) -> bool:
        return subprocess.run(["ld.lld-22", "-shared", self.path, "-o", library], capture_output=True).returncode == 0


def without_long_clauses(remir: Path, dump: Path, scratch: Path, found: list[str]) -> Path:
    """llc drops the high bits of an R600 clause's count. remir must refuse each function with such a clause."""
    text = dump.read_bytes()
    long = sum(any(int(count) >= CLAUSE_COUNTS for _, count in CLAUSE.findall(function))
               for function in text.split(b"\n---\n"))
    if not long:
        return dump
    refused = subprocess.run([remir, "encode", dump], capture_output=True).stderr.count(b"as COUNT of CF_ALU")
    print(f"{dump.name}: {refused} of {long} functions with a clause that is too long are refused")
    found += ["refusals"] if refused != long else []
    cut = scratch / dump.name
    cut.write_bytes(CLAUSE.sub(lambda clause: clause[1] + b"%d" % (int(clause[2]) % CLAUSE_COUNTS), text))
    return cut


def faults(remir: Path, dump: Path, scratch: Path) -> list[str]:
    found: list[str] = []
    source = without_long_clauses(remir, dump, scratch, found)
    output(remir, "encode", source, "--emit", "obj", "-o", scratch / "ours.o")
    ours, theirs = Object(scratch / "ours.o"), Object(dump.with_suffix(".o"))
    parts = (Object.text, Object.functions, Object.variables, Object.text_relocations, Object.header)
    found += [part.__name__ for part in parts if part(ours) != part(theirs)]
    if output(remir, "encode", source, "--emit", "bin") != theirs.text():
        found.append("bytes")
    if not ours.undefined() <= theirs.undefined():
        found.append("undefined symbols")
    if "HSA" in table("--file-header", ours.path) and not ours.links(scratch / "a.so") and theirs.links(scratch / "a.so"):
        found.append("linking")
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
            try:
                found = faults(args.remir, dump, Path(scratch))
                verdict = "differs in " + ", ".join(found) if found else "same"
            except subprocess.CalledProcessError as error:
                verdict = "refused: " + error.stderr.decode(errors="replace").partition("\n")[0]
            print(f"{dump.name}: {verdict}")
            failed |= verdict != "same"
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
