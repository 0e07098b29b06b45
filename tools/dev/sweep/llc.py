"""What the sweep asks of llc-22: dumps, its verifier, and the waits and no-ops that its last passes add."""

import os
import re
import subprocess
from collections import Counter
from collections.abc import Sequence

GENERIC_STAGES = ("amdgpu-prelegalizer-combiner", "instruction-select")
STAGES = (*GENERIC_STAGES, "si-fix-sgpr-copies", "machine-cse", "peephole-opt", "si-fold-operands", "gcn-dpp-combine",
          "si-load-store-opt", "si-peephole-sdwa", "si-shrink-instructions", "phi-node-elimination",
          "twoaddressinstruction", "register-coalescer", "machine-scheduler", "greedy", "si-optimize-exec-masking",
          "prologepilog", "postrapseudos", "si-insert-waitcnts", "post-RA-hazard-rec", "amdgpu-asm-printer")
WAIT_PASS, HAZARD_PASS = STAGES[-3:-1]
FUNCTION = re.compile(r"^---\s*\nname: +([^\n]+)\n.*?(?=^---|\Z)", re.M | re.S)
FILLER = re.compile(r"\bS_NOP \d+$|\bS_WAITCNT[^,]*|\$(?:vcc|sgpr_null) = S_MOV_B\d+ (?:\$vcc|0)$")
OPCODE = re.compile(r"\b(?!IMPLICIT_DEF|DBG_|CFI_|KILL|BUNDLE)[A-Z]{2,}\w*|\b[SV]_\w+")


def execute(command: Sequence[str], given: str = "") -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(command, input=given, capture_output=True, encoding="utf-8", errors="surrogateescape",
                              timeout=60 + len(given) / 2000, check=False)
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(command, -1, "", "timed out")


def selector(stage: str) -> list[str]:
    return ["-global-isel", "-global-isel-abort=2"] if stage in GENERIC_STAGES else []


def compiles(ir: str, target: Sequence[str], stage: str) -> bool:
    return execute(["llc-22", *target, *selector(stage), "-verify-machineinstrs", "-filetype=obj", "-o", os.devnull],
                   ir).returncode == 0


def dump(ir: str, target: Sequence[str], stage: str) -> str | None:
    done = execute(["llc-22", *target, *selector(stage), f"-stop-before={stage}", "-o", "-"], ir)
    return done.stdout if done.returncode == 0 and FUNCTION.search(done.stdout) else None


def rereadable(mir: str) -> str:
    """llc writes some things that it does not read."""
    mir = re.sub(r"^  scavengeFI:.*\n|,? mmra !\d+", "", mir, flags=re.M)
    return re.sub(r"(implicit(?:-def)?(?: dead| killed| undef| internal)*) \$vcc_lo\b", r"\1 $vcc", mir)


def run_passes(mir: str, target: Sequence[str], passes: Sequence[str]) -> subprocess.CompletedProcess[str]:
    return execute(["llc-22", *target, "-x", "mir", f"-run-pass={','.join(passes)}", "-o", "-"], rereadable(mir))


def complaint(mir: str, target: Sequence[str]) -> str | None:
    """Reading MIR runs the verifier."""
    done = run_passes(mir, target, ["none"])
    if done.returncode == 0:
        return None
    lines = [line for line in done.stderr.splitlines() if line.startswith(("***", "- f", "- i", "- o", "error"))]
    return "\n".join(lines[:4])


def functions(mir: str) -> dict[str, str]:
    return {found[1].strip("'\" \r"): found[0] for found in FUNCTION.finditer(mir)}


def only(mir: str, names: set[str]) -> str:
    """A stub stands for each other function, since llc needs MIR for all that the IR defines."""

    def document(found: re.Match[str]) -> str:
        stub = f"---\nname: {found[1]}\nbody: |\n  bb.0:\n    S_ENDPGM 0\n...\n"
        return found[0] if found[1].strip("'\" \r") in names else stub

    return FUNCTION.sub(document, mir)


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


def count_added(before: str, after: str) -> int:
    old, new = fillers(before), fillers(after)
    # llc waits on entry even to an empty function, and to a kernel that lacks the key which says that it is one.
    if len(old) == 1 or "isEntryFunction" not in before:
        new[0].pop("S_WAITCNT 0", None)
    # It makes of a soft wait what it needs.
    return sum((now - was).total() for was, now in zip(old, new) if not any("_soft" in filler for filler in was))


def fillers_added(mir: str, target: Sequence[str], passes: Sequence[str]) -> dict[str, int] | None:
    """For each function, the waits and no-ops that these passes add or make stricter."""
    done = run_passes(mir, target, passes)
    if done.returncode:
        return None
    after = functions(done.stdout)
    return {name: count_added(text, after.get(name, "")) for name, text in functions(mir).items()}
