#pragma once

#include "engine/expr/value.h"

// The primitives of docs/expressions.md. Each gives an undefined value if an argument is undefined or
// misused.
namespace remir::ops {

// Operators. An integer takes the type of the bits or float that it meets, and bits that of the float.
Value add(Value a, Value b);
Value sub(Value a, Value b);
Value mul(Value a, Value b);
Value div(Value a, Value b);
Value rem(Value a, Value b);
Value shl(Value a, Value b);
Value shr(Value a, Value b);
Value bit_and(Value a, Value b);
Value bit_or(Value a, Value b);
Value bit_xor(Value a, Value b);
Value bit_not(Value value);
Value neg(Value value);
Value logical_not(Value value);
Value eq(Value a, Value b);
Value ne(Value a, Value b);
Value lt(Value a, Value b);
Value le(Value a, Value b);
Value gt(Value a, Value b);
Value ge(Value a, Value b);

// Numbers.
Value signed_(Value value);
Value unsigned_(Value value);
Value min(Value a, Value b);
Value max(Value a, Value b);
Value abs(Value value);
Value is_pow2(Value value);
Value is_mask(Value value);
Value log2(Value value);
Value popcount(Value value);
Value leading_zeros(Value value);
Value trailing_zeros(Value value);
Value fits_signed(Value value, Value width);
Value fits_unsigned(Value value, Value width);

// Bit patterns. These read a float as its pattern, and a truth value as one bit.
Value width(Value value);
Value bits(Value value);
Value bit(Value value, Value index);
Value extract(Value value, Value low, Value width);
Value insert(Value value, Value low, Value piece);
Value concat(Value high, Value low);
Value zext(Value value, Value width);
Value sext(Value value, Value width);
Value trunc(Value value, Value width);
Value ashr(Value value, Value count);
Value reverse_bits(Value value);

// Conversions. Bits are reinterpreted; integers and floats are rounded to nearest, ties to even.
Value float_(Value value);
Value f16(Value value);
Value f32(Value value);
Value f64(Value value);
Value to_float(Value value, Value width);
Value to_float_toward_zero(Value value, Value width);
Value to_signed(Value value, Value width);
Value to_unsigned(Value value, Value width);

// Floats. These read bits as the float of their width. A NaN that is computed is the positive quiet one.
Value fma(Value a, Value b, Value c);
Value sqrt(Value value);
Value floor(Value value);
Value ceil(Value value);
Value round_even(Value value);
Value round_to_zero(Value value);
Value ldexp(Value value, Value exponent);
Value frexp_mantissa(Value value);
Value frexp_exponent(Value value);
Value flush_denormal(Value value);
Value copy_sign(Value magnitude, Value sign);
Value approximate(Value function, Value value);
Value is_nan(Value value);
Value is_signaling(Value value);
Value is_inf(Value value);
Value is_zero(Value value);
Value is_denormal(Value value);
Value is_normal(Value value);
Value is_negative(Value value);

}  // namespace remir::ops
