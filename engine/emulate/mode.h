#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "engine/mir/target_hooks.h"

namespace remir {

struct ModeField {
  std::string_view name;
  std::optional<bool> FloatMode::* member;
};

// The emulator holds field i in bit i.
inline constexpr std::array<ModeField, 6> kModeFields{{
    {"ieee", &FloatMode::ieee},
    {"dx10_clamp", &FloatMode::dx10_clamp},
    {"f32_input_denormals", &FloatMode::f32_input_denormals},
    {"f32_output_denormals", &FloatMode::f32_output_denormals},
    {"f64_f16_input_denormals", &FloatMode::f64_f16_input_denormals},
    {"f64_f16_output_denormals", &FloatMode::f64_f16_output_denormals},
}};

// 0 if there is no such field.
constexpr uint8_t mode_bit(std::string_view name) {
  for (size_t i = 0; i < kModeFields.size(); ++i) {
    if (kModeFields[i].name == name) return 1U << i;
  }
  return 0;
}

}  // namespace remir
