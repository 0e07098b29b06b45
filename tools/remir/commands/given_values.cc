#include "tools/remir/commands/given_values.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <utility>

#include "engine/base/diagnostic.h"
#include "engine/emulate/locations.h"
#include "engine/expr/ops.h"
#include "targets/mc/ir_symbols.h"

namespace remir {
namespace {

struct Assignment {
  std::string_view place;
  std::vector<std::string_view> values;
};

Assignment split(std::string_view text) {
  const size_t equals = text.find('=');
  if (equals == std::string_view::npos) throw InputError(fmt::format("expected PLACE=VALUE, not '{}'", text));
  Assignment assignment{text.substr(0, equals)};
  for (size_t at = equals; at != std::string_view::npos;) {
    const size_t end = text.find(',', at + 1);
    assignment.values.push_back(text.substr(at + 1, end - at - 1));
    at = end;
  }
  return assignment;
}

// Its cells, and its width.
std::pair<std::vector<CellKey>, unsigned> find_register(std::string_view name, const Function& function) {
  const Description& description = function.description();
  if (const auto reg = description.find_register(name.substr(name.starts_with('$') ? 1 : 0))) {
    return {cell_keys(description, *reg), std::max<unsigned>(description.registers[*reg].bits, 32)};
  }
  for (uint32_t index = 0; index < function.register_count(); ++index) {
    const Reg reg = Reg::of_virtual(index);
    if (function.register_name(reg) != name || function.def_count(reg) != 0) continue;
    const unsigned bits = function.bits(Operand::use(reg));
    std::vector<CellKey> keys;
    for (unsigned i = 0; 32 * i < bits; ++i) keys.push_back(cell_key(name, i));
    return {keys, bits};
  }
  throw InputError(
      fmt::format("'{}' is neither a physical register nor a virtual one that {} leaves undefined", name,
                  function.name()));
}

}  // namespace

uint64_t parse_value(std::string_view text, unsigned bits) {
  const bool is_negative = text.starts_with('-');
  const bool is_hex = text.substr(is_negative ? 1 : 0).starts_with("0x");
  const char* const end = text.data() + text.size();
  uint64_t whole = 0;
  const auto read =
      std::from_chars(text.data() + (is_negative ? 1 : 0) + (is_hex ? 2 : 0), end, whole, is_hex ? 16 : 10);
  if (read.ptr == end) {
    const UInt128 limit = UInt128{1} << std::min(bits, 64U);
    if (read.ec == std::errc() && (is_negative ? whole <= limit / 2 : whole < limit))
      return is_negative ? -whole : whole;
  } else {
    const bool is_half = text.ends_with('h');
    double real = 0;
    const std::string_view digits = text.substr(0, text.size() - (is_half ? 1 : 0));
    const auto read_real = std::from_chars(digits.data(), digits.data() + digits.size(), real);
    const Value value = ops::to_float(Value::float_literal(real), Value::integer(is_half ? 16 : bits));
    if (read_real.ptr == end - (is_half ? 1 : 0) && read_real.ec == std::errc() && value.is_defined())
      return value.low();
  }
  throw InputError(fmt::format("'{}' is not a value of {} bits, such as 12, -1, 0xff, 1.5 or the half 1.5h",
                               text, std::min(bits, 64U)));
}

void add_register_values(std::string_view assignment, const Function& function,
                         std::map<CellKey, std::vector<uint32_t>>& registers) {
  const auto [name, values] = split(assignment);
  const auto [keys, bits] = find_register(name, function);
  for (size_t i = 0; i < keys.size(); ++i) {
    std::vector<uint32_t>& words = registers[keys[i]];
    words.clear();
    for (const std::string_view value : values)
      words.push_back(i < 2 ? parse_value(value, bits) >> (32 * i) : 0);
  }
}

void add_memory_values(std::string_view assignment, Input& input) {
  const auto [place, values] = split(assignment);
  const size_t colon = place.find(':');
  const std::string space(colon == std::string_view::npos ? "global" : place.substr(0, colon));
  uint64_t address = parse_value(place.substr(colon + 1), 48);
  if (address % 4 != 0) throw InputError(fmt::format("the address {:#x} is not a multiple of 4", address));
  for (const std::string_view value : values) {
    input.memory[{space, address}] = parse_value(value, 32);
    address += 4;
  }
}

void add_variables(std::string_view ir, const Subtarget& subtarget, Input& input) {
  const mc::IrSymbols symbols(ir);
  for (const mc::IrSymbol& symbol : symbols.in_order()) {
    const auto data = symbol.is_function ? std::nullopt : mc::plain_data(symbol);
    if (!data) continue;
    for (size_t offset = 0; offset < data->size(); offset += 4) {
      uint32_t& word = input.memory[{"global", symbol_address(subtarget, "@" + symbol.name) + offset}];
      std::memcpy(&word, data->data() + offset, std::min<size_t>(4, data->size() - offset));
    }
  }
}

}  // namespace remir
