#include "targets/r600/frame.h"

#include <algorithm>

#include "targets/r600/layout.h"

namespace remir::r600 {
namespace {

// Far more than there are registers, and small enough that sums cannot overflow.
constexpr uint64_t kHuge = 1U << 30;

int64_t aligned(int64_t address, uint64_t alignment) {
  const auto step = static_cast<int64_t>(std::clamp<uint64_t>(alignment, 4, kHuge));
  return (address + step - 1) / step * step;
}

int64_t end_of(const StackObject& object, int64_t after) {
  return aligned(aligned(after, object.alignment) + static_cast<int64_t>(std::min(object.size, kHuge)), 4);
}

}  // namespace

std::optional<int64_t> frame_address(const Function& function, int64_t frame_index) {
  int64_t end = 4 * kFirstCell;
  for (const StackObject& object : function.stack()) {
    if (object.index == frame_index) return aligned(end, object.alignment);
    end = end_of(object, end);
  }
  return std::nullopt;
}

int64_t frame_end(const Function& function) {
  int64_t end = 4 * kFirstCell;
  for (const StackObject& object : function.stack()) end = end_of(object, end);
  return end / 4;
}

int indirect_end(const Function& function) {
  return function.stack().empty() ? kGprCount
                                  : static_cast<int>(std::min<int64_t>(frame_end(function), kGprCount));
}

std::optional<CellAccess> cell_access(const Instr& instr) {
  if (instr.info == nullptr) return std::nullopt;
  if (instr.opcode.starts_with("R600_Register")) {
    const Operand& address = operand_named(instr, "addr");
    const int64_t index = operand_named(instr, "index").value;
    const int64_t channel = operand_named(instr, "chan").value;
    if (index < 0 || index >= kGprCount || channel < 0 || channel >= kChannels) return std::nullopt;
    return CellAccess{{static_cast<int>(index), static_cast<int>(channel)},
                      instr.results == 0,
                      address.reg == special().direct ? nullptr : &address};
  }
  const bool is_write = is_set(instr, layout_of(instr).dst_rel);
  const Operand* base = is_write ? instr.operands.data() : relative_source(instr);
  const auto place = base == nullptr ? std::nullopt : base_place(base->reg);
  if (!place) return std::nullopt;
  static const Operand address_register = Operand::use(special().address);
  return CellAccess{*place, is_write, &address_register};
}

bool names_its_cells(const Instr& instr) {
  return std::ranges::any_of(instr.implicit_operands(), &Operand::is_virtual);
}

void add_cell_effects(const Function& function, const Instr& instr, std::vector<Reg>& defs,
                      std::vector<Reg>& uses) {
  const auto access = cell_access(instr);
  if (!access || names_its_cells(instr)) return;
  const bool is_direct = access->address == nullptr;
  const int first = is_direct ? access->base.index : function.stack().empty() ? 0 : kFirstCell;
  const int end = is_direct ? first + 1 : indirect_end(function);
  for (int index = first; index < end; ++index)
    (access->is_write ? defs : uses).push_back(gpr({index, access->base.channel}));
}

}  // namespace remir::r600
