"""The R600 passes beside llc."""

import re
from collections.abc import Iterator

import mir
from objects import Object, encode, object_by_llc
from programs import ROOT
from trial import Trial

VECTOR_CYCLES = ["012", "021", "120", "102", "201", "210"]
TRANS_CYCLES = ["210", "122", "212", "221"]
TRANS_ONLY = re.compile(r"(RECIP|EXP|LOG|SIN|COS|MULLO|MULHI_U?INT_|FLT_TO_UINT|U?INT_TO_FLT).*eg")
CLAUSE_SLOTS = 128
# Each member is its opcode, its result's channel, its sources and its bank swizzle.
Group = list[tuple[str, str, list[str], int]]


def without_liveness(line: str) -> str:
    return re.sub(r"killed |renamable |, implicit \$t\d+_[xyzw]", "", line)


def alu_groups(text: str) -> Iterator[Group]:
    group = []
    for line in mir.instructions(text):
        found = re.search(r"(?:\$(\w+) = )?(?:[a-z]+ )*([A-Z]\w+) (.*), (\d), \$pred_sel_\w+, (?:\S+, )?(\d)", line)
        if found:
            result, opcode, operands, last, swizzle = found.groups()
            channel = result[-1] if re.fullmatch(r"t\d+_.", result or "") else "x"
            group.append((opcode, channel, re.findall(r"\$(\w+)", operands), int(swizzle)))
            if last == "1":
                yield group
                group = []


def is_legal(group: Group, has_trans: bool) -> bool:
    """The slot order, read ports and constant pairs of the ISA manual, written apart from the scheduler."""
    slots: list[int] = []
    ports: dict[tuple[str, str], str] = {}
    pairs = set()
    for opcode, channel, sources, swizzle in group:
        is_trans = has_trans and (bool(TRANS_ONLY.fullmatch(opcode)) or "xyzw".index(channel) in slots)
        slots.append(4 if is_trans else "xyzw".index(channel))
        constants = sum(not re.match(r"t\d|addr|p[vs]", source) for source in sources) if is_trans else 0
        for source, cycle in zip(sources, (TRANS_CYCLES if is_trans else VECTOR_CYCLES)[swizzle]):
            if source.startswith("kc"):
                pairs.add((source[:-1], source[-1] in "xy"))
            elif re.match(r"t\d", source) and (ports.setdefault((source[-1], cycle), source) != source
                                                or int(cycle) < constants):
                return False
        if constants > 2:
            return False
    return slots == sorted(set(slots)) and len(pairs) <= 2


def check_folding(trial: Trial, dump: str) -> None:
    unfolded = trial.rewrite(dump, "--rules", ROOT / "testdata/r600/unfold.rules")
    folded = trial.rewrite(unfolded, "--passes", "r600-fold-operands")
    trial.row["unfolded"] = len(mir.instructions(unfolded))
    trial.count("instructions", len(mir.instructions(folded)), len(mir.instructions(dump)))
    ours = mir.functions(folded)
    for name, theirs in mir.functions(dump).items():
        if len(mir.instructions(ours[name])) > len(mir.instructions(theirs)):
            trial.find(f"{name} is longer than llc folded it", "", folded)
    trial.expect_equivalent(dump, folded)
    trial.llc(folded, "-start-before=finalize-isel")


def lower(trial: Trial, dump: str, name: str) -> str:
    lowered = trial.rewrite(dump, "--passes", name, "--verify")
    if "R600_Register" in lowered:
        trial.find(f"{name} leaves an access", "", lowered)
    return lowered


def check_lowering(trial: Trial, dump: str, allocated: str) -> None:
    if "R600_Register" in dump:
        in_ssa = lower(trial, dump, "r600-lower-indirect-ssa")
        trial.llc(in_ssa, "-run-pass=none")
        trial.expect_equivalent(dump, in_ssa)
    lowered = lower(trial, allocated, "r600-lower-indirect")
    trial.row["private accesses"] = allocated.count("R600_Register")
    trial.llc(lowered, "-start-before=postrapseudos")
    # llc's pass also lowers copies, so both sides go through it.
    ours, theirs = (map(without_liveness, mir.instructions(trial.llc(text, "-run-pass=postrapseudos")))
                    for text in (lowered, allocated))
    if list(ours) != list(theirs):
        trial.find("r600-lower-indirect differs from llc's pass", "", lowered)


def check_compiling(trial: Trial, dump: str, final: Trial) -> None:
    straight = mir.FUNCTION.sub(lambda function: "" if "\n  bb.1" in function[0] else function[0], dump)
    compiled = trial.rewrite(straight, "--passes", "r600-compile")
    trial.expect_equivalent(straight, compiled)
    ours, theirs = Object(encode(trial, compiled, "obj")).sizes(), object_by_llc(final).sizes()
    groups = list(alu_groups(compiled))
    trial.row.update({"kernels": len(mir.functions(dump)), "of one block": len(ours)})
    trial.count("bytes", sum(ours.values()), sum(theirs[name] for name in ours))
    trial.count("groups", len(groups), len(list(alu_groups(mir.only(final.dump(), set(ours))))))
    if any(int(last) >= CLAUSE_SLOTS for last in re.findall(r"CF_ALU .*, (\d+), 1$", compiled, re.M)):
        trial.find("a clause is too long", "", compiled)
    if not all(is_legal(group, "-mcpu=cayman" not in trial.target) for group in groups):
        trial.find("a group is illegal", "", compiled)


def check_r600(trial: Trial) -> None:
    """Undo llc's folds and fold again, lower private memory, and compile each kernel of one block."""
    dump = trial.dump()
    check_folding(trial, dump)
    check_lowering(trial, dump, trial.at("indirect").dump())
    check_compiling(trial, dump, trial.at("final"))
