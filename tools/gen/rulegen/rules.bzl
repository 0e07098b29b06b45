"""Compiles `.rules` files to C++."""

def _generate_impl(ctx):
    outputs = [ctx.actions.declare_file(ctx.label.name + "/sources.cc")]
    arguments = [outputs[0].path]
    for index, source in enumerate(ctx.files.srcs):
        outputs.append(ctx.actions.declare_file("%s/%d_%s.cc" % (ctx.label.name, index, source.basename)))
        arguments += [source.path, outputs[-1].path]
    ctx.actions.run(
        executable = ctx.executable._rulegen,
        arguments = arguments + ["--"] + [file.path for file in ctx.files.imports],
        inputs = ctx.files.srcs + ctx.files.imports,
        outputs = outputs,
        mnemonic = "CompileRules",
    )
    return DefaultInfo(files = depset(outputs))

_generate = rule(
    implementation = _generate_impl,
    attrs = {
        "imports": attr.label_list(allow_files = [".rules"]),
        "srcs": attr.label_list(allow_files = [".rules"], allow_empty = False),
        # So that the engine is not compiled a second time for the tool.
        "_rulegen": attr.label(default = Label("//tools/gen/rulegen"), executable = True, cfg = "target"),
    },
)

def remir_rules(name, srcs, imports = [], deps = [], **kwargs):
    """Makes a library that adds the files' passes to the program that links it, and `NAME_files` of the files.

    If no file has a `pass`, each is a pass named after it. A `pass` in a `*_tests.rules` file is not built in.

    Args:
      name: the library's name.
      srcs: `.rules` files.
      imports: other `.rules` files that they import.
      deps: libraries of the analyses and passes that they name.
      **kwargs: passed to `cc_library`.
    """
    native.filegroup(name = name + "_files", srcs = srcs, visibility = kwargs.get("visibility"))
    _generate(name = name + "_generated", srcs = srcs, imports = imports)
    native.cc_library(
        name = name,
        srcs = [name + "_generated"],
        deps = [Label("//engine/strategy")] + deps,
        alwayslink = True,
        # A matcher is a row of calls, which more optimisation only makes slow to compile.
        **({"copts": ["-O1", "-w"]} | kwargs)
    )
