"""GCN's passes beside those of llc that do the same job."""

import difflib
import re

import llc
import mir
from objects import Object
from programs import execute
from stages import verify
from trial import Trial

# max(x, x) with the clamp bit, and whatever multiplies by omod.
CLAMP = r"V_(?:PK_)?MAX(?:_NUM)?_F\d\d\w* (\d), (?:killed )?(%\S+), \1, (?:killed )?\2, -?1,"
OMOD = r"V_\w+_F\d\d\w*_e64 .*, [123], implicit \$mode"
GENERIC = r"(?:^|= )(?:[a-z]+ )*G_[A-Z]"
LEAST_COMPILED = 0.8
WITHOUT_DISASSEMBLER = r"-mcpu=(gfx[67]\d\d|tahiti|pitcairn|verde|oland|hainan|bonaire|hawaii|kabini|kaveri|mullins)\b"


def both_results(trial: Trial, dump: str) -> tuple[str, str]:
    """remir's, which llc's verifier must accept, and llc's."""
    theirs = trial.peer(dump, f"-run-pass={trial.args.llc_passes}")
    ours = trial.rewrite(dump, "--passes", trial.args.passes)
    trial.llc(ours, "-run-pass=none")
    return ours, theirs


def sizes(trial: Trial, image: str) -> dict[str, int]:
    return Object(trial.file("sized.o", image)).sizes()


def check_counts(trial: Trial) -> None:
    """Count what any passes leave, beside what llc's leave."""
    dump, pattern = trial.dump(), trial.args.count
    ours, theirs = both_results(trial, dump)
    trial.row["before"] = mir.count(pattern, dump)
    trial.expect_no_more(f"`{pattern}`" if pattern else "instructions", mir.count(pattern, ours), mir.count(pattern, theirs))
    if trial.args.bytes:
        go_on = f"-start-before={trial.args.llc_passes.split(',')[0]}", "-filetype=obj"
        by_llc = sum(sizes(trial, trial.peer(theirs, *go_on)).values())
        trial.expect_no_more("bytes", sum(sizes(trial, trial.llc(ours, *go_on)).values()), by_llc)


def check_modifiers(trial: Trial) -> None:
    """Count the clamps and omods that are folded, beside si-fold-operands."""
    dump = trial.dump()
    ours, theirs = both_results(trial, dump)
    trial.row["clamps"] = mir.count(CLAMP, dump)
    trial.expect_no_more("left", mir.count(CLAMP, ours), mir.count(CLAMP, theirs))
    omods = [mir.count(OMOD, text) - mir.count(OMOD, dump) for text in (ours, theirs)]
    trial.count("omods folded", *omods)
    if omods[0] < omods[1]:
        trial.find("fewer omods are folded than by llc", "", ours)
    others = [line for old, new in zip(dump.split("\n---"), ours.split("\n---")) if old != new
              for line in difflib.unified_diff(old.splitlines(), new.splitlines(), n=0)
              if line.startswith(("+ ", "- ")) and not re.search(r" [VS]_\w+ | COPY | REG_SEQUENCE ", line)]
    if others:
        trial.find("other lines change", "\n".join(others), ours)


def partial_result(trial: Trial, dump: str, *options: str) -> str:
    """The passes may refuse functions; the reasons are counted."""
    done = trial.remir(dump, "rewrite", "--passes", trial.args.passes, *options)
    reasons = [] if options else re.findall(r"error: (.*)", done.stderr)
    trial.report.notes.update(re.sub(r"%\d+", "%N", reason)[:150] for reason in reasons)
    return done.stdout


def check_selection(trial: Trial) -> None:
    """Count what gcn-select and instruction-select take and make; llc verifies and compiles ours."""
    dump = trial.dump()
    by_llc = trial.peer(dump, "-global-isel-abort=2", "-run-pass=instruction-select")
    selected = partial_result(trial, dump)
    generic = {name for name, text in mir.functions(dump).items() if mir.count(GENERIC, text)}
    ours, theirs = ({name: size for name, text in mir.functions(result).items()
                     if name in generic and not mir.count(GENERIC, text) and (size := len(mir.instructions(text)))}
                    for result in (selected, by_llc))
    trial.row["generic functions"] = len(generic)
    trial.count("selected", len(ours), len(theirs))
    both = ours.keys() & theirs.keys()
    trial.row["of llc's"] = len(both)
    trial.count("instructions", sum(ours[name] for name in both), sum(theirs[name] for name in both))
    if len(both) < trial.args.least_selected * len(theirs):
        trial.find(f"{len(both)} of llc's {len(theirs)} functions are selected")
    go_on = *llc.GLOBAL_ISEL, "-start-before=instruction-select", *llc.TO_OBJECT
    their_sizes = sizes(trial, trial.peer(dump, *go_on))
    trial.llc(selected, "-run-pass=none")
    our_sizes = sizes(trial, trial.llc(selected, *go_on))
    trial.count("bytes", *(sum(side.get(name, 0) for name in both) for side in (our_sizes, their_sizes)))
    if trial.args.verify:
        verify(trial, trial.args.passes, dump, selected)


def check_compiling(trial: Trial) -> None:
    """Give gcn-compile's code to equiv, llvm-mc and llc's last passes, and compare its size with llc's."""
    dump = trial.dump()
    theirs = sizes(trial, trial.peer(dump, *llc.GLOBAL_ISEL, "-start-before=instruction-select", "-filetype=obj"))
    final, total = partial_result(trial, dump), len(mir.functions(dump))
    partial_result(trial, dump, "--emit", "obj", "-o", str(trial.scratch / "ours.o"))
    if not (trial.scratch / "ours.o").exists():
        trial.row.update({"functions": total})
        trial.find(f"0 of {total} functions compile")
        return
    elf = Object(trial.scratch / "ours.o")
    ours = elf.sizes()
    trial.row.update({"functions": total, "compiled": len(ours)})
    trial.count("bytes", sum(ours.values()), sum(theirs.get(name, 0) for name in ours))
    if len(ours) < LEAST_COMPILED * total:
        trial.find(f"{len(ours)} of {total} functions compile")
    trial.expect_equivalent(dump, final)
    if not re.search(WITHOUT_DISASSEMBLER, " ".join(trial.target)):
        done = execute("llvm-mc-22", "-triple=amdgcn", *trial.target, "-disassemble", given=" ".join(map(hex, elf.text())))
        if done.returncode or done.stderr:
            trial.find("llvm-mc does not disassemble it", done.stderr, final)
    compiled = mir.only(final, set(ours))
    added = llc.fillers_added(compiled, trial.target, llc.WAIT_PASS, llc.HAZARD_PASS)
    if added is None:
        trial.find("llc rejects it", llc.complaint(compiled, trial.target) or "", final)
    elif padded := [name for name in ours if added[name]]:
        trial.find("llc adds a wait or a no-op", " ".join(padded), final)
