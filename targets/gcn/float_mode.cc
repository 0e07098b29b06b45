#include <optional>
#include <string>
#include <string_view>

#include "targets/gcn/calling_convention.h"
#include "targets/gcn/hooks.h"

namespace remir::gcn {
namespace {

std::optional<bool> truth(std::string_view text) {
  if (text == "true" || text == "True" || text == "TRUE") return true;
  if (text == "false" || text == "False" || text == "FALSE") return false;
  return std::nullopt;
}

std::optional<std::string_view> mode_field(const Function& function, const std::string& key) {
  return function.field("machineFunctionInfo.mode." + key);
}

std::optional<bool> mode_bit(const Function& function, const std::string& key, bool otherwise) {
  if (const auto field = mode_field(function, key)) return truth(*field);
  if (const auto attribute = function.attribute("amdgpu-" + key)) return truth(*attribute);
  return otherwise;
}

// `attribute` is "OUTPUT,INPUT", or one word for both.
std::optional<bool> keeps_denormals(const Function& function, const std::string& types, bool is_input,
                                    std::string_view attribute) {
  const size_t comma = attribute.find(',');
  const std::string_view stated = is_input ? attribute.substr(comma + 1) : attribute.substr(0, comma);
  const auto field = mode_field(function, types + (is_input ? "-input-denormals" : "-output-denormals"));
  // For a mode that the caller chooses, LLVM writes `true`.
  if (stated == "dynamic" && field != "false") return std::nullopt;
  if (field) return truth(*field);
  if (stated.empty() || stated == "ieee") return true;
  // The hardware cannot flush to positive zero.
  return stated == "preserve-sign" ? std::optional(false) : std::nullopt;
}

}  // namespace

FloatMode Hooks::float_mode(const Function& function) const {
  const std::string_view all = function.attribute("denormal-fp-math").value_or("");
  const std::string_view f32 = function.attribute("denormal-fp-math-f32").value_or(all);
  return {.ieee = mode_bit(function, "ieee", !is_shader(function)),
          .dx10_clamp = mode_bit(function, "dx10-clamp", true),
          .f32_input_denormals = keeps_denormals(function, "fp32", true, f32),
          .f32_output_denormals = keeps_denormals(function, "fp32", false, f32),
          .f64_f16_input_denormals = keeps_denormals(function, "fp64-fp16", true, all),
          .f64_f16_output_denormals = keeps_denormals(function, "fp64-fp16", false, all)};
}

}  // namespace remir::gcn
