#include "engine/emulate/machine.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "targets/generic/meanings/files.h"
#include "targets/x86/x86.h"

namespace remir::x86 {

std::vector<MeaningFile> meaning_files();

namespace {

class X86Extension final : public Extension {
 public:
  X86Extension(const Function& function, WaveAccess& wave)
      : description_(function.description()), wave_(wave) {}

  // A part that an address lacks adds nothing, and a segment adds its base.
  std::optional<Value> read(const Instr& instr, int operand, unsigned width, unsigned lane) override {
    const Operand& source = instr.operands[operand];
    if (!source.is_reg() || source.is_virtual()) return std::nullopt;
    if (source.reg.id == 0) return Value::bits(width, 0);
    if (operand != instr.info->operand_index("segment")) return std::nullopt;
    for (const auto& [segment, base] : {std::array{"fs", "fs_base"}, std::array{"gs", "gs_base"}}) {
      if (description_.find_register(segment) == source.reg.id)
        return wave_.read(Operand::use(Reg{description_.find_register(base).value_or(0)}), width, lane);
    }
    return Value::bits(width, 0);
  }

  // Writing 32 bits of a general register clears the others.
  bool write(const Instr& instr, int operand, Value value, unsigned lane) override {
    const Operand& result = instr.operands[operand];
    if (!result.is_physical() || description_.registers[result.reg.id].bits != 32) return false;
    for (uint32_t whole = 1; whole < description_.registers.size(); ++whole) {
      if (description_.registers[whole].bits != 64 || !description_.covers(whole, result.reg.id)) continue;
      wave_.write(Operand::def(Reg{whole}), value, lane);
      return true;
    }
    return false;
  }

 private:
  const Description& description_;
  WaveAccess& wave_;
};

class X86Machine final : public Machine {
 public:
  std::vector<MeaningFile> meaning_files() const override {
    return generic::meaning_files_and(x86::meaning_files());
  }

  // Code is taken to lie at address 0, so that a symbol relative to $rip is its own address.
  std::vector<RegisterValue> entry_values(const Function& function) const override {
    return {{function.description().find_register("rip").value_or(0), Value::bits(64, 0)}};
  }

  // Those that both the System V and the Windows convention save.
  bool is_callee_saved(const Function& function, PhysRegId reg) const override {
    const Description& description = function.description();
    return std::ranges::any_of(std::array{"rbx", "rbp", "rsp", "r12", "r13", "r14", "r15"},
                               [&](const char* name) {
                                 return description.covers(description.find_register(name).value_or(0), reg);
                               });
  }

  std::unique_ptr<Extension> extension(const Function& function, WaveAccess& wave) const override {
    return std::make_unique<X86Extension>(function, wave);
  }
};

}  // namespace

const Machine& machine() {
  static const X86Machine instance;
  return instance;
}

}  // namespace remir::x86
