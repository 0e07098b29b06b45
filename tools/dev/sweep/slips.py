"""Seeded one-token slips in MIR."""

import random
import re
from argparse import Namespace

import llc
import mir
from report import Report
from trial import find_trials

TOKEN = re.compile(r"%bb\.\d+|[%$][\w.]+|\b[A-Z][A-Za-z0-9_]+|(?<=:)\w+|(?<=\()s\d+|(?<= )-?\d+\b|implicit-def|killed|undef")


def kind_of(token: str) -> str:
    return re.sub(r"-?\d+", "0", token)[:3] if not token[0].isupper() else "opcode"


def with_slip(text: str, draw: random.Random) -> tuple[str, str]:
    """One token of one function's body is dropped, or swapped for another of its kind. Returns its line too."""
    function = draw.choice(list(mir.FUNCTION.finditer(text)))
    body = text.index("\nbody:", function.start())
    tokens = [found for found in TOKEN.finditer(text, body, function.end())
              if "::" not in text[text.rfind("\n", 0, found.start()):found.start()]]
    token = draw.choice(tokens)
    start, end = token.span()
    others = [other[0] for other in tokens if kind_of(other[0]) == kind_of(token[0]) and other[0] != token[0]]
    new = draw.choice(others) if others and draw.random() < 0.75 else ""
    end += 2 if not new and text.startswith(", ", end) else 0
    slipped = text[:start] + new + text[end:]
    return slipped, slipped[slipped.rfind("\n", 0, start) + 1:slipped.find("\n", start)].strip()


def make_slips(args: Namespace) -> int:
    """Make slips in dumps, and count those that llc rejects and `validate` catches. No other may give wrong code."""
    dumps = [(trial, trial.dump()) for trial in find_trials(args)]
    draw, report = random.Random(args.seed), Report()
    report.notes["dumps"] = len(dumps)
    for _ in range(args.slips if dumps else 0):
        trial, dump = draw.choice(dumps)
        slipped, line = with_slip(dump, draw)
        complaint = llc.complaint(slipped, trial.target)
        is_caught = complaint is not None and trial.remir(slipped, "validate").returncode == 2
        report.rows["all"].update({"slips": 1, "that llc rejects": int(complaint is not None), "caught": int(is_caught)})
        if complaint is not None and not is_caught:
            print(f"{trial.name}: missed: {line}\n  {complaint.partition(chr(10))[0]}")
            if trial.remir(slipped, "rewrite", "--passes", "gcn-peephole", "--verify").returncode == 1:
                trial.find("a slip gives wrong code", line, slipped)
    for finding in (finding for trial, _ in dumps for finding in trial.report.findings):
        report.find(finding)
    return report.print()
