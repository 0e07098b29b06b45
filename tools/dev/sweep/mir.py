"""Reads the text of MIR, as far as the checks need it."""

import re
from collections import Counter

FUNCTION = re.compile(r"^---\s*\n(?:#[^\n]*\n+)*name: +([^\n]+)\n.*?(?=^---|\Z)", re.M | re.S)
FILLER = re.compile(r"\bS_NOP \d+$|\bS_WAIT(?:CNT|_)[^,]*|\bV_NOP_e32|\$(?:vcc|sgpr_null) = S_MOV_B\d+ (?:\$vcc|0)$")
OPCODE = re.compile(r"\b(?!IMPLICIT_DEF|DBG_|CFI_|KILL|BUNDLE)[A-Z]{2,}\w*|\b[SV]_\w+")


def name_of(function: re.Match[str]) -> str:
    return function[1].strip("'\" \r")


def functions(mir: str) -> dict[str, str]:
    return {name_of(found): found[0] for found in FUNCTION.finditer(mir)}


def changed(before: str, after: str) -> set[str]:
    old = functions(before)
    return {name for name, text in functions(after).items() if text != old.get(name)}


def instructions(mir: str) -> list[str]:
    """Of a file or a function, as llc prints it. A bundle is one."""
    bodies = (text.partition("\nbody:")[2] for text in functions(mir).values())
    return [line for body in bodies for line in re.findall(r"^ {4}(?!successors:|liveins:)([^\s;}].*)", body, re.M)]


def count(pattern: str, mir: str) -> int:
    return sum(bool(re.search(pattern, line)) for line in instructions(mir))


def only(mir: str, names: set[str]) -> str:
    """A stub stands for each other function, since llc needs MIR for all that the IR defines."""

    def document(found: re.Match[str]) -> str:
        stub = f"---\nname: {found[1]}\nbody: |\n  bb.0:\n    S_ENDPGM 0\n...\n"
        return found[0] if name_of(found) in names else stub

    return FUNCTION.sub(document, mir)


def run_line_flags(text: str) -> list[str]:
    """The target of the first RUN line, as remir takes it."""
    line = re.search(r"RUN:.*", text)
    flags = dict(re.findall(r"-(mtriple|mcpu|mattr)[= ](\S+)", line[0] if line else ""))
    return [f"-{key}={value}" for key, value in flags.items()]


def fillers(function: str) -> list[Counter[str]]:
    """The waits and no-ops before each other instruction, and after the last."""
    gaps = [Counter[str]()]
    for line in function.partition("\nbody:")[2].splitlines():
        code = re.split(r"[;#]|, debug-location", line)[0].strip()
        if filler := FILLER.search(code):
            gaps[-1][filler[0]] += 1
        elif OPCODE.search(code) and not code.startswith(("bb.", "DBG_")):
            gaps.append(Counter())
    return gaps


def count_added_fillers(before: str, after: str) -> int:
    old, new = fillers(before), fillers(after)
    # llc waits on entry even to an empty function, and to a kernel that lacks the key which says that it is one.
    if len(old) == 1 or "isEntryFunction" not in before:
        new[0].pop("S_WAITCNT 0", None)
    # It makes of a soft wait what it needs.
    return sum((now - was).total() for was, now in zip(old, new) if not any("_soft" in filler for filler in was))
