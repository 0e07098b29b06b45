#!/usr/bin/env python3
"""Run `rewrite --verify` over GCN dumps, then with shipped rules that each have one operand wrong.

Give the corpus, or dumps from before si-fold-operands; those are run with gcn-peephole alone.
"""
import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

RULES = Path(__file__).resolve().parents[3] / "passes/gcn/peephole"
PASSES = [
    ("gcn-peephole", "*.fold.mir"),
    ("gcn-shrink", "*.shrink.mir"),
    ("gcn-select", "*.select.mir"),
    ("gcn-resolve-frame-index", "*.frame.mir"),
]
# The rule, the first such text after its name, and what takes its place.
SABOTAGE = [
    ("fold_clamp", "with { clamp: true }", "with { clamp: false }"),
    ("fold_omod", "(0.5, .div2)", "(0.5, .mul2)"),
    ("fold_omod_of_sum", "omod: .mul2", "omod: .mul4"),
    ("fold_constant", "{ S: k }", "{ S: k ^ 1 }"),
    ("fold_literal_by_shrinking", "{ S: k }", "{ S: k + 1 }"),
    ("move_constant", "%r = k", "%r = ~k"),
    ("fold_sequence", "{ S: piece(whole, s) }", "{ S: piece(whole, .sub0) }"),
    ("fold_constant_addend", "{ src2: k }", "{ src2: k ^ 0x80000000 }"),
    ("fold_sign_change", "{ S: s }", "{ S: -s }"),
    ("fold_even_choice", "%r = k", "%r = k + 1"),
    ("drop_identity", "%r = %x", "%r = k"),
    ("fold_frame_index", "{ S: %f }", "{ S: 4 }"),
    ("forward_copy", "%r = %x", "%r = 1"),
    ("fold_copy", "{ S: %x[s] }", "{ S: 1 }"),
]
SABOTAGE_DUMP = "gcn/shader.tahiti.fold.mir"
NAME = re.compile(r"^name: +(\S+)", re.M)


def run(remir: str, *words: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run([remir, *map(str, words)], capture_output=True, text=True, check=False)


def check_pass(remir: str, name: str, dumps: list[Path], least_share: float) -> bool:
    total = Counter[str]()
    for dump in dumps:
        done = run(remir, "rewrite", "--passes", name, "--verify", "--check", "--json", dump)
        if not done.stdout.startswith("{"):
            print(f"{dump}:\n{done.stderr}")
            return False
        counts = json.loads(done.stdout)["verified"]
        counts["undecided"] = sum(counts["undecided"].values())
        if counts["different"] or counts["undecided"]:
            print(f"{dump}:\n{done.stderr}")
        total.update(counts)
    changed = total["changed_instructions"]
    print(f"{name}: {total['same']} changed functions the same, {total['different']} different, {total['undecided']} "
          f"undecided, in {len(dumps)} dumps; {changed - total['unreached_instructions']} of {changed} changed "
          "instructions ran")
    return total["different"] == 0 and total["same"] >= least_share * (total["same"] + total["undecided"])


def sabotage(folder: Path, rule: str, old: str, new: str) -> bool:
    """Replaces the first `old` in that rule of the folder."""
    pattern = re.compile(rf"^(rule {rule}\b(?:(?!^\}}).)*?){re.escape(old)}", re.M | re.S)
    holders = [file for file in folder.glob("*.rules") if pattern.search(file.read_text())]
    if len(holders) != 1:
        print(f"{rule}: it no longer holds `{old}`")
        return False
    holders[0].write_text(pattern.sub(lambda match: match[1] + new, holders[0].read_text(), count=1))
    return True


def functions_of(text: str) -> dict[str, str]:
    return {found[1]: document for document in text.split("\n---") if (found := NAME.search(document))}


def try_rules(remir: str, rules: Path, dump: Path, right: dict[str, str], rule: str, counts: Counter[str]) -> None:
    """Compares the functions that come out otherwise than by the right rules. Blame takes long, so one gets it."""
    wrong = rules.with_name("wrong.mir")
    wrong.write_text(run(remir, "rewrite", "--rules", rules, dump).stdout)
    changed = functions_of(wrong.read_text())
    chosen = [f"--function={name}" for name in changed if changed[name] != right[name]]
    if not chosen:
        return
    results = json.loads(run(remir, "equiv", dump, wrong, "--json", *chosen).stdout)["functions"]
    counts.update(result["verdict"] for result in results)
    different = [result["name"] for result in results if result["verdict"] == "different"]
    if different and not counts["blamed"]:
        shortest = min(different, key=lambda name: len(right[name]))
        report = run(remir, "rewrite", "--rules", rules, "--verify", "--check", "--function", shortest, dump).stderr
        counts["blamed"] += f"by rule {rule}" in report


def is_caught(remir: str, right: dict[Path, dict[str, str]], rule: str, old: str, new: str) -> bool:
    counts = Counter[str]()
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copytree(RULES, Path(folder) / "rules"))
        if not sabotage(copy, rule, old, new):
            return False
        for dump, functions in right.items():
            try_rules(remir, copy / "passes.rules", dump, functions, rule, counts)
    if not counts:
        print(f"{rule} with `{new}`: it changes nothing here")
        return True
    print(f"{rule} with `{new}`: {counts['different']} functions differ, {counts['undecided']} are undecided, "
          f"{counts['no difference']} pass; the rule is {'' if counts['blamed'] else 'not '}blamed", flush=True)
    return counts["blamed"] > 0 or (counts["different"] == 0 and counts["undecided"] > 0)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", type=Path, nargs="+", metavar="CORPUS | DUMP")
    parser.add_argument("--remir", default="bazel-bin/remir")
    parser.add_argument("--only", choices=["passes", "sabotage"])
    parser.add_argument("--least-share", type=float, default=0.95, help="of the changed functions, to be decided")
    args = parser.parse_args()
    if args.inputs[0].is_dir():
        passes = [(name, sorted((args.inputs[0] / "gcn").glob(dumps))) for name, dumps in PASSES]
        sabotaged = [args.inputs[0] / SABOTAGE_DUMP]
    else:
        passes, sabotaged = [("gcn-peephole", args.inputs)], args.inputs
    passed = []
    if args.only != "sabotage":
        passed += [check_pass(args.remir, name, dumps, args.least_share) for name, dumps in passes]
    if args.only != "passes":
        right = {dump: functions_of(run(args.remir, "rewrite", "--passes", "gcn-peephole", dump).stdout)
                 for dump in sabotaged}
        passed += [is_caught(args.remir, right, *change) for change in SABOTAGE]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
