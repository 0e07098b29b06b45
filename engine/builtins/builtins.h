#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include "engine/expr/value.h"

// All that a rule does to a function. Instructions, values, memory operands, lists and drafts are handles,
// and what does not apply gives an undefined value. builtins.inc declares each, in one of five ways:
//
//   OF_OPCODE  asks the description about `opcode`, that of an instruction or of a name. The row holds the
//   code,
//              which the engine and the prover both run; `first` and `second` are the other arguments.
//   OF_CPU     the same about `cpu`, a Subtarget.
//   DERIVED    the row holds a function of the rule language. Together they are its prelude.
//   BUILTIN    a function of this folder, and the prover's View of it.
//   TWINNED    a function of this folder, with a twin in dsl/prove/symbolic that allows at least what it
//   does.
namespace remir {

class Match;
struct OpcodeInfo;
struct Subtarget;

namespace builtins {

enum class Id : uint8_t {
#define BUILTIN(name, ...) name,
#define TWINNED BUILTIN
#define OF_OPCODE BUILTIN
#define OF_CPU BUILTIN
#define DERIVED BUILTIN
#include "engine/builtins/builtins.inc"
};

using In = const Value&;
inline constexpr Value kAbsent;

template <size_t... kIndex>
auto with_arity(std::index_sequence<kIndex...>)
    -> Value (*)(Match&, std::conditional_t<kIndex >= 0, In, void>...);
// The type of a built-in whose signature, with its closing zero, has this size.
template <size_t kSize>
using FunctionOf = std::remove_pointer_t<decltype(with_arity(std::make_index_sequence<kSize - 2>()))>;

// Generated C++ calls these by name.
#define BUILTIN(name, signature, ...) FunctionOf<sizeof(signature)> name;
#define TWINNED BUILTIN
#define OF_OPCODE(name, ...)                                                         \
  Value name(Match& m, In instr_or_opcode, In first = kAbsent, In second = kAbsent); \
  Value name##_of(const OpcodeInfo& opcode, In first, In second);
#define OF_CPU(name, ...) Value name(Match& m, In first = kAbsent, In second = kAbsent);
#define DERIVED(...)
#include "engine/builtins/builtins.inc"

}  // namespace builtins

using BuiltinId = builtins::Id;

struct Builtin {
  // How the prover sees it.
  enum View : uint8_t {
    kOfOpcode,
    kOfCpu,
    kDerived,  // a call has one argument, the definition written out, and gives that
    kTwinned,
    kFree,           // a truth about the function that says nothing of values
    kFreeOrUnknown,  // such a truth, number or word, if the engine has one
    kDoubtful,       // the same, but values depend on it, so a counterexample may not be real
    kNamedOperand,   // an operand that is just its name
    kFirstArgument,  // it changes no value
    kUnfollowed,
  };

  std::string_view name;
  // A letter for each argument, then the result: b bool, n number, w word, v value, x value or number,
  // i instruction, k operand's key, m memory operand, l list, a any. A capital is an argument that a twin
  // takes though it is still a choice between several.
  std::string_view signature;
  View view;
  std::string_view form;  // a call as rules write it; empty if only the checker and the prelude call it
  Value (*apply)(Match& match, const Value* arguments);
  Value (*of_opcode)(const OpcodeInfo& opcode, const Value& first, const Value& second) = nullptr;
  Value (*of_cpu)(const Subtarget& cpu, const Value& first, const Value& second) = nullptr;
  std::string_view definition;

  // `width`, `mode.denormals`, `.size`. Overloads share one.
  std::string_view spelling() const {
    const std::string_view call = form.substr(form.starts_with("m.") ? 1 : 0);
    return call.substr(0, call.find('('));
  }
};

std::span<const Builtin> all_builtins();
inline const Builtin& builtin_of(BuiltinId id) { return all_builtins()[static_cast<size_t>(id)]; }

}  // namespace remir
