"""Runs the tests of rule files under `bazel test`."""

load(":rule_files.bzl", "RULE_FILE_ATTRIBUTES")

_SCRIPT = """#!/usr/bin/env bash
set -eu
all=({files})
mine=()
for ((i = ${{TEST_SHARD_INDEX:-0}}; i < ${{#all[@]}}; i += ${{TEST_TOTAL_SHARDS:-1}})); do mine+=("${{all[i]}}"); done
[[ -z ${{TEST_SHARD_STATUS_FILE:-}} ]] || touch "$TEST_SHARD_STATUS_FILE"
[[ ${{#mine[@]}} -gt 0 ]] || exit 0
exec {remir} test --junit "${{XML_OUTPUT_FILE:-/dev/null}}" "$@" "${{mine[@]}}"
"""

def _word(path):
    return "'./{}'".format(path.replace("'", "'\\''"))

def _remir_test_impl(ctx):
    if not ctx.files.srcs:
        fail("srcs holds no rule file")
    script = ctx.actions.declare_file(ctx.label.name + ".sh")
    ctx.actions.write(script, is_executable = True, content = _SCRIPT.format(
        files = " ".join([_word(file.short_path) for file in ctx.files.srcs]),
        remir = _word(ctx.executable.remir.short_path),
    ))
    runfiles = ctx.runfiles(ctx.files.srcs + ctx.files.imports)
    return [DefaultInfo(executable = script, runfiles = runfiles.merge(ctx.attr.remir[DefaultInfo].default_runfiles))]

remir_test = rule(
    implementation = _remir_test_impl,
    doc = "Runs `remir test` on `srcs`. With `shard_count`, the files are dealt out among the shards.",
    attrs = RULE_FILE_ATTRIBUTES | {"srcs": attr.label_list(allow_files = [".rules"])},
    test = True,
)
