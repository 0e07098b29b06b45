// The table of the built-ins, and those that only ask the description.
#include "engine/builtins/builtins.h"

#include <algorithm>
#include <array>
#include <utility>

#include "engine/match/match.h"
#include "engine/match/opcode_glob.h"

namespace remir {
namespace builtins {
namespace {

// What the code in a row may give.
Value answer(const Value& value) { return value; }
Value answer(bool truth) { return Value::boolean(truth); }
Value answer(const Attribute* attribute) {
  if (attribute == nullptr) return {};
  return attribute->word.empty() ? Value::integer(attribute->number) : Value::word(attribute->word);
}

Value owned_index(const OpcodeInfo& opcode, In owner, In part_of_name) {
  for (const OperandInfo& operand : opcode.operands) {
    if (operand.owner == owner.as_signed() &&
        operand.name.view().find(part_of_name.as_word()) != std::string_view::npos)
      return Value::integer(&operand - opcode.operands.begin());
  }
  return {};
}

Value operand_name_at(const OpcodeInfo& opcode, In index) {
  if (index.kind() != Value::kInt) return {};
  return index.raw() < opcode.operands.size() ? Value::word(opcode.operands[index.low()].name)
                                              : Value::word("");
}

bool cpu_has_opcode(const Subtarget& cpu, In name) {
  const OpcodeInfo* opcode = cpu.description().find_opcode(name.as_name());
  return opcode != nullptr && cpu.has_opcode(*opcode);
}

Value member_name(const Subtarget& cpu, In reg_class, In index) {
  const Description& description = cpu.description();
  const ClassId found = description.find_class(reg_class.as_name(), cpu.mode);
  const bool is_number = index.kind() == Value::kInt || index.kind() == Value::kBits;
  if (found == kNoClass || !is_number || index.raw() >= description.classes[found].members.size()) return {};
  return Value::word(description.registers[description.classes[found].members[index.low()]].name);
}

const OpcodeInfo* opcode_of(Match& m, In instr_or_name) {
  const Instr* instr = m.instr(instr_or_name);
  return instr != nullptr ? instr->info : m.rewriter.description.find_opcode(instr_or_name.as_name());
}

template <auto kFunction, size_t kArity>
Value applied(Match& m, const Value* arguments) {
  return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    return kFunction(m, arguments[kIndex]...);
  }(std::make_index_sequence<kArity>());
}

// For a function whose last parameters may be absent.
template <auto kFunction, size_t kParameters, size_t kArity>
Value applied_to_fewer(Match& m, const Value* arguments) {
  std::array<Value, kParameters> all;
  std::copy_n(arguments, kArity, all.begin());
  return applied<kFunction, kParameters>(m, all.data());
}

Value first_argument(Match& /*m*/, const Value* arguments) { return arguments[0]; }

}  // namespace

#define BUILTIN(...)
#define TWINNED(...)
#define DERIVED(...)
#define OF_OPCODE(name, signature, form, text, code)                                                 \
  Value name##_of(const OpcodeInfo& opcode, [[maybe_unused]] In first, [[maybe_unused]] In second) { \
    return answer(code);                                                                             \
  }                                                                                                  \
  Value name(Match& m, In instr_or_opcode, In first, In second) {                                    \
    const OpcodeInfo* opcode = opcode_of(m, instr_or_opcode);                                        \
    return opcode == nullptr ? Value() : name##_of(*opcode, first, second);                          \
  }
#define OF_CPU(name, signature, form, text, code)                                                       \
  static Value name##_of(const Subtarget& cpu, [[maybe_unused]] In first, [[maybe_unused]] In second) { \
    return answer(code);                                                                                \
  }                                                                                                     \
  Value name(Match& m, In first, In second) { return name##_of(m.function.subtarget(), first, second); }
#include "engine/builtins/builtins.inc"

constexpr Builtin kBuiltins[] = {
#define BUILTIN(name, signature, view, form, text) \
  {#name, signature, Builtin::view, form, applied<name, sizeof(signature) - 2>},
#define TWINNED(name, signature, form, text) BUILTIN(name, signature, kTwinned, form, text)
#define OF_OPCODE(name, signature, form, text, code) \
  {#name, signature, Builtin::kOfOpcode, form, applied_to_fewer<name, 3, sizeof(signature) - 2>, name##_of},
#define OF_CPU(name, signature, form, text, code)                                               \
  {#name,   signature, Builtin::kOfCpu, form, applied_to_fewer<name, 2, sizeof(signature) - 2>, \
   nullptr, name##_of},
#define DERIVED(name, signature, form, text, code) \
  {#name, signature, Builtin::kDerived, form, first_argument, nullptr, nullptr, "fn " #name code "\n"},
#include "engine/builtins/builtins.inc"
};

}  // namespace builtins

std::span<const Builtin> all_builtins() { return builtins::kBuiltins; }

}  // namespace remir
