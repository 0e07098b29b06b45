"""Links a plug-in for LLVM's compilers."""

def link_plugin(name, registry, **kwargs):
    """Makes the shared object `name` of a `remir_registry`.

    Args:
      name: its file's name.
      registry: the passes that it has built in.
      **kwargs: passed to `cc_binary`.
    """
    exports = Label("//tools/llvm:exports.map")
    native.cc_binary(
        name = name,
        additional_linker_inputs = [exports],
        linkopts = ["-lLLVM-22", "-Wl,--gc-sections,-z,defs,--version-script=$(location %s)" % exports],
        linkshared = True,
        deps = [Label("//tools/llvm"), registry],
        **kwargs
    )
