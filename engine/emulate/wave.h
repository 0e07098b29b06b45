#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "engine/emulate/decoded_function.h"
#include "engine/emulate/memory.h"
#include "engine/emulate/state.h"
#include "engine/emulate/steering.h"
#include "engine/emulate/trace.h"
#include "engine/mir/target_hooks.h"

namespace remir {

struct RunOptions {
  uint64_t max_steps = 1'000'000;
  // Variant 0 runs as the hardware would. The others explore what the function leaves open: undefined bits,
  // NaN payloads, poison, and what its flags allow.
  unsigned variant = 0;
  // Where what is open reaches an instruction without a meaning, each bit of its result is as likely 1 as 0.
  bool scrambles = false;
  // For a comparison. The run goes on past an instruction without a meaning, and past an access outside the
  // stack's objects; and others may write memory during an event or a call.
  bool is_compared = false;
  Steering* steering = nullptr;
};

// A call, or an instruction without a meaning that stores or has side effects, as one lane did it.
struct Effect {
  const Instr* instr;
  std::vector<Word> words;  // what it is, its place among stores and events, then its operands
};
inline constexpr size_t kFirstEffectOperand = 2;

// The two integers that a steered compare read.
struct Comparands {
  const Instr* instr;
  std::array<uint64_t, 2> values;
  bool do_count;  // the path does not show what the compare would have decided
};

// One word that a call was given.
struct CallArgument {
  uint32_t call;
  CellKey key;  // of a register; or the place among the explicit operands, past kExplicitArgument
  unsigned lane;

  auto operator<=>(const CallArgument&) const = default;
};
inline constexpr CellKey kExplicitArgument = CellKey{1} << 32;

inline constexpr std::string_view kStepLimit = "it reaches the step limit";

// The emulator: runs a program on all the lanes of a wave. Its state stays until the next run.
class Wave final : private Host, private WaveAccess {
 public:
  explicit Wave(DecodedFunction& program);
  // Where only one of the two headers gives a register a role, such as the stack's descriptor, `source`
  // decides.
  void enter_like(const Wave& source);

  // Empty if the function came to its end; or else the cause. Throws Undecided.
  std::optional<std::string_view> run(const Input& input, const Frame& frame, const RunOptions& options);

  DecodedFunction& program() const { return program_; }
  const Registers& registers() const { return registers_; }
  const Memory& memory() const { return memory_; }
  const std::map<CallArgument, Word>& call_arguments() const { return call_arguments_; }
  const Trace& trace() const { return trace_; }
  // Those of the whole wave come after the lanes'.
  const std::array<std::vector<Effect>, kMaxLanes + 1>& effects() const { return effects_; }
  // By site, in the order of time.
  const std::vector<std::vector<Comparands>>& comparands() const { return comparands_; }
  const Input& input() const { return *input_; }
  bool has_extension() const { return extension_ != nullptr; }
  uint32_t calls() const { return calls_; }
  uint64_t steps() const { return steps_; }
  // The steps, each as often as it had active lanes.
  uint64_t work() const { return work_; }
  // The number that the last run has left in Op::last_run.
  uint32_t run_number() const { return run_number_; }
  LaneMask active() const { return active_; }
  LaneMask active_on_entry() const { return active_on_entry_; }
  uint8_t mode_on_entry() const { return mode_on_entry_; }
  Word entry_value(CellKey key, bool is_per_lane, unsigned lane) const;
  // The return that ended the run; null if it ran off a block without successors.
  const Instr* exit() const { return exit_; }
  // Of `exit`, but for the lane mask.
  struct Returned {
    const Operand* operand;
    Location location;
  };
  const std::vector<Returned>& returned() const { return returned_; }

 private:
  struct PendingWrite {
    Location to;
    Value value;
    LaneMask lanes;
  };
  struct MaskWrite {
    uint64_t bits = 0, poison = 0;
  };

  void start(const Input& input, const Frame& frame);
  void run_blocks();
  void execute(Op& op);
  void execute_in_active_lanes(Op& op);
  void execute_meaning(Op& op);
  void steer(const Op& op, const BoundMeaning& bound);
  void read_active_lanes();
  void move(const Move& move, LaneMask lanes, bool is_late_arrival);
  void forbid_for_mask(const Location& physical);
  void move_truth_value(const Move& move, LaneMask lanes);
  MaskWrite truths(const Location& mask, LaneMask lanes) const;
  void write_mask(const Location& to, MaskWrite mask);
  void make_call(const Instr& instr);
  void clobber(NameId mask);
  void leave(const Instr& instr);
  Location locate(const Operand& operand);

  // In apply_unknown.cc.
  void apply_unknown(Op& op);
  void read_sources(const Unknown& unknown, unsigned lane, std::vector<Word>& words);
  uint64_t other_lanes(const Unknown& unknown);
  void write_results(const Op& op, const std::array<uint64_t, kMaxLanes + 1>& digests, LaneMask poisoned);
  Word place_of_effect(std::string_view space) const;

  // In apply.cc.
  void apply(const BoundMeaning& bound);
  Value read_input(const BoundMeaning& bound, size_t index, unsigned part);
  void take_steps(const BoundMeaning& bound, unsigned part, LaneMask lanes);
  void take_write(const MeaningStep& step, const BoundMeaning::Binding& binding, size_t index, unsigned part,
                  LaneMask lanes);
  void take_event(const MeaningStep& step);
  Value gathered_mask(const Location& location, unsigned width) const;
  Value read_at(const Operand& operand, Value offset, unsigned width);
  Value evaluated(const Expr& expr) { return evaluate(expr, slots_, *this); }
  Value call(const Expr& call, std::span<const Value> arguments) override;

  Value read(const Operand& operand, unsigned width, unsigned lane) override;
  void write(const Operand& reg, Value value, unsigned lane) override;
  Value load(std::string_view space, uint64_t address, unsigned width, unsigned lane) override;
  void store(std::string_view space, uint64_t address, Value value, unsigned lane) override;
  void step(const Instr& instr) override;
  [[noreturn]] void fault(std::string_view cause) override { throw Fault{cause}; }

  DecodedFunction& program_;
  Registers registers_;
  Memory memory_;
  std::optional<Location> lane_mask_;
  std::vector<std::optional<bool>> known_mode_;  // by field
  std::map<CellKey, std::optional<uint32_t>> entry_values_;
  std::unordered_map<const Instr*, Op*> ops_;  // for an extension that orders them itself

  std::map<NameId, std::vector<bool>> clobbers_;  // by register mask, then as the physical cells are listed

  const Input* input_ = nullptr;
  RunOptions options_;
  Garbage garbage_;
  std::unique_ptr<Extension> extension_;
  uint8_t mode_ = 0, mode_on_entry_ = 0;
  LaneMask active_ = 0, active_on_entry_ = 0;
  uint64_t steps_ = 0, work_ = 0, garbage_count_ = 0;
  uint32_t calls_ = 0, run_number_ = 0;
  std::array<std::vector<Effect>, kMaxLanes + 1> effects_;
  std::unordered_set<uint64_t> plain_digests_;  // of what such instructions read in variant 0
  std::vector<std::vector<Comparands>> comparands_;
  std::map<CallArgument, Word> call_arguments_;
  Trace trace_;
  std::optional<size_t> jump_;
  const Instr* exit_ = nullptr;
  std::vector<Returned> returned_;

  // Of the instruction at hand.
  const Instr* instr_ = nullptr;
  std::span<const Roles> result_roles_;
  size_t loaded_words_ = 0;
  unsigned lane_ = 0;
  LaneMask jumping_ = 0;
  std::vector<Value> slots_;
  std::vector<size_t> varying_;
  std::vector<PendingWrite> writes_;
  std::vector<MaskWrite> masks_;  // by step
};

}  // namespace remir
