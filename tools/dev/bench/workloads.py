"""Inputs that the benchmark makes for itself: MIR of any size, and rule files."""

import itertools
import re
from collections.abc import Callable, Iterator
from pathlib import Path

GFX900 = "# RUN: llc -mtriple=amdgcn-- -mcpu=gfx900\n"
ENTRY = "    %in:vgpr_32 = COPY $vgpr0\n    %v0:vgpr_32 = COPY $vgpr0\n"
EFFECTS = "implicit $mode, implicit $exec"


def document(name: str, body: str) -> str:
    return f"---\nname: {name}\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    liveins: $vgpr0, $vgpr1\n{body}...\n"


def clamped_product(step: int, factor: str = "%in", result: str = "v") -> str:
    return (
        f"    %p{step}:vgpr_32 = nofpexcept V_MUL_F32_e64 0, {factor}, 0, %v{step}, 0, 0, {EFFECTS}\n"
        f"    %{result}{step + 1}:vgpr_32 = nofpexcept V_MAX_F32_e64 0, %p{step}, 0, %p{step}, 1, 0, {EFFECTS}\n"
    )


def straight_line(size: int, factor: str = "%in", start: str = ENTRY) -> str:
    steps = "".join(clamped_product(step, factor) for step in range(size))
    return f"{start}{steps}    S_ENDPGM 0, implicit %v{size}\n"


def branches(size: int) -> str:
    """Each product is in a block that a branch may skip."""
    steps = "".join(
        f"    S_CBRANCH_EXECZ %bb.{2 * step + 2}, implicit $exec\n"
        f"  bb.{2 * step + 1}:\n{clamped_product(step, result='c')}"
        f"  bb.{2 * step + 2}:\n"
        f"    %v{step + 1}:vgpr_32 = PHI %v{step}, %bb.{2 * step}, %c{step + 1}, %bb.{2 * step + 1}\n"
        for step in range(size)
    )
    return f"{ENTRY}{steps}    S_ENDPGM 0, implicit %v{size}\n"


def allocated(size: int) -> str:
    step = (
        f"    $vgpr2 = nofpexcept V_MUL_F32_e64 0, $vgpr1, 0, $vgpr0, 0, 0, {EFFECTS}\n"
        f"    $vgpr0 = nofpexcept V_MAX_F32_e64 0, $vgpr2, 0, $vgpr2, 1, 0, {EFFECTS}\n"
    )
    return f"{step * size}    S_ENDPGM 0, implicit $vgpr0\n"


# Each makes MIR with as many clamps to fold as it is asked for.
SHAPES: dict[str, Callable[[int], str]] = {
    "one block": lambda size: document("f", straight_line(size)),
    "many blocks": lambda size: document("f", branches(size)),
    "many functions": lambda size: "".join(document(f"f{number}", straight_line(1)) for number in range(size)),
    "many users of a constant": lambda size: document(
        "f", straight_line(size, "%k", f"{ENTRY}    %k:sreg_32 = S_MOV_B32 1082130432\n")
    ),
    "physical registers": lambda size: document("f", allocated(size)),
}


def renamed_functions(dump: Path) -> Iterator[str]:
    """The dump's functions without its IR, over and over, under new names."""
    functions = re.split(r"^---\nname:.*\n", dump.read_text(), flags=re.MULTILINE)[1:]
    return (f"---\nname: f{number}\n{text}" for number, text in enumerate(itertools.cycle(functions)))


def integer_rules(count: int, with_tests: bool) -> str:
    """Rules on common opcodes, each for a constant that no real code has."""
    opcodes = ["V_AND_B32_e64", "V_OR_B32_e64", "V_XOR_B32_e64", "V_MUL_LO_U32_e64", "V_MIN_U32_e64"]
    text = "target gcn\n"
    for number, opcode in zip(range(count), itertools.cycle(opcodes)):
        constant = 123400001 + 2 * number
        text += f"""
rule r{number} {{
  match %d = {opcode} {{ src0: %x, src1: const {constant} }}
  emit  %d = V_NOT_B32_e64 {{ src0: %x }}
}}
"""
        if with_tests:
            text += f"""
test "r{number} fires" on gfx900 {{
  given {{
    %0:vgpr_32 = COPY $vgpr0
    %1:sreg_32 = S_MOV_B32 {constant}
    %2:vgpr_32 = {opcode} %0, %1, implicit $exec
    S_ENDPGM 0, implicit %2
  }}
  expect {{
    %0:vgpr_32 = COPY $vgpr0
    %2:vgpr_32 = V_NOT_B32_e64 %0, implicit $exec
    S_ENDPGM 0, implicit %2
  }}
}}
"""
    return text
