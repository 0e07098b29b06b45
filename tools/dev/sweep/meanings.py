"""Checks the meanings against LLVM's own: libclc's IR runs on the host, and its MIR in `remir run`.

Takes the functions on scalars whose IR fixes every bit of the result: no target intrinsic, no approximate
function, no licence to fuse.
"""

import json
import math
import random
import re
import struct
from collections import defaultdict
from dataclasses import dataclass
from functools import cache

import mir
from programs import output
from trial import Trial

WIDTH = {"i8": 8, "i16": 16, "i32": 32, "i64": 64, "half": 16, "float": 32, "double": 64}
FLOAT_CODE = {"half": "e", "float": "f", "double": "d"}
INEXACT = re.compile(r"llvm\.(amdgcn|fmuladd|sin|cos|exp|log|pow)|!fpmath|\b(afn|arcp|contract|fast|reassoc|frem|alloca)\b")
INPUTS = 3072
ENOUGH_INPUTS = 1000
ENOUGH_FUNCTIONS = 200

# The instrumented IR notes in @doubt why a result may be other than the host gives.
HELPERS = """
@doubt = global i64 0
declare i32 @printf(ptr, ...)
@format = constant [11 x i8] c"%llx %lld\\0A\\00"
define void @note(i1 %holds, i64 %bit) {
  %old = load i64, ptr @doubt
  %added = select i1 %holds, i64 %bit, i64 0
  %new = or i64 %old, %added
  store i64 %new, ptr @doubt
  ret void
}
"""
DOUBTS = {1: "a conversion is out of range", 2: "min or max of two zeros", 4: "min or max of a signalling NaN",
          8: "llc's floor for gfx6 gives -0.99999999999999989 for a tiny negative double",
          16: "llc's ceil and rint for gfx6 give +0 for a double that rounds to -0"}
GFX6 = {"tahiti", "pitcairn", "verde", "oland", "hainan"}
PASS_HALF_AS_FLOAT = GFX6 | {"bonaire", "hawaii", "kabini", "kaveri", "mullins"}


@dataclass(frozen=True)
class Signature:
    result: str
    parameters: tuple[str, ...]


def exact_functions(ir: str) -> dict[str, Signature]:
    bodies = {match[2]: match for match in re.finditer(r"^define ([^@\n]*)@(\w+)\((.*)\)[^()\n]*\{\n((?:.*\n)*?)\}", ir, re.M)}

    def is_exact(name: str) -> bool:
        body = bodies[name][4]
        callees = set(re.findall(r"call [^@\n]*@(\w+)\(", body)) - {name}
        return not INEXACT.search(body) and all(callee in bodies and is_exact(callee) for callee in callees)

    found = {}
    for name, match in bodies.items():
        parameters = tuple(part.split()[0] for part in re.sub(r"\([^)]*\)", "", match[3]).split(",") if part)
        signature = Signature(match[1].split()[-1], parameters)
        if parameters and all(kind in WIDTH for kind in (signature.result, *parameters)) and is_exact(name):
            found[name] = signature
    return found


def draw(kind: str, rng: random.Random) -> int:
    width = WIDTH[kind]
    choice = rng.random()
    if kind not in FLOAT_CODE:
        if choice < 0.2:
            return (rng.choice([1, -1]) * (1 << rng.randrange(width)) + rng.randint(-1, 1)) % (1 << width)
        return rng.choice([1, -1]) * rng.getrandbits(rng.randint(1, width)) % (1 << width)
    if choice < 0.25:
        return rng.getrandbits(width)
    if choice < 0.3:
        return rng.getrandbits(rng.randint(1, width - 6)) | rng.getrandbits(1) << (width - 1)
    if choice < 0.38:
        value = rng.choice([1, -1]) * rng.choice([0.0, 1.0, 0.5, math.inf, math.nan, 2.0 ** rng.randrange(16)])
    elif choice < 0.8:
        value = rng.choice([rng.uniform(0, 126), rng.randrange(252) / 2])
    else:
        value = rng.uniform(-1, 1) * 2.0 ** rng.randrange(-4, 15 if kind == "half" else 66)
    return int.from_bytes(struct.pack("<" + FLOAT_CODE[kind], value), "little")


def with_doubts(ir: str) -> str:
    """The IR for the host, noting where its result is not fixed."""
    count = 0

    def conversion(match: re.Match[str]) -> str:
        nonlocal count
        count += 1
        sign, kind, value, result = match.groups()
        widen = f"fpext {kind} {value} to double" if kind != "double" else f"bitcast double {value} to double"
        width = WIDTH[result]
        least, end = (-(1 << width - 1), 1 << width - 1) if sign == "s" else (0, 1 << width)
        # Saturated, so that it is still safe as an index.
        return (f"= call {result} @llvm.fpto{sign}i.sat.{result}.f{WIDTH[kind]}({kind} {value})\n"
                f"  %wide.{count} = {widen}\n"
                f"  %low.{count} = fcmp ult double %wide.{count}, {least - (0.0 if width == 64 and least else 0.5):.1f}\n"
                f"  %high.{count} = fcmp uge double %wide.{count}, {end:.1f}\n"
                f"  %out.{count} = or i1 %low.{count}, %high.{count}\n  call void @note(i1 %out.{count}, i64 1)")

    def extreme(match: re.Match[str]) -> str:
        nonlocal count
        count += 1
        kind, first, second = match.groups()
        test = f"call i1 @llvm.is.fpclass.f{WIDTH[kind]}({kind}"
        return (f"{match[0]}\n  %za.{count} = {test} {first}, i32 96)\n  %zb.{count} = {test} {second}, i32 96)\n"
                f"  %zeros.{count} = and i1 %za.{count}, %zb.{count}\n  call void @note(i1 %zeros.{count}, i64 2)\n"
                f"  %sa.{count} = {test} {first}, i32 1)\n  %sb.{count} = {test} {second}, i32 1)\n"
                f"  %signals.{count} = or i1 %sa.{count}, %sb.{count}\n  call void @note(i1 %signals.{count}, i64 4)")

    def floor(match: re.Match[str]) -> str:
        nonlocal count
        count += 1
        return (f"{match[0]}\n  %negative.{count} = fcmp olt double {match[1]}, 0.0\n"
                f"  %near.{count} = fcmp oge double {match[1]}, 0xBC90000000000000\n"
                f"  %tiny.{count} = and i1 %negative.{count}, %near.{count}\n  call void @note(i1 %tiny.{count}, i64 8)")

    ir = re.sub(r"call .*@llvm\.floor\.f64\(double (?:noundef )?(%[\w.]+)\).*", floor, ir)
    ir = re.sub(r'^target .*\n| "(target-\w+)"="[^"]*"', "", ir, flags=re.M)
    ir = re.sub(r"(nosync |speculatable |memory\([^)]*\) )", "", ir)
    ir = re.sub(r"(= load .*, align )\d+", r"\g<1>1", ir)
    ir = re.sub(r"= fpto([su])i (half|float|double) (\S+) to (i8|i16|i32|i64)\b.*", conversion, ir)
    return re.sub(r"@llvm\.m(?:in|ax)num\.f\d+\((\w+) (?:noundef )?(\S+), \w+ (?:noundef )?([^ )]+)\).*", extreme, ir) + HELPERS


def driver(name: str, signature: Signature) -> str:
    loads = "".join(f"  %p{i} = getelementptr i64, ptr @inputs.{kind}.{i}, i64 %i\n  %a{i} = load {kind}, ptr %p{i}\n"
                    for i, kind in enumerate(signature.parameters))
    arguments = ", ".join(f"{kind} %a{i}" for i, kind in enumerate(signature.parameters))
    return f"""define void @drive.{name}() {{
entry:
  %slot = alloca i64
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  store i64 0, ptr @doubt
  store i64 0, ptr %slot
{loads}  %r = call {signature.result} @{name}({arguments})
  store {signature.result} %r, ptr %slot
  %bits = load i64, ptr %slot
  %doubt = load i64, ptr @doubt
  call i32 (ptr, ...) @printf(ptr @format, i64 %bits, i64 %doubt)
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, {INPUTS}
  br i1 %more, label %loop, label %done
done:
  ret void
}}
"""


Columns = dict[tuple[str, int], list[int]]


@cache
def run_on_host(ir: str) -> tuple[dict[str, Signature], Columns, dict[str, list[tuple[int, int]]]]:
    """The exact functions, the inputs, and each function's results with their doubts."""
    functions, rng = exact_functions(ir), random.Random(1)
    places = sorted({(kind, i) for signature in functions.values() for i, kind in enumerate(signature.parameters)})
    columns = {place: [draw(place[0], rng) for _ in range(INPUTS)] for place in places}
    tables = "".join(f"@inputs.{kind}.{i} = constant [{INPUTS} x i64] [{', '.join(f'i64 u{v:#x}' for v in values)}]\n"
                     for (kind, i), values in columns.items())
    calls = "".join(f"  call void @drive.{name}()\n" for name in functions)
    drivers = "".join(driver(name, signature) for name, signature in functions.items())
    module = f"{with_doubts(ir)}{tables}{drivers}define i32 @main() {{\n{calls}  ret i32 0\n}}\n"
    lines = output("lli-22", "--jit-kind=orc-lazy", given=module).splitlines()
    rows = [(int(bits, 16), int(doubt)) for bits, doubt in map(str.split, lines)]
    return functions, columns, {name: rows[i * INPUTS:(i + 1) * INPUTS] for i, name in enumerate(functions)}


def run_in_remir(trial: Trial, dump: str, names: list[str], signature: Signature, columns: Columns) -> dict[str, list[int] | str]:
    """Each function's results, or why it stopped."""
    command = ["run", "--json", *(f"--function={name}" for name in names)]
    register = 0
    for i, kind in enumerate(signature.parameters):
        for shift in range(0, WIDTH[kind], 32):
            command.append(f"--set=vgpr{register}=" + ",".join(hex(v >> shift & 0xffffffff) for v in columns[kind, i]))
            register += 1
    results: dict[str, list[int] | str] = {}
    for function in json.loads(trial.remir(dump, *command).stdout)["functions"]:
        words = {row["place"]: [-1 if v == "poison" else int(v, 16) for v in row["values"]] for row in function["results"]}
        results[function["name"]] = function["stopped"] or [
            (high << 32 | low) % (1 << WIDTH[signature.result])
            for low, high in zip(words["$vgpr0"], words.get("$vgpr1", [0] * INPUTS), strict=True)]
    return results


def is_nan(bits: int, kind: str) -> bool:
    return kind in FLOAT_CODE and math.isnan(struct.unpack("<" + FLOAT_CODE[kind], bits.to_bytes(WIDTH[kind] // 8, "little"))[0])


def check_meanings(trial: Trial) -> None:
    """Run libclc's IR on the host with lli-22, and its MIR in `remir run`."""
    dump, cpu = trial.dump(), trial.cpu
    functions, columns, expected = run_on_host(trial.text)
    groups = defaultdict(list)
    for name in sorted(mir.functions(dump).keys() & functions.keys()):
        if cpu not in PASS_HALF_AS_FLOAT or "half" not in (functions[name].result, *functions[name].parameters):
            groups[functions[name]].append(name)
    for signature, names in groups.items():
        for name, actual in run_in_remir(trial, dump, names, signature, columns).items():
            if isinstance(actual, str):
                trial.find(f"{name} stopped: {actual}")
                continue
            differing = [i for i, (ours, (theirs, _)) in enumerate(zip(actual, expected[name], strict=True))
                         if ours != theirs and not (is_nan(ours, signature.result) and is_nan(theirs, signature.result))]
            doubts = [expected[name][i][1] & (15 if cpu in GFX6 else 7) for i in differing]
            if cpu in GFX6 and name in ("_Z4ceild", "_Z4rintd"):
                doubts = [16 if (actual[i], expected[name][i][0]) == (0, 1 << 63) else 0 for i in differing]
            trial.report.notes.update(f"inputs skipped: {DOUBTS[doubt & -doubt]}" for doubt in doubts if doubt)
            wrong = [i for i, doubt in zip(differing, doubts, strict=True) if not doubt]
            if wrong:
                given = ", ".join(hex(columns[kind, i][wrong[0]]) for i, kind in enumerate(signature.parameters))
                trial.find(f"{name}({given}): {expected[name][wrong[0]][0]:#x} on the host, {actual[wrong[0]]:#x} in remir;"
                           f" {len(wrong)} inputs differ")
            trial.row.update({"agree": int(not wrong and INPUTS - len(differing) >= ENOUGH_INPUTS), "differ": int(bool(wrong))})
    if trial.row["agree"] < ENOUGH_FUNCTIONS:
        trial.find(f"fewer than {ENOUGH_FUNCTIONS} functions agree on {ENOUGH_INPUTS} inputs")
