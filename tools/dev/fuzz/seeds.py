"""Usage: seeds.py EXTENSION FOLDER. Writes small starting inputs, cut from the project's files and tests."""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

TEST_FOLDERS = {"mir": "engine", "rules": "dsl", "target": "dsl/target"}


def texts(pattern: str) -> Iterator[str]:
    names = subprocess.check_output(["git", "ls-files", pattern], text=True).splitlines()
    return (Path(name).read_text() for name in names)


def as_function(lines: str) -> str:
    body = "".join(f"    {line.strip()}\n" for line in lines.splitlines())
    label = "" if lines.lstrip().startswith("bb.") else "  bb.0:\n"
    return f"# RUN: llc -mtriple=amdgcn-- -mcpu=gfx900\n---\nname: f\nbody: |\n{label}{body}...\n"


def seeds(extension: str) -> Iterator[str]:
    for text in texts(f"*.{extension}"):
        yield text
        target = "".join(re.findall(r"^target .*\n", text, re.MULTILINE))
        yield from (target + paragraph for paragraph in text.split("\n\n"))
    for test in texts(f"{TEST_FOLDERS[extension]}/*_test.cc"):
        for _, literal in re.findall(r'R"(\w*)\((.*?)\)\1"', test, re.DOTALL):
            yield literal
            if extension == "mir":
                yield from map(as_function, [literal, *literal.splitlines()])


if __name__ == "__main__":
    for number, seed in enumerate(seeds(sys.argv[1])):
        Path(sys.argv[2], f"seed-{number}").write_text(seed)
