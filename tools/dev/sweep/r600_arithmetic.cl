// Ordinary arithmetic on each type, one function for each operation. `a`, `b` and `c` are its sources.
#define FUNCTION(NAME, R, T, VALUE) \
  void NAME##_of_##T(global R* out, global const T* in) { T a = in[0], b = in[1], c = in[2]; *out = VALUE; }
#define SAME(NAME, T, VALUE) FUNCTION(NAME, T, T, VALUE)
#define CONVERT(R, T, HOW) FUNCTION(R##HOW, R, T, convert_##R##HOW(a))
#define TO_INTEGERS(T, N, HOW) \
  CONVERT(char##N, T, HOW) CONVERT(uchar##N, T, HOW) CONVERT(short##N, T, HOW) CONVERT(ushort##N, T, HOW) \
  CONVERT(int##N, T, HOW) CONVERT(uint##N, T, HOW) CONVERT(long##N, T, HOW) CONVERT(ulong##N, T, HOW)

#define NUMBER(T, N) \
  SAME(sum, T, a + b - c) SAME(product, T, a * b + c) SAME(negation, T, -a) SAME(quotient, T, a / b) \
  SAME(extremes, T, min(a, max(b, c))) SAME(clamp, T, clamp(a, (T)3, (T)100)) SAME(less, T, a < b ? c : a) \
  SAME(not_less, T, a >= b ? c : b) SAME(equal, T, a == b ? c : a) SAME(both, T, a != b && b <= c ? a : c) \
  SAME(bitselect, T, bitselect(a, b, c)) TO_INTEGERS(T, N, ) TO_INTEGERS(T, N, _sat) CONVERT(float##N, T, )

#define INTEGER(T, N) NUMBER(T, N) \
  SAME(remainder, T, a % b) SAME(by_ten, T, a / (T)10 + b % (T)10) SAME(logic, T, (a & ~b) ^ (b | c)) \
  SAME(left, T, a << b) SAME(right, T, a >> b) SAME(by_constants, T, (a << 3) + (b >> 5)) \
  SAME(abs, T, as_##T(abs(a))) SAME(abs_diff, T, as_##T(abs_diff(a, b))) SAME(add_sat, T, add_sat(a, b)) \
  SAME(sub_sat, T, sub_sat(a, b)) SAME(mad_sat, T, mad_sat(a, b, c)) SAME(hadd, T, hadd(a, b)) \
  SAME(rhadd, T, rhadd(a, b)) SAME(mul_hi, T, mul_hi(a, b)) SAME(rotate, T, rotate(a, b)) SAME(clz, T, clz(a)) \
  SAME(ctz, T, ctz(a)) SAME(popcount, T, popcount(a)) SAME(select, T, select(a, b, c)) \
  SAME(truth, T, convert_##T((a > b) + (b == c)))

#define FLOAT(T, N) NUMBER(T, N) \
  SAME(round, T, round(a)) SAME(rint, T, rint(a)) SAME(floor, T, floor(a)) SAME(ceil, T, ceil(a)) \
  SAME(trunc, T, trunc(a)) SAME(fabs, T, fabs(a)) SAME(copysign, T, copysign(a, b)) SAME(mad, T, mad(a, b, c)) \
  SAME(fmin, T, fmin(a, fmax(b, c))) SAME(fdim, T, fdim(a, b)) SAME(mix, T, mix(a, b, c)) SAME(sign, T, sign(a)) \
  SAME(step, T, step(a, b)) SAME(smoothstep, T, smoothstep(a, b, c)) SAME(maxmag, T, maxmag(a, b)) \
  SAME(saturate, T, clamp(a, 0.0f, 1.0f)) SAME(sqrt, T, sqrt(a)) SAME(degrees, T, degrees(a)) \
  FUNCTION(classes, int##N, T, isnan(a) + isinf(b) + isfinite(c)) FUNCTION(isnormal, int##N, T, isnormal(a)) \
  FUNCTION(signbit, int##N, T, signbit(a)) TO_INTEGERS(T, N, _sat_rte) CONVERT(int##N, T, _rtn) CONVERT(int##N, T, _rtp)

#define ALL(N) \
  INTEGER(char##N, N) INTEGER(uchar##N, N) INTEGER(short##N, N) INTEGER(ushort##N, N) INTEGER(int##N, N) \
  INTEGER(uint##N, N) FLOAT(float##N, N) \
  SAME(mul24, int##N, mad24(a, b, c)) SAME(mul24, uint##N, mul24(a, b)) \
  FUNCTION(upsample, ushort##N, uchar##N, upsample(a, b)) FUNCTION(upsample, ulong##N, uint##N, upsample(a, b))

ALL() ALL(2) ALL(4)
INTEGER(long, ) INTEGER(ulong, ) INTEGER(long2, 2) INTEGER(ulong2, 2)

FUNCTION(wide_product, long, int, (long)a * b) FUNCTION(wide_product, ulong, uint, (ulong)a * b + c)
SAME(swapped, uint, __builtin_bswap32(a)) SAME(swapped, ushort, __builtin_bswap16(a))
SAME(swapped, ulong, __builtin_bswap64(a)) SAME(reversed, uint, __builtin_bitreverse32(a))
SAME(funnel, uint, a << 7 | b >> 25) SAME(funnel, ulong, a << 7 | b >> 57) SAME(far, ulong, (a << 40) + (b >> 33))
SAME(order, int, (a > b) - (a < b)) SAME(order, uint, (a > b) - (a < b))
SAME(carry, uint, a + b < a ? c : b) SAME(carry, ulong, a + b < a ? c : b)
SAME(overflow, int, __builtin_add_overflow(a, b, &a) || __builtin_mul_overflow(a, b, &a) ? c : a)
SAME(overflow, uint, __builtin_sub_overflow(a, b, &a) || __builtin_mul_overflow(a, b, &a) ? c : a)
SAME(swizzle, float4, a.wzyx + b.xxzz) SAME(swizzle, uchar4, a.wzyx + b.xxzz) SAME(swizzle, short4, a.wzyx + b.xxzz)
FUNCTION(across, int, uchar4, a.x + a.y * b.z - c.w) FUNCTION(any, int, int4, any(a < b) + all(b == c))
FUNCTION(dot, float, float4, dot(a, b)) SAME(cross, float3, cross(a, b)) SAME(sum, int3, a * b + c)
