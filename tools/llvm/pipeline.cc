#include "tools/llvm/pipeline.h"

#include <fmt/core.h>
#include <llvm/CodeGen/LiveDebugVariables.h>
#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/VirtRegMap.h>
#include <llvm/IR/Module.h>
#include <llvm/PassInfo.h>
#include <llvm/PassRegistry.h>

#include <array>
#include <optional>
#include <utility>

#include "engine/base/count_of.h"
#include "tools/llvm/compile.h"

namespace remir::plugin {
namespace {

constexpr size_t kMostPlaces = 8;

// Rules are loaded once, however many modules and threads a linker has.
const Setup& shared_setup() {
  static const auto* const setup = new Setup();
  return *setup;
}

// It lasts as long as the pipeline, and speaks before and after the module is compiled.
class Supervisor : public llvm::ImmutablePass {
 public:
  Supervisor() : ImmutablePass(id) {}

  bool doInitialization(llvm::Module& module) override {
    for (size_t index = 0; errors.empty() && index < places.size(); ++index) {
      if (runs[index] > places[index].run) continue;
      const std::string how =
          runs[index] == 0 ? "never runs" : "runs " + count_of(runs[index], "time") + ", counted from 0,";
      errors.emplace_back(Severity::kError,
                          fmt::format("-remir-after: '{}' {} in this compile", places[index].pass, how));
    }
    for (const Diagnostic& each : errors) report(module.getContext(), each);
    if (!errors.empty()) compile.reset();
    return false;
  }

  bool doFinalization(llvm::Module& module) override {
    if (compile) compile->finish(module.getContext());
    return false;
  }

  std::vector<Place> places;
  std::array<unsigned, kMostPlaces> runs{};  // of each place's pass
  std::vector<Diagnostic> errors;
  std::optional<Compile> compile;

 private:
  static inline char id = 0;
};

// LLVM makes an inserted pass with no arguments, on the thread that builds the pipeline.
thread_local Supervisor* building = nullptr;

std::array<char, kMostPlaces> place_ids;

// There is one after each run of the place's pass, and all but one are idle.
class RewritePass : public llvm::MachineFunctionPass {
 public:
  explicit RewritePass(size_t index)
      : MachineFunctionPass(place_ids[index]),
        supervisor_(*building),
        place_(supervisor_.places[index]),
        is_idle_(supervisor_.runs[index]++ != place_.run) {}

  void getAnalysisUsage(llvm::AnalysisUsage& usage) const override {
    if (is_idle_) {
      usage.setPreservesAll();
    } else {
      usage.addUsedIfAvailable<llvm::VirtRegMapWrapperLegacy>();
      usage.addUsedIfAvailable<llvm::LiveDebugVariablesWrapperLegacy>();
    }
    MachineFunctionPass::getAnalysisUsage(usage);
  }

  bool runOnMachineFunction(llvm::MachineFunction& function) override {
    if (is_idle_) return false;
    if (function.empty()) refuse("there is no machine code yet");
    if (getAnalysisIfAvailable<llvm::VirtRegMapWrapperLegacy>() != nullptr)
      refuse("the register allocator holds assignments that are not in the code yet");
    if (function.getFunction().getSubprogram() != nullptr &&
        getAnalysisIfAvailable<llvm::LiveDebugVariablesWrapperLegacy>() != nullptr)
      refuse("the register allocator holds the debug values until its last round");
    return supervisor_.compile && !skipFunction(function.getFunction()) &&
           supervisor_.compile->rewrite(function);
  }

 private:
  // The passes that follow would crash.
  [[noreturn]] void refuse(std::string_view reason) const {
    llvm::reportFatalUsageError(
        llvm::Twine(fmt::format("remir: -remir-after: no rule can run after '{}': {}", place_.pass, reason)));
  }

  Supervisor& supervisor_;
  const Place& place_;
  bool is_idle_;
};

template <size_t... kIndexes>
void register_passes(std::index_sequence<kIndexes...> /*indexes*/) {
  static constexpr std::array<llvm::PassInfo::NormalCtor_t, kMostPlaces> kMakers{
      []() -> llvm::Pass* { return new RewritePass(kIndexes); }...};
  for (size_t index = 0; index < kMostPlaces; ++index) {
    llvm::PassRegistry::getPassRegistry()->registerPass(
        *new llvm::PassInfo("remir", "remir", &place_ids[index], kMakers[index], false, false), true);
  }
}

llvm::AnalysisID pass_named(const std::string& name) {
  struct Names : llvm::PassRegistrationListener {
    void passEnumerate(const llvm::PassInfo* pass) override { all.emplace_back(pass->getPassArgument()); }
    std::vector<std::string_view> all;
  } names;
  if (const llvm::PassInfo* pass = llvm::PassRegistry::getPassRegistry()->getPassInfo(name);
      pass != nullptr && name != "remir")
    return pass->getTypeInfo();
  names.enumeratePasses();
  throw InputError(fmt::format("-remir-after: LLVM has no pass '{}'{}", name, did_you_mean(name, names.all)));
}

}  // namespace

void join_pipeline(llvm::legacy::PassManagerBase& manager, llvm::TargetPassConfig& config) {
  static std::once_flag registered;
  std::call_once(registered, [] { register_passes(std::make_index_sequence<kMostPlaces>()); });
  auto* supervisor = building = new Supervisor();
  manager.add(supervisor);
  try {
    const Setup& setup = shared_setup();
    if (setup.options.places.size() > kMostPlaces)
      throw InputError(fmt::format("-remir-after may be given at most {} times", kMostPlaces));
    supervisor->places = setup.options.places;
    supervisor->compile.emplace(setup);
    for (size_t index = 0; index < supervisor->places.size(); ++index)
      config.insertPass(pass_named(supervisor->places[index].pass), &place_ids[index]);
  } catch (const InputError& error) {
    supervisor->errors = error.diagnostics();
  }
}

}  // namespace remir::plugin
