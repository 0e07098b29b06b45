#include "targets/r600/registers.h"

#include <algorithm>
#include <span>
#include <string_view>

#include "targets/r600/tables.h"

namespace remir::r600 {
namespace {

Reg named(std::string_view name) { return {description().find_register(name).value()}; }

struct InlineConstant {
  Reg reg;
  uint32_t bits;
};

// `$neg_half` and `$neg_one` are left out: they encode as `$half` and `$one`.
const std::array<InlineConstant, 4>& inline_constants() {
  static const std::array<InlineConstant, 4> constants{
      {{named("zero"), 0}, {named("half"), 0x3f000000}, {named("one"), 0x3f800000}, {named("one_int"), 1}}};
  return constants;
}

int position_in(std::span<const Reg> registers, Reg reg) {
  const auto found = std::ranges::find(registers, reg);
  return found == registers.end() ? -1 : static_cast<int>(found - registers.begin());
}

// The 32-bit register whose name starts with `prefix`, read from its encoding.
std::optional<Place> place_in_file(Reg reg, std::string_view prefix, int first_index) {
  if (!reg.is_physical() || reg.id >= description().registers.size()) return std::nullopt;
  const RegisterInfo& info = description().registers[reg.id];
  if (!info.parts.empty() || !info.name.view().starts_with(prefix)) return std::nullopt;
  return Place{(info.encoding & 0x1ff) - first_index, info.encoding >> 9};
}

template <int Size>
std::array<Reg, Size * kChannels> whole_file(std::optional<Place> (*place_of)(Reg)) {
  std::array<Reg, Size * kChannels> file;
  for (uint32_t id = 1; id < description().registers.size(); ++id) {
    if (const auto place = place_of({id})) file[place->index * kChannels + place->channel] = {id};
  }
  return file;
}

}  // namespace

const SpecialRegisters& special() {
  static const SpecialRegisters registers{
      .constant = named("alu_const"),
      .literal = {named("alu_literal_x"), named("alu_literal_y"), named("alu_literal_z"),
                  named("alu_literal_w")},
      .previous = {named("pv_x"), named("pv_y"), named("pv_z"), named("pv_w"), named("ps")},
      .address = named("ar_x"),
      .local_queue = named("oqap"),
      .direct = named("indirect_base_addr"),
      .always = named("pred_sel_off"),
      .if_zero = named("pred_sel_zero"),
      .if_one = named("pred_sel_one"),
      .predicate = named("predicate_bit"),
  };
  return registers;
}

std::optional<uint32_t> inline_constant(Reg reg) {
  const auto found = std::ranges::find(inline_constants(), reg, &InlineConstant::reg);
  return found == inline_constants().end() ? std::nullopt : std::optional(found->bits);
}

Reg inline_register(uint32_t bits) {
  const auto found = std::ranges::find(inline_constants(), bits, &InlineConstant::bits);
  return found == inline_constants().end() ? Reg{} : found->reg;
}

int literal_slot(Reg reg) { return position_in(special().literal, reg); }

int previous_slot(Reg reg) { return position_in(special().previous, reg); }

Reg gpr(Place place) {
  static const auto file = whole_file<kGprCount>(gpr_place);
  return file.at(place.index * kChannels + place.channel);
}

std::optional<Place> gpr_place(Reg reg) { return place_in_file(reg, "t", 0); }

std::optional<Place> base_place(Reg reg) {
  const auto place = gpr_place(reg);
  return place ? place : place_in_file(reg, "addr", 0);
}

Reg cached_constant(Place place) {
  static const auto file = whole_file<2 * kWindowSize>(cached_constant_place);
  return file.at(place.index * kChannels + place.channel);
}

std::optional<Place> cached_constant_place(Reg reg) { return place_in_file(reg, "kc", kGprCount); }

std::optional<BufferConstant> BufferConstant::selected_by(int64_t selector) {
  if (selector < kFirstSelector || selector >= kFirstSelector + kBuffers * kDwordsPerBuffer)
    return std::nullopt;
  const int dword = static_cast<int>(selector - kFirstSelector);
  return BufferConstant{dword / kDwordsPerBuffer, dword % kDwordsPerBuffer};
}

}  // namespace remir::r600
