#!/usr/bin/env python3
"""Run `rewrite --verify` over the GCN corpus, then with ten shipped rules that each have one operand wrong."""
import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

RULES = Path(__file__).resolve().parents[2] / "passes/gcn/peephole"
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
]
SABOTAGE_DUMP = "gcn/shader.tahiti.fold.mir"
SUMMARY = re.compile(r"verified: (\d+) functions? the same.*, (\d+) different, (\d+) undecided")


def verify(remir: str, dump: Path, *selection: str) -> str:
    command = [remir, "rewrite", *selection, "--verify", "--check", str(dump)]
    return subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=False).stderr


def check_pass(remir: str, name: str, dumps: list[Path]) -> bool:
    same = different = undecided = 0
    for dump in dumps:
        report = verify(remir, dump, "--passes", name)
        summary = SUMMARY.search(report)
        if summary is None or summary.group(2, 3) != ("0", "0"):
            print(f"{dump}:\n{report}")
        if summary is None:
            return False
        same, different, undecided = same + int(summary[1]), different + int(summary[2]), undecided + int(summary[3])
    print(f"{name}: {same} changed functions the same, {different} different, {undecided} undecided, in {len(dumps)} dumps")
    return different == 0 and same >= 9 * undecided


def sabotage(folder: Path, rule: str, old: str, new: str) -> bool:
    """Replaces the first `old` in that rule of the folder."""
    pattern = re.compile(rf"^(rule {rule}\b(?:(?!^\}}).)*?){re.escape(old)}", re.M | re.S)
    holders = [file for file in folder.glob("*.rules") if pattern.search(file.read_text())]
    if len(holders) != 1:
        print(f"{rule}: it no longer holds `{old}`")
        return False
    holders[0].write_text(pattern.sub(lambda match: match[1] + new, holders[0].read_text(), count=1))
    return True


def is_caught(remir: str, dump: Path, rule: str, old: str, new: str) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copytree(RULES, Path(folder) / "rules"))
        if not sabotage(copy, rule, old, new):
            return False
        report = verify(remir, dump, "--rules", str(copy / "passes.rules"))
    blamed = re.findall(r"by rule (\w+)", report)
    print(f"{rule} with `{new}`: {len(blamed)} functions differ, {blamed.count(rule)} blamed on it")
    return rule in blamed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--remir", default="bazel-bin/remir")
    parser.add_argument("--only", choices=["passes", "sabotage"])
    args = parser.parse_args()
    passed = []
    if args.only != "sabotage":
        passed += [check_pass(args.remir, name, sorted((args.corpus / "gcn").glob(dumps))) for name, dumps in PASSES]
    if args.only != "passes":
        passed += [is_caught(args.remir, args.corpus / SABOTAGE_DUMP, *change) for change in SABOTAGE]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
