"""Checks of what must make no difference: reading and printing, and interpreting a compiled pass."""

import json
import re
from argparse import Namespace

import llc
from programs import ROOT, execute, output
from trial import Trial, find_trials, run_trials


def bodies_by_llc(trial: Trial, text: str) -> list[str] | None:
    done = llc.run_passes(text, trial.target, "none")
    printed = re.sub(r"<0x[0-9a-f]+>", "<address>", done.stdout)  # how llc prints unnumbered metadata
    return re.findall(r"^body:.*?^\.\.\.$", printed, re.S | re.M) if done.returncode == 0 else None


def check_round_trip(trial: Trial) -> None:
    dump, copy = trial.dump(), (trial.args.remir, "rewrite", "--passes", "none", "-")
    if output(*copy, given=dump) != dump:
        trial.find("it is not given back byte for byte")
    elif (reprint := output(*copy, "--reprint", given=dump)) == dump:
        trial.report.notes["whose reprint is the same text"] += 1
    elif (expected := bodies_by_llc(trial, dump)) is None:
        trial.report.notes["that llc does not load"] += 1
    elif bodies_by_llc(trial, reprint) != expected:
        trial.find("llc reads the reprint differently", "", reprint)
    else:
        trial.report.notes["whose reprint llc reads alike"] += 1


def round_trip(args: Namespace) -> int:
    """Check that MIR comes back unchanged, and that llc reads its reprint alike."""
    return run_trials(args, check_round_trip, list(find_trials(args, takes_any_mir=True))).print()


def interpreted(args: Namespace) -> int:
    """Check that each built-in pass of rules gives the same output interpreted as compiled."""
    sources = {name: path for path in (ROOT / "passes").rglob("*.rules")
               for name in re.findall(r"^pass ([\w-]+)", path.read_text(), re.M)}
    passes = [each for each in json.loads(output(args.remir, "list", "--json"))
              if each["name"] in sources and any(step["rules"] for step in each["steps"])]

    def check(trial: Trial) -> None:
        dump = trial.file("dump.mir", trial.dump())
        for name, target in ((each["name"], each["target"]) for each in passes):
            rules = trial.file("check.rules", f'target {target}\nimport "{sources[name]}"\npass check {{ run {name} }}\n')
            runs = [execute(args.remir, "rewrite", *how, "--diff", dump) for how in (["--passes", name], ["--rules", str(rules)])]
            trial.report.rows[name]["lines of diff"] += runs[0].stdout.count("\n")
            if (runs[0].returncode, runs[0].stdout) != (runs[1].returncode, runs[1].stdout):
                trial.find(f"{name} differs when it is interpreted")

    return run_trials(args, check, list(find_trials(args, takes_any_mir=True))).print()
