"""What the rules that hand rule files to remir share."""

RULE_FILE_ATTRIBUTES = {
    "imports": attr.label_list(allow_files = True, doc = "Your own files that the rule files import."),
    # In the target configuration, so that tests and actions share one build of it.
    "remir": attr.label(default = Label("//:remir"), executable = True, cfg = "target"),
}
