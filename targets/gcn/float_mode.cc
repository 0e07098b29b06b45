#include <optional>
#include <string>
#include <string_view>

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

// What `mode:` leaves out is on: llc does not then go by the IR's attributes or the calling convention.
std::optional<bool> mode_bit(const Function& function, const std::string& key) {
  return truth(mode_field(function, key).value_or("true"));
}

// `attribute` is "OUTPUT,INPUT", or one word for both.
std::optional<bool> keeps_denormals(const Function& function, const std::string& types, bool is_input,
                                    std::string_view attribute) {
  const size_t comma = attribute.find(',');
  const std::string_view stated = is_input ? attribute.substr(comma + 1) : attribute.substr(0, comma);
  const auto field = mode_field(function, types + (is_input ? "-input-denormals" : "-output-denormals"));
  // For a mode that the caller chooses, LLVM writes `true`.
  if (stated == "dynamic" && field != "false") return std::nullopt;
  return truth(field.value_or("true"));
}

}  // namespace

FloatMode Hooks::float_mode(const Function& function) const {
  const std::string_view all = function.attribute("denormal-fp-math").value_or("");
  const std::string_view f32 = function.attribute("denormal-fp-math-f32").value_or(all);
  return {.ieee = mode_bit(function, "ieee"),
          .dx10_clamp = mode_bit(function, "dx10-clamp"),
          .f32_input_denormals = keeps_denormals(function, "fp32", true, f32),
          .f32_output_denormals = keeps_denormals(function, "fp32", false, f32),
          .f64_f16_input_denormals = keeps_denormals(function, "fp64-fp16", true, all),
          .f64_f16_output_denormals = keeps_denormals(function, "fp64-fp16", false, all)};
}

}  // namespace remir::gcn
