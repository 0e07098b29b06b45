#include "targets/gcn/timing.h"

#include <algorithm>
#include <array>
#include <memory>

#include "engine/analysis/effects.h"
#include "targets/gcn/calling_convention.h"
#include "targets/gcn/hooks.h"

namespace remir::gcn {
namespace {

constexpr std::array<std::string_view, kSplitPcAddress + 1> kNames{
    "a vector access",
    "a flat access",
    "the result of a load",
    "the result of a sample",
    "the result of a ray",
    "the result of a flat load",
    "a load to LDS",
    "an access that vmcnt may count",
    "an LDS access",
    "a flat access",
    "a GDS access",
    "a scalar access",
    "a message",
    "the result of a load",
    "a scalar load of what it may overwrite",
    "a GDS operation",
    "an access that lgkmcnt may count",
    "an export",
    "an export",
    "an export",
    "a GDS access",
    "a store",
    "the read of what it overwrites",
    "a store",
    "the caller's accesses",
    "the result of an unknown instruction",
    "a write of the VGPR that it reads",
    "a vector write of the SGPR that it reads",
    "a scalar write of the SGPR that it reads",
    "a store of the VGPR that it overwrites",
    "a write of the hardware register",
    "an image instruction of 16 bytes or more",
    "a float atomic",
    "a scalar access of its clause, which may be replayed",
    "a scalar access of its clause, which may be replayed",
    "a vector access of its clause, which may be replayed",
    "a vector access of its clause, which may be replayed",
    "what leaves VCCZ stale",
    "the start of its block, where VCCZ may be stale",
    "a compare that writes $exec",
    "an access that reads the SGPR that it overwrites",
    "a scalar access that reads the SGPR that it overwrites",
    "a read of $exec",
    "an LDS access",
    "a vector access",
    "an LDS access and a branch",
    "a vector access and a branch",
    "something else than the start of its address, which must stand just before it"};

bool names_vector(std::string_view name) { return name.starts_with("vgpr") || name.starts_with("agpr"); }

bool has_code(const Instr& instr) {
  return traits_of(instr).timing_class != TimingClass::kNone || traits_of(instr).encoding != Encoding::kNone;
}

class Model final : public TimingModel {
 public:
  explicit Model(const Function& function) : function_(function), cpu_{function.subtarget()} {}

  Role role_of(const Instr& instr) const override {
    if (is_unknown_instr(instr)) return Role::kUnknown;
    const TimingClass timing_class = traits_of(instr).timing_class;
    if (timing_class == TimingClass::kMeta) return Role::kPlain;
    if (timing_class == TimingClass::kNop || timing_class == TimingClass::kWaitDependence)
      return Role::kPadding;
    if (is_counter_wait(timing_class)) return Role::kWait;
    return has_code(instr) && std::ranges::count(instr.operands, Operand::kFrameIndex, &Operand::kind) == 0
               ? Role::kPlain
               : Role::kUnlowered;
  }

  int states_of(const Instr& instr) const override {
    constexpr int64_t kLongestNop = 8;
    const TimingClass timing_class = traits_of(instr).timing_class;
    if (is_unknown_instr(instr) || timing_class == TimingClass::kMeta) return 0;
    if (timing_class == TimingClass::kNop)
      return static_cast<int>(instr.operands[0].value & (kLongestNop - 1)) + 1;
    return has_code(instr) ? 1 : 0;
  }

  int longest_distance() const override { return 5; }
  bool needs_wait(uint8_t kind) const override { return kind < kFirstHazard; }
  std::string_view describe(uint8_t kind) const override { return kNames[kind]; }

  PendingList on_entry() const override {
    if (is_entry(function_)) return {};
    return cpu_.has_store_counter ? PendingList{{kVectorStore}, {kCallerAccess}}
                                  : PendingList{{kCallerAccess}};
  }

  void enter_block(PendingList& pending) const override {
    const auto place = std::ranges::lower_bound(pending, kUnsureVccz, {}, &Pending::kind);
    if (cpu_.has_stale_vccz && (place == pending.end() || place->kind != kUnsureVccz))
      pending.insert(place, {kUnsureVccz});
  }

  void step(const Instr& instr, PendingList& pending, std::vector<Lapse>& lapses) const override {
    if (instr.is_debug || (instr.in_bundle && instr.is(Common::kBundle))) return;
    if (is_relative_to_pc(function_, instr) && !follows_start_of_address(instr))
      lapses.push_back({.pending = {kSplitPcAddress}});
    TimingStep step{cpu_, instr, pending, lapses};
    step_hazards(step, states_of(instr));
    if (!step.is(TimingClass::kMeta)) step_waits(step);
  }

 private:
  bool follows_start_of_address(const Instr& instr) const {
    const Instr* before = instr.previous;
    while (before != nullptr && traits_of(*before).timing_class == TimingClass::kMeta)
      before = before->previous;
    return before != nullptr &&
           (traits_of(*before).timing_class == TimingClass::kGetPc || is_relative_to_pc(function_, *before));
  }

  const Function& function_;
  TimingCpu cpu_;
};

}  // namespace

const Operand* TimingStep::operand(Name name) const {
  return instr.info == nullptr ? nullptr : operand_named(instr, name);
}

int64_t TimingStep::number(Name name) const {
  const Operand* found = operand(name);
  return found == nullptr ? 0 : found->value;
}

bool TimingStep::is_vector(const Operand& operand) const {
  return operand.is_physical() && is_described(cpu.description, operand.reg) &&
         names_vector(cpu.description.registers[operand.reg.id].name.view());
}

bool TimingStep::is_scalar(const Operand& operand) const {
  return operand.is_physical() && is_described(cpu.description, operand.reg) && !is_vector(operand) &&
         cpu.description.registers[operand.reg.id].bits >= 16;
}

bool TimingStep::overlaps(const Operand& operand, PhysRegId reg) const {
  return operand.is_physical() && is_described(cpu.description, operand.reg) &&
         cpu.description.overlap(operand.reg.id, reg);
}

bool TimingStep::reads(PhysRegId reg) const {
  return std::ranges::any_of(instr.operands,
                             [&](const Operand& each) { return !each.is_def() && overlaps(each, reg); });
}

bool TimingStep::writes(PhysRegId reg) const {
  return std::ranges::any_of(instr.operands,
                             [&](const Operand& each) { return each.is_def() && overlaps(each, reg); });
}

bool TimingStep::has(PendingKind kind) const {
  return std::ranges::binary_search(pending, kind, {}, &Pending::kind);
}

void TimingStep::open(PendingKind kind, PhysRegId reg) {
  const Pending opened{.kind = kind, .reg = reg, .cause = &instr};
  const auto place = std::ranges::lower_bound(pending, opened.key(), {}, &Pending::key);
  if (place != pending.end() && place->key() == opened.key()) {
    *place = opened;
  } else {
    pending.insert(place, opened);
  }
}

void TimingStep::close(PendingKind kind) {
  std::erase_if(pending, [&](const Pending& each) { return each.kind == kind; });
}

bool is_relative_to_pc(const Function& function, const Instr& instr) {
  return traits_by_name(instr).purpose == Purpose::kMayAddToPc &&
         std::ranges::any_of(instr.operands, [&](const Operand& operand) {
           return operand.is_symbol() &&
                  function.text(operand.target_flags).find("rel32") != std::string::npos;
         });
}

std::unique_ptr<TimingModel> Hooks::timing_model(const Function& function) const {
  return std::make_unique<Model>(function);
}

}  // namespace remir::gcn
