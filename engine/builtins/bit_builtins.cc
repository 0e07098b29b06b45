// The built-ins about a value's bits.
#include "engine/builtins/bit_finder.h"
#include "engine/builtins/builtins.h"
#include "engine/expr/coercion.h"
#include "engine/expr/ops.h"
#include "engine/match/match.h"

namespace remir::builtins {
namespace {

template <class Answer>
Value of_bits(Match& m, In value, Answer answer) {
  const Bound* bound = m.bound(value);
  const unsigned width = bound == nullptr ? 0 : read_width(m.function, bound->operand, bound->type);
  if (width == 0 || width > kWidestKnown || bound->neg || bound->abs) return {};
  m.rewriter.has_looked_far = true;
  // A result is asked about as the instruction after it would read it.
  const Instr* reader = bound->reader != nullptr   ? bound->reader
                        : bound->writer != nullptr ? bound->writer->next
                                                   : m.root;
  return answer(reader == nullptr ? KnownBits::any(width)
                                  : BitFinder(m.rewriter).find(*reader, bound->operand, 0, width));
}

}  // namespace

Value known_zeros(Match& m, In value) {
  return of_bits(m, value, [](const KnownBits& bits) { return Value::bits(bits.width, bits.zeros); });
}

Value known_ones(Match& m, In value) {
  return of_bits(m, value, [](const KnownBits& bits) { return Value::bits(bits.width, bits.ones); });
}

Value known_sign_bits(Match& m, In value) {
  return of_bits(m, value, [](const KnownBits& bits) { return Value::integer(bits.signs); });
}

Value is_inline(Match& m, In value) {
  const Bound* bound = m.bound(value);
  const Value number = constant(m, value);
  if (!is_number(number.kind()) || number.width() > kWidestKnown)
    return bound != nullptr ? Value::boolean(false) : Value();
  const bool is_float = number.kind() == Value::kFloat;
  ValueType type{is_float ? ValueType::kFloat : ValueType::kInt, 1,
                 static_cast<uint16_t>(number.width() > 1 ? number.width() : 32)};
  if (bound != nullptr && bound->type.bits() != 0) type = bound->type;
  const Value pattern = is_float ? float_pattern(number, type.kind, type.bits()) : number;
  const Int128 written = ops::signed_(pattern).as_signed();
  if (written != static_cast<int64_t>(written)) return Value::boolean(false);
  const std::optional<bool> is_it =
      m.rewriter.hooks.is_inline(m.function.subtarget(), static_cast<int64_t>(written), type);
  return is_it ? Value::boolean(*is_it) : Value();
}

}  // namespace remir::builtins
