"""Makes the corpus: LLVM IR of libraries, real programs and LLVM's tests. None of it belongs in the project."""

import re
import zlib
from argparse import Namespace
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import llc
import mir
from programs import Failure, decoded, encoded, output
from trial import Trial

HERE = Path(__file__).parent
LIBCLC = Path("/usr/lib/clc")
# Overloads on scalars, by value: the math, integer and conversion library.
SCALAR = re.compile(r"_Z(?!.*(atom|get_|sub_group|barrier|fence))\d+[a-z_0-9]+?(f|d|Dh|i|j|l|m)+$")
SHADER_MODE = ('"amdgpu-ieee"="false" "no-signed-zeros-fp-math"="true" '
               '"denormal-fp-math"="preserve-sign,preserve-sign"')
DARKTABLE = ["basic", "blendop", "demosaic_markesteijn", "demosaic_rcd", "denoiseprofile", "diffuse", "filmic",
             "gaussian", "liquify", "nlmeans"]
HASHCAT = ["m00000_a0-optimized", "m01400_a0-optimized", "m17400_a0-optimized"]
HASHCAT_MACROS = ["KERNEL_STATIC", "XM2S(x)=#x", "M2S(x)=XM2S(x)", "INCLUDE_PATH=.", "VENDOR_ID=64", "DEVICE_TYPE=4",
                  "LOCAL_MEM_TYPE=1", "VECT_SIZE=1", "DGST_R0=0", "DGST_R1=1", "DGST_R2=2", "DGST_R3=3",
                  "DGST_ELEM=4", "FIXED_LOCAL_SIZE=8"]
MIR_TEST_FOLDERS = ["AMDGPU", "Hexagon", "MIR", "X86"]
Modules = Iterator[tuple[str, str]]  # each file's path and text


def without_cpu(ir: str) -> str:
    """A function's own target-cpu would silently override llc's -mcpu."""
    return re.sub(r' "target-(cpu|features)"="[^"]*"', "", ir)


def library_part(library: str, also: str = "^$") -> tuple[str, list[str]]:
    """Two thirds of the scalar functions, and their names."""
    symbols = [line.split()[-1] for line in output("llvm-nm-22", "--defined-only", LIBCLC / library).splitlines()]
    names = [name for name in symbols
             if (SCALAR.match(name) or re.search(also, name)) and zlib.crc32(name.encode()) % 3 != 2
             and name != "_Z10smoothstepDhDhDh"]  # crashes llc-22's GlobalISel
    ir = output("llvm-extract-22", "--recursive", "--rglob=.*", "-S", "-o", "-", LIBCLC / library,
                *(f"--func={name}" for name in names))
    return without_cpu(ir), names


def keep_only(ir: str, names: list[str], passes: str = "") -> str:
    return output("opt-22", "-S", f"-passes=internalize,{passes}globaldce",
                  f"-internalize-public-api-list={','.join(names)}", given=ir)


def in_kernels(ir: str, names: list[str]) -> str:
    """R600 has no calls: give each function a kernel that loads its arguments and stores its result."""
    scalar = r"\b(float|i8|i16|i32|i64)\b"
    kernels = {}
    for result, name, parameters in re.findall(r"^define (.*?)@(\w+)\((.*)\)[^()]*\{$", ir, re.M):
        plain = re.sub(r"\w+\([^)]*\)", "", parameters)
        types, returned = re.findall(scalar, plain), result.split()[-1]
        if name not in names or not re.fullmatch(scalar, returned) or len(types) != plain.count("%"):
            continue
        loads = "".join(f"  %p{i} = getelementptr i64, ptr addrspace(1) %in, i32 {i}\n"
                        f"  %a{i} = load {kind}, ptr addrspace(1) %p{i}\n" for i, kind in enumerate(types))
        arguments = ", ".join(f"{kind} %a{i}" for i, kind in enumerate(types))
        kernels["k" + name] = (
            f"define amdgpu_kernel void @k{name}(ptr addrspace(1) %out, ptr addrspace(1) %in) {{\n{loads}"
            f"  %r = call {returned} @{name}({arguments}) alwaysinline\n"
            f"  store {returned} %r, ptr addrspace(1) %out\n  ret void\n}}\n")
    return keep_only(ir + "".join(kernels.values()), list(kernels), "always-inline,globaldce,default<O2>,")


def compile_kernels(source: Path, *target: str) -> str:
    ir = output("clang-22", *target, "-O2", "-cl-std=CL1.2", "-nogpulib", "-S", "-emit-llvm", source, "-o", "-")
    names = [name for name in re.findall(r"^define .*?@(\w+)\(", ir, re.M) if "__clang_ocl" not in name]
    return keep_only(without_cpu(ir), names)


def libclc(args: Namespace) -> Modules:
    if not LIBCLC.is_dir():
        raise Failure("libclc is missing: run apt-get install libclc-22")
    gcn, _ = library_part("tahiti-amdgcn--.bc", also="^_Z10smoothstep")
    yield "gcn/libclc.ll", gcn
    shader = re.sub(r' "(denormal-fp-math[^"]*|no-signed-zeros-fp-math)"="[^"]*"', "", gcn)
    yield "gcn/shader.ll", re.sub(r"^(attributes #\d+ = \{.*) \}$", rf"\1 {SHADER_MODE} }}", shader, flags=re.M)
    yield "r600/libclc.ll", in_kernels(*library_part("cypress-r600--.bc"))


def kernels(args: Namespace) -> Modules:
    yield "gcn/kernels.ll", compile_kernels(HERE / "kernels.cl", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx900")
    yield "r600/kernels.ll", compile_kernels(HERE / "r600_kernels.cl", "--target=r600", "-mcpu=cypress")


def unpack(package: str, cache: Path) -> Path:
    if not (cache / package).exists():
        output("env", f"--chdir={cache}", "apt-get", "download", package)
        output("dpkg-deb", "-x", next(cache.glob(f"{package}_*.deb")), cache / package)
    return cache / package


def device_library(cache: Path) -> Path:
    if not (cache / "rocm").exists():
        output("micromamba", "create", "-y", "-p", cache / "rocm", "--override-channels", "-c", "conda-forge",
               "--no-deps", "rocm-device-libs=6.4.3")
    return cache / "rocm/lib/amdgcn/bitcode"


def real(args: Namespace) -> Modules:
    cache = args.folder.resolve() / "packages"
    cache.mkdir(parents=True, exist_ok=True)
    library = device_library(cache)
    programs = [(source, args.macros) for source in args.sources]
    programs += [(unpack("darktable", cache) / f"usr/share/darktable/kernels/{name}.cl", []) for name in args.darktable]
    programs += [(unpack("hashcat-data", cache) / f"usr/share/hashcat/OpenCL/{name}.cl", HASHCAT_MACROS)
                 for name in args.hashcat]

    def module(source: Path, macros: list[str], cpu: str) -> tuple[str, str]:
        return f"real/{source.stem}.{cpu}.ll", output(
            "clang-22", "--target=amdgcn-amd-amdhsa", f"-mcpu={cpu}", "-O2", "-cl-std=CL1.2", "-w",
            f"--rocm-device-lib-path={library}", f"-I{source.parent}", *(f"-D{macro}" for macro in macros),
            "-mllvm", "-amdgpu-internalize-symbols",  # only the kernels and what they call
            "-S", "-emit-llvm", source, "-o", "-")

    with ThreadPoolExecutor(args.j) as pool:
        yield from pool.map(lambda job: module(*job), [(*program, cpu) for program in programs for cpu in args.cpus])


def tests(args: Namespace) -> Modules:
    """The MIR tests that llc loads, and the IR tests for amdgcn, each with its triple inside."""
    if not args.llvm:
        print("LLVM's tests are left out: --llvm names no source tree")
        return
    top = args.llvm / "llvm/test/CodeGen"
    if not top.is_dir():
        raise Failure(f"{top} is no folder")
    for path in sorted((top / "AMDGPU").glob("*.ll")):
        text = decoded(path.read_bytes())
        if (triple := re.search(r"RUN: llc .*-mtriple[= ](amdgcn\S*)", text)) and "split-file" not in text:
            ir = re.sub(r"^(\s*;|target triple).*\n", "", text, flags=re.M)
            yield f"ir-tests/{path.name}", f'target triple = "{triple[1]}"\n{ir}'
    texts = {f"llvm-tests/{path.relative_to(top)}": decoded(path.read_bytes())
             for folder in MIR_TEST_FOLDERS for path in sorted((top / folder).rglob("*.mir"))}
    with ThreadPoolExecutor(args.j) as pool:
        complaints = pool.map(lambda text: llc.complaint(text, mir.run_line_flags(text)), texts.values())
        yield from (module for module, complaint in zip(texts.items(), complaints) if complaint is None)


PARTS = {part.__name__: part for part in (libclc, kernels, real, tests)}


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(encoded(text))


def make_corpus(args: Namespace) -> int:
    """Write the corpus into a folder, which should be outside the project."""
    for part in args.only:
        count = 0
        for count, (name, text) in enumerate(PARTS[part](args), 1):
            write(args.folder / name, text)
        print(f"{part}: {count} files")
    return 0


def write_dump(trial: Trial) -> None:
    """Write llc's dumps of IR, as MODULE.CPU.STAGE.mir."""
    dump = re.sub(r"^  scavengeFI:.*\n", "", trial.dump(), flags=re.M)  # llc cannot reread it
    write(trial.args.folder / f"{trial.name}.mir", dump)
