#include "engine/mir/printer.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/base/text_builder.h"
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

void append_register(const Function& function, Reg reg, TextBuilder& out) {
  const Function::State& state = function.state();
  if (reg.is_virtual()) {
    out << '%';
    state[reg].name != 0 ? out << function.text(state[reg].name) : out << state[reg].number;
  } else if (reg.is_physical()) {
    const size_t known = function.subtarget().target == nullptr ? 1 : function.description().registers.size();
    out << '$'
        << (reg.id < known ? function.description().registers[reg.id].name.view()
                           : function.text(state.unknown_registers.names[reg.id - known]));
  } else {
    out << "$noreg";
  }
}

void append_target_flags(const Function& function, const Operand& operand, TextBuilder& out) {
  if (operand.target_flags != 0) out << "target-flags(" << function.text(operand.target_flags) << ") ";
}

TextBuilder& append_value(const Function& function, const Operand& operand, TextBuilder& out) {
  append_target_flags(function, operand, out);
  const std::string_view name = function.text(operand.name);
  const auto pattern = static_cast<uint64_t>(operand.value);
  switch (operand.kind) {
    case Operand::kRegister:
      append_register(function, operand.reg, out);
      return operand.subreg == 0 ? out : out << '.' << subreg_name(function, operand.subreg);
    case Operand::kImmediate: return out << operand.value;
    case Operand::kTypedInteger:
      out << 'i' << operand.bits << ' ';
      return operand.bits == 1 ? out << (operand.value != 0 ? "true" : "false") : out << operand.value;
    case Operand::kTypedFloat:
      return operand.name != 0 ? out << function.text(operand.name)
                               : out << print_float_literal(pattern, operand.bits);
    case Operand::kBlock: return out << "%bb." << operand.value;
    case Operand::kFrameIndex: return out << frame_index(function, operand.value);
    case Operand::kSubRegIndex: return out << "%subreg." << subreg_name(function, operand.subreg);
    case Operand::kIntrinsic: return out << "intrinsic(@" << name << ')';
    case Operand::kIntPredicate: return out << "intpred(" << name << ')';
    case Operand::kFloatPredicate: return out << "floatpred(" << name << ')';
    default:
      out << name;
      if (!operand.is_symbol() || operand.value == 0) return out;
      return operand.value < 0 ? out << " - " << -pattern : out << " + " << pattern;
  }
}

class InstrPrinter {
 public:
  InstrPrinter(const Function& function, const Instr& instr, std::span<const uint32_t> numbers,
               TextBuilder& out)
      : function_(function), instr_(instr), numbers_(numbers), out_(out) {}

  void print() && {
    for (size_t i = 0; i < instr_.results; ++i) {
      print_register(i);
      i + 1 < instr_.results ? out_ << ", " : out_ << " = ";
    }
    for (const Keyword& keyword : kInstrFlagWords) {
      if (instr_.flags < keyword.flags) break;
      if ((instr_.flags & keyword.flags) != 0) out_ << keyword.word << ' ';
    }
    out_ << (instr_.opcode.empty() && instr_.info != nullptr ? instr_.info->name.view() : instr_.opcode);
    for (size_t i = instr_.results; i < instr_.operands.size(); ++i) {
      if (instr_.operands[i].has(Operand::kOmitted)) continue;
      separate();
      instr_.operands[i].is_reg() ? print_register(i) : print_other(as_written(i));
    }
    if (instr_.annotations != 0) separate() << function_.text(instr_.annotations);
    if (instr_.debug_number != 0) separate() << "debug-instr-number " << function_.text(instr_.debug_number);
    if (instr_.debug_location != 0) separate() << "debug-location " << function_.text(instr_.debug_location);
    std::string_view separator = " :: ";
    for (const MemOperand& access : instr_.memory)
      out_ << std::exchange(separator, ", ") << '(' << access.text << ')';
  }

 private:
  TextBuilder& separate() { return std::exchange(has_operand_, true) ? out_ << ", " : out_ << ' '; }

  // An unsigned field that the instruction's line has sign-extended keeps that spelling.
  Operand as_written(size_t index) const {
    Operand operand = instr_.operands[index];
    if (operand.value <= INT16_MAX || !operand.is_imm() || !numbers_.empty() || instr_.info == nullptr)
      return operand;
    const Attribute* extended = find_attribute(instr_.info->attributes, "sign_extended");
    if (extended == nullptr || instr_.info->operand_index(extended->word) != static_cast<int>(index))
      return operand;
    const int64_t negative = operand.value - instr_.info->operands[index].max - 1;
    if (negative < 0 && instr_.source.find(" " + std::to_string(negative) + ",") != std::string_view::npos)
      operand.value = negative;
    return operand;
  }

  void print_other(const Operand& operand) {
    if (operand.is_imm() && operand.target_flags == 0 && operand.value == 0) {
      out_ << '0';
    } else {
      append_value(function_, operand, out_);
    }
    if (operand.name != 0 && operand.is_imm() && numbers_.empty() &&
        (instr_.is_from_source || instr_.is(Common::kInlineAsm)))
      out_ << ' ' << function_.text(operand.name);
  }

  void print_flags(uint32_t flags) {
    if (flags == Operand::kImplicit) {
      out_ << "implicit ";
      return;
    }
    for (const Keyword& keyword : kOperandFlagWords) {
      if (flags == 0) break;
      if ((flags & keyword.flags) != keyword.flags) continue;
      flags &= ~keyword.flags;
      out_ << keyword.word << ' ';
    }
  }

  void print_register(size_t index) {
    const Operand& operand = instr_.operands[index];
    append_target_flags(function_, operand, out_);
    print_flags(operand.flags & ~(index < instr_.results ? Operand::kDef : 0) &
                ~(operand.reg.is_physical() ? 0 : Operand::kRenamable));
    const bool is_virtual = operand.reg.is_virtual();
    if (is_virtual && !numbers_.empty()) {
      out_ << '%' << numbers_[operand.reg.index()];
    } else {
      append_register(function_, operand.reg, out_);
    }
    if (operand.subreg != 0) out_ << '.' << subreg_name(function_, operand.subreg);
    if (is_virtual && shows_class(index)) {
      const NameId name = function_.kind(operand.reg).name;
      out_ << ':' << (name == 0 ? "_" : function_.text(name));
    }
    if (operand.tied_to >= 0 && !operand.is_def()) out_ << "(tied-def " << operand.tied_to << ')';
    if (is_virtual && shows_type(index))
      out_ << '(' << function_.text(function_.kind(operand.reg).type.text) << ')';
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
  TextBuilder& out_;
  uint64_t types_shown_ = 0;
  bool has_operand_ = false;
};

}  // namespace

std::string Function::register_name(Reg reg) const {
  TextBuilder out;
  append_register(*this, reg, out);
  return std::string(out.view());
}

std::string_view place_of(const Instr& instr, std::string_view name) {
  const std::string_view text = instr.source;
  for (size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
    if (!is_register_letter(text.data()[at + name.size()])) return text.substr(at, name.size());
  }
  return text;
}

std::string print_operand(const Function& function, const Operand& operand) {
  TextBuilder out;
  return std::string(append_value(function, operand, out).view());
}

std::string print_instr(const Function& function, const Instr& instr) {
  return print_instr_renamed(function, instr, {});
}

void append_instr(const Function& function, const Instr& instr, TextBuilder& out) {
  InstrPrinter(function, instr, {}, out).print();
}

std::string print_instr_renamed(const Function& function, const Instr& instr,
                                std::span<const uint32_t> numbers) {
  TextBuilder out;
  InstrPrinter(function, instr, numbers, out).print();
  return std::string(out.view());
}

}  // namespace remir
