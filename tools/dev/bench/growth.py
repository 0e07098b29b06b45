"""Inputs for other commands and passes than the peephole's, each shaped so that careless work grows by the square."""

from collections.abc import Callable
from dataclasses import dataclass

from chains import EXEC, lines
from workloads import GFX900

CYPRESS = "# RUN: llc -mtriple=r600-- -mcpu=cypress\n"
BUFFER = "$sgpr0_sgpr1_sgpr2_sgpr3"
GCN_STACK = f"machineFunctionInfo:\n  scratchRSrcReg: '{BUFFER}'\n  stackPtrOffsetReg: '$sgpr32'\n"


def function(keys: str, blocks: list[str]) -> str:
    body = "".join(f"  bb.{number}:\n{block}" for number, block in enumerate(blocks))
    return f"---\nname: grown\ntracksRegLiveness: true\n{keys}body: |\n{body}...\n"


def objects(sizes: list[int]) -> str:
    return "stack:\n" + "".join(f"  - {{ id: {number}, size: {size}, alignment: 4 }}\n" for number, size in enumerate(sizes))


def write_cell(row: int) -> str:
    return f"R600_RegisterStore %in, $indirect_base_addr, {row}, 0"


def read_cell(name: str, address: str = "$indirect_base_addr") -> str:
    return f"%{name}:r600_reg32 = R600_RegisterLoad {address}, 2, 0"


def branch(taken: int, otherwise: int) -> list[str]:
    return [f"BRANCH_COND_i32 %bb.{taken}, %in", f"BRANCH %bb.{otherwise}"]


R600_ENTRY = lines("liveins: $t0_x", "%in:r600_reg32 = COPY $t0_x", write_cell(2))


def cell_diamonds(size: int) -> str:
    """A cell is written once, and read in one arm of each of many branches."""
    blocks = [R600_ENTRY]
    for diamond in range(size):
        fork = len(blocks)
        blocks.append(lines(*branch(fork + 2, fork + 1)))
        blocks.append(lines(read_cell(f"arm{diamond}"), f"BRANCH %bb.{fork + 2}"))
    return CYPRESS + function(objects([32]), [*blocks, lines("RETURN")])


def cell_loops(size: int) -> str:
    """A cell is read at the head of each of many nested loops. The innermost writes its neighbour."""
    blocks = [R600_ENTRY, *(lines(read_cell(f"head{depth}")) for depth in range(size))]
    for head in range(size, 0, -1):
        blocks.append(lines(*([write_cell(3)] if head == size else []), *branch(head, len(blocks) + 1)))
    return CYPRESS + function(objects([8]), [*blocks, lines(read_cell("last", "%in"), "RETURN implicit %last")])


def wide_phi(size: int) -> str:
    """A per-lane value runs down a chain of scalar sums, each of which one PHI reads."""
    start = ["%lane:vgpr_32 = COPY $vgpr0", "%step:sreg_32 = COPY $sgpr4", "%sum0:sreg_32 = COPY %lane"]
    blocks = [lines("liveins: $vgpr0, $sgpr4", *start)]
    for link in range(1, size + 1):
        add = f"%sum{link}:sreg_32 = S_ADD_I32 %sum{link - 1}, %step, implicit-def dead $scc"
        test = f"S_CMP_LT_U32 %step, {link}, implicit-def $scc"
        blocks.append(lines(add, test, f"S_CBRANCH_SCC1 %bb.{size + 2}, implicit $scc"))
    inputs = "".join(f", %sum{link}, %bb.{link}" for link in range(1, size + 1))
    join = lines(f"%any:sreg_32 = PHI %step, %bb.{size + 1}{inputs}", "$vgpr0 = COPY %any", "SI_RETURN implicit $vgpr0")
    return GFX900 + function(GCN_STACK, [*blocks, "", join])


def stack_objects(size: int) -> str:
    """One store to each of many objects."""
    stores = [
        f"BUFFER_STORE_DWORD_OFFEN %in, %stack.{number}, {BUFFER}, 0, 0, 0, 0, {EXEC}"
        f" :: (store (s32) into %stack.{number}, addrspace 5)"
        for number in range(size)
    ]
    block = lines("liveins: $vgpr0", "%in:vgpr_32 = COPY $vgpr0", *stores, "SI_RETURN")
    return GFX900 + function(objects([4] * size) + GCN_STACK, [block])


def loads_off_one_base(size: int) -> str:
    """Each load has the one before it for a neighbour, and all the others for candidates."""
    loads = [
        f"%v{number}:vgpr_32 = GLOBAL_LOAD_DWORD %base, {4 * number % 4096}, 0, {EXEC} :: (load (s32), addrspace 1)"
        for number in range(size)
    ]
    uses = [f"S_NOP 0, implicit %v{number}" for number in range(size)]
    block = lines("liveins: $vgpr0_vgpr1", "%base:vreg_64 = COPY $vgpr0_vgpr1", *loads, *uses, "S_ENDPGM 0")
    return GFX900 + function("", [block])


def rules_and_tests(size: int) -> str:
    """Many rules for one opcode, and as many tests in which each comes close."""
    text = "target gcn\n"
    for number in range(size):
        text += f"""
rule mask{number} {{
  match %d = V_AND_B32_e64 {{ src0: %x, src1: const k }}
  where this_mask: k == {100 + number}
  emit  %d = V_BFI_B32_e64 {{ src0: k, src1: %x, src2: 0 }}
}}
test "another mask than {number}" on gfx1030 {{
  given {{
    %0:vgpr_32 = V_AND_B32_e64 $vgpr0, 7, {EXEC}
    S_ENDPGM 0, implicit %0
  }}
  unchanged
}}
"""
    return text


def long_pattern(size: int) -> str:
    """One rule looks through a long chain of copies."""
    copies = lines(*(f"%copy{link + 1} = COPY %copy{link}" for link in range(size)))
    root = lines(f"%d = V_BFREV_B32_e64 {{ src0: %copy{size} }}")
    return f"target gcn\nrule far {{\n  match\n{copies}{root}  emit %d = V_BFREV_B32_e64 {{ src0: %copy0 }}\n}}\n"


@dataclass
class Shape:
    text: Callable[[int], str]
    size: int
    ending: str
    command: str


SHAPES = [
    Shape(cell_diamonds, 1000, "mir", "rewrite -j1 --passes r600-lower-indirect-ssa"),
    Shape(cell_loops, 1000, "mir", "rewrite -j1 --passes r600-lower-indirect-ssa"),
    Shape(wide_phi, 400, "mir", "rewrite -j1 --passes gcn-move-to-valu"),
    Shape(stack_objects, 400, "mir", "rewrite -j1 --passes gcn-resolve-frame-index --verify"),
    Shape(loads_off_one_base, 5000, "mir", "rewrite -j1 --passes gcn-merge-memory"),
    Shape(rules_and_tests, 100, "rules", "test"),
    Shape(long_pattern, 30, "rules", "lint"),
]
