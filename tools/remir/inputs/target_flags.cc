#include "tools/remir/inputs/target_flags.h"

#include "targets/targets.h"

namespace remir {

std::vector<Flag> with_target_flags(std::vector<Flag> flags, TargetOptions& options) {
  options.targets = all_targets();
  flags.push_back({"--mtriple", "TRIPLE", &options.triple, "The target, in place of the file's own"});
  flags.push_back({"--mcpu", "CPU", &options.cpu, "The CPU of functions that name none"});
  flags.push_back({"--mattr", "FEATURES", &options.features, "Target features, such as +wavefrontsize64"});
  return flags;
}

}  // namespace remir
