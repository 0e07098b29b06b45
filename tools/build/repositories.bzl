"""The system packages that remir builds against, as Bazel repositories."""

_LLVM_BUILD = """
cc_library(
    name = "headers",
    hdrs = glob(["include/llvm/**", "include/llvm-c/**"]),
    includes = ["include"],
    visibility = ["//visibility:public"],
)

cc_library(
    name = "mc",
    linkopts = {mc},
    visibility = ["//visibility:public"],
    deps = [":headers"],
)

cc_library(
    name = "objects",
    linkopts = {objects},
    visibility = ["//visibility:public"],
    deps = [":headers"],
)

cc_library(
    name = "lsp",
    linkopts = {lsp},
    visibility = ["//visibility:public"],
    deps = [":headers"],
)

cc_library(
    name = "mc_all_targets",
    linkopts = {mc_all_targets},
    visibility = ["//visibility:public"],
    deps = [":headers"],
)
"""

_MC = ["amdgpudesc", "amdgpuinfo", "mc"]
_MC_ALL_TARGETS = _MC + ["amdgpudisassembler", "x86desc", "x86info", "hexagondesc", "hexagoninfo"]

def _llvm_config(ctx, arguments):
    done = ctx.execute(["llvm-config-22"] + arguments)
    if done.return_code:
        fail("llvm-config-22 failed; install Debian's llvm-22-dev: " + done.stderr)
    return done.stdout.strip()

def _link_options(ctx, components):
    return _llvm_config(ctx, ["--link-static", "--libfiles"] + components).split(" ") + ["-l:libz.a", "-l:libzstd.a"]

def _llvm_repository_impl(ctx):
    ctx.symlink(_llvm_config(ctx, ["--includedir"]), "include")
    ctx.file("BUILD.bazel", _LLVM_BUILD.format(
        mc = _link_options(ctx, _MC),
        objects = _link_options(ctx, _MC + ["amdgpudisassembler", "object"]),
        lsp = _link_options(ctx, ["supportlsp"]),
        mc_all_targets = _link_options(ctx, _MC_ALL_TARGETS),
    ))

_llvm_repository = repository_rule(implementation = _llvm_repository_impl, local = True)

# buildifier: disable=unnamed-macro
def remir_repositories():
    """Declares `@rules_cc` and `@llvm`. Call it from a WORKSPACE file."""
    native.local_repository(name = "rules_cc", path = "/usr/share/bazel/rules/cc")
    _llvm_repository(name = "llvm")
