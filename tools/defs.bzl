"""What another workspace builds with. docs/bazel.md describes it."""

load("//tools/build:cc.bzl", "remir_tool")
load("//tools/gen/rulegen:rules.bzl", _remir_registry = "remir_registry", _remir_rules = "remir_rules")
load("//tools/llvm:plugin.bzl", "link_plugin")
load("//tools/macros:rewrite.bzl", _remir_rewrite = "remir_rewrite")
load("//tools/macros:suite.bzl", _remir_test = "remir_test")

remir_registry = _remir_registry
remir_rewrite = _remir_rewrite
remir_test = _remir_test

def remir_rules(name, srcs, imports = [], **kwargs):
    """Compiles rule files into a library for `remir_binary`.

    Args:
      name: the library's name.
      srcs: `.rules` files.
      imports: your own files that they import; the shipped ones are always there.
      **kwargs: `deps` and `adds` for externs and passes in C++; the rest is passed to `cc_library`.
    """
    _remir_rules(name = name, srcs = srcs, imports = imports + [Label("//passes:rules")], **kwargs)

def remir_binary(name, deps, adds = [], **kwargs):
    """Makes a remir that has more passes built in, beside the shipped ones.

    Args:
      name: the program's name.
      deps: `remir_rules` libraries, and those that define `adds`.
      adds: as for `remir_registry`.
      **kwargs: passed to `cc_binary`.
    """
    _remir_registry(name = name + "_registry", deps = deps, adds = adds, testonly = kwargs.get("testonly"), tags = kwargs.get("tags", []))
    remir_tool(name = name, srcs = [], deps = [Label("//tools/remir:main"), name + "_registry"], **kwargs)

def remir_plugin(name, deps, adds = [], **kwargs):
    """Makes a plug-in for LLVM's compilers that has more passes built in, beside the shipped ones.

    Args:
      name: the file's name, which ends in `.so`.
      deps: as for `remir_binary`.
      adds: as for `remir_registry`.
      **kwargs: passed to `cc_binary`.
    """
    registry = name.removesuffix(".so") + "_plugin_registry"
    _remir_registry(name = registry, deps = deps, adds = adds, testonly = kwargs.get("testonly"), tags = kwargs.get("tags", []))
    link_plugin(name = name, registry = registry, **kwargs)
