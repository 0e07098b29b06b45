// Ties what the description allows to what MC's encoder keeps.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "targets/gcn/attributes.h"
#include "targets/gcn/constants.h"
#include "targets/gcn/gcn.h"
#include "targets/gcn/mc/probe.h"

namespace remir::gcn {
namespace {

class Trial {
 public:
  explicit Trial(const char* cpu)
      : cpu_(cpu),
        probe_(cpu),
        subtarget_{.target = &target(),
                   .cpus = CpuMask{1} << description().find_cpu(std::string_view(cpu)),
                   .mode = description().cpus[description().find_cpu(std::string_view(cpu))].default_mode} {}

  // How many opcodes were tried.
  int run() {
    int count = 0;
    for (const OpcodeInfo& opcode : description().opcodes) {
      const auto real = subtarget_.has_opcode(opcode) ? probe_.reals.find(opcode.id) : std::nullopt;
      if (!real || (traits_of(opcode).encoding == Encoding::kMimg && !is_first_of_its_kind(opcode))) continue;
      inst_ = probe_.sample(*real);
      ++count;
      REQUIRE_MESSAGE(inst_.size() >= opcode.operands.size(), opcode.name.view());
      for (unsigned index = 0; index < opcode.operands.size(); ++index) {
        const OperandInfo& operand = opcode.operands[index];
        const std::string fault = operand.kind == OperandKind::kSource     ? try_source(opcode, index)
                                  : operand.kind != OperandKind::kRegister ? try_field(opcode, index)
                                                                           : "";
        if (!fault.empty())
          FAIL_CHECK(fmt::format("{} {} {}: {}", cpu_, opcode.name.view(), operand.name.view(), fault));
      }
    }
    return count;
  }

 private:
  // There are thousands, which differ in the sizes of their tuples.
  bool is_first_of_its_kind(const OpcodeInfo& opcode) {
    return kinds_.emplace(opcode.operands.size(), opcode.flags).second;
  }

  std::string bytes_with(unsigned index, int64_t value) const {
    llvm::MCInst inst = inst_;
    inst.getOperand(index) = llvm::MCOperand::createImm(value);
    return probe_.encode(inst).str().str();
  }

  const std::vector<int64_t>& allowed_values(const OperandInfo& operand) {
    const auto [known, is_new] = allowed_.try_emplace(&operand);
    if (!is_new) return known->second;
    const int bits = operand.kind == OperandKind::kFlag ? 1 : 34;
    std::set<int64_t> values = {0, std::max<int64_t>(operand.min, 0) + 1};
    for (int bit = 0; bit < bits; ++bit) {
      values.insert(int64_t{1} << bit);
      if (bits > 1) values.insert(-(int64_t{1} << bit));
    }
    std::ranges::copy_if(values, std::back_inserter(known->second), [&](int64_t value) {
      return value >= operand.min && value <= operand.max &&
             subtarget_.broken_limit(operand, value) == nullptr &&
             (subtarget_.on_all(operand.settable) || value == operand.neutral);
    });
    return known->second;
  }

  // Two values that are allowed must give other bytes.
  std::string try_field(const OpcodeInfo& opcode, unsigned index) {
    const OperandInfo& operand = opcode.operands[index];
    // Only the compiler reads the first. The sources' modifiers hold the others again.
    static const std::set<std::string_view> unencoded = {"swz", "op_sel", "op_sel_hi", "neg_lo", "neg_hi"};
    // The opcode says so again, and the checker takes a float for a literal.
    if (unencoded.contains(operand.name.view()) ||
        opcode.name.view().find("_a16_") != std::string_view::npos || operand.type.kind == ValueType::kFloat)
      return "";
    // The hooks refuse neg and abs for an integer, and sext for a float.
    const bool is_modifiers =
        operand.name.view().ends_with("_modifiers") && traits_of(opcode).encoding != Encoding::kVop3p;
    const int64_t refused = !is_modifiers                                                 ? 0
                            : opcode.operands[operand.owner].type.kind == ValueType::kInt ? 3
                                                                                          : 16;
    // These may be written signed or unsigned.
    const bool is_raw = operand.name.view() == "simm16" || operand.name.view() == "imm";
    if (traits_of(opcode).encoding == Encoding::kSdwa && bytes_with(index, refused) != bytes_with(index, 0))
      return "the source has the wrong type";
    std::map<std::string, int64_t> seen;
    std::string faults;
    for (const int64_t value : allowed_values(operand)) {
      if ((value & (operand.hints | refused)) != 0) continue;
      const auto [other, is_new] = seen.emplace(bytes_with(index, value), value);
      if (!is_new && !(is_raw && other->second == -value && value >= 0x8000) && faults.size() < 100)
        faults += fmt::format("{} is encoded as {}; ", value, other->second);
    }
    return faults;
  }

  // What is taken for inline needs no literal, and a literal is only taken where MC has room for one.
  std::string try_source(const OpcodeInfo& opcode, unsigned index) const {
    constexpr uint8_t kFirstInlineOnly = 27, kLastInlineOnly = 36;
    const Traits& traits = traits_of(opcode);
    if (traits.encoding == Encoding::kSdwa || traits.constants == Constants::kSplat ||
        traits.constants == Constants::kNone)
      return "";
    const bool takes_literal = !traits.mixes_precision && (traits.constants == Constants::kVop3Literal
                                                               ? subtarget_.has("has_vop3_literal")
                                                               : traits.constants != Constants::kInline);
    const uint8_t type = probe_.machine.instrs().get(inst_.getOpcode()).operands()[index].OperandType;
    if (takes_literal && type >= kFirstInlineOnly && type <= kLastInlineOnly) return "MC takes no literal";
    const std::string literal = bytes_with(index, 100);
    for (const int64_t value :
         std::initializer_list<int64_t>{-16, 64, 0xfff0, 0xfffffff0, 0xbc00, 0x3118, 0xbf800000, 0x3e22f983,
                                        0x3ff0000000000000, 0x3fc45f306dc9c882}) {
      if (traits.mixes_precision || !is_inline_constant(value, opcode.operands[index].type, subtarget_))
        continue;
      const std::string bytes = bytes_with(index, value);
      if (literal.starts_with(bytes.substr(0, bytes_with(index, 0).size())))
        return fmt::format("{:#x} is not inline", value);
    }
    return "";
  }

  const char* cpu_;
  Probe probe_;
  Subtarget subtarget_;
  llvm::MCInst inst_;
  std::set<std::pair<size_t, uint32_t>> kinds_;
  std::map<const OperandInfo*, std::vector<int64_t>> allowed_;
};

TEST_CASE("every number that the description allows reaches the bytes") {
  for (const char* cpu : {"gfx600", "gfx704", "gfx803", "gfx900", "gfx906", "gfx908", "gfx90a", "gfx950",
                          "gfx1011", "gfx1030", "gfx1100", "gfx1201", "gfx1250"})
    CHECK(Trial(cpu).run() > 1000);
}

}  // namespace
}  // namespace remir::gcn
