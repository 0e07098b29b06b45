"""Builds a folder's meanings into the program."""

load("//tools/build:cc.bzl", "remir_library")

def remir_meanings(name, files, namespace, deps = [], **kwargs):
    """A `remir_library` that also defines `std::vector<MeaningFile> remir::NAMESPACE::meaning_files()`.

    Args:
      name: the folder's name.
      files: the `.target` files, in the order in which they are read.
      namespace: the target's.
      deps: the libraries that the sources include.
      **kwargs: passed to `remir_library`.
    """
    native.genrule(
        name = name + "_text",
        srcs = files,
        outs = [name + "_text.cc"],
        cmd = """{
  echo '#include "engine/emulate/machine.h"'
  echo 'namespace remir::%s { std::vector<MeaningFile> meaning_files() { return {'
  for file in $(SRCS); do printf '{"%%s", R"remir_text(' "$$file"; cat "$$file"; echo ')remir_text"},'; done
  echo '}; } }'
} > $@""" % namespace,
    )
    remir_library(
        name = name,
        extra_srcs = [name + "_text.cc"],
        deps = deps + [Label("//engine/emulate")],
        **kwargs
    )
