#include "engine/mir/printer.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/mir/declarations.h"
#include "engine/mir/float_literal.h"
#include "engine/mir/keywords.h"
#include "engine/mir/scanner.h"

namespace remir {
namespace {

std::string_view subreg_name(const Function& function, SubRegId id) {
  const size_t known =
      function.subtarget().target == nullptr ? 1 : std::max<size_t>(function.description().subregs.size(), 1);
  if (id >= known) return function.text(function.state().unknown_subregs.names[id - known]);
  return id == 0 ? "0" : function.description().subregs[id].name.view();
}

std::string frame_index(const Function& function, int64_t index) {
  if (index < 0) return fmt::format("%fixed-stack.{}", -1 - index);
  // llc would print any name, but reads only a plain one.
  const StackObject* object = function.stack_object(index);
  const bool has_name =
      object != nullptr && !object->name.empty() && std::ranges::all_of(object->name, is_word_letter);
  return has_name ? fmt::format("%stack.{}.{}", index, object->name) : fmt::format("%stack.{}", index);
}

std::string bare_value(const Function& function, const Operand& operand) {
  const std::string_view name = function.text(operand.name);
  const auto pattern = static_cast<uint64_t>(operand.value);
  switch (operand.kind) {
    case Operand::kRegister:
      if (operand.subreg == 0) return function.register_name(operand.reg);
      return fmt::format("{}.{}", function.register_name(operand.reg), subreg_name(function, operand.subreg));
    case Operand::kImmediate: return std::to_string(operand.value);
    case Operand::kTypedInteger:
      return operand.bits == 1 ? fmt::format("i1 {}", operand.value != 0)
                               : fmt::format("i{} {}", operand.bits, operand.value);
    case Operand::kTypedFloat: return print_float_literal(pattern, operand.bits);
    case Operand::kBlock: return fmt::format("%bb.{}", operand.value);
    case Operand::kFrameIndex: return frame_index(function, operand.value);
    case Operand::kSubRegIndex: return fmt::format("%subreg.{}", subreg_name(function, operand.subreg));
    case Operand::kIntrinsic: return fmt::format("intrinsic(@{})", name);
    case Operand::kIntPredicate: return fmt::format("intpred({})", name);
    case Operand::kFloatPredicate: return fmt::format("floatpred({})", name);
    default:
      if (!operand.is_symbol() || operand.value == 0) return std::string(name);
      return operand.value < 0 ? fmt::format("{} - {}", name, -pattern)
                               : fmt::format("{} + {}", name, pattern);
  }
}

class InstrPrinter {
 public:
  InstrPrinter(const Function& function, const Instr& instr, std::span<const uint32_t> numbers)
      : function_(function), instr_(instr), numbers_(numbers) {}

  std::string print() && {
    out_.reserve(kUsualLength);
    for (size_t i = 0; i < instr_.results; ++i) {
      print_register(i);
      out_ += i + 1 < instr_.results ? ", " : " = ";
    }
    for (const Keyword& keyword : kInstrFlagWords) {
      if (instr_.flags < keyword.flags) break;
      if ((instr_.flags & keyword.flags) != 0) (out_ += keyword.word) += ' ';
    }
    out_ += instr_.opcode.empty() && instr_.info != nullptr ? instr_.info->name.view() : instr_.opcode;
    std::string_view separator = " ";
    for (size_t i = instr_.results; i < instr_.operands.size(); ++i) {
      for (const char letter : std::exchange(separator, ", ")) out_ += letter;
      instr_.operands[i].is_reg() ? print_register(i) : print_other(instr_.operands[i]);
    }
    const auto print_tail = [&](std::string_view word, std::string_view text) {
      if (!text.empty()) ((out_ += std::exchange(separator, ", ")) += word) += text;
    };
    print_tail("", instr_.annotations);
    print_tail("debug-instr-number ", instr_.debug_number);
    print_tail("debug-location ", instr_.debug_location);
    separator = " :: ";
    for (const MemOperand& access : instr_.memory)
      (((out_ += std::exchange(separator, ", ")) += '(') += access.text) += ')';
    return std::move(out_);
  }

 private:
  static constexpr size_t kUsualLength = 160;

  void print_other(const Operand& operand) {
    if (operand.is_imm() && operand.target_flags == 0 && operand.value == 0) {
      out_ += '0';
    } else {
      out_ += print_operand(function_, operand);
    }
    const bool comment_holds = instr_.is_from_source || instr_.opcode.starts_with("INLINEASM");
    if (operand.is_imm() && operand.name != 0 && comment_holds && numbers_.empty())
      (out_ += ' ') += function_.text(operand.name);
  }

  void print_register(size_t index) {
    const Operand& operand = instr_.operands[index];
    if (operand.target_flags != 0)
      out_ += fmt::format("target-flags({}) ", function_.text(operand.target_flags));
    uint32_t flags = operand.flags & ~(index < instr_.results ? Operand::kDef : 0);
    if (!operand.reg.is_physical()) flags &= ~Operand::kRenamable;
    for (const Keyword& keyword : kOperandFlagWords) {
      if (flags == 0) break;
      if ((flags & keyword.flags) != keyword.flags) continue;
      flags &= ~keyword.flags;
      (out_ += keyword.word) += ' ';
    }
    const bool is_virtual = operand.reg.is_virtual();
    out_ += is_virtual && !numbers_.empty() ? fmt::format("%{}", numbers_[operand.reg.index()])
                                            : function_.register_name(operand.reg);
    if (operand.subreg != 0) (out_ += '.') += subreg_name(function_, operand.subreg);
    if (is_virtual && shows_class(index)) {
      const NameId name = function_.kind(operand.reg).name;
      (out_ += ':') += name == 0 ? "_" : function_.text(name);
    }
    if (operand.tied_to >= 0 && !operand.is_def()) out_ += fmt::format("(tied-def {})", operand.tied_to);
    if (is_virtual && shows_type(index))
      ((out_ += '(') += function_.text(function_.kind(operand.reg).type.text)) += ')';
  }

  bool shows_class(size_t index) const {
    const Operand& operand = instr_.operands[index];
    if (index < instr_.results || function_.def_count(operand.reg) == 0) return true;
    if (!operand.is_def()) return false;
    // To the right of the `=`, llc leaves it to `registers:`, which a file need not have.
    read_declarations(function_);
    return !numbers_.empty() || !function_.state()[operand.reg].is_declared;
  }

  // llc shows a type once among the operands that the opcode gives the same one.
  bool shows_type(size_t index) {
    const Operand& operand = instr_.operands[index];
    if (function_.kind(operand.reg).type.text == 0) return false;
    const OpcodeInfo* info = instr_.info;
    if (!numbers_.empty() || info == nullptr || info->is(kVariadic) || index >= info->operands.size())
      return true;
    const int8_t type_index = info->operands[index].type_index;
    if (type_index < 0) return true;
    const uint64_t bit = uint64_t{1} << type_index;
    const bool is_first = (std::exchange(types_shown_, types_shown_ | bit) & bit) == 0;
    return is_first || operand.is_def() || function_.def_count(operand.reg) == 0;
  }

  const Function& function_;
  const Instr& instr_;
  std::span<const uint32_t> numbers_;
  uint64_t types_shown_ = 0;
  std::string out_;
};

}  // namespace

std::string print_operand(const Function& function, const Operand& operand) {
  if (operand.target_flags == 0) return bare_value(function, operand);
  return fmt::format("target-flags({}) {}", function.text(operand.target_flags),
                     bare_value(function, operand));
}

std::string print_instr(const Function& function, const Instr& instr) {
  return InstrPrinter(function, instr, {}).print();
}

std::string print_instr_renamed(const Function& function, const Instr& instr,
                                std::span<const uint32_t> numbers) {
  return InstrPrinter(function, instr, numbers).print();
}

}  // namespace remir
