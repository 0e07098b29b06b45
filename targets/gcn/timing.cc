#include "targets/gcn/timing.h"

#include <algorithm>
#include <array>
#include <memory>
#include <unordered_map>
#include <utility>

#include "engine/analysis/effects.h"
#include "targets/gcn/calling_convention.h"
#include "targets/gcn/hooks.h"

namespace remir::gcn {
namespace {

constexpr std::array<std::string_view, kUnmodelled + 1> kNames{
    "a vector access",
    "a flat access",
    "the result of a load",
    "the result of a flat load",
    "a load to LDS",
    "an access that vmcnt may count",
    "a sample",
    "the result of a sample",
    "an access that samplecnt may count",
    "a ray",
    "the result of a ray",
    "an LDS access",
    "a flat access",
    "a GDS access",
    "the result of a load",
    "a GDS operation",
    "an access that lgkmcnt may count",
    "a scalar access",
    "a message",
    "the result of a load",
    "a scalar load of what it may overwrite",
    "an export",
    "an export",
    "an export",
    "a GDS access",
    "a store",
    "a direct load from LDS",
    "the result of a direct load from LDS",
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
    "the result of a transcendental instruction",
    "a write of part of the VGPR",
    "the result of a matrix instruction",
    "a matrix instruction that adds what it overwrites",
    "the result of a dot product",
    "a move to or from an AGPR",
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
    "something else than the start of its address, which must stand just before it",
    "the result of a transcendental instruction",
    "the result of a transcendental instruction",
    "the result of a matrix instruction",
    "a write of a source",
    "writes of its sources on both sides of a write of $exec",
    "a read of a lane mask",
    "a vector read of the SGPR",
    "the caller's reads of SGPRs",
    "a scalar write of an SGPR that a vector instruction has read",
    "a vector write of an SGPR that a vector instruction has read",
    "another instruction than it follows now",
    "the vector instructions that it counts",
    "an S_CLAUSE that counts it",
    "an S_DELAY_ALU that counts it",
    "an export, whose change of priority must stay as it is",
    "its neighbours, whose hazards with it are not modelled"};

bool names_vector(std::string_view name) { return name.starts_with("vgpr") || name.starts_with("agpr"); }

bool has_code(const Instr& instr) {
  return traits_of(instr).timing_class != TimingClass::kNone || traits_of(instr).encoding != Encoding::kNone;
}

// LLVM gives some pseudos the flags of the encoding that they will have.
bool is_unlowered(const Instr& instr) {
  return !has_code(instr) || instr.opcode.ends_with("_PSEUDO") || instr.opcode.ends_with("_pseudo") ||
         std::ranges::count(instr.operands, Operand::kFrameIndex, &Operand::kind) != 0;
}

class Model final : public TimingModel {
 public:
  explicit Model(const Function& function) : function_(function), cpu_{function.subtarget()} {
    if (cpu_.has_pipeline_hazards) find_unmodelled();
  }

  Role role_of(const Instr& instr) const override {
    if (is_unknown_instr(instr)) return Role::kUnknown;
    const TimingClass timing_class = traits_of(instr).timing_class;
    if (timing_class == TimingClass::kMeta) return Role::kPlain;
    if (timing_class == TimingClass::kNop || timing_class == TimingClass::kWaitDependence)
      return Role::kPadding;
    if (is_counter_wait(timing_class)) return Role::kWait;
    return is_unlowered(instr) ? Role::kUnlowered : Role::kPlain;
  }

  int states_of(const Instr& instr) const override {
    const TimingClass timing_class = traits_of(instr).timing_class;
    if (is_unknown_instr(instr) || timing_class == TimingClass::kMeta) return 0;
    if (timing_class == TimingClass::kNop)
      return static_cast<int>(instr.operands[0].value & cpu_.nop_max) + 1;
    return has_code(instr) ? 1 : 0;
  }

  int longest_distance() const override { return static_cast<int>(greatest_of(cpu_.cpus, "longest_hazard")); }
  bool needs_wait(uint8_t kind) const override { return kind < kFirstHazard; }
  std::string_view describe(uint8_t kind) const override { return kNames[kind]; }

  PendingList on_entry() const override {
    if (is_entry(function_)) return {};
    PendingList pending = callers_accesses(cpu_);
    if (cpu_.has_pair_hazard) pending.push_back({kAnyPairRead});
    return pending;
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
    TimingStep step{function_, cpu_, instr, pending, lapses};
    step_hazards(step, states_of(instr));
    if (step.is(TimingClass::kMeta)) return;
    step_waits(step);
    if (cpu_.has_pipeline_hazards) step_pipelines(step);
    if (cpu_.has_clauses || cpu_.has_matrix_hazards) step_places(step, is_unmodelled(instr));
  }

 private:
  // All finished code of a CPU whose hazards are not known, and what leads to a direct load from LDS, which
  // counts the instructions before it.
  void find_unmodelled() {
    bool is_finished = true;
    std::vector<const Block*> earlier;
    for (const Block* block : function_.blocks()) {
      for (const Instr* instr = block->first; instr != nullptr; instr = instr->next) {
        is_finished &= role_of(*instr) != Role::kUnlowered;
        if (traits_of(*instr).encoding != Encoding::kLdsdir) continue;
        unmodelled_until_[block] = instr;
        earlier.insert(earlier.end(), block->predecessors.begin(), block->predecessors.end());
      }
    }
    if (is_finished && cpu_.cpus.may_have("has_unknown_hazards"))
      earlier.assign(function_.blocks().begin(), function_.blocks().end());
    while (!earlier.empty()) {
      const Block* block = earlier.back();
      earlier.pop_back();
      const auto [entry, is_new] = unmodelled_until_.try_emplace(block, nullptr);
      if (is_new || std::exchange(entry->second, nullptr) != nullptr)
        earlier.insert(earlier.end(), block->predecessors.begin(), block->predecessors.end());
    }
  }

  bool is_unmodelled(const Instr& instr) const {
    const auto last = unmodelled_until_.find(instr.block);
    return traits_of(instr).encoding == Encoding::kLdsdir ||
           (last != unmodelled_until_.end() &&
            (last->second == nullptr || instr.order <= last->second->order));
  }

  bool follows_start_of_address(const Instr& instr) const {
    // llc counts what else it puts into their bundle.
    for (const Instr* part = &instr; cpu_.has_pipeline_hazards && part->bundled_with_previous;
         part = part->previous) {
      if (traits_of(*part->previous).timing_class == TimingClass::kGetPc) return true;
    }
    const Instr* before = instr.previous;
    while (before != nullptr && traits_of(*before).timing_class == TimingClass::kMeta)
      before = before->previous;
    return before != nullptr &&
           (traits_of(*before).timing_class == TimingClass::kGetPc || is_relative_to_pc(function_, *before));
  }

  const Function& function_;
  TimingCpu cpu_;
  std::unordered_map<const Block*, const Instr*> unmodelled_until_;  // null for a whole block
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

bool TimingStep::reads_as_source(PhysRegId reg) const {
  return std::ranges::any_of(instr.explicit_operands(),
                             [&](const Operand& each) { return !each.is_def() && overlaps(each, reg); });
}

bool TimingStep::writes(PhysRegId reg) const {
  return std::ranges::any_of(instr.operands,
                             [&](const Operand& each) { return each.is_def() && overlaps(each, reg); });
}

bool TimingStep::has(PendingKind kind) const {
  return std::ranges::binary_search(pending, kind, {}, &Pending::kind);
}

void TimingStep::open(PendingKind kind, PhysRegId reg, uint8_t progress) {
  const Pending opened{.kind = kind, .reg = reg, .progress = progress, .cause = &instr};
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

void TimingStep::open_vector_results(PendingKind kind) {
  for (const Operand& result : instr.operands.first(instr.results)) {
    if (is_vector(result)) open(kind, result.reg.id);
  }
}

void TimingStep::advance(PendingKind kind, int end) {
  std::erase_if(pending, [&](Pending& each) { return each.kind == kind && ++each.progress >= end; });
}

bool is_relative_to_pc(const Function& function, const Instr& instr) {
  return traits_by_name(instr).purpose == Purpose::kMayAddToPc &&
         std::ranges::any_of(instr.operands, [&](const Operand& operand) {
           const std::string_view flags = operand.is_symbol() ? function.text(operand.target_flags) : "";
           return flags.find("rel32") != std::string::npos || flags.ends_with("rel64");
         });
}

std::unique_ptr<TimingModel> Hooks::timing_model(const Function& function) const {
  return std::make_unique<Model>(function);
}

}  // namespace remir::gcn
