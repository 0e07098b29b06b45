"""What another workspace builds with. docs/bazel.md describes it."""

load("//tools/build:cc.bzl", "remir_tool")
load("//tools/gen/rulegen:rules.bzl", _remir_rules = "remir_rules")
load("//tools/macros:rewrite.bzl", _remir_rewrite = "remir_rewrite")
load("//tools/macros:suite.bzl", _remir_test = "remir_test")

remir_rewrite = _remir_rewrite
remir_test = _remir_test

def remir_rules(name, srcs, imports = [], **kwargs):
    """Compiles rule files into a library for `remir_binary`.

    Args:
      name: the library's name.
      srcs: `.rules` files.
      imports: your own files that they import; the shipped ones are always there.
      **kwargs: passed to `cc_library`.
    """
    _remir_rules(name = name, srcs = srcs, imports = imports + [Label("//passes:rules")], **kwargs)

def remir_binary(name, deps, **kwargs):
    """Makes a remir that has more passes built in, beside the shipped ones.

    Args:
      name: the program's name.
      deps: `remir_rules` libraries.
      **kwargs: passed to `cc_binary`.
    """
    remir_tool(name = name, srcs = [], deps = deps + [Label("//tools/remir:main")], **kwargs)
