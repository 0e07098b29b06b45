"""Stands in for rules_java, which Bazel would otherwise download."""

JDK_BUILD_TEMPLATE = ""
