#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/source_file.h"
#include "engine/mir/function_core.h"
#include "engine/mir/instr.h"
#include "engine/mir/register_kind.h"
#include "engine/target/target.h"

namespace remir {

struct StackObject {
  int64_t index = 0;  // as in Operand::kFrameIndex
  std::string_view name;
  std::string_view type;  // `default`, `spill-slot`, `variable-sized`
  std::string_view stack_id;
  int64_t offset = 0;
  uint64_t size = 0;
  uint64_t alignment = 1;
  std::optional<int64_t> local_offset;
  bool holds_debug_variable = false;

  bool operator==(const StackObject&) const = default;
};

// Told of every change to the instructions, also of those that a rollback makes.
class FunctionObserver {
 public:
  virtual ~FunctionObserver() = default;
  virtual void inserted(Instr& instr) = 0;
  virtual void erasing(Instr& instr) = 0;
  virtual void live_ins_changed(Block& /*block*/) {}
};

// One machine function: the unit of parallel work, of memory and of failure.
class Function {
 public:
  // What the reader and the printer share with it; see function_state.h.
  struct State;
  explicit Function(std::unique_ptr<State> state);
  ~Function();
  State& state() const { return *state_; }

  std::string_view name() const;
  const Subtarget& subtarget() const { return core_.subtarget; }
  const Description& description() const { return core_.subtarget.description(); }
  const SourceFile& file() const;
  // Its YAML document in that file.
  std::string_view source() const;
  std::span<Block* const> blocks() const { return core_.blocks; }
  Block* block_numbered(int64_t number) const;
  // Of the instructions that are in its blocks now.
  uint32_t instr_count() const { return core_.instr_count; }
  bool has_debug_instrs() const { return core_.debug_instr_count != 0; }
  bool has_virtual_operands() const { return core_.mention_count != 0; }
  // The first instruction as read of each opcode that is opaque; see opaque.h for the warning.
  std::span<const Instr* const> opaque_instrs() const;

  // A YAML scalar, unquoted, by its path: "machineFunctionInfo.mode.ieee". Parsed when asked for.
  std::optional<std::string_view> field(std::string_view path) const;
  // The value of the IR function's attribute; empty for one that has none.
  std::optional<std::string_view> attribute(std::string_view key) const;
  // Such as "amdgpu_ps"; empty for the default one.
  std::string_view calling_convention() const;
  std::span<const StackObject> stack() const;  // by index
  const StackObject* stack_object(int64_t index) const;
  bool tracks_liveness() const;

  NameId intern(std::string_view text);
  std::string_view text(NameId id) const { return core_.names.text(id); }
  LowLevelType type_named(std::string_view text);

  uint32_t register_count() const { return core_.registers.size(); }
  const RegisterKind& kind(Reg reg) const { return core_[reg].kind; }
  RegisterKind kind_of_class(ClassId reg_class);
  // `%5`, `%sum`, `$vgpr0`.
  std::string register_name(Reg reg) const;
  // The width of a register operand, with its subregister; 0 if unknown.
  unsigned bits(const Operand& operand) const {
    if (!operand.is_virtual() || operand.subreg != 0) return bits_by_table(operand);
    const RegisterKind& own = kind(operand.reg);
    if (own.type.element_bits != 0 || own.reg_class == kNoClass) return own.type.bits();
    return description().classes[own.reg_class].bits;
  }

  // Of a virtual register. All are constant time, and an instruction is listed once.
  // Null if there is none, or several.
  Instr* only_def(Reg reg) const { return core_[reg].defs.only(); }
  Instr* any_def(Reg reg) const { return def_count(reg) == 0 ? nullptr : core_[reg].defs.front(); }
  uint32_t def_count(Reg reg) const { return core_[reg].defs.size(); }
  uint32_t user_count(Reg reg) const { return core_[reg].users.size(); }  // without debug instructions
  // These take time by the number of results.
  std::vector<Instr*> defs(Reg reg) const { return core_[reg].defs.instrs(); }
  std::vector<Instr*> users(Reg reg) const {
    return core_[reg].users.instrs();
  }  // without debug instructions
  std::vector<Instr*> debug_users(Reg reg) const { return core_[reg].debug_users.instrs(); }
  // `visit` must change no instruction.
  template <class Visit>
  void for_each_user(Reg reg, Visit visit) const {
    core_[reg].users.for_each(visit);
  }
  // False if no use of it has ever been marked `killed`, so there is no such flag to look for.
  bool may_be_killed(Reg reg) const { return core_[reg].may_be_killed; }

  // A copy of `prototype` that is in no block, with its own copy of `operands`. Its `results` and
  // `explicit_count` are counted from their flags.
  Instr& make(const Instr& prototype, std::span<const Operand> operands);
  std::span<const MemOperand> keep(std::span<const MemOperand> memory);

  // Calls `check` once, just before the next change. If it throws, that change is not made.
  void before_next_change(std::function<void()> check);
  // Calls it now, for an analysis that suspects a fault.
  void run_pending_check() const;

  // Every change below can be rolled back.
  void insert(Instr& instr, Block& block, Instr* before);  // at the end if `before` is null
  void erase(Instr& instr);
  // The new one takes the line, and keeps its comment.
  void replace(Instr& old, Instr& with);
  Reg new_register(const RegisterKind& kind);
  void set_kind(Reg reg, const RegisterKind& kind);
  void set_live_ins(Block& block, std::vector<LiveIn> live_ins);
  struct Edge {
    Block* to;
    std::optional<uint64_t> weight;  // its probability, up to a factor that the block's edges share
  };
  std::vector<Edge> edges(const Block& from) const;
  // Sets its successors, and their predecessors.
  void set_edges(Block& from, std::vector<Edge> edges);
  // Adds the key, and the maps above it, if they are missing. `yaml` is one line.
  void set_field(std::string_view path, std::string_view yaml);
  // Adds the object, or changes the one with its index.
  void set_stack_object(const StackObject& object);

  struct Change {
    Instr* instr;
    bool inserted;  // or else erased
  };
  using Checkpoint = size_t;
  Checkpoint checkpoint() const { return core_.journal.size(); }
  void roll_back(Checkpoint to);
  // Oldest first.
  std::vector<Change> changes_since(Checkpoint from) const;
  void list_changes_since(Checkpoint from, std::vector<Change>& changes) const;
  bool is_changed() const { return checkpoint() != 0; }
  // Makes the function as it stands the one that `is_changed` and `roll_back` start from.
  void forget_changes();

  void add_observer(FunctionObserver& observer);
  void remove_observer(FunctionObserver& observer);

 private:
  LowLevelType read_type(std::string_view text);
  unsigned bits_by_table(const Operand& operand) const;

  std::unique_ptr<State> state_;
  FunctionCore& core_;
};

}  // namespace remir
