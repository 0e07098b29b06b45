"""Rewrites dumps, each in an action of its own."""

load(":rule_files.bzl", "RULE_FILE_ATTRIBUTES")

_ENDINGS = {"asm": "s", "bin": "bin", "mir": "mir", "obj": "o"}

def _output_name(ctx, dump):
    path = dump.short_path.removeprefix("../").removeprefix(ctx.label.package + "/")
    return "{}/{}.{}".format(ctx.label.name, path.removesuffix(".mir"), _ENDINGS[ctx.attr.emit])

def _remir_rewrite_impl(ctx):
    # Bazel runs the actions side by side, so each takes one thread.
    shared = ctx.actions.args().add("rewrite").add("-j1").add("--emit", ctx.attr.emit)
    shared.add_joined("--passes", ctx.attr.passes, join_with = ",")
    shared.add_all(ctx.files.rules, before_each = "--rules")
    shared.add_all(ctx.attr.flags)
    rule_files = depset(ctx.files.rules + ctx.files.imports)

    outputs = []
    for dump in ctx.files.srcs:
        outputs.append(ctx.actions.declare_file(_output_name(ctx, dump)))
        ctx.actions.run(
            executable = ctx.executable.remir,
            arguments = [shared, ctx.actions.args().add("-o", outputs[-1]).add(dump)],
            inputs = depset([dump], transitive = [rule_files]),
            outputs = outputs[-1:],
            mnemonic = "RemirRewrite",
            progress_message = "Rewriting " + dump.short_path,
        )
    return [DefaultInfo(files = depset(outputs), runfiles = ctx.runfiles(outputs))]

remir_rewrite = rule(
    implementation = _remir_rewrite_impl,
    doc = "Writes each of `srcs`, rewritten, into the folder `name`.",
    attrs = RULE_FILE_ATTRIBUTES | {
        "emit": attr.string(default = "mir", values = _ENDINGS.keys()),
        "flags": attr.string_list(doc = "More options of `remir rewrite`."),
        "passes": attr.string_list(doc = "Passes that are built into `remir`."),
        "rules": attr.label_list(allow_files = [".rules"], doc = "Rule files to interpret after the passes."),
        "srcs": attr.label_list(allow_files = [".mir"]),
    },
)
