"""r600-select on what clang makes of OpenCL."""

import re
from argparse import Namespace
from collections import Counter
from pathlib import Path

import llc
import mir
from corpus import HERE, LIBCLC, keep_only, without_cpu
from programs import execute, output
from report import Report

SOURCE = HERE / "r600_arithmetic.cl"


def optimised(source: Path) -> str:
    """The functions of the source, with libclc's built-ins inlined."""
    flags = "--target=r600", "-mcpu=cypress", "-O2", "-cl-std=CL2.0", "-nogpulib", "-w", "-S", "-emit-llvm"
    library = "-Xclang", "-mlink-builtin-bitcode", "-Xclang", LIBCLC / "cypress-r600--.bc"
    ir = output("clang-22", *flags, *library, source, "-o", "-")
    return keep_only(without_cpu(ir), re.findall(r"^define [^@]*@([a-z]\w*)\(", ir, re.M))


def generic(ir: str) -> dict[str, str]:
    """LLVM has no GlobalISel for R600, so amdgcn's translates the IR. Its local pointers stand in for R600's global
    ones, which have 32 bits too."""
    ir = re.sub(r"^target (datalayout|triple).*\n", "", ir, flags=re.M).replace("addrspace(1)", "addrspace(3)")
    stage = "-start-before=irtranslator", "-stop-after=irtranslator"
    dump = output(llc.LLC, "-mtriple=amdgcn", "-mcpu=gfx900", *llc.GLOBAL_ISEL, *stage, "-o", "-", given=ir)
    functions = {}
    for name, text in mir.functions(dump).items():
        body = text.partition("\nbody:")[2].replace("(p3)", "(p1)").replace("addrspace 3", "addrspace 1")
        body = re.sub(r"\$vgpr(\d+)", lambda register: f"$t{int(register[1]) + 2}_x", body).replace("SI_RETURN", "RETURN")
        body = re.sub(r" \(%ir-block[^)]*\)|(?<=bb\.\d)\.[\w.]+| (from|into) %ir\.[\w.]+|, !\w+ !\d+", "", body)
        functions[name] = f"---\nname: {name}\ntracksRegLiveness: true\nbody:{body}"
    return functions


def check_selection(args: Namespace) -> int:
    """Select OpenCL's arithmetic for R600, compile it, and verify both."""
    report, functions = Report(), generic(optimised(args.source))
    text = "".join(functions.values())
    if args.keep:
        args.keep.write_text(text)
    for cpu in args.cpus:
        report.rows[cpu]["functions"] = len(functions)
        for column, name in ("selected", "r600-select"), ("compiled", "r600-compile"):
            done = execute(args.remir, "rewrite", "--mtriple=r600", f"--mcpu={cpu}", f"--passes={name}", "--verify",
                           f"-j{args.j}", "-", given=text)
            report.rows[cpu][column] = len(mir.changed(text, done.stdout))
            report.notes.update(Counter(reason[:100] for reason in re.findall(r"error: (.*)", done.stderr)))
            if " 0 different, 0 undecided" not in done.stderr:
                report.find(f"{name} on {cpu} is not verified\n{done.stderr[-1500:]}")
        report.notes["dumps"] += 1
    return report.print()
