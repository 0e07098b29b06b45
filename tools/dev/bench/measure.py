"""Times whole processes, and finds their peak memory."""

import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


@dataclass
class Cost:
    milliseconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.milliseconds:.1f} ms, {self.megabytes:.0f} MB"


def is_refusal(command: Command, done: subprocess.CompletedProcess[str]) -> bool:
    """Whether gcn-select got to its end, and only declined some functions."""
    return "gcn-select" in command and done.returncode == 2 and bool(re.search(r"\d+ rewrites? in", done.stderr))


def run(command: Command) -> str:
    """Discards the command's results and returns its messages. A failure ends the benchmark."""
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=False)
    if done.returncode and not is_refusal(command, done):
        sys.exit(f"{' '.join(map(str, command))} exited with {done.returncode}:\n{done.stderr[-2000:]}")
    return done.stderr


def peak_megabytes(command: Command) -> float:
    """GNU time starts the command, because a child of Python would inherit Python's own peak."""
    with tempfile.NamedTemporaryFile("r") as report:
        run(["time", "--format=%M", f"--output={report.name}", *command])
        return int(report.read().split()[-1]) / 1024


def cpu_seconds() -> float:
    """User and system time of the commands so far, on which other load has little bearing."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(commands: Sequence[Command], runs: int, clock: Callable[[], float] = time.perf_counter) -> list[Cost]:
    """The median time of each command. They take turns, so that other load falls on all of them."""
    megabytes = [peak_megabytes(command) for command in commands]  # This also warms the file cache.
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(runs):
        for command, samples in zip(commands, times):
            start = clock()
            run(command)
            samples.append(1000 * (clock() - start))
    return [Cost(statistics.median(samples), peak) for samples, peak in zip(times, megabytes)]


def peak_heap_megabytes(command: Command) -> float:
    """Samples anonymous memory, which leaves out the pages of a mapped input."""
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            if found := re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
                peak = max(peak, int(found[1]))
            time.sleep(0.002)
    if process.returncode:
        sys.exit(f"{' '.join(map(str, command))} exited with {process.returncode}")
    return peak / 1024
