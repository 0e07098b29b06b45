"""What another workspace builds with. docs/bazel.md describes it."""

load("//tools/build:cc.bzl", "remir_tool")
load("//tools/macros:rewrite.bzl", _remir_rewrite = "remir_rewrite")
load("//tools/macros:suite.bzl", _remir_test = "remir_test")
load("//tools/rulegen:rules.bzl", _remir_rules = "remir_rules")

remir_rewrite = _remir_rewrite
remir_rules = _remir_rules
remir_test = _remir_test

def remir_binary(name, deps, **kwargs):
    """Makes a remir that has more passes built in, beside the shipped ones.

    Args:
      name: the program's name.
      deps: `remir_rules` libraries.
      **kwargs: passed to `cc_binary`.
    """
    remir_tool(name = name, srcs = [], deps = deps + [Label("//tools/cli:main")], **kwargs)
