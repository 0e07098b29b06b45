"""Runs other programs. Their bytes pass through `str` unchanged."""

import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
Word = str | Path
Done = subprocess.CompletedProcess[str]


class Failure(Exception):
    """A program failed."""


def decoded(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def execute(*command: Word, given: str = "") -> Done:
    """A program that is given input has a time limit, by its size."""
    try:
        done = subprocess.run(command, input=encoded(given), capture_output=True, check=False,
                              timeout=60 + len(given) / 2000 if given else None)
    except subprocess.TimeoutExpired:
        return Done(command, -1, "", "timed out")
    return Done(command, done.returncode, decoded(done.stdout), decoded(done.stderr))


def output(*command: Word, given: str = "") -> str:
    done = execute(*command, given=given)
    if done.returncode:
        raise Failure(f"`{' '.join(map(str, command))[:200]}` exits with {done.returncode}\n{done.stderr[:1500]}")
    return done.stdout
