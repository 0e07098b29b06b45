#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "engine/expr/value.h"
#include "engine/mir/function.h"

// What a target tells the emulator beyond its meanings.
namespace remir {

// The memories that the emulator itself knows by name.
inline constexpr std::string_view kGlobalSpace = "global";
inline constexpr std::string_view kLocalSpace = "local";
inline constexpr std::string_view kPrivateSpace = "private";  // each lane has its own
inline constexpr std::string_view kSpillSpace = "spill";      // the wave's own, which nobody else sees

// The running wave, as a target's extension sees it. A value has at most 128 bits.
class WaveAccess {
 public:
  virtual ~WaveAccess() = default;
  // The low `width` bits of any operand: a register, a constant, a symbol's address.
  virtual Value read(const Operand& operand, unsigned width, unsigned lane) = 0;
  virtual void write(const Operand& reg, Value value, unsigned lane) = 0;
  // Each name is a memory of its own, seeded by address. "private" is the lane's stack.
  virtual Value load(std::string_view space, uint64_t address, unsigned width, unsigned lane) = 0;
  virtual void store(std::string_view space, uint64_t address, Value value, unsigned lane) = 0;
  // For Extension::run: does one instruction of the function, and counts it against the step limit.
  virtual void step(const Instr& instr) = 0;
  // Ends the run: the input is one on which the function is not defined.
  [[noreturn]] virtual void fault(std::string_view cause) = 0;
};

// For a machine whose operands are more than they seem. One is made for each run, and may keep state. Any of
// its functions may throw Undecided.
class Extension {
 public:
  virtual ~Extension() = default;
  // True if it has run the whole function, by WaveAccess::step in an order of its own.
  virtual bool run() { return false; }
  // Called first for each instruction. True if it has done the whole instruction, which then needs no
  // meaning.
  virtual bool execute(const Instr& /*instr*/) { return false; }
  // Called for each explicit operand that a meaning reads or writes as bits. Empty and false leave it to the
  // emulator.
  virtual std::optional<Value> read(const Instr& /*instr*/, int /*operand*/, unsigned /*width*/,
                                    unsigned /*lane*/) {
    return std::nullopt;
  }
  virtual bool write(const Instr& /*instr*/, int /*operand*/, Value /*value*/, unsigned /*lane*/) {
    return false;
  }
  // Called last, also after `execute`: the place to commit a group's writes.
  virtual void finish(const Instr& /*instr*/) {}
};

struct MeaningFile {
  std::string_view path;
  std::string_view text;
};

struct RegisterValue {
  PhysRegId reg;
  Value value;
};

// The instructions that only one version of a function has.
struct Replacement {
  std::vector<const Instr*> gone, made;
};

// What an instruction without a meaning does, in a form that all the ways of writing it share.
struct Operation {
  struct Source {
    Operand operand;
    unsigned bits = 0;  // the low ones that count; 0 for all
  };

  uint64_t shape = 0;  // stands for its name and its settings
  std::vector<Source> sources;
  bool reads_other_lanes = false;
  bool loads = false;
  bool stores = false;
};

// The defaults suit a machine with one lane.
class Machine {
 public:
  virtual ~Machine() = default;
  // A later file's `fn` or meaning replaces an earlier one's.
  virtual std::vector<MeaningFile> meaning_files() const = 0;

  virtual unsigned lanes(const Subtarget& /*subtarget*/) const { return 1; }
  // Whether the virtual register is a truth value of each lane, held as one bit of a mask.
  virtual bool holds_lane_mask(const Function& /*function*/, Reg /*reg*/) const { return false; }
  // The memory that a memory operand's address space names: global, local or private.
  virtual std::string_view memory_named(unsigned /*address_space*/) const { return kGlobalSpace; }
  // Where the stack frame starts in private memory.
  virtual uint32_t frame_base(const Function& /*function*/) const { return 0; }
  // Whether the private memory below it belongs to callers.
  virtual bool has_callers_frames() const { return true; }
  // The register that a meaning means by `reg`, which may stand for one that each function chooses.
  virtual PhysRegId register_meant(const Function& /*function*/, PhysRegId reg) const { return reg; }
  // The registers that are not seeded: constants, the stack pointer. An undefined value stands for undefined
  // bits, as after IMPLICIT_DEF.
  virtual std::vector<RegisterValue> entry_values(const Function& /*function*/) const { return {}; }
  // What a symbol operand stands for, if the symbol plus its offset is at `address`.
  virtual uint64_t relocated(const Function& /*function*/, const Operand& /*symbol*/,
                             uint64_t address) const {
    return address;
  }
  // Whether a caller may count on the register, of at most 32 bits, to keep its value.
  virtual bool is_callee_saved(const Function& /*function*/, PhysRegId /*reg*/) const { return false; }
  // Whether a call with this register mask leaves the register undefined. Empty leaves it to the target's
  // hooks.
  virtual std::optional<bool> is_clobbered(const Function& /*function*/, std::string_view /*mask*/,
                                           PhysRegId /*reg*/) const {
    return std::nullopt;
  }
  // Whether a copy of a condition code to a virtual scalar of 32 bits makes a lane mask, and not the
  // number 1.
  virtual bool copies_condition_as_mask(const Function& /*function*/) const { return false; }
  // False if the instruction stands where its opcode's meaning does not hold.
  virtual bool keeps_meaning(const Function& /*function*/, const Instr& /*instr*/) const { return true; }
  // Empty if the instruction is an operation of its own, by its opcode and modifiers.
  virtual std::optional<Operation> operation_of(const Function& /*function*/, const Instr& /*instr*/) const {
    return std::nullopt;
  }
  // Why the hardware might tell two versions apart though the meanings do not, and the other way round.
  virtual std::optional<std::string_view> hidden_difference(const Replacement& /*replacement*/) const {
    return std::nullopt;
  }
  virtual std::optional<std::string_view> seeming_difference(const Replacement& /*replacement*/) const {
    return std::nullopt;
  }
  // Whether this return leaves no caller behind, so that only its operands and memory remain.
  virtual bool ends_program(const Instr& /*instr*/) const { return false; }
  virtual std::unique_ptr<Extension> extension(const Function& /*function*/, WaveAccess& /*wave*/) const {
    return nullptr;
  }
};

}  // namespace remir
