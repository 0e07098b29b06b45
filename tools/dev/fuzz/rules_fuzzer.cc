#include <cstdint>
#include <memory>
#include <string>

#include "dsl/rules/load.h"
#include "engine/base/diagnostic.h"
#include "targets/targets.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    remir::load_rules(std::make_unique<remir::SourceFile>("fuzz.rules", std::string(data, data + size)),
                      {.targets = remir::all_targets()});
  } catch (const remir::InputError&) {
    return 0;
  }
  return 0;
}
