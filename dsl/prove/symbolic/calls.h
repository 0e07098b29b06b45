#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "dsl/prove/symbolic/scene.h"
#include "engine/builtins/builtins.h"
#include "engine/match/layouts.h"

// The built-ins on a scene. Each allows at least what the engine's does.
namespace remir::prove {

// The flags that widen what an instruction may give.
inline constexpr std::array<std::string_view, 13> kValueFlags = {
    "nnan", "ninf", "nsz",   "arcp", "contract", "afn",     "reassoc",
    "nuw",  "nsw",  "exact", "nneg", "disjoint", "samesign"};
// The word of `sub(i)`, whose size is that of the operand before it.
inline constexpr std::string_view kNextPiece = "piece";

// Stands for every word that the rule does not spell out.
inline constexpr std::string_view kOtherWord = "(another word)";

using Arguments = std::span<const Term>;

namespace twin {

// By its signature, a twin also gets the value, the instruction or the operand that its first arguments stand
// for. If there is none it is not called, and the result is undefined.
template <char kFirst, char kSecond>
using FunctionOf =
    std::conditional_t<kSecond == 'k', Term(Scene&, Line&, int, Arguments),
                       std::conditional_t<kFirst == 'i' && kSecond != 0, Term(Scene&, Line&, Arguments),
                                          std::conditional_t<kFirst == 'v', Term(Scene&, Held, Arguments),
                                                             Term(Scene&, Arguments)>>>;

#define TWINNED(name, signature, ...) FunctionOf<(signature)[0], (signature)[1]> name;
#define BUILTIN(...)
#define OF_OPCODE(...)
#define OF_CPU(...)
#define DERIVED(...)
#include "engine/builtins/builtins.inc"

}  // namespace twin

// As its View says. Throws Undecided for one that the prover does not follow.
Term call_builtin(Scene& scene, BuiltinId id, std::span<Term> arguments);

// Runs the rule's match and emit on the scene's path. False, or PathEnds, if it does not fire there. Throws
// Undecided.
bool run_rule(Scene& scene);

// These throw Undecided if the term is not constant.
std::string_view word_of(Term term);
int count_of(Term term);

// A name for the unknown answer to a call.
std::string question(Scene& scene, std::string_view call, Arguments arguments);
// The engine may have no answer.
Term perhaps(Scene& scene, const std::string& name, Term answer);
Term some_word(Scene& scene, const std::string& name);
// What values depend on, though the prover does not know how.
Term doubtful_number(Scene& scene, std::string_view call, Arguments arguments);

}  // namespace remir::prove
