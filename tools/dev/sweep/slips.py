#!/usr/bin/env python3
"""Make seeded one-token slips in MIR files. Of those that llc rejects, count how many `remir validate` catches.

It fails if gcn-peephole crashes on one of the rest, or makes code of it that --verify tells apart.
"""

import argparse
import random
import re
import sys
from collections import Counter
from pathlib import Path

import llc

TOKEN = re.compile(r"%bb\.\d+|[%$][\w.]+|\b[A-Z][A-Za-z0-9_]+|(?<=:)\w+|(?<=\()s\d+|(?<= )-?\d+\b|implicit-def|killed|undef")


def kind_of(token: str) -> str:
    return re.sub(r"-?\d+", "0", token)[:3] if not token[0].isupper() else "opcode"


def with_slip(mir: str, draw: random.Random) -> tuple[str, str]:
    """One token of one function's body is dropped, or swapped for another of its kind. Returns its line too."""
    function = draw.choice(list(llc.FUNCTION.finditer(mir)))
    body = mir.index("\nbody:", function.start())
    tokens = [found for found in TOKEN.finditer(mir, body, function.end())
              if "::" not in mir[mir.rfind("\n", 0, found.start()):found.start()]]
    token = draw.choice(tokens)
    start, end = token.span()
    others = [other[0] for other in tokens if kind_of(other[0]) == kind_of(token[0]) and other[0] != token[0]]
    new = draw.choice(others) if others and draw.random() < 0.75 else ""
    end += 2 if not new and mir.startswith(", ", end) else 0
    slipped = mir[:start] + new + mir[end:]
    return slipped, slipped[slipped.rfind("\n", 0, start) + 1:slipped.find("\n", start)].strip()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dumps", nargs="+", type=Path, help="each names its CPU, as in NAME.CPU.mir")
    parser.add_argument("--remir", default="bazel-bin/remir")
    parser.add_argument("--slips", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    draw = random.Random(args.seed)
    counts: Counter[str] = Counter()
    for _ in range(args.slips):
        path = draw.choice(args.dumps)
        target = [f"-mcpu={path.suffixes[0][1:]}"]
        mir, line = with_slip(path.read_text(), draw)
        complaint = llc.complaint(mir, target)
        if complaint is None:
            continue
        counts["rejected"] += 1
        if llc.execute([args.remir, "validate", *target, "-"], mir).returncode == 2:
            counts["caught"] += 1
            continue
        code = llc.execute([args.remir, "rewrite", "--passes", "gcn-peephole", "--verify", *target, "-"], mir).returncode
        counts["wrong"] += code not in (0, 2, 3)
        print(f"{path.name}: missed, exit {code}: {line}\n  {complaint.partition(chr(10))[0]}")
    print(f"llc rejects {counts['rejected']} of {args.slips} slips; validate catches {counts['caught']}; "
          f"{counts['wrong']} of the rest give wrong code")
    return 1 if counts["wrong"] else 0


if __name__ == "__main__":
    sys.exit(main())
