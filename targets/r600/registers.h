#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "engine/mir/operand.h"

namespace remir::r600 {

inline constexpr int kChannels = 4;
inline constexpr int kGprCount = 128;
// The driver keeps the last four for values that live inside one clause.
inline constexpr int kUsableGprCount = 124;

// The registers that are no general ones.
struct SpecialRegisters {
  Reg constant;  // `$alu_const`
  std::array<Reg, kChannels> literal;
  std::array<Reg, kChannels + 1> previous;  // `$pv_x` to `$pv_w`, then `$ps`
  Reg address;                              // `$ar_x`
  Reg local_queue;                          // `$oqap`
  Reg direct;                               // `$indirect_base_addr`
  Reg always, if_zero, if_one;              // `$pred_sel_*`
  Reg predicate;
};
const SpecialRegisters& special();

// The bits of `$zero`, `$half`, `$one`, `$one_int` and their like.
std::optional<uint32_t> inline_constant(Reg reg);
// $noreg if these bits need a literal.
Reg inline_register(uint32_t bits);
// The N of `$alu_literal_*` or `$pv_*` in its array, or -1.
int literal_slot(Reg reg);
int previous_slot(Reg reg);

// One 32-bit register of a file with four channels.
struct Place {
  int index = 0;
  int channel = 0;
  bool operator==(const Place&) const = default;
};

// `$t5_y` is {5, 1}.
Reg gpr(Place place);
std::optional<Place> gpr_place(Reg reg);
// Also for `$addr5_y`, the name of `$t5_y` as the base of a relative access.
std::optional<Place> base_place(Reg reg);

// `$kc0_128_x` is {0, 0} and `$kc1_160_x` is {32, 0}: a clause sees two windows of 32 constants.
inline constexpr int kWindowSize = 32;
Reg cached_constant(Place place);
std::optional<Place> cached_constant_place(Reg reg);

// What the `sel` of `$alu_const` names.
struct BufferConstant {
  static constexpr int kFirstSelector = 2048;
  static constexpr int kDwordsPerBuffer = 16384;
  static constexpr int kBuffers = 16;

  int buffer = 0;
  int dword = 0;

  static std::optional<BufferConstant> selected_by(int64_t selector);
};

}  // namespace remir::r600
