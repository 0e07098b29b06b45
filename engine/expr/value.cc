#include "engine/expr/value.h"

#include <array>
#include <charconv>
#include <cstddef>
#include <string>

#include "engine/expr/float_format.h"
#include "engine/expr/lookup_table.h"

namespace remir {
namespace {

std::string digits(UInt128 number, unsigned base) {
  std::string text;
  for (; number != 0 || text.empty(); number /= base) {
    text.insert(text.begin(), "0123456789abcdef"[static_cast<size_t>(number % base)]);
  }
  return text;
}

std::string float_text(const Value& value) {
  std::array<char, 32> buffer{};
  char* const limit = buffer.data() + buffer.size();
  const double number = to_double(value);
  const auto written = FloatFormat(value.width()).width == 64
                           ? std::to_chars(buffer.data(), limit, number)
                           : std::to_chars(buffer.data(), limit, static_cast<float>(number));
  const std::string text(buffer.data(), written.ptr);
  return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

}  // namespace

std::string to_string(const Value& value) {
  switch (value.kind()) {
    case Value::kUndefined: break;
    case Value::kBool: return value.is_true() ? "true" : "false";
    case Value::kInt: return value.as_signed() < 0 ? "-" + digits(-value.raw(), 10) : digits(value.raw(), 10);
    case Value::kBits: return value.raw() < 4096 ? digits(value.raw(), 10) : "0x" + digits(value.raw(), 16);
    case Value::kFloat: return float_text(value);
    case Value::kWord: return "." + std::string(value.as_word());
    case Value::kTable: return std::string(value.as_table().name);
    case Value::kHandle: return "#" + digits(value.raw(), 10);
  }
  return "unknown";
}

}  // namespace remir
