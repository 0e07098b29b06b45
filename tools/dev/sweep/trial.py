"""A trial is one input on one CPU at one stage. This finds those of a command line, and runs a check on each."""

import re
import tempfile
from argparse import Namespace
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import llc
import mir
from programs import Done, Failure, Word, decoded, encoded, execute, output
from report import OF_LLC, Report

R600_CPUS = {"cedar", "redwood", "sumo", "juniper", "cypress", "barts", "turks", "caicos", "cayman"}


class Skipped(Exception):
    """The input says nothing about remir; the text is the reason."""


@dataclass
class Trial:
    args: Namespace
    path: Path  # of IR, which llc dumps at the stage, or of MIR
    cpu: str = ""
    stage: str = ""
    report: Report = field(default_factory=Report)
    scratch: Path = Path()

    @property
    def is_ir(self) -> bool:
        return self.path.suffix == ".ll"

    @property
    def name(self) -> str:
        parts = self.path.stem.removesuffix(f".{self.cpu}"), self.cpu.replace(":", "-"), self.stage
        return ".".join(parts) if self.is_ir else self.path.stem

    @property
    def row(self) -> Counter[str]:
        return self.report.rows[self.name]

    @cached_property
    def text(self) -> str:
        return decoded(self.path.read_bytes())

    @cached_property
    def target(self) -> list[str]:
        name, _, wave = self.cpu.partition(":wave")
        if name:
            return [f"-mcpu={name}", *([f"-mattr=+wavefrontsize{wave}"] if wave else [])]
        return mir.run_line_flags(self.text) or [f"-mcpu={cpu}" for cpu in cpus_in(self.text)[:1]]

    def dump(self) -> str:
        text = self.by_llc(lambda: llc.dump(self.text, self.target, self.stage)) if self.is_ir else self.text
        if self.is_ir and not mir.functions(text):
            raise Skipped("without functions")
        return text

    def at(self, stage: str) -> "Trial":
        """The same module at another stage. Of a dump, that is a file beside it."""
        path = self.path if self.is_ir else self.path.with_suffix("").with_suffix(f".{stage}.mir")
        return replace(self, path=path, stage=stage)

    def file(self, name: str, text: str) -> Path:
        (self.scratch / name).write_bytes(encoded(text))
        return self.scratch / name

    def by_llc(self, make: Callable[[], str]) -> str:
        """Runs llc on the input, with no part of remir in it. IR may be for another CPU."""
        try:
            return make()
        except Failure as failure:
            raise Skipped("that llc fails on") if self.is_ir else failure from None

    def peer(self, dump: str, *flags: str) -> str:
        return self.by_llc(lambda: self.llc(dump, *flags))

    def llc(self, text: str, *flags: str) -> str:
        return llc.on_mir(text, *self.target, *flags)

    def remir(self, text: str, *words: Word) -> Done:
        """remir may refuse the text, but not crash."""
        done = execute(self.args.remir, *words, *self.target, "-", given=text)
        if done.returncode not in (0, 1, 2, 3) or "internal error" in done.stderr:
            self.find(f"`{' '.join(map(str, words))}` crashes", done.stderr[-1500:], text)
        return done

    def rewrite(self, text: str, *how: Word) -> str:
        return output(self.args.remir, "rewrite", *how, *self.target, "-", given=text)

    def expect_equivalent(self, before: str, after: str) -> None:
        files = self.file("before.mir", before), self.file("after.mir", after)
        done = execute(self.args.remir, "equiv", *self.target, *files)
        if done.returncode:
            self.find(f"equiv exits with {done.returncode}", done.stdout + done.stderr, after)

    def count(self, column: str, ours: int, theirs: int) -> None:
        self.row.update({column: ours, column + OF_LLC: theirs})

    def expect_no_more(self, column: str, ours: int, theirs: int, factor: float = 1) -> None:
        self.count(column, ours, theirs)
        if ours > factor * theirs:
            self.find(f"{column}: {ours}, and {theirs} by llc")

    def find(self, what: str, details: str = "", text: str = "") -> None:
        self.report.findings.append(f"{self.name}: {what}\n{details.strip()[:1500]}".strip())
        if self.args.keep and text:
            self.args.keep.mkdir(parents=True, exist_ok=True)
            (self.args.keep / f"{self.name}.mir").write_bytes(encoded(self.dump()))
            (self.args.keep / f"{self.name}.{len(self.report.findings)}.mir").write_bytes(encoded(text))


Check = Callable[[Trial], None]


OLD_NAMES = {"gfx600": "tahiti", "gfx704": "bonaire", "gfx803": "fiji"}  # clang writes the new ones


def cpus_in(text: str) -> list[str]:
    return re.findall(r'"target-cpu"="(\w+)"', text)


def trials_of(args: Namespace, path: Path) -> list[Trial]:
    named = [cpu for cpu in dict.fromkeys(cpu.partition(":")[0] for cpu in args.cpus) if f".{cpu}" in path.suffixes]
    if path.suffix != ".ll":
        return [Trial(args, path, *named[:1])]
    ir = decoded(path.read_bytes())
    # MODULE.CPU.ll is for that CPU alone.
    is_bound = any(f".{name}" in path.suffixes for cpu in cpus_in(ir) for name in (cpu, OLD_NAMES.get(cpu)))
    cpus = named if is_bound else [cpu for cpu in args.cpus if (cpu in R600_CPUS) == llc.is_r600(ir)]
    return [Trial(args, path, cpu, stage) for cpu in cpus for stage in args.stages]


def find_trials(args: Namespace, takes_any_mir: bool = False) -> Iterator[Trial]:
    """Of a folder's MIR, a check of one stage takes MODULE.CPU.STAGE.mir, unless MODULE.ll is there too."""

    def is_taken(path: Path) -> bool:
        module, *parts = path.stem.split(".")
        is_dump = len(parts) > 1 and parts[-1] in args.stages and any(
            cpu.partition(":")[0] == parts[-2].partition("-")[0] for cpu in args.cpus)
        return takes_any_mir or (is_dump and not path.with_name(f"{module}.ll").exists())

    for named in args.inputs:
        for path in sorted([*named.rglob("*.ll"), *filter(is_taken, named.rglob("*.mir"))]) if named.is_dir() else [named]:
            yield from trials_of(args, path)


def attempt(check: Check, trial: Trial) -> Report:
    with tempfile.TemporaryDirectory() as scratch:
        trial = replace(trial, scratch=Path(scratch), report=Report())
        try:
            check(trial)
        except Skipped as reason:
            return Report(notes=Counter([str(reason)]))
        except (Failure, OSError) as failure:
            trial.find(str(failure))
    for finding in trial.report.findings:
        print(finding, end="\n\n", flush=True)
    trial.report.notes["dumps"] += 1
    return trial.report


def run_trials(args: Namespace, check: Check, trials: Sequence[Trial]) -> Report:
    """A CPU that has rows for several dumps gets one for their sums."""
    whole, rows_by_cpu = Report(), defaultdict(list)
    with ThreadPoolExecutor(args.j) as pool:
        for trial, report in zip(trials, pool.map(lambda trial: attempt(check, trial), trials)):
            whole.add(report)
            if trial.name in report.rows:
                rows_by_cpu[trial.cpu].append(report.rows[trial.name])
    for cpu, rows in rows_by_cpu.items():
        for row in rows if len(rows) > 1 else []:
            whole.rows[f"all on {cpu or 'other CPUs'}"].update(row)
    return whole
