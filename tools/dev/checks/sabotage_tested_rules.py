#!/usr/bin/env python3
"""Make one operand of a shipped rule wrong, and see that `rewrite --verify` finds it on the rule's own tests."""
import argparse
import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from pathlib import Path

from verify_passes import sabotage

PASSES = Path(__file__).resolve().parents[3] / "passes"
TRIPLES = {"gcn": "amdgcn--", "r600": "r600--", "x86": "x86_64--", "hexagon": "hexagon"}
TEST = re.compile(r'^test "[^"]*"([^\n]*)\{\n  given \{\n((?:(?!^  \}).)*)^  \}\n  expect', re.M | re.S)
REGISTER = re.compile(r"\$\w+")
IMPLICIT_DEF = re.compile(r"implicit-def (?:dead )?(\$\w+)")
# By the file with the tests, the file and the pass to run: the rule, a text in it, and what takes its place.
SELECT = ("gcn/select/select.rules", "gcn-select")
VALU = ("gcn/valu/move_to_valu.rules", "gcn-move-to-valu")
R600 = ("r600/passes.rules", "r600-select")
SABOTAGE = {
    ("gcn/select/atomics.rules", *SELECT): [
        ("select_local_update", "data0: %x, offset: offset }\n", "data0: %x, offset: offset + 4 }\n"),
        ("select_local_compare_and_swap", "data0: %expected, data1: %new", "data0: %new, data1: %expected"),
    ],
    ("gcn/select/buffers.rules", *SELECT): [
        ("select_buffer_load", "(indexed, %vindex, %voffset)", "(indexed, %voffset, %vindex)"),
        ("select_buffer_load", "offset: offset, format?: format,\n          cpol", "offset: offset, format?: format ^ 8,\n          cpol"),
        ("select_buffer_store", "soffset: value(%soffset)", "soffset: 0"),
        ("select_buffer_update", "%x, sub(0), %expected, sub(1)", "%expected, sub(0), %x, sub(1)"),
        ("select_scalar_buffer_load", " / cpu.smem_offset_unit", ""),
    ],
    ("gcn/select/control.rules", *SELECT): [
        ("select_fence", "ordering: ordering, scope: scope", "ordering: scope, scope: ordering"),
        ("select_message", "value(%payload)", "0"),
        ("select_numbered_effect", "simm16: n", "simm16: n + 1"),
        ("select_plain_effect", '"s.barrier", S_BARRIER', '"s.barrier", WAVE_BARRIER'),
        ("select_reconvergence", "saved: %saved", "saved: exec_mask()"),
        ("select_scheduling_barrier", "SCHED_BARRIER allowed", "SCHED_BARRIER allowed + 1"),
    ],
    ("gcn/select/floats.rules", *SELECT): [("select_legacy_estimate", '"RSQ_CLAMP"', '"RSQ"')],
    ("gcn/select/graphics.rules", *SELECT): [
        ("select_first_interpolation", "attr: index, attrchan: channel", "attr: channel, attrchan: index"),
        ("select_second_interpolation", "src0: %first, vsrc: %j", "src0: %j, vsrc: %first"),
        ("select_flat_interpolation", "vsrc: vertex", "vsrc: 2 - vertex"),
        ("select_kill", "killvalue: 0", "killvalue: -1"),
        ("select_export", "vm: valid != 0", "vm: valid == 0"),
        ("select_export", "src2: %z", "src2: %y"),
        ("select_compressed_export", "src1: %zw, src2: %none", "src1: %none, src2: %zw"),
    ],
    ("gcn/select/integers.rules", *SELECT): [("select_media_intrinsic", "src1: %b, src2: %c", "src1: %c, src2: %b")],
    ("gcn/select/lanes.rules", *SELECT): [
        ("select_cycle_counter", "S_MEMTIME", "S_MEMREALTIME"),
        ("select_dpp", "old: %old", "old: %x"),
        ("select_dpp", "row_mask: rows, bank_mask: banks", "row_mask: banks, bank_mask: rows"),
        ("select_dpp", "bound != 0", "bound == 0"),
        ("select_group_size", "GET_GROUPSTATICSIZE", "S_MOV_B32 0"),
        ("select_hardware_register", "simm16: which", "simm16: which + 1"),
        ("select_inactive_value", "src1: %inactive", "src1: %active"),
        ("select_lane_mode", '"strict.wwm", STRICT_WWM', '"strict.wwm", STRICT_WQM'),
        ("select_lane_mode", '"wqm", WQM', '"wqm", SOFT_WQM'),
        ("select_permutation", "addr: %lane, data0: %x", "addr: %x, data0: %lane"),
        ("select_permutation", "(permute, PERMUTE)", "(permute, BPERMUTE)"),
        ("select_swizzle", "0xffff", "0x7fff"),
        ("select_wave_compare", "value(%a), value(%b)", "value(%b), value(%a)"),
        ("select_wave_state", '"s.memtime", S_MEMTIME', '"s.memtime", S_MEMREALTIME'),
    ],
    ("gcn/select/values.rules", *SELECT): [("select_stack_restore", "log2(cpu.wave_size)", "5")],
    ("gcn/select/vectors.rules", *SELECT): [
        ("select_element", "offset: 0", "offset: 1"),
        ("select_element", "src1: 1 }", "src1: 0 }"),
        ("select_vector_element_insertion", "offset: 0", "offset: 1"),
        ("select_scalar_element_insertion", "src1: i }", "src1: i + 1 }"),
    ],
    ("gcn/valu/copies_tests.rules", *VALU): [("gather", "= i with {}", "= IMPLICIT_DEF")],
    ("gcn/valu/conditions_tests.rules", *VALU): [("mask_of_branch", "{ vcc: %mask }", "{ vcc: $exec_lo }")],
    ("gcn/valu/arithmetic_tests.rules", *VALU): [("masked_carry_in", "V { src0: %a, src1: %b,", "V { src0: %b, src1: %a,")],
    ("gcn/finish/control_flow.rules", "gcn/finish/control_flow.rules", ""): [("repeat", "S_CBRANCH_EXECNZ", "S_CBRANCH_EXECZ")],
    ("r600/select/basics.rules", *R600): [
        ("select_size", "first + n", "first + n + 1"),
        ("select_barrier", "GROUP_BARRIER", "GROUP_BARRIER\n        GROUP_BARRIER"),
    ],
    ("r600/select/private.rules", *R600): [
        ("load_private_part", "src2: 8 * bytes(load)", "src2: 8"),
        ("store_private", "src1: 2", "src1: 1"),
        ("store_private_part", "src1: %bits, src2: %old", "src1: %old, src2: %bits"),
    ],
    ("x86/split_access.rules", "x86/split_access.rules", ""): [
        ("split_load", "SHL64ri %upper, 32", "SHL64ri %upper, 31"),
        ("split_load", "%g, mem(load), 4)", "$noreg, mem(load), 0)"),
        ("split_store", "BSWAP32r %reversed", "MOV32rr %reversed"),
        ("split_immediate_store", "k >> 32", "0"),
    ],
    ("hexagon/swap_mux.rules", "hexagon/swap_mux.rules", ""): [
        ("swap_registers", "Rs32: %b, Rt32: %a", "Rs32: %a, Rt32: %b"),
        ("swap_mixed", "C2_mux${To}", "C2_mux${From}"),
        ("swap_immediates", "Ii: %b, II: %a", "Ii: %a, II: %b"),
    ],
}


def with_live_ins(body: str) -> str:
    """A test may leave them out, but a file may not."""
    written, read = {"$noreg"}, set[str]()
    for line in body.splitlines():
        results, _, operands = line.rpartition(" = ")
        read |= set(REGISTER.findall(IMPLICIT_DEF.sub("", operands))) - written
        written.update(REGISTER.findall(results), IMPLICIT_DEF.findall(operands))
    if "liveins:" in body or not read:
        return body
    return body.replace("\n", f"\n  liveins: {', '.join(sorted(read))}\n", 1)


def as_document(given: str) -> str:
    text = textwrap.dedent(given)
    if text.startswith("---"):
        return text
    if re.search("^body:", text, re.M):
        return f"---\n{text}...\n"
    body = text if text.startswith("bb.") else "bb.0:\n" + textwrap.indent(text, "  ")
    return f"---\nname: f\ntracksRegLiveness: true\nbody: |\n{textwrap.indent(with_live_ins(body), '  ')}...\n"


def tests_of(file: str) -> Iterator[tuple[list[str], str]]:
    """The target flags and the input of each test that expects a rewrite."""
    for heading, given in TEST.findall((PASSES / file).read_text()):
        cpu = re.search(r"\bon ([\w-]+)", heading)
        yield ["--mtriple", TRIPLES[file.split("/")[0]], *(["--mcpu", cpu[1]] if cpu else [])], as_document(given)


def differs(remir: str, copy: Path, place: tuple[str, str, str]) -> bool:
    tests, rules, name = place
    runner = copy / rules
    if name:
        runner = copy / "runner.rules"
        runner.write_text(f'target {rules.split("/")[0]}\nimport "{rules}"\npass runner {{ run {name} }}\n')
    command = [remir, "rewrite", "--rules", str(runner), "--verify", "-"]
    reports = (
        subprocess.run(command + flags, input=text, capture_output=True, text=True, check=False).stderr
        for flags, text in tests_of(tests)
    )
    return any("behaves differently" in report for report in reports)


def is_caught(remir: str, place: tuple[str, str, str], rule: str, old: str, new: str) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copytree(PASSES, Path(folder) / "passes"))
        if not sabotage((copy / place[0]).parent, rule, old, new):
            return False
        if differs(remir, copy, place):
            return True
    print(f"{rule} with `{new}`: no difference found")
    return False


def is_sound(remir: str, place: tuple[str, str, str]) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        if not differs(remir, Path(shutil.copytree(PASSES, Path(folder) / "passes")), place):
            return True
    print(f"{place[0]}: a test differs with the rules as they are")
    return False


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--remir", default="bazel-bin/remir")
    parser.add_argument("--rule", help="only this one")
    args = parser.parse_args()
    places = [place for place, changes in SABOTAGE.items() if args.rule in (None, *(change[0] for change in changes))]
    if not all(is_sound(args.remir, place) for place in places):
        return 1
    caught = [
        is_caught(args.remir, place, *change)
        for place in places
        for change in SABOTAGE[place]
        if args.rule in (None, change[0])
    ]
    print(f"{sum(caught)} of {len(caught)} wrong rules were caught")
    return 0 if all(caught) else 1


if __name__ == "__main__":
    sys.exit(main())
