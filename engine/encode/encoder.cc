#include "engine/encode/encoder.h"

#include <fmt/core.h>

namespace remir {
namespace {

const Encoder& encoder_for(const Subtarget& subtarget, const SourceFile& file, std::string_view where) {
  if (subtarget.target == nullptr)
    throw InputError(file, where, "cannot encode without a known target; give --mtriple and --mcpu");
  if (!subtarget.is_supported())
    throw InputError(file, where,
                     fmt::format("cannot encode for the unsupported CPU '{}'", subtarget.cpu_name));
  if (subtarget.target->encoder != nullptr) return *subtarget.target->encoder;
  throw InputError(file, where, fmt::format("there is no encoder for {}", subtarget.target->name()));
}

}  // namespace

std::string encode(const Module& module, std::span<const Function* const> functions, CodeFormat format,
                   std::vector<Diagnostic>& warnings) {
  const Encoder* chosen = functions.empty() ? &encoder_for(module.subtarget(), module.file(), {}) : nullptr;
  for (const Function* function : functions) {
    const Encoder& encoder = encoder_for(function->subtarget(), function->file(), function->name());
    if (chosen != nullptr && chosen != &encoder)
      throw InputError(function->file(), function->name(), "functions of two targets cannot share an output");
    chosen = &encoder;
  }
  return chosen->encode(module, functions, format, warnings);
}

}  // namespace remir
