#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

#include "engine/expr/expr.h"
#include "engine/expr/ops.h"

namespace remir {
namespace {

template <auto function>
Value apply(const Value* arguments) {
  if constexpr (std::is_invocable_v<decltype(function), Value>) {
    return function(arguments[0]);
  } else if constexpr (std::is_invocable_v<decltype(function), Value, Value>) {
    return function(arguments[0], arguments[1]);
  } else {
    return function(arguments[0], arguments[1], arguments[2]);
  }
}

template <auto function>
constexpr Primitive entry(std::string_view name, std::string_view signature) {
  return {.name = name,
          .spelling = name.ends_with('_') ? name.substr(0, name.size() - 1) : name,
          .signature = signature,
          .arity = static_cast<uint8_t>(signature.size() - 1),
          .apply = apply<function>};
}

constexpr std::array kPrimitives = {
    entry<ops::add>("add", "nnn"),
    entry<ops::sub>("sub", "nnn"),
    entry<ops::mul>("mul", "nnn"),
    entry<ops::div>("div", "nnn"),
    entry<ops::rem>("rem", "nnn"),
    entry<ops::shl>("shl", "nnn"),
    entry<ops::shr>("shr", "nnn"),
    entry<ops::bit_and>("bit_and", "nnn"),
    entry<ops::bit_or>("bit_or", "nnn"),
    entry<ops::bit_xor>("bit_xor", "nnn"),
    entry<ops::bit_not>("bit_not", "nn"),
    entry<ops::neg>("neg", "nn"),
    entry<ops::logical_not>("logical_not", "bb"),
    entry<ops::eq>("eq", "aab"),
    entry<ops::ne>("ne", "aab"),
    entry<ops::lt>("lt", "nnb"),
    entry<ops::le>("le", "nnb"),
    entry<ops::gt>("gt", "nnb"),
    entry<ops::ge>("ge", "nnb"),
    entry<ops::signed_>("signed_", "an"),
    entry<ops::unsigned_>("unsigned_", "an"),
    entry<ops::min>("min", "nnn"),
    entry<ops::max>("max", "nnn"),
    entry<ops::abs>("abs", "nn"),
    entry<ops::is_pow2>("is_pow2", "nb"),
    entry<ops::is_mask>("is_mask", "nb"),
    entry<ops::log2>("log2", "nn"),
    entry<ops::popcount>("popcount", "nn"),
    entry<ops::leading_zeros>("leading_zeros", "nn"),
    entry<ops::trailing_zeros>("trailing_zeros", "nn"),
    entry<ops::fits_signed>("fits_signed", "nnb"),
    entry<ops::fits_unsigned>("fits_unsigned", "nnb"),
    entry<ops::width>("width", "nn"),
    entry<ops::bits>("bits", "an"),
    entry<ops::bit>("bit", "nnb"),
    entry<ops::extract>("extract", "nnnn"),
    entry<ops::insert>("insert", "nnan"),
    entry<ops::concat>("concat", "aan"),
    entry<ops::zext>("zext", "ann"),
    entry<ops::sext>("sext", "ann"),
    entry<ops::trunc>("trunc", "ann"),
    entry<ops::ashr>("ashr", "nnn"),
    entry<ops::reverse_bits>("reverse_bits", "nn"),
    entry<ops::float_>("float_", "nn"),
    entry<ops::f16>("f16", "nn"),
    entry<ops::f32>("f32", "nn"),
    entry<ops::f64>("f64", "nn"),
    entry<ops::to_float>("to_float", "nnn"),
    entry<ops::to_float_toward_zero>("to_float_toward_zero", "nnn"),
    entry<ops::to_signed>("to_signed", "nnn"),
    entry<ops::to_unsigned>("to_unsigned", "nnn"),
    entry<ops::fma>("fma", "nnnn"),
    entry<ops::sqrt>("sqrt", "nn"),
    entry<ops::floor>("floor", "nn"),
    entry<ops::ceil>("ceil", "nn"),
    entry<ops::round_even>("round_even", "nn"),
    entry<ops::round_to_zero>("round_to_zero", "nn"),
    entry<ops::ldexp>("ldexp", "nnn"),
    entry<ops::frexp_mantissa>("frexp_mantissa", "nn"),
    entry<ops::frexp_exponent>("frexp_exponent", "nn"),
    entry<ops::flush_denormal>("flush_denormal", "nn"),
    entry<ops::copy_sign>("copy_sign", "nnn"),
    entry<ops::approximate>("approximate", "wnn"),
    entry<ops::is_nan>("is_nan", "nb"),
    entry<ops::is_signaling>("is_signaling", "nb"),
    entry<ops::is_inf>("is_inf", "nb"),
    entry<ops::is_zero>("is_zero", "nb"),
    entry<ops::is_denormal>("is_denormal", "nb"),
    entry<ops::is_normal>("is_normal", "nb"),
    entry<ops::is_negative>("is_negative", "nb"),
};

}  // namespace

std::span<const Primitive> all_primitives() { return kPrimitives; }

const Primitive* find_primitive(std::string_view name) {
  for (const Primitive& primitive : kPrimitives) {
    if (primitive.name == name || primitive.spelling == name) return &primitive;
  }
  return nullptr;
}

}  // namespace remir
