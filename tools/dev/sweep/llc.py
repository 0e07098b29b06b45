"""What the checks ask of llc-22: dumps, its passes, its verifier, and the waits and no-ops that it adds."""

import os
import re
from collections.abc import Sequence

import mir
from programs import Done, Word, execute, output

LLC = "llc-22"
GLOBAL_ISEL = ("-global-isel", "-global-isel-abort=2")
TO_OBJECT = "-no-stack-coloring", "-filetype=obj"  # stack colouring crashes on lifetime markers that llc has reread
GENERIC_STAGES = ("amdgpu-prelegalizer-combiner", "instruction-select")
STAGES = (*GENERIC_STAGES, "si-fix-sgpr-copies", "machine-cse", "peephole-opt", "si-fold-operands", "gcn-dpp-combine",
          "si-load-store-opt", "si-peephole-sdwa", "si-shrink-instructions", "phi-node-elimination",
          "twoaddressinstruction", "register-coalescer", "machine-scheduler", "greedy", "si-optimize-exec-masking",
          "prologepilog", "postrapseudos", "si-insert-waitcnts", "post-RA-hazard-rec", "amdgpu-asm-printer")
WAIT_PASS, HAZARD_PASS = STAGES[-3:-1]
SGPR_HAZARD_PASS = "amdgpu-wait-sgpr-hazards"
# A stage is the name of the pass that comes next, or one of these.
SHORT_STAGES = {"select": "instruction-select", "frame": "localstackalloc", "fold": "si-fold-operands",
                "shrink": "si-shrink-instructions", "indirect": "postrapseudos", "final": "amdgpu-asm-printer"}
R600_STOPS = {"fold": "-stop-before=finalize-isel", "final": "-stop-after=r600cf"}


def selector(stage: str) -> Sequence[str]:
    return GLOBAL_ISEL if SHORT_STAGES.get(stage, stage) in GENERIC_STAGES else ()


def is_r600(ir: str) -> bool:
    return 'target triple = "r600' in ir


def compiles(ir: str, target: Sequence[str], stage: str) -> bool:
    flags = "-verify-machineinstrs", "-filetype=obj", "-o", os.devnull
    return execute(LLC, *target, *selector(stage), *flags, given=ir).returncode == 0


def dump(ir: str, target: Sequence[str], stage: str) -> str:
    stop = R600_STOPS[stage] if stage in R600_STOPS and is_r600(ir) else f"-stop-before={SHORT_STAGES.get(stage, stage)}"
    return output(LLC, *target, *selector(stage), stop, "-o", "-", given=ir)


def rereadable(text: str) -> str:
    """llc writes some things that it does not read."""
    text = re.sub(r"^  scavengeFI:.*\n|,? mmra !\d+", "", text, flags=re.M)
    return re.sub(r"(implicit(?:-def)?(?: dead| killed| undef| internal)*) \$vcc_lo\b", r"\1 $vcc", text)


def on_mir(text: str, *flags: Word) -> str:
    return output(LLC, "-x", "mir", *flags, "-o", "-", given=rereadable(text))


def run_passes(text: str, target: Sequence[str], *passes: str) -> Done:
    return execute(LLC, *target, "-x", "mir", f"-run-pass={','.join(passes)}", "-o", "-", given=rereadable(text))


def complaint(text: str, target: Sequence[str]) -> str | None:
    """Reading MIR runs the verifier."""
    done = run_passes(text, target, "none")
    if done.returncode == 0:
        return None
    lines = [line for line in done.stderr.splitlines() if line.startswith(("***", "- f", "- i", "- o", "error"))]
    return "\n".join(lines[:4])


def fillers_added(text: str, target: Sequence[str], *passes: str) -> dict[str, int] | None:
    """For each function, the waits and no-ops that these passes add or make stricter."""
    done = run_passes(text, target, *passes)
    if done.returncode:
        return None
    after = mir.functions(done.stdout)
    return {name: mir.count_added_fillers(old, after.get(name, "")) for name, old in mir.functions(text).items()}
