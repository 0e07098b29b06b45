#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/mir/function.h"

namespace remir {

class TimingModel;

// Who asks whether an instruction may stand.
enum class Asker : uint8_t {
  kRewriter,   // reads no reason, so none need be written
  kExplainer,  // the same verdict, with its reason
  kEncoder,    // also takes what no rule may make, if llc writes it and its bytes mean the same
};

// Why an instruction cannot stand.
struct Illegal {
  std::string_view label;  // `literal`; a test names it as `RULE.legal.literal`
  std::string reason;
  int operand = -1;  // one that would end the trouble if it were in a register of `repair_class`
  ClassId repair_class = kNoClass;
  bool holds_in_any_order = false;  // of the sources, so commuting is no cure
  bool is_tolerated = false;        // llc writes it, so it is no fault of a dump
};

// What an access may touch.
struct Footprint {
  uint32_t memories = UINT32_MAX;  // a bit for each that shares no byte with another
  // If `bytes` is not 0, it stays within so many, at `offset` from what `bases` give in this `form` of
  // address.
  uint32_t form = 0;
  std::array<const Operand*, 4> bases{};
  int64_t offset = 0, bytes = 0;
};

// A bit of the floating-point mode on entry to the function; empty if it is unknown.
std::optional<bool> mode_on_entry(const Function& function, const ModeField& field);

// What a target tells the engine beyond its tables. The defaults suit a plain scalar machine.
class TargetHooks {
 public:
  virtual ~TargetHooks() = default;

  // Limits that span operands. The engine checks what the tables say: the CPUs of opcodes and registers,
  // operand kinds, classes, ties, ranges, limits and settable flags. `instr` may be in no block.
  virtual std::optional<Illegal> check_legal(const Function& function, const Instr& instr,
                                             Asker asker = Asker::kExplainer) const;
  // False only if that check refuses this immediate in that source, whatever the other operands are. It
  // spares the attempt.
  virtual bool may_take_constant(const Subtarget& subtarget, const OpcodeInfo& opcode, int index,
                                 int64_t value) const;

  // Whether a source of that type holds the constant without a literal; empty if the target does not say.
  virtual std::optional<bool> is_inline(const Subtarget& subtarget, int64_t value, ValueType type) const;

  // A source as one value, for a machine that spreads it over operands: a constant comes back as an
  // immediate, and a register that stands for a bank of constants carries its selector in `value`. It is
  // asked only about a physical register.
  virtual Operand read_source(const Instr& instr, int index) const;
  // The inverse, on an instruction being built.
  virtual std::optional<Illegal> write_source(const OpcodeInfo& opcode, std::span<Operand> operands,
                                              int index, const Operand& value) const;

  // The register whose write makes the floating-point mode unknown, and the one that masks lanes; $noreg if
  // none.
  virtual Reg mode_register() const;
  virtual Reg lane_mask_register(const Subtarget& subtarget) const;
  // Whether each lane has a value of its own in this register. A COPY into one reads the lane mask, and a
  // COPY from one to a register that is not per lane is never made.
  virtual bool is_per_lane(const Function& function, Reg reg) const;

  // Of an instruction that reads the lane mask: whether it works lane by lane, and does not just compute with
  // it.
  virtual bool runs_per_lane(const Instr& instr) const;
  // Of such an access: whether it does nothing if no lane is active.
  virtual bool rests_without_lanes(const Instr& access) const;
  virtual Footprint footprint(const Function& function, const Instr& access) const;

  // Beyond RegisterInfo::is_reserved: the stack pointer, registers that the CPU lacks.
  virtual bool is_reserved(const Function& function, PhysRegId reg) const;
  // Whether the function may overwrite it without saving it for its caller.
  virtual bool is_scratch(const Function& function, PhysRegId reg) const;
  // Whether the code that this return or tail call leads to counts on its value, though no operand says so.
  virtual bool is_kept_for_caller(const Function& function, const Instr& exit, PhysRegId reg) const;
  // Whether a live-in with this lane mask has the bits of its register from `offset` on, of which there are
  // `bits`.
  virtual bool is_in_lane_mask(uint64_t mask, unsigned offset, unsigned bits) const;
  // The part that an opcode touches of a register that it lists as implicit.
  virtual PhysRegId implied_part(const Subtarget& subtarget, PhysRegId listed) const;
  // Whether it must stay as it is, like a member of a scheduled group.
  virtual bool is_pinned(const Function& function, const Instr& instr) const;
  // Whether it writes its result only in part or only sometimes, as a predicated instruction does.
  virtual bool writes_conditionally(const Instr& instr) const;
  // Whether its first result is named but not written.
  virtual bool discards_result(const Instr& instr) const;
  // Appends the physical registers that it may write or read though neither its operands nor its opcode say
  // so, such as those within reach of an indirect access.
  virtual void hidden_effects(const Function& function, const Instr& instr, std::vector<Reg>& defs,
                              std::vector<Reg>& uses) const;
  // Null if the hardware checks every dependence itself.
  virtual std::unique_ptr<TimingModel> timing_model(const Function& function) const;

  // The width of a pointer, for a file that has no data layout.
  virtual unsigned pointer_bits(const Subtarget& subtarget, unsigned address_space) const;
  // The class for a generic register of this bank and type, or kNoClass.
  virtual ClassId class_for(const Function& function, const RegisterKind& kind) const;
  // The class that a new register gets if that one is asked for: a narrower one, where the CPU wants it.
  virtual ClassId class_to_make(const Subtarget& subtarget, ClassId asked) const;
  // The kMove opcode that puts a constant, a symbol or a frame index in a register of the class, or null.
  virtual const OpcodeInfo* move_into(const Subtarget& subtarget, ClassId reg_class) const;
};

}  // namespace remir
