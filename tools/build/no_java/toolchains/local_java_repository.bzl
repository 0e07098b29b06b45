"""Stands in for rules_java, which Bazel would otherwise download."""

def local_java_repository(**_):
    pass
