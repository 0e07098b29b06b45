#!/usr/bin/env python3
"""Checks that every .mir file of a folder comes back unchanged, and that llc reads its reprint alike."""

import argparse
import collections
import concurrent.futures
import csv
import pathlib
import re
import subprocess
import sys


def bodies(llc: str, flags: list[str], text: bytes) -> list[bytes] | None:
    """The function bodies as llc prints them, or None if it does not load the text."""
    command = [llc, *flags, "-x", "mir", "-run-pass=none", "-o", "-", "-"]
    result = subprocess.run(command, input=text, capture_output=True, check=False)
    printed = re.sub(rb"<0x[0-9a-f]+>", b"<address>", result.stdout)  # how llc prints unnumbered metadata
    return re.findall(rb"^body:.*?^\.\.\.$", printed, re.S | re.M) if result.returncode == 0 else None


def indexed_flags(folder: pathlib.Path) -> dict[pathlib.Path, list[str]]:
    """The target flags of the files that an INDEX.tsv lists, as path, triple, CPU and features."""
    flags: dict[pathlib.Path, list[str]] = {}
    for index in folder.rglob("INDEX.tsv"):
        for name, *values in csv.reader(index.read_text().splitlines(), delimiter="\t"):
            named = zip(("mtriple", "mcpu", "mattr"), values)
            flags[index.parent / name] = [f"-{flag}={value}" for flag, value in named if value]
    return flags


def verdict(remir: str, llc: str, path: pathlib.Path, flags: list[str]) -> str:
    """One of a few phrases; those of a failure start with FAILED."""
    original = path.read_bytes()
    command = [remir, "rewrite", "--passes", "none", str(path)]
    copy = subprocess.run(command, capture_output=True, check=False)
    if copy.returncode != 0 or copy.stdout != original:
        return "FAILED: not given back byte for byte"
    reprint = subprocess.run([*command, "--reprint"], capture_output=True, check=False).stdout
    if reprint == original:
        return "the reprint is the same text"
    expected = bodies(llc, flags, original)
    if expected is None:
        return "llc does not load the original"
    same = bodies(llc, flags, reprint) == expected
    return "llc prints the same bodies" if same else "FAILED: llc reads the reprint differently"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=pathlib.Path)
    parser.add_argument("--remir", default="bazel-bin/remir")
    parser.add_argument("--llc", default="llc-22")
    parser.add_argument("-j", type=int, default=1)
    args = parser.parse_args()

    flags = indexed_flags(args.folder)
    paths = sorted(args.folder.rglob("*.mir"))
    with concurrent.futures.ThreadPoolExecutor(args.j) as pool:
        verdicts = list(pool.map(lambda path: verdict(args.remir, args.llc, path, flags.get(path, [])), paths))
    failures = [f"{path}: {text}" for path, text in zip(paths, verdicts) if text.startswith("FAILED")]
    counts = [f"{count:6} {text}" for text, count in collections.Counter(verdicts).most_common()]
    print("\n".join(failures + counts))
    return 1 if failures or not paths else 0


if __name__ == "__main__":
    sys.exit(main())
