#include "passes/r600/schedule/packet.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <string>

#include "engine/base/diagnostic.h"
#include "engine/mir/target_hooks.h"
#include "targets/r600/frame.h"

namespace remir::r600 {
namespace {

bool reads(const Instr& instr, Reg reg) {
  return std::ranges::any_of(instr.operands,
                             [&](const Operand& operand) { return operand.is_use() && operand.reg == reg; });
}

bool writes(const Instr& instr, Reg reg) { return instr.results > 0 && instr.operands[0].reg == reg; }

bool reads_address(const Instr& instr) {
  return is_set(instr, layout_of(instr).dst_rel) || relative_source(instr) != nullptr;
}

class PacketMaker {
 public:
  explicit PacketMaker(const Function& function) : function_(function) {}

  std::vector<Packet> run(const Block& block) {
    for (Instr* instr = block.first; instr != nullptr && instr->opcode != "RETURN"; instr = instr->next) {
      if (!is_code(*instr)) continue;
      check(*instr);
      add(*instr);
    }
    if (is_group_open_) refuse(packets_.back().front(), "this group has no last instruction");
    if (queued_ > 0) refuse(packets_.back().front(), "nothing takes this result out of $oqap");
    return std::move(packets_);
  }

 private:
  [[noreturn]] void refuse(const Instr& instr, std::string message) const {
    throw InputError(function_.file(), instr.source, std::move(message));
  }

  void check(const Instr& instr) const {
    const ClauseKind kind = layout_of(instr).clause;
    const bool is_export = instr.opcode.starts_with("RAT_") || instr.opcode.starts_with("EG_Export");
    if (kind == ClauseKind::kNone || (kind == ClauseKind::kControl && !is_export)) {
      refuse(instr, fmt::format("{} cannot be put in a clause", instr.opcode));
    }
    if (!function_.subtarget().on_all(instr.info->cpus)) {
      refuse(instr, fmt::format("{} has no {}", function_.subtarget().cpu_name, instr.opcode));
    }
    if (const auto illegal = function_.subtarget().target->hooks.check_legal(function_, instr)) {
      refuse(instr, illegal->reason);
    }
    if (layout_of(instr).unit == Unit::kAll && ends_group(instr) && !is_group_open_) {
      refuse(instr, fmt::format("{} must fill the four slots of a group", instr.opcode));
    }
    for (const Operand& operand : instr.operands) {
      if (operand.is_virtual() || previous_slot(operand.reg) >= 0 || cached_constant_place(operand.reg)) {
        refuse(instr, fmt::format("{} cannot be scheduled", function_.register_name(operand.reg)));
      }
    }
  }

  void add(Instr& instr) {
    const ClauseKind kind = layout_of(instr).clause;
    if (!is_group_open_ && queued_ == 0) packets_.push_back({.kind = kind});
    if (reads_address(instr)) join_address_writer(instr);
    Packet& packet = packets_.back();
    if (packet.kind != kind)
      refuse(instr, fmt::format("{} interrupts a group or a read of $oqap", instr.opcode));
    if (!is_group_open_) packet.groups.emplace_back();
    packet.groups.back().push_back(&instr);
    is_group_open_ = !ends_group(instr);

    if (writes(instr, special().address)) address_writer_ = static_cast<int>(packets_.size()) - 1;
    queued_ += static_cast<int>(writes(instr, special().local_queue)) - reads(instr, special().local_queue);
    if (queued_ < 0) refuse(instr, "$oqap is empty here");
    add_register_effects(instr, packet);
    add_memory_effects(instr, packet);
  }

  void join_address_writer(const Instr& reader) {
    if (address_writer_ < 0) refuse(reader, "nothing has written $ar_x");
    Packet& joined = packets_[address_writer_];
    for (Packet& later : std::span(packets_).subspan(address_writer_ + 1)) {
      if (later.kind != ClauseKind::kAlu || joined.ends_clause)
        refuse(reader, "$ar_x does not outlive its clause");
      std::ranges::move(later.groups, std::back_inserter(joined.groups));
      std::ranges::copy(later.reads, std::back_inserter(joined.reads));
      std::ranges::copy(later.writes, std::back_inserter(joined.writes));
      joined.ends_clause = later.ends_clause;
    }
    packets_.resize(address_writer_ + 1);
  }

  void add_register(Reg reg, std::vector<int>& to) const {
    if (!reg.is_physical() || reg.id >= function_.description().registers.size()) return;
    if (const auto place = gpr_place(reg)) to.push_back(place->index * kChannels + place->channel);
    for (const SubRegister& part : function_.description().registers[reg.id].parts)
      add_register({part.reg}, to);
  }

  void add_register_effects(const Instr& instr, Packet& packet) const {
    std::vector<Reg> defs;
    std::vector<Reg> uses;
    add_cell_effects(function_, instr, defs, uses);
    for (const Operand& operand : instr.explicit_operands().subspan(is_masked(instr) ? 1 : 0)) {
      if (operand.is_reg()) (operand.is_def() ? defs : uses).push_back(operand.reg);
    }
    for (const Reg reg : defs) add_register(reg, packet.writes);
    for (const Reg reg : uses) add_register(reg, packet.reads);
  }

  static void add_memory_effects(const Instr& instr, Packet& packet) {
    const bool is_ordered = std::ranges::any_of(instr.memory, [](const MemOperand& memory) {
      return (memory.flags & (MemOperand::kVolatile | MemOperand::kAtomic)) != 0;
    });
    const bool is_barrier = instr.opcode == "GROUP_BARRIER" || instr.opcode == "KILLGT";
    const bool is_local = instr.opcode.starts_with("LDS_");
    if (packet.kind == ClauseKind::kFetch) {
      // Gradients pass from one texture instruction to the next in hidden state.
      (is_ordered || instr.opcode.starts_with("TEX_") ? packet.writes : packet.reads)
          .push_back(kGlobalMemory);
    }
    if (packet.kind == ClauseKind::kControl || is_barrier) packet.writes.push_back(kGlobalMemory);
    if (is_local || is_barrier) packet.writes.push_back(kLocalMemory);
    packet.ends_clause |= is_barrier;
    packet.shares_groups &= !is_local && !is_barrier && !writes(instr, special().address);
  }

  const Function& function_;
  std::vector<Packet> packets_;
  bool is_group_open_ = false;
  int queued_ = 0;
  int address_writer_ = -1;
};

}  // namespace

std::vector<Packet> make_packets(const Function& function, const Block& block) {
  return PacketMaker(function).run(block);
}

}  // namespace remir::r600
