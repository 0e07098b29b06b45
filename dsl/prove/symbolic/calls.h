#pragma once

#include <array>
#include <functional>
#include <map>
#include <span>
#include <string_view>

#include "dsl/prove/symbolic/scene.h"

// The functions of engine/builtins/builtins.h, on a scene. Each allows at least what the engine's does.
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
using Call = std::function<Term(Scene&, Arguments)>;
using Calls = std::map<std::string_view, Call>;

void add_pattern_calls(Calls& calls);
void add_value_calls(Calls& calls);
void add_query_calls(Calls& calls);
void add_emit_calls(Calls& calls);

bool is_followed(std::string_view builtin);

// Runs the rule's match and emit on the scene's path. False, or PathEnds, if it does not fire there. Throws
// Undecided.
bool run_rule(Scene& scene);

// These throw Undecided if the term is not constant.
std::string_view word_of(Term term);
int count_of(Term term);

// `answer` for the value behind the first argument; undefined if there is none.
Call on_value(std::function<Term(Scene&, Held, Arguments)> answer);
Call on_line(std::function<Term(Scene&, Line&, Arguments)> answer);

// The bits of `const k`; undefined on a path where it is no constant.
Term constant_of(Scene& scene, Term value);
// `f32`, `v2i16`.
std::string type_name(ValueType type);
const SubRegInfo* subreg_named(const Scene& scene, std::string_view name);
// The bits of an operand's number under a modifier's mask; a flag that is set has them all.
Term modifier_bits(Scene& scene, Line& line, ModifierBits bits);
// That nothing besides neg and abs changes how the source is read.
Term has_only_signs(Scene& scene, Line& line, int source);

}  // namespace remir::prove
