"""What the checks count and find, and how it is printed."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

OF_LLC = " by llc"


def cell(row: Counter[str], column: str) -> str:
    ours, theirs = row[column], row.get(column + OF_LLC)
    gap = f", {ours / theirs - 1:+.1%}" if theirs and ours != theirs else ""
    return f"{ours:,}" if theirs is None else f"{ours:,} ({theirs:,}{gap})"


@dataclass
class Report:
    rows: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    notes: Counter[str] = field(default_factory=Counter)
    findings: list[str] = field(default_factory=list)

    def add(self, other: "Report") -> None:
        for name, row in other.rows.items():
            self.rows[name].update(row)
        self.notes.update(other.notes)
        self.findings += other.findings

    def find(self, finding: str) -> None:
        print(finding, end="\n\n", flush=True)
        self.findings.append(finding)

    def print(self) -> int:
        """As Markdown, with llc's figures in brackets. Returns the exit code."""
        columns = list({name: 0 for row in self.rows.values() for name in row if not name.endswith(OF_LLC)})
        if columns:
            print(f"| | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
            for name, row in self.rows.items():
                print(f"| {name} | {' | '.join(cell(row, column) for column in columns)} |")
            print()
        for note, count in self.notes.most_common():
            print(f"{count:,} {note}")
        print(f"{len(self.findings)} findings" if self.notes["dumps"] else "no input is for these CPUs and stages")
        return 1 if self.findings or not self.notes["dumps"] else 0
