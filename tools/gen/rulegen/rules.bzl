"""Compiles `.rules` files to C++, and gathers their passes for a registry."""

_AddersInfo = provider(
    "The C++ functions that add a target's passes and externs to a registry.",
    fields = {"functions": "a depset of qualified names"},
)

def _generate_impl(ctx):
    label = str(ctx.label)
    function = "add_%s_%x" % ("".join([c for c in label.elems() if c.isalnum()]), hash(label) & 0xffffffff)
    output = ctx.actions.declare_file(ctx.label.name + ".cc")
    ctx.actions.run(
        executable = ctx.executable._rulegen,
        arguments = [ctx.actions.args().add(output).add(function).add_all(ctx.files.srcs).add("--").add_all(ctx.files.imports)],
        inputs = ctx.files.srcs + ctx.files.imports,
        outputs = [output],
        mnemonic = "CompileRules",
    )
    return [DefaultInfo(files = depset([output])), _AddersInfo(functions = depset(["remir::" + function] + ctx.attr.adds))]

_generate = rule(
    implementation = _generate_impl,
    attrs = {
        "adds": attr.string_list(),
        "imports": attr.label_list(allow_files = [".rules"]),
        "srcs": attr.label_list(allow_files = [".rules"], allow_empty = False),
        # So that the engine is not compiled a second time for the tool.
        "_rulegen": attr.label(default = Label("//tools/gen/rulegen"), executable = True, cfg = "target"),
    },
)

def _functions_of(targets):
    return depset(transitive = [each[_AddersInfo].functions for each in targets if _AddersInfo in each])

def _gather_impl(_target, ctx):
    return [_AddersInfo(functions = _functions_of(getattr(ctx.rule.attr, "srcs", []) + getattr(ctx.rule.attr, "deps", [])))]

# An aspect, so that plain libraries may stand between a registry and its rules.
_gather = aspect(implementation = _gather_impl, attr_aspects = ["deps"])

def _list_adders_impl(ctx):
    functions = depset(ctx.attr.adds + _functions_of(ctx.attr.deps).to_list()).to_list()
    lines = ["namespace remir { struct Registry; }"]
    for function in functions:
        scope, _, name = function.rpartition("::")
        declaration = "void %s(remir::Registry&);" % name
        lines.append("namespace %s { %s }" % (scope, declaration) if scope else declaration)
    lines.append("namespace remir { void add_built_in_passes(Registry& registry) {")
    lines += ["  ::%s(registry);" % function for function in functions] + ["} }", ""]
    output = ctx.actions.declare_file(ctx.label.name + ".cc")
    ctx.actions.write(output, "\n".join(lines))
    return DefaultInfo(files = depset([output]))

_list_adders = rule(
    implementation = _list_adders_impl,
    attrs = {"adds": attr.string_list(), "deps": attr.label_list(aspects = [_gather])},
)

def remir_rules(name, srcs, imports = [], deps = [], adds = [], **kwargs):
    """Makes a library of the files' passes for `remir_registry`, and `NAME_files` of the files.

    If no file has a `pass`, each is a pass named after it. A `pass` in a `*_tests.rules` file is not built in.

    Args:
      name: the library's name.
      srcs: `.rules` files.
      imports: other `.rules` files that they import.
      deps: libraries of the analyses and passes that they name.
      adds: the functions `void NAME(remir::Registry&)` of `deps` that add those.
      **kwargs: passed to `cc_library`.
    """
    native.filegroup(name = name + "_files", srcs = srcs, visibility = kwargs.get("visibility"))
    _generate(name = name + "_generated", srcs = srcs, imports = imports, adds = adds)
    native.cc_library(
        name = name,
        srcs = [name + "_generated"],
        deps = [Label("//engine/strategy")] + deps,
        # A matcher is a row of calls, which more optimisation only makes slow to compile.
        **({"copts": ["-O1", "-w"]} | kwargs)
    )

def remir_registry(name, deps = [], adds = [], **kwargs):
    """Makes the library of docs/library.md, with more passes in `built_in()` beside the shipped ones.

    Args:
      name: the library's name.
      deps: `remir_rules` libraries, and those that define `adds`.
      adds: more functions `void NAME(remir::Registry&)` to call.
      **kwargs: passed to `cc_library`.
    """
    deps = deps + [Label("//passes")]
    _list_adders(name = name + "_adders", deps = deps, adds = adds, testonly = kwargs.get("testonly"))

    # //tools/library calls it, and may come later in a link.
    native.cc_library(name = name, srcs = [name + "_adders"], deps = deps + [Label("//tools/library")], alwayslink = True, **kwargs)
