"""Profile-guided optimisation of the code that every rewrite runs; see docs/benchmarks.md."""

_PACKAGES = [
    "dsl/rules",
    "dsl/syntax",
    "engine/analysis",
    "engine/base",
    "engine/mir",
    "engine/rewrite",
    "engine/target",
    "passes/gcn/peephole",
    "passes/gcn/select",
    "targets/gcn",
    "targets/gcn/mc",
    "targets/mc",
]

_COUNTS = Label("//tools/profile:counts.profdata")
_COLLECT = Label("//tools/profile:collect")
_OFF = Label("//tools/profile:off")

# A static function goes by its file's name alone, which is the same when another workspace builds it.
_NAMING = ["-mllvm", "-static-func-full-module-prefix=false"]

# The loops are over a few operands, and what is hot barely fits the instruction cache.
_LAYOUT = ["-enable-ext-tsp-block-placement", "-enable-split-machine-functions", "-hot-callsite-threshold=400", "-tail-dup-placement=false"]
_COMPACT = ["-fno-unroll-loops", "-fno-vectorize", "-falign-loops=1"] + [word for each in _LAYOUT for word in ["-mllvm", each]]

_OPTIONS = select({
    _COLLECT: ["-fprofile-generate"] + _NAMING,
    _OFF: [],
    # A function that has changed since is compiled as if there were no profile.
    "//conditions:default": ["-fprofile-use=$(execpath %s)" % _COUNTS, "-Wno-backend-plugin"] + _NAMING + _COMPACT,
})

def compiled_with(copts):
    """The arguments that give a `cc_library` these options, and the profile if its package has one."""
    if native.package_name() not in _PACKAGES:
        return {"copts": copts}
    return {"additional_compiler_inputs": [_COUNTS], "copts": copts + _OPTIONS}
