#include "targets/gcn/cost/register_use.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "engine/analysis/effects.h"
#include "engine/base/text.h"
#include "targets/gcn/attributes.h"

namespace remir::gcn {
namespace {

// A register counts whole while any part of it is live.
class Pressure {
 public:
  explicit Pressure(const Function& function)
      : function_(function),
        live_outs_(function.blocks().size()),
        live_in_(function.blocks().size(), UINT32_MAX),
        live_out_(live_in_),
        overwritten_(live_in_),
        is_live_(function.register_count()) {
    for (uint32_t index = 0; index < function.register_count(); ++index) spread(Reg::of_virtual(index));
  }

  void raise(RegisterUse& use) {
    for (const Block* block : function_.blocks()) {
      for (const Reg reg : live_outs_[block->index]) set(reg, true);
      for (const Instr* instr = block->last; instr != nullptr; instr = instr->previous) {
        if (instr->is_debug) continue;
        use.vgprs = std::max(use.vgprs, dwords_[kVgpr]);
        use.agprs = std::max(use.agprs, dwords_[kAgpr]);
        use.sgprs = std::max(use.sgprs, dwords_[kSgpr]);
        for (const Operand& operand : instr->operands) {
          if (overwrites(operand)) set(operand.reg, false);
        }
        for (const Operand& operand : instr->operands) {
          if (reads(operand) && !instr->is(kPhi)) set(operand.reg, true);
        }
      }
      for (const Reg reg : std::exchange(touched_, {})) set(reg, false);
    }
  }

 private:
  enum File : uint8_t { kVgpr, kAgpr, kSgpr };

  static bool overwrites(const Operand& operand) {
    return operand.is_virtual() && operand.is_def() && (operand.subreg == 0 || operand.has(Operand::kUndef));
  }
  static bool reads(const Operand& operand) {
    return operand.is_virtual() && operand.is_use() && !operand.has(Operand::kUndef);
  }

  void set(Reg reg, bool is_live) {
    if (is_live_[reg.index()] == is_live) return;
    is_live_[reg.index()] = is_live;
    if (is_live) touched_.push_back(reg);
    const RegisterKind& kind = function_.kind(reg);
    const std::string_view bank = kind.reg_class == kNoClass
                                      ? function_.text(kind.name)
                                      : function_.description().classes[kind.reg_class].bank.view();
    const bool is_mask = bank == "vcc";
    const int64_t bits =
        is_mask ? function_.subtarget().attribute("wave_size")->number : function_.bits(Operand::use(reg));
    const File vector = bank == "agpr" ? kAgpr : kVgpr;
    dwords_[is_mask || bank == "sgpr" ? kSgpr : vector] += (is_live ? 1 : -1) * ((bits + 31) / 32);
  }

  // From each read up to the writes that reach it. The tables by block hold the register last seen there.
  void spread(Reg reg) {
    const auto is_it = [&](const Operand& operand) { return operand.reg == reg; };
    for (const Instr* def : function_.defs(reg)) {
      if (std::ranges::none_of(def->operands,
                               [&](const Operand& each) { return is_it(each) && overwrites(each); }))
        continue;
      const uint32_t block = def->block->index;
      if (std::exchange(overwritten_[block], reg.index()) != reg.index() || def->order < first_write_[block])
        first_write_[block] = def->order;
    }
    std::vector<const Block*> leaving;
    const auto enter = [&](const Block& block) {
      if (std::exchange(live_in_[block.index], reg.index()) != reg.index())
        leaving.insert(leaving.end(), block.predecessors.begin(), block.predecessors.end());
    };
    function_.for_each_user(reg, [&](const Instr* user) {
      const uint32_t block = user->block->index;
      for (const Operand& operand : user->operands) {
        if (!is_it(operand) || !reads(operand)) continue;
        if (user->is(kPhi) && &operand != &user->operands.back() && (&operand)[1].kind == Operand::kBlock) {
          leaving.push_back(function_.block_numbered((&operand)[1].value));
        } else if (overwritten_[block] != reg.index() || user->order <= first_write_[block]) {
          enter(*user->block);
        }
      }
    });
    while (!leaving.empty()) {
      const Block& block = *leaving.back();
      leaving.pop_back();
      if (std::exchange(live_out_[block.index], reg.index()) == reg.index()) continue;
      live_outs_[block.index].push_back(reg);
      if (overwritten_[block.index] != reg.index()) enter(block);
    }
  }

  const Function& function_;
  std::vector<std::vector<Reg>> live_outs_;
  std::vector<uint32_t> live_in_, live_out_, overwritten_;
  std::vector<uint64_t> first_write_ = std::vector<uint64_t>(live_outs_.size());
  std::vector<bool> is_live_;
  std::vector<Reg> touched_;
  std::array<int64_t, 3> dwords_{};
};

}  // namespace

void RegisterUse::add(std::string_view name) {
  has_vcc |= name.starts_with("vcc");
  has_flat_scratch |= name.starts_with("flat_scr");
  for (const auto& [file, count] :
       {std::pair("vgpr", &vgprs), std::pair("agpr", &agprs), std::pair("sgpr", &sgprs)}) {
    if (!name.starts_with(file)) continue;
    std::string_view last = name.substr(name.rfind(file) + 4);
    *count = std::max(*count, parse_number<int64_t>(take_until(last, '_')).value_or(-1) + 1);
  }
}

int64_t RegisterUse::special_sgprs(const Subtarget& subtarget) const {
  const int64_t generation = least_of(subtarget, "generation"), of_vcc = has_vcc ? 2 : 0;
  if (generation >= 10) return of_vcc;
  if (generation < 8) return has_flat_scratch ? 4 : of_vcc;
  if (has_flat_scratch || subtarget.has_feature("architected-flat-scratch")) return 6;
  return subtarget.may_have_feature("xnack") ? 4 : of_vcc;
}

RegisterUse register_use(const Function& function) {
  const bool sets_up_flat_scratch =
      function.field("machineFunctionInfo.argumentInfo.flatScratchInit.reg").has_value();
  RegisterUse use;
  for (const Block* block : function.blocks()) {
    for (const Instr* instr = block->first; instr != nullptr; instr = instr->next) {
      for (const Operand& operand : instr->operands) {
        if (instr->is_debug || !operand.is_physical() || !is_described(function.description(), operand.reg))
          continue;
        const std::string_view name = function.description().registers[operand.reg.id].name.view();
        // Every flat access lists it, also where nothing has set it up.
        if (sets_up_flat_scratch || !name.starts_with("flat_scr") || !operand.has(Operand::kImplicit))
          use.add(name);
      }
    }
  }
  if (function.has_virtual_operands()) Pressure(function).raise(use);
  return use;
}

}  // namespace remir::gcn
