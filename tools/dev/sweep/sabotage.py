"""Makes one operand of a shipped rule wrong, and sees that running the result finds it."""

import json
import re
import shutil
import tempfile
import textwrap
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import mir
from programs import ROOT, Failure, execute
from trial import Trial, find_trials, run_trials
from wrong_rules import BY_PLACE, OF_PEEPHOLE, Fault, Place

PASSES = ROOT / "passes"
TRIPLES = {"gcn": "amdgcn--", "r600": "r600--", "x86": "x86_64--", "hexagon": "hexagon"}
TEST = re.compile(r'^test "[^"]*"([^\n]*)\{\n  given \{\n((?:(?!^  \}).)*)^  \}\n  expect', re.M | re.S)
REGISTER = re.compile(r"\$\w+")
IMPLICIT_DEF = re.compile(r"implicit-def (?:dead )?(\$\w+)")


def copy_passes(scratch: Path, folder: Path, fault: Fault | None) -> Path:
    """A copy of the shipped rules, with the fault in a rule of that folder."""
    copy = Path(shutil.copytree(PASSES, scratch / "passes", dirs_exist_ok=True))
    if fault:
        rule, old, new = fault
        pattern = re.compile(rf"^(rule {rule}\b(?:(?!^\}}).)*?){re.escape(old)}", re.M | re.S)
        holders = [file for file in (copy / folder).glob("*.rules") if pattern.search(file.read_text())]
        if len(holders) != 1:
            raise Failure(f"{rule} no longer holds `{old}`")
        holders[0].write_text(pattern.sub(lambda match: match[1] + new, holders[0].read_text(), count=1))
    return copy


def try_faults(trial: Trial) -> None:
    """Compares the functions that come out otherwise than by the right rules. Blame takes long, so one gets it."""
    dump, folder = trial.dump(), Path("gcn/peephole")
    right = trial.rewrite(dump, "--passes", "gcn-peephole")
    for fault in (fault for fault in OF_PEEPHOLE if trial.args.rule in (None, fault[0])):
        rewrite = "rewrite", "--rules", copy_passes(trial.scratch, folder, fault) / folder / "passes.rules"
        wrong = trial.remir(dump, *rewrite).stdout
        chosen = [f"--function={name}" for name in mir.changed(right, wrong)]
        if not chosen:
            continue
        files = trial.file("dump.mir", dump), trial.file("wrong.mir", wrong)
        results = json.loads(execute(trial.args.remir, "equiv", *files, "--json", *chosen).stdout)["functions"]
        row = trial.report.rows[f"`{fault[0]}`, `{fault[2]}`"]
        row.update(result["verdict"] for result in results)
        if different := [result["name"] for result in results if result["verdict"] == "different"]:
            lengths = {name: len(text) for name, text in mir.functions(right).items()}
            report = trial.remir(dump, *rewrite, "--verify", "--check", "--function", min(different, key=lengths.__getitem__))
            row["blamed"] += f"by rule {fault[0]}" in report.stderr


def on_dumps(args: Namespace) -> int:
    """Make rules of gcn-peephole wrong: --verify must name each that changes something, or hold its functions back."""
    report = run_trials(args, try_faults, list(find_trials(args)))
    for fault, row in report.rows.items():
        if not row["blamed"] and (row["different"] or not row["undecided"]):
            report.find(f"{fault} is not caught")
    return report.print()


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


def differs(args: Namespace, place: Place, fault: Fault | None) -> bool:
    tests, rules, name = place
    with tempfile.TemporaryDirectory() as scratch:
        copy = copy_passes(Path(scratch), Path(tests).parent, fault)
        runner = copy / ("runner.rules" if name else rules)
        if name:
            runner.write_text(f'target {rules.split("/")[0]}\nimport "{rules}"\npass runner {{ run {name} }}\n')
        runs = (execute(args.remir, "rewrite", "--rules", runner, "--verify", *flags, "-", given=text)
                for flags, text in tests_of(tests))
        return any("behaves differently" in run.stderr for run in runs)


def on_tests(args: Namespace) -> int:
    """Make other shipped rules wrong: --verify must find each on the rule's own tests."""
    caught = []
    for place, faults in BY_PLACE.items():
        chosen = [fault for fault in faults if args.rule in (None, fault[0])]
        if chosen and differs(args, place, None):
            raise Failure(f"{place[0]}: a test differs with the rules as they are")
        for fault in chosen:
            try:
                miss = "" if differs(args, place, fault) else f"{fault[0]} with `{fault[2]}`: no difference found\n"
            except Failure as failure:
                miss = f"{failure}\n"
            print(miss, end="", flush=True)
            caught.append(not miss)
    print(f"{sum(caught)} of {len(caught)} wrong rules were caught")
    return 0 if caught and all(caught) else 1
