"""How every C++ folder of remir is built."""

load("//tools/profile:profile.bzl", "compiled_with")

WARNINGS = ["-Wall", "-Wextra", "-Werror", "-Wno-missing-field-initializers"]

# One self-contained file that starts quickly.
LINK_OPTIONS = ["-Wl,--gc-sections", "-static-libgcc", "-l:libstdc++.a", "-pthread"]

def remir_library(name, deps = [], exclude = [], copts = [], extra_srcs = [], test_deps = [], test_data = [], **kwargs):
    """Makes a library of the folder's sources, and `NAME_test` of its `*_test.cc` files.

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
    native.cc_library(
        name = name,
        srcs = native.glob(["*.cc"], exclude = ["*_test.cc"] + exclude) + extra_srcs,
        hdrs = native.glob(["*.h"], exclude = exclude),
        deps = deps,
        **(compiled_with(WARNINGS + copts) | kwargs)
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
    native.cc_binary(name = name, srcs = srcs, deps = deps, copts = WARNINGS, linkopts = LINK_OPTIONS, **kwargs)
