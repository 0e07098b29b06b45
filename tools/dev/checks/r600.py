#!/usr/bin/env python3
"""Check the R600 passes against llc-22 on a folder of its dumps, named MODULE.CPU.STAGE.mir."""

import argparse
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

UNFOLD = Path(__file__).resolve().parents[3] / "testdata/r600/unfold.rules"
VECTOR_CYCLES = ["012", "021", "120", "102", "201", "210"]
TRANS_CYCLES = ["210", "122", "212", "221"]
TRANS_ONLY = re.compile(r"(RECIP|EXP|LOG|SIN|COS|MULLO|MULHI_U?INT_|FLT_TO_UINT|U?INT_TO_FLT).*eg")


def documents(path: Path) -> tuple[str, dict[str, str]]:
    """The IR block, and each function's document by name."""
    prologue, *functions = re.split(r"^(?=---\nname:)", path.read_text(), flags=re.M)
    return prologue, {text.split()[2]: text for text in functions}


def body(document: str) -> list[str]:
    lines = document[document.index("\nbody:"):].splitlines()
    return [line.strip() for line in lines if re.match(r" {4}(?!successors|liveins)\S", line)]


def instruction_count(path: Path) -> int:
    return sum(len(body(text)) for text in documents(path)[1].values())


def without_liveness(line: str) -> str:
    return re.sub(r"killed |renamable |, implicit \$t\d+_[xyzw]", "", line)


def alu_groups(document: str) -> Iterator[list[tuple[str, str, list[str], int]]]:
    """Each member is its opcode, its result's channel, its sources and its bank swizzle."""
    group = []
    for line in body(document):
        found = re.search(r"(?:\$(\w+) = )?(?:[a-z]+ )*([A-Z]\w+) (.*), (\d), \$pred_sel_\w+, (?:\S+, )?(\d)", line)
        if found:
            result, opcode, operands, last, swizzle = found.groups()
            channel = result[-1] if re.fullmatch(r"t\d+_.", result or "") else "x"
            group.append((opcode, channel, re.findall(r"\$(\w+)", operands), int(swizzle)))
            if last == "1":
                yield group
                group = []


def is_legal(group: list[tuple[str, str, list[str], int]], has_trans: bool) -> bool:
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


def function_sizes(elf: Path) -> dict[str, int]:
    table = subprocess.run(["llvm-readelf-22", "--symbols", elf], check=True, capture_output=True, text=True).stdout
    return {row[7]: int(row[2]) for row in map(str.split, table.splitlines()) if row[3:4] == ["FUNC"]}


class Checks:
    def __init__(self, remir: Path, dump: Path, scratch: Path) -> None:
        self.program, self.dump, self.scratch = remir, dump, scratch
        self.cpu = dump.name.split(".")[1]
        self.failed = False

    def report(self, check: str, passed: bool, figures: str) -> None:
        print(f"{self.dump.name}: {check}: {'ok' if passed else 'FAILED'}; {figures}")
        self.failed |= not passed

    def remir(self, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run([self.program, *arguments, "--mcpu", self.cpu], capture_output=True, text=True)

    def rewrite(self, source: Path, name: str, *how: str | Path) -> Path:
        done = self.remir("rewrite", source, "-o", self.scratch / name, *how)
        if done.returncode:
            self.report(name, False, done.stderr[:2000])
        return self.scratch / name

    def llc(self, source: Path, flag: str, name: str = "llc.out") -> Path:
        done = subprocess.run(["llc-22", "-mtriple=r600", f"-mcpu={self.cpu}", flag, source, "-o", self.scratch / name],
                              capture_output=True, text=True)
        if done.returncode:
            self.report(f"llc {flag}", False, done.stderr[-2000:])
        return self.scratch / name

    def equivalent(self, check: str, source: Path, result: Path) -> None:
        done = self.remir("equiv", source, result)
        self.report(check, done.returncode == 0, "".join(re.findall(r"no difference.*", done.stdout + done.stderr)))

    def fold(self) -> None:
        unfolded = self.rewrite(self.dump, "unfolded.mir", "--rules", UNFOLD)
        folded = self.rewrite(unfolded, "folded.mir", "--passes", "r600-fold-operands")
        ours, theirs = documents(folded)[1], documents(self.dump)[1]
        longer = [name for name in theirs if len(body(ours[name])) > len(body(theirs[name]))]
        counts = [instruction_count(path) for path in (self.dump, unfolded, folded)]
        self.report("fold", not longer, "{} instructions, {} unfolded, {} folded".format(*counts) + " ".join(longer))
        self.equivalent("fold", self.dump, folded)
        self.llc(folded, "-start-before=finalize-isel")

    def indirect(self) -> None:
        lowered = self.rewrite(self.dump, "lowered.mir", "--passes", "r600-lower-indirect", "--verify")
        self.llc(lowered, "-start-before=postrapseudos")
        # llc's pass also lowers copies, so both sides go through it.
        ours, theirs = (documents(self.llc(path, "-run-pass=postrapseudos"))[1] for path in (lowered, self.dump))
        same = all(list(map(without_liveness, body(ours[name]))) == list(map(without_liveness, body(text)))
                   for name, text in theirs.items())
        self.report("indirect", same and "R600_Register" not in lowered.read_text(),
                    f"{self.dump.read_text().count('R600_Register')} accesses")

    def indirect_ssa(self) -> None:
        lowered = self.rewrite(self.dump, "ssa.mir", "--passes", "r600-lower-indirect-ssa", "--verify")
        self.llc(lowered, "-run-pass=none")
        self.report("ssa", "R600_Register" not in lowered.read_text(), f"{lowered.read_text().count(' PHI ')} PHIs")
        self.equivalent("ssa", self.dump, lowered)

    def compile(self) -> None:
        prologue, functions = documents(self.dump)
        straight = self.scratch / "straight.mir"
        straight.write_text(prologue + "".join(text for text in functions.values() if "\n  bb.1" not in text))
        compiled = self.rewrite(straight, "compiled.mir", "--passes", "r600-compile")
        self.equivalent("compile", straight, compiled)
        self.remir("encode", compiled, "--emit", "obj", "-o", self.scratch / "ours.o").check_returncode()
        ours, theirs = function_sizes(self.scratch / "ours.o"), function_sizes(self.final(".o"))
        groups = [group for text in documents(compiled)[1].values() for group in alu_groups(text)]
        llc_groups = sum(1 for name, text in documents(self.final(".mir"))[1].items() if name in ours
                         for _ in alu_groups(text))
        longest = max(map(int, re.findall(r"CF_ALU .*, (\d+), 1$", compiled.read_text(), re.M))) + 1
        self.report("compile", longest <= 128 and all(is_legal(group, self.cpu != "cayman") for group in groups),
                    f"{len(ours)} of {len(functions)} kernels have one block; {sum(ours.values())} bytes in "
                    f"{len(groups)} groups, llc {sum(theirs[name] for name in ours)} in {llc_groups}; "
                    f"the longest clause has {longest} slots")

    def final(self, suffix: str) -> Path:
        return self.dump.with_name(self.dump.name.replace("fold.mir", "final" + suffix))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--remir", type=Path, default=Path("bazel-bin/remir"))
    parser.add_argument("--only", default="*", help="the dumps to take, such as kernels.cayman")
    args = parser.parse_args()
    dumps = sorted(args.folder.glob(f"{args.only}.fold.mir")) + sorted(args.folder.glob(f"{args.only}.indirect.mir"))
    failed = not dumps
    for dump in dumps:
        with tempfile.TemporaryDirectory() as scratch:
            checks = Checks(args.remir, dump, Path(scratch))
            if dump.name.endswith(".indirect.mir"):
                checks.indirect()
            else:
                checks.fold()
                if "R600_Register" in dump.read_text():
                    checks.indirect_ssa()
                checks.compile()
            failed |= checks.failed
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
