"""A test for each folder of passes, so that an edit of one proves only that one again."""

_RECORDED = "//tools/remir/evidence:shipped.txt"

def _rules_below_impl(ctx):
    below = lambda file: any([(file.path + "/").startswith("passes/%s/" % folder) for folder in ctx.attr.folders])
    files = [file for file in ctx.files._shipped if below(file)]
    if ctx.attr.is_all and files != ctx.files._shipped:
        fail("no test proves", [file.path for file in ctx.files._shipped if not below(file)])
    return DefaultInfo(files = depset(files))

_rules_below = rule(
    implementation = _rules_below_impl,
    attrs = {"folders": attr.string_list(), "is_all": attr.bool(), "_shipped": attr.label(default = "//passes:rules")},
)

def evidence_tests(name, folders):
    """Makes `FOLDER_test` for each folder, and a program that prints the evidence of all.

    Args:
      name: the program's name.
      folders: for each folder below `passes/`, the other folders and files that it imports, or whose passes it runs.
    """
    for folder, others in folders.items():
        short = folder.replace("/", "_")
        _rules_below(name = short + "_rules", folders = [folder] + others)
        native.genrule(
            name = short + "_evidence",
            srcs = [_RECORDED],
            outs = [short + ".txt"],
            cmd = "sed -n '\\,^<shipped>/%s/,p' $< >$@" % folder,
        )
        native.sh_test(
            name = short + "_test",
            timeout = "eternal",
            srcs = [":shipped_evidence"],
            args = ["$(rootpath %s.txt)" % short, folder + "/"],
            data = [short + ".txt", short + "_rules"],
            tags = ["slow"],
        )
    _rules_below(name = name + "_rules", folders = folders.keys(), is_all = True)
    native.sh_binary(
        name = name,
        testonly = True,
        srcs = [":shipped_evidence"],
        args = ["$(rootpath %s)" % _RECORDED, "--print"],
        data = [_RECORDED, name + "_rules"],
    )
