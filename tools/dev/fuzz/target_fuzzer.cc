#include <array>
#include <cstdint>
#include <string>

#include "dsl/target/script.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const remir::SourceFile file("fuzz.target", std::string(data, data + size));
  try {
    const remir::describe::Script script(std::array{&file});
  } catch (const remir::InputError&) {
    return 0;
  }
  return 0;
}
