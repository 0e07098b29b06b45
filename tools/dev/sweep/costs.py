"""`remir cost` beside the figures that llc writes into its assembly."""

import json
import re

import llc
import mir
from programs import execute, output
from trial import Trial

KEYS = {"bytes": "codeLenInByte =", "vgprs": "NumVgprs:", "sgprs": "TotalNumSgprs:", "occupancy": "Occupancy:"}
UNCOUNTED = r"SI_CALL|SI_TCRETURN|S_SWAPPC|INLINEASM"


def stated_figures(assembly: str) -> dict[str, dict[str, int]]:
    parts = re.split(r"; -- Begin function (.*)\n", assembly)
    return {name: {figure: int(found[1]) for figure, key in KEYS.items() if (found := re.search(rf"^; {key} (\d+)$", text, re.M))}
            for name, text in zip(parts[1::2], parts[2::2])}


def check_costs(trial: Trial) -> None:
    """Of final code without calls, `cost` gives llc's size, registers and occupancy, from the dump and from the object."""
    dump = trial.dump()
    stated = stated_figures(trial.by_llc(lambda: output(llc.LLC, *trial.target, "-o", "-", given=trial.text)))
    bodies = mir.functions(dump)
    of_dump = {each["name"]: each for each in json.loads(trial.remir(dump, "cost", "--json").stdout)["functions"]}
    image = trial.by_llc(lambda: output(llc.LLC, *trial.target, "-filetype=obj", "-o", "-", given=trial.text))
    read = execute(trial.args.remir, "cost", "--json", trial.file("a.o", image))
    of_object = {each["name"]: each for each in json.loads(read.stdout).get("functions", [])}
    for name, theirs in stated.items():
        if name not in bodies or re.search(UNCOUNTED, bodies[name]):
            continue
        trial.report.notes["functions compared"] += 1
        # llc's comment can leave out padding, or count some that is not needed; the symbol's size is the true one.
        if name in of_object and of_object[name]["bytes"] == of_dump[name]["bytes"] != theirs["bytes"]:
            trial.report.notes["functions whose symbol has our size, and not that of llc's comment"] += 1
            del theirs["bytes"]
        if wrong := [f"{key} {of_dump[name][key]}, not {value}" for key, value in theirs.items() if of_dump[name][key] != value]:
            trial.find(f"{name}: {'; '.join(wrong)}")
        for key in *theirs, "instructions", "cycles":
            if name in of_object and of_object[name][key] != of_dump[name][key]:
                trial.report.notes[f"functions whose object gives other {key}"] += 1
