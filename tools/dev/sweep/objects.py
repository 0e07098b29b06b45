"""Reads ELF objects, and compares remir's with llc's."""

import re
from pathlib import Path

import llc
import mir
from programs import execute, output
from trial import Trial

CLAUSE = re.compile(r"^( +CF_ALU\w* (?:\d+, ){7})(\d+)", re.M)
CLAUSE_COUNTS = 128


def table(flag: str, elf: Path) -> str:
    return output("llvm-readelf-22", "--wide", flag, elf)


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

    def sizes(self) -> dict[str, int]:
        """Of the functions, without the padding between them."""
        return {row[6]: int(row[1], 0) for row in self.symbols if row[2] == "FUNC"}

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
        return execute("ld.lld-22", "-shared", self.path, "-o", library).returncode == 0


def object_by_llc(trial: Trial) -> Object:
    """Of the IR, or the file beside a final dump."""
    if not trial.is_ir:
        return Object(trial.path.with_suffix(".o"))
    image = trial.by_llc(lambda: output(llc.LLC, *trial.target, "-filetype=obj", "-o", "-", given=trial.text))
    return Object(trial.file("llc.o", image))


def encode(trial: Trial, final: str, form: str) -> Path:
    path = trial.scratch / f"ours.{form}"
    output(trial.args.remir, "encode", *trial.target, "--emit", form, "-o", path, "-", given=final)
    return path


def without_long_clauses(trial: Trial, final: str) -> str:
    """llc drops the high bits of an R600 clause's count. remir must refuse each function with such a clause."""
    long = sum(any(int(count) >= CLAUSE_COUNTS for _, count in CLAUSE.findall(function))
               for function in mir.functions(final).values())
    if long:
        refused = trial.remir(final, "encode").stderr.count("as COUNT of CF_ALU")
        trial.report.notes["functions refused for a clause that is too long"] += refused
        if refused != long:
            trial.find(f"{refused} of {long} functions with a clause that is too long are refused")
    return CLAUSE.sub(lambda clause: f"{clause[1]}{int(clause[2]) % CLAUSE_COUNTS}", final)


def check_encoding(trial: Trial) -> None:
    """Compare remir's object of a final dump with llc's: bytes, symbols, variables, relocations and flags."""
    theirs = object_by_llc(trial)
    final = without_long_clauses(trial, trial.dump())
    ours, library = Object(encode(trial, final, "obj")), trial.scratch / "linked.so"
    parts = Object.text, Object.functions, Object.variables, Object.text_relocations, Object.header
    differs = {part.__name__: part(ours) != part(theirs) for part in parts} | {
        "bytes": encode(trial, final, "bin").read_bytes() != theirs.text(),
        "undefined symbols": not ours.undefined() <= theirs.undefined(),
        "linking": "HSA" in table("--file-header", ours.path) and not ours.links(library) and theirs.links(library),
    }
    trial.count("bytes", len(ours.text()), len(theirs.text()))
    if any(differs.values()):
        trial.find("differs in " + ", ".join(part for part in differs if differs[part]), "", final)
