#!/usr/bin/env python3
"""Checks that each built-in pass of rules gives the same output interpreted as compiled.

Usage: tools/dev/checks/interpreted.py REMIR CORPUS [GLOB], from the top of the project.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path


def rewrite(remir: str, how: list[str], files: list[Path]) -> tuple[int, bytes]:
    done = subprocess.run([remir, "rewrite", *how, "--diff", *map(str, files)], capture_output=True, check=False)
    return done.returncode, done.stdout


def file_of(name: str) -> Path | None:
    """The rule file that defines the pass; None for one in C++."""
    return next((path for path in Path("passes").rglob("*.rules") if f"\npass {name} " in path.read_text()), None)


def main() -> int:
    remir, corpus = sys.argv[1], Path(sys.argv[2])
    dumps = sorted(corpus.rglob(sys.argv[3] if len(sys.argv) > 3 else "*.mir"))
    differing = 0
    for each in json.loads(subprocess.check_output([remir, "list", "--json"])):
        source = file_of(each["name"])
        if source is None or not any(step["rules"] for step in each["steps"]):
            continue
        with tempfile.NamedTemporaryFile("w", suffix=".rules") as rules:
            rules.write(f'target {each["target"]}\nimport "{source.resolve()}"\npass check {{ run {each["name"]} }}\n')
            rules.flush()
            compiled = rewrite(remir, ["--passes", each["name"]], dumps)
            is_same = compiled == rewrite(remir, ["--rules", rules.name], dumps)
        differing += not is_same
        lines = compiled[1].count(b"\n")
        print(f"{each['name']}: {'same' if is_same else 'DIFFERENT'}, {lines} lines of diff", flush=True)
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main())
