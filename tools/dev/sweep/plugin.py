"""The plug-in inside llc, beside llc alone and beside `remir rewrite`."""

import difflib
import json
import re
from collections.abc import Sequence

import llc
import mir
from programs import Done, Failure, execute, output
from trial import Skipped, Trial

PLACES = ("finalize-isel", "si-fold-operands", "si-shrink-instructions", "register-coalescer", "postrapseudos",
          "post-RA-hazard-rec")


def compiled(trial: Trial, ir: str, *flags: str) -> str:
    return trial.by_llc(lambda: output(llc.LLC, *trial.target, *flags, "-o", "-", given=ir))


def with_plugin(trial: Trial, ir: str, passes: str, places: Sequence[str], *flags: str) -> Done:
    options = f"-remir-passes={passes}", *(f"-remir-after={place}" for place in places)
    return execute(llc.LLC, *trial.target, "-load", trial.args.plugin.resolve(), *options, *flags, "-o", "-", given=ir)


def check_idle(trial: Trial) -> None:
    """With no passes, the plug-in leaves llc's object as it is, also with debug information."""
    with_debug = trial.by_llc(lambda: output("opt-22", "-passes=debugify", "-S", given=trial.text))
    for kind, ir in ("plain", trial.text), ("debug", with_debug):
        theirs, ours = compiled(trial, ir, "-filetype=obj"), with_plugin(trial, ir, "none", [trial.stage], "-filetype=obj")
        if ours.stdout != theirs:
            trial.find(f"the {kind} object differs", ours.stderr)


def canonical(function: str) -> list[str]:
    """Its body, with virtual registers and metadata numbered as they appear."""
    numbers: dict[str, int] = {}
    body = function.partition("\nbody:")[2]
    return re.sub(r"[%!]\d+", lambda found: f"{found[0][0]}{numbers.setdefault(found[0], len(numbers))}", body).splitlines()


def compare_with_text(trial: Trial, stop: str) -> None:
    dump = compiled(trial, trial.text, stop)
    reread = llc.run_passes(dump, trial.target, "none")
    rewritten = trial.remir(dump, "rewrite", "--passes", trial.args.passes).stdout
    by_text = mir.functions(llc.run_passes(rewritten, trial.target, "none").stdout)
    inside = mir.functions(with_plugin(trial, trial.text, trial.args.passes, [trial.stage], stop).stdout)
    as_reread = mir.functions(llc.rereadable(reread.stdout))
    for name, before in mir.functions(llc.rereadable(dump)).items():
        if canonical(as_reread.get(name, "")) != canonical(before) or name not in by_text:
            trial.report.notes["functions that llc does not reread as they were"] += 1
            continue
        trial.report.notes["functions compared with `remir rewrite`"] += 1
        expected, actual = (canonical(llc.rereadable(each.get(name, ""))) for each in (by_text, inside))
        if expected != actual:
            trial.find(f"{name} is not what `remir rewrite` makes", "\n".join(difflib.unified_diff(expected, actual, n=0, lineterm="")))


def check_rewrites(trial: Trial) -> None:
    """At each place, the plug-in's code is valid, runs as before, and is what `remir rewrite` makes of the dump."""
    if "optnone" in trial.text:
        raise Skipped("with optnone")
    checks = "-verify-machineinstrs", "-filetype=obj"
    done = with_plugin(trial, trial.text, trial.args.passes, [trial.stage], "-remir-verify", "-remir-stats", *checks)
    if done.returncode:
        compiled(trial, trial.text, *checks)
        trial.find("the compile fails", "\n".join(re.findall(r"^(?:\*\*\*|- [fio]|.*error|  ).*", done.stderr, re.M)[-12:]))
        return
    trial.report.notes["functions verified"] += sum(map(int, re.findall(r"verified: (\d+)", done.stderr)))
    trial.report.notes["functions undecided"] += done.stderr.count("is undecided")
    compare_with_text(trial, f"-stop-after={trial.stage}")


def check_gain(trial: Trial) -> None:
    """Compare the final code with the plug-in and without, by `remir cost`."""
    done = with_plugin(trial, trial.text, trial.args.passes, trial.stage.split("+"), "-filetype=obj")
    objects = trial.file("llc.o", compiled(trial, trial.text, "-filetype=obj")), trial.file("remir.o", done.stdout)
    if done.returncode:
        trial.find("the compile fails", done.stderr)
        return
    try:
        costs = json.loads(output(trial.args.remir, "cost", "--json", *objects))
    except Failure as failure:
        if re.search(r"llc\.o: error: .* there is no \S+ instruction", str(failure)):
            raise Skipped("whose object by llc has instructions that the CPU lacks") from failure
        raise
    trial.expect_no_more("bytes", costs["after"]["bytes"], costs["before"]["bytes"])
    for figure in "instructions", "cycles":
        trial.count(figure, costs["after"][figure], costs["before"][figure])
    for function in costs["functions"]:
        before, after = (function[side]["occupancy"] or 0 for side in ("before", "after"))
        trial.row.update({"kernels with fewer waves": int(after < before), "with more": int(after > before)})
        if after < before:
            trial.find(f"{function['name']} has {after} waves, and {before} by llc")
