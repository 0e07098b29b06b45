#include "engine/encode/encoder.h"

#include <fmt/core.h>

#include <vector>

namespace remir {
namespace {

std::vector<const Encoder*>& encoders() {
  static std::vector<const Encoder*> all;
  return all;
}

const Encoder& encoder_for(const Subtarget& subtarget, const SourceFile& file, std::string_view where) {
  if (subtarget.target == nullptr)
    throw InputError(file, where, "cannot encode without a known target; give --mtriple and --mcpu");
  const std::string_view target = subtarget.target->name();
  if (!subtarget.is_supported())
    throw InputError(file, where,
                     fmt::format("cannot encode for the unsupported CPU '{}'", subtarget.cpu_name));
  for (const Encoder* encoder : encoders())
    if (encoder->target() == target) return *encoder;
  throw InputError(file, where, fmt::format("there is no encoder for {}", target));
}

}  // namespace

EncoderRegistration::EncoderRegistration(const Encoder& encoder) { encoders().push_back(&encoder); }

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
