"""Builds a target from its `.target` files."""

load("//tools/build:cc.bzl", "remir_library")

def _target_tables_impl(ctx):
    outputs = [ctx.outputs.tables, ctx.outputs.header, ctx.outputs.source]
    ctx.actions.run(
        executable = ctx.executable._tablegen,
        arguments = [file.path for file in outputs + ctx.files.descriptions],
        inputs = ctx.files.descriptions,
        outputs = outputs,
        mnemonic = "TargetTables",
    )

_target_tables = rule(
    implementation = _target_tables_impl,
    attrs = {
        "descriptions": attr.label_list(allow_files = [".target"]),
        "header": attr.output(),
        "source": attr.output(),
        "tables": attr.output(),
        # The tables have the layout of the program that reads them, and nothing is compiled twice.
        "_tablegen": attr.label(default = "//tools/gen/tablegen", executable = True, cfg = "target"),
    },
)

def remir_target(name, descriptions, deps = [], **kwargs):
    """Makes a `remir_library` of the folder, with the tables that `tables.h` declares.

    Args:
      name: the folder's name, and the name in the `target` statement.
      descriptions: its `.target` files, which are read in this order after the generic one.
      deps: the libraries that the sources include.
      **kwargs: passed to `remir_library`.
    """
    _target_tables(
        name = name + "_generate",
        descriptions = [Label("//targets/generic:generic.target")] + descriptions,
        header = "tables.h",
        source = "tables.cc",
        tables = "tables.inc",
    )
    native.cc_library(
        name = "tables",
        srcs = ["tables.cc"],
        hdrs = ["tables.h"],
        textual_hdrs = ["tables.inc"],
        visibility = kwargs.get("visibility"),
        deps = [Label("//engine/target")],
    )
    remir_library(name = name, deps = depset([":tables", "//engine/mir", "//engine/target"] + deps).to_list(), **kwargs)
