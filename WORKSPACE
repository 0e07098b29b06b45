workspace(name = "remir")

load("//tools/build:repositories.bzl", "remir_repositories")

remir_repositories()
