#include "engine/emulate/machine.h"

#include <algorithm>
#include <bit>
#include <bitset>
#include <memory>

#include "engine/emulate/meaning.h"
#include "engine/expr/ops.h"
#include "targets/generic/meanings/files.h"
#include "targets/r600/layout.h"
#include "targets/r600/meanings/alu_state.h"
#include "targets/r600/meanings/sequencer.h"
#include "targets/r600/r600.h"

namespace remir::r600 {

std::vector<MeaningFile> meaning_files();

namespace {

constexpr uint32_t kFirstConstantBufferSpace = 8;

class R600Extension final : public Extension {
 public:
  R600Extension(const Function& function, WaveAccess& wave)
      : function_(function), wave_(wave), alu_(function, wave) {}

  bool run() override {
    is_scheduled_ = is_scheduled(function_);
    if (is_scheduled_) run_program(function_, wave_, alu_);
    return is_scheduled_;
  }

  bool execute(const Instr& instr) override {
    if (instr.info == nullptr) return false;
    if (instr.opcode.starts_with("R600_Register")) {
      access_cell(instr);
      return true;
    }
    if (instr.opcode == "PRED_X") {
      set_predicate(instr);
      return true;
    }
    const bool is_sequenced = layout_of(instr).clause == ClauseKind::kControl && !instr.is(kMayStore) &&
                              !instr.opcode.starts_with("EG_Export");
    return (is_scheduled_ && (is_sequenced || instr.opcode == "LITERALS")) || alu_.skips(instr);
  }

  std::optional<Value> read(const Instr& instr, int operand, unsigned width, unsigned /*lane*/) override {
    if (instr.is(kGeneric) && operand == 1 && instr.memory.size() == 1) return aligned_pointer(instr, width);
    if (layout_of(instr).source_at(operand) == nullptr) return std::nullopt;
    return width == 128 ? alu_.read_across_group(instr, operand) : alu_.read(instr, operand);
  }

  bool write(const Instr& instr, int /*operand*/, Value value, unsigned /*lane*/) override {
    if (layout_of(instr).clause != ClauseKind::kAlu) return false;
    alu_.write(instr, value);
    return true;
  }

  void finish(const Instr& instr) override { alu_.finish(instr); }

 private:
  void access_cell(const Instr& instr) {
    const auto access = cell_access(instr);
    if (!access) throw Undecided("there is no register of that index and channel");
    if (access->is_write) {
      alu_.write_cell(instr, *access, wave_.read(instr.operands[0], 32, 0));
    } else {
      wave_.write(instr.operands[0], alu_.read_cell(instr, *access), 0);
    }
  }

  // Its second operand is the number of the opcode that it will become.
  void set_predicate(const Instr& instr) {
    const auto is = [&](std::string_view opcode) {
      return operand_named(instr, "src1").value == function_.description().find_opcode(opcode)->id;
    };
    const bool is_float = is("PRED_SETE") || is("PRED_SETNE");
    if (!is_float && !is("PRED_SETE_INT") && !is("PRED_SETNE_INT"))
      throw Undecided("PRED_X names an unknown test");
    const uint32_t bits = alu_.decided(wave_.read(operand_named(instr, "src0"), 32, 0), "the condition");
    const bool is_zero = (is_float ? bits & 0x7f800000 : bits) == 0;
    wave_.write(instr.operands[0], Value::bits(32, is_zero == (is("PRED_SETE") || is("PRED_SETE_INT"))), 0);
  }

  // A generic access with a misaligned pointer is undefined. Ignoring the same bits as the hardware lets
  // random pointers serve.
  Value aligned_pointer(const Instr& instr, unsigned width) {
    const MemOperand& memory = instr.memory[0];
    const uint64_t widest = memory.address_space >= kFirstConstantBufferSpace ? 16 : 4;
    const uint64_t step =
        std::bit_floor(std::max<uint64_t>(std::min({memory.alignment, memory.bits / 8, widest}), 1));
    const Value pointer = wave_.read(instr.operands[1], width, 0);
    const Value aligned = ops::bit_and(pointer, Value::bits(width, ~UInt128{step - 1}));
    // Its elements may be accessed one by one, which ignores fewer bits and wraps around.
    const Operand& data = instr.operands[0];
    const LowLevelType type = data.is_virtual() ? function_.kind(data.reg).type : LowLevelType{};
    if (type.elements != 0 && pointer.is_defined()) {
      if (type.element_bits < 32 && aligned.low() != pointer.low()) wave_.fault("a vector is misaligned");
      if (aligned.low() + (memory.bits / 8) > uint64_t{1} << 32)
        wave_.fault("a vector runs past the end of memory");
    }
    return aligned;
  }

  const Function& function_;
  WaveAccess& wave_;
  AluState alu_;
  bool is_scheduled_ = false;
};

// A cell holds nothing until it is stored to.
std::vector<RegisterValue> unwritten_cells(const Function& function) {
  std::bitset<kGprCount * kChannels> cells;
  std::bitset<kChannels> channels;
  for (const Block* block : function.blocks()) {
    for (const Instr* instr = block->first; instr != nullptr; instr = instr->next) {
      const auto access = cell_access(*instr);
      if (!access) continue;
      channels.set(access->base.channel);
      if (access->address == nullptr) cells.set(access->base.index * kChannels + access->base.channel);
    }
  }
  const int64_t end = frame_end(function);
  std::vector<RegisterValue> values;
  for (int number = kFirstCell * kChannels; number < kGprCount * kChannels; ++number) {
    const Place place{number / kChannels, number % kChannels};
    if (!cells[number] && !(channels[place.channel] && place.index < end)) continue;
    const Reg reg = gpr(place);
    const auto covers = [&](const LiveIn& live_in) {
      return function.description().overlap(live_in.reg.id, reg.id);
    };
    if (std::ranges::none_of(function.blocks()[0]->live_ins, covers))
      values.push_back({static_cast<PhysRegId>(reg.id), Value()});
  }
  return values;
}

class R600Machine final : public Machine {
 public:
  std::vector<MeaningFile> meaning_files() const override {
    return generic::meaning_files_and(r600::meaning_files());
  }

  // Aligned for every object, since an OR into the low bits of an address may count on that.
  uint32_t frame_base(const Function& function) const override {
    uint64_t base = 4 * kFirstCell;
    for (const StackObject& object : function.stack()) base = std::max(base, object.alignment);
    return base;
  }

  bool has_callers_frames() const override { return false; }

  std::vector<RegisterValue> entry_values(const Function& function) const override {
    std::vector<RegisterValue> values = unwritten_cells(function);
    for (const uint32_t bits : {0x0U, 0x1U, 0x3f000000U, 0x3f800000U}) {
      values.push_back({static_cast<PhysRegId>(inline_register(bits).id), Value::bits(32, bits)});
    }
    return values;
  }

  bool ends_program(const Instr& /*instr*/) const override { return true; }

  std::unique_ptr<Extension> extension(const Function& function, WaveAccess& wave) const override {
    return std::make_unique<R600Extension>(function, wave);
  }
};

}  // namespace

const Machine& machine() {
  static const R600Machine instance;
  return instance;
}

}  // namespace remir::r600
