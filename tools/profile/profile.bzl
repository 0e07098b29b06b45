"""Profile-guided optimisation of the code that every rewrite runs; see docs/benchmarks.md."""

PROFILED_PACKAGES = [
    "dsl/rules",
    "dsl/syntax",
    "engine/analysis",
    "engine/base",
    "engine/mir",
    "engine/rewrite",
    "engine/target",
    "targets/gcn",
    "targets/gcn/mc",
    "targets/mc",
]

_COUNTS = Label("//tools/profile:counts.profdata")
_COLLECT = Label("//tools/profile:collect")
_OFF = Label("//tools/profile:off")

# A static function goes by its file's name alone, which is the same when another workspace builds it.
_NAMING = ["-mllvm", "-static-func-full-module-prefix=false"]

PROFILE_INPUTS = [_COUNTS]

PROFILE_OPTIONS = select({
    _COLLECT: ["-fprofile-generate"] + _NAMING,
    _OFF: [],
    # A function that has changed since is compiled as if there were no profile.
    "//conditions:default": ["-fprofile-use=$(execpath %s)" % _COUNTS, "-Wno-backend-plugin"] + _NAMING,
})
