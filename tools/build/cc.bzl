"""How every C++ folder of remir is built."""

WARNINGS = ["-Wall", "-Wextra", "-Werror", "-Wno-missing-field-initializers"]

# One self-contained file that starts quickly.
LINK_OPTIONS = ["-Wl,--gc-sections", "-static-libgcc", "-l:libstdc++.a", "-pthread"]

# For code that no command spends its time in. It compiles in half the time, and runs at a third of the speed.
RARELY_HOT = ["-O1", "-fno-inline-functions"]

def _one_unit_impl(ctx):
    unit = ctx.actions.declare_file(ctx.label.name + ".cc")

    # From the top of the project, also where that is another workspace's dependency.
    paths = [file.short_path.removeprefix("../%s/" % ctx.label.workspace_name) for file in ctx.files.srcs]
    ctx.actions.write(unit, "".join(['#include "%s"\n' % path for path in paths]))
    return DefaultInfo(files = depset([unit]))

_one_unit = rule(implementation = _one_unit_impl, attrs = {"srcs": attr.label_list(allow_files = [".cc"])})

def remir_library(name, deps = [], exclude = [], copts = [], extra_srcs = [], test_deps = [], test_data = [], **kwargs):
    """Makes a library of the folder's sources, and `NAME_test` of its `*_test.cc` files.

    The sources are compiled as one unit, so the headers and templates that they share are compiled once, and
    their calls of each other can be inlined. Their private names must therefore differ.

    Args:
      name: the folder's name.
      deps: the libraries that the sources include.
      exclude: files of the folder that another rule builds.
      copts: more compiler options.
      extra_srcs: generated sources.
      test_deps: what only the tests include.
      test_data: the files that the tests read.
      **kwargs: passed to `cc_library`.
    """
    sources = native.glob(["*.cc"], exclude = ["*_test.cc"] + exclude) + extra_srcs
    _one_unit(name = name + "_unit", srcs = sources)
    native.cc_library(
        name = name,
        srcs = [name + "_unit"],
        hdrs = native.glob(["*.h"], exclude = exclude),
        textual_hdrs = sources + native.glob(["*.inc"]),
        copts = WARNINGS + copts,
        deps = deps,
        **kwargs
    )
    tests = native.glob(["*_test.cc"], exclude = exclude)
    if tests:
        native.cc_test(
            name = name + "_test",
            srcs = tests,
            copts = WARNINGS + ["-O0"],
            data = test_data,
            deps = [":" + name, Label("//tools/build/libs:doctest_main")] + test_deps,
        )

def remir_tool(name, srcs, deps, **kwargs):
    """Makes a program with the project's warnings and link options."""
    native.cc_binary(name = name, srcs = srcs, deps = deps, copts = WARNINGS + RARELY_HOT, linkopts = LINK_OPTIONS, **kwargs)
