#!/usr/bin/env python3
"""Run gcn-compile on a NAME.CPU.select.mir dump, check the result with LLVM's tools, and compare its size with llc's."""

import argparse
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path


def run(*command: str | Path, check: bool = True, stdin: str | None = None) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
    if check and done.returncode:
        sys.exit(f"{command[0]} {command[1]} failed:\n{done.stdout[-2000:]}{done.stderr[:2000]}")
    return done


def sizes(elf: Path) -> dict[str, int]:
    rows = [line.split() for line in run("llvm-readelf-22", "--symbols", "--wide", elf).stdout.splitlines()]
    return {row[7]: int(row[2]) for row in rows if row[3:4] == ["FUNC"]}


def waits(mir: str) -> int:
    return len(re.findall(r"\bS_(NOP|WAITCNT\w*) ", mir))


def only_compiled(mir: str, compiled: set[str]) -> str:
    """The module with a stub for each other function, since llc needs MIR for all that the IR defines."""

    def document(found: re.Match[str]) -> str:
        stub = f"---\nname: {found[1]}\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    S_WAITCNT 0\n    S_ENDPGM 0\n...\n"
        return found[0] if found[1] in compiled else stub

    return re.sub(r"^---\nname: +(\S+)\n.*?^\.\.\.\n", document, mir, flags=re.M | re.S)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump", type=Path)
    parser.add_argument("--remir", type=Path, default=Path("bazel-bin/remir"))
    parser.add_argument("--passes", default="gcn-compile")
    args = parser.parse_args()
    cpu = args.dump.suffixes[0][1:]
    llc = ["llc-22", f"-mcpu={cpu}", "-x", "mir", "-o", "-"]
    with tempfile.TemporaryDirectory() as scratch:
        final, elf, text, peer = (Path(scratch, name) for name in ("final.mir", "ours.o", "ours.text", "llc.o"))
        rewrite = [args.remir, "rewrite", "--passes", args.passes, args.dump]
        refusals = re.findall(r"error: (.*)", run(*rewrite, "-o", final, check=False).stderr)
        run(*rewrite, "--emit", "obj", "-o", elf, check=False)
        ours = sizes(elf)
        total = len(re.findall(r"^name:", args.dump.read_text(), re.M))
        print(f"{len(ours)} of {total} functions compiled")
        for reason, count in Counter(re.sub(r"%\d+", "%N", reason) for reason in refusals).most_common(8):
            print(f"  {count} {reason[:150]}")
        print(run(args.remir, "equiv", args.dump, final).stderr, end="")

        run("llvm-objcopy-22", "-O", "binary", "--only-section=.text", elf, text)
        code = " ".join(hex(byte) for byte in text.read_bytes())
        if not re.fullmatch(r"gfx[67]\d\d|tahiti|bonaire|hawaii", cpu):  # LLVM cannot disassemble these
            warned = run("llvm-mc-22", "-triple=amdgcn", f"-mcpu={cpu}", "-disassemble", stdin=code).stderr
            if warned:
                sys.exit(warned[:2000])
            print("llvm-mc disassembles every byte")

        mir = only_compiled(final.read_text(), set(ours))
        padded = run(*llc, "-start-before=si-insert-waitcnts", "-stop-after=post-RA-hazard-rec", stdin=mir).stdout
        added = waits(padded) - waits(mir)
        print(f"llc's verifier accepts it; its wait and hazard passes change the waits and no-ops by {added:+}")

        go_on = ["-global-isel", "-global-isel-abort=2", "-start-before=instruction-select", "-filetype=obj"]
        run("llc-22", f"-mcpu={cpu}", *go_on, args.dump, "-o", peer)
        theirs = sum(size for name, size in sizes(peer).items() if name in ours)
        print(f"{sum(ours.values())} bytes; llc has {theirs} for the same functions")
    return int(added > 0 or len(ours) < 0.8 * total)


if __name__ == "__main__":
    sys.exit(main())
