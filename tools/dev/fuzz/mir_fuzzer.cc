#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

#include "engine/mir/module.h"
#include "engine/mir/printer.h"
#include "targets/targets.h"

namespace remir {
namespace {

// The file as it is printed. A function that cannot be read is copied, and counted in `refused`.
std::string print(const std::string& text, bool reprint, int& refused) {
  const SourceFile file("fuzz.mir", text);
  const Module module(file, {.targets = all_targets()});
  std::string out(module.prologue());
  for (size_t index = 0; index < module.function_count(); ++index) {
    try {
      std::vector<Diagnostic> warnings;
      print_function(*module.parse_function(index, warnings), reprint, out);
    } catch (const InputError&) {
      out += module.function_source(index);
      ++refused;
    }
  }
  return out;
}

// Reading loses nothing, and what is printed from the model reads again.
void check(const std::string& text) {
  int refused = 0;
  std::string reprinted;
  try {
    if (print(text, false, refused) != text) std::abort();
    refused = 0;
    reprinted = print(text, true, refused);
  } catch (const InputError&) {
    return;
  }
  int refused_again = 0;
  print(reprinted, false, refused_again);
  if (refused_again > refused) std::abort();
}

}  // namespace
}  // namespace remir

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  remir::check({data, data + size});
  return 0;
}
