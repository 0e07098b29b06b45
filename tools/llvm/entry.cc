// What runs when a compiler loads the plug-in.
#include <dlfcn.h>
#include <fmt/core.h>
#include <llvm-c/Core.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Target/RegisterTargetPassConfigCallback.h>

#include <array>
#include <atomic>
#include <cstdlib>

#include "tools/llvm/pipeline.h"

namespace remir::plugin {
namespace {

[[noreturn]] void fail(const std::string& message) {
  fmt::print(stderr, "remir: error: {}\n", message);
  std::_Exit(1);
}

// Before this plug-in's options and passes register themselves with an LLVM of another layout.
[[gnu::constructor(101)]] void check_version() {
  // Every release has this function, and the host's comes first.
  void* hosts = dlsym(RTLD_DEFAULT, "LLVMContextCreate");
  unsigned major = 0;
  LLVMGetVersion(&major, nullptr, nullptr);
  if (hosts == reinterpret_cast<void*>(&LLVMContextCreate) && major == LLVM_VERSION_MAJOR) return;
  Dl_info host{.dli_fname = "an unknown file"};
  dladdr(hosts, &host);
  fail(fmt::format("this plug-in is for the shared library of LLVM {}, but the compiler has its LLVM from {}",
                   LLVM_VERSION_MAJOR, host.dli_fname));
}

std::atomic<bool> has_seen_pipeline = false;

const llvm::RegisterTargetPassConfigCallback kCallback([](llvm::TargetMachine& machine,
                                                          llvm::legacy::PassManagerBase& manager,
                                                          llvm::TargetPassConfig* config) {
  has_seen_pipeline = true;
  if (machine.getTargetTriple().isAMDGCN()) join_pipeline(manager, *config);
});

// With these flags llc builds a pipeline that asks no plug-in, and would seem to succeed.
const struct Bypass {
  ~Bypass() {
    for (const llvm::cl::Option* flag : flags) {
      if (!has_seen_pipeline && flag != nullptr && flag->getNumOccurrences() != 0)
        fail(fmt::format("no rule has run, because -{} leaves no place for a plug-in", flag->ArgStr.str()));
    }
  }

  std::array<const llvm::cl::Option*, 2> flags{llvm::cl::getRegisteredOptions().lookup("enable-new-pm"),
                                               llvm::cl::getRegisteredOptions().lookup("run-pass")};
} kBypass;

}  // namespace
}  // namespace remir::plugin

// `-fpass-plugin` and lld ask for it.
extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "remir", LLVM_VERSION_STRING, [](llvm::PassBuilder& /*builder*/) {}};
}
