"""MIR in which one rewrite leads to the next, laid out so that a careless engine takes time by the square."""

from collections.abc import Callable

from workloads import ENTRY, document

EXEC = "implicit $exec"
FAN_OUT = 100


def lines(*instrs: str) -> str:
    return "".join(f"    {instr}\n" for instr in instrs)


def linked_blocks(links: list[str], layout: list[int], last: str) -> str:
    """The links run in their order, each in a block of its own, and stand in the order of `layout`."""
    blocks = "".join(f"  bb.{link + 1}:\n{links[link]}{lines(f'S_BRANCH %bb.{link + 2}')}" for link in layout)
    return f"{ENTRY}{lines('S_BRANCH %bb.1')}{blocks}  bb.{len(links) + 1}:\n{lines(f'S_ENDPGM 0, implicit {last}')}"


def backward_copies(size: int) -> str:
    links = [lines(f"%v{link + 1}:vgpr_32 = COPY %v{link}", f"S_NOP 0, implicit %v{link + 1}") for link in range(size)]
    return linked_blocks(links, list(reversed(range(size))), f"%v{size}")


def zigzag_constants(size: int) -> str:
    """Each constant has many users, and the next one is by turns above and below it."""
    count = size // FAN_OUT
    links = [
        lines(
            f"%k{link + 1}:sreg_32 = " + (f"S_NOT_B32 %k{link}, implicit-def dead $scc" if link else "S_MOV_B32 1"),
            *[f"S_NOP 0, implicit %k{link + 1}"] * FAN_OUT,
        )
        for link in range(count)
    ]
    return linked_blocks(links, [*range(0, count, 2), *range(1, count, 2)], f"%k{count}")


def many_definitions(size: int) -> str:
    """Every block defines one register again, and reads a copy of it from the block before."""
    links = [
        lines(
            f"%n{link}:vgpr_32 = V_NOT_B32_e32 " + (f"%c{link - 1}" if link else "%in") + f", {EXEC}",
            f"%v0:vgpr_32 = V_NOT_B32_e32 %n{link}, {EXEC}",
            f"%c{link}:vgpr_32 = COPY %v0",
        )
        for link in range(size)
    ]
    return linked_blocks(links, list(range(size)), f"%c{size - 1}")


def dead_physical_chain(size: int) -> str:
    return lines(*[f"$vgpr0 = V_NOT_B32_e32 $vgpr0, {EXEC}"] * size, "S_ENDPGM 0")


def wide_phi(size: int) -> str:
    count = size // 10
    blocks = "".join(
        f"  bb.{block}:\n"
        + lines(f"%c{block}:vgpr_32 = COPY %in", f"S_CBRANCH_EXECZ %bb.{count + 1}, {EXEC}")
        for block in range(1, count + 1)
    )
    inputs = ", ".join(f"%c{block}, %bb.{block}" for block in range(1, count + 1))
    return f"{ENTRY}{blocks}  bb.{count + 1}:\n" + lines(f"%r:vgpr_32 = PHI {inputs}", "S_ENDPGM 0, implicit %r")


BODIES: dict[str, Callable[[int], str]] = {
    "copies laid out backwards": backward_copies,
    "constants that zigzag": zigzag_constants,
    "one register defined in every block": many_definitions,
    "dead writes of a physical register": dead_physical_chain,
    "one wide PHI": wide_phi,
}


def chain(name: str, size: int) -> str:
    return document("f", BODIES[name](size))
