#include "targets/mc/ir_data.h"

#include <fmt/core.h>
#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/APInt.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/MathExtras.h>

#include <bit>
#include <charconv>
#include <optional>
#include <utility>

#include "engine/base/text.h"

namespace remir::mc {
namespace {

bool is_blank_constant(std::string_view word) {
  return word == "zeroinitializer" || word == "null" || word == "undef" || word == "poison";
}

// Region, local and private memory, where 0 is an address like any other.
bool has_null_of_ones(uint64_t address_space) {
  return address_space == 2 || address_space == 3 || address_space == 5;
}

std::optional<llvm::APInt> integer_bits(std::string_view word, uint64_t width) {
  if (word == "true" || word == "false") return llvm::APInt(width, word == "true" ? 1 : 0);
  const bool is_negative = word.starts_with('-');
  llvm::APInt magnitude;
  if (llvm::StringRef(word.substr(is_negative ? 1 : 0)).getAsInteger(10, magnitude)) return std::nullopt;
  return is_negative ? -magnitude.zextOrTrunc(width) : magnitude.zextOrTrunc(width);
}

// IR writes a double, in decimal or by its bits, or after 0xH and 0xR the 16 bits themselves.
std::optional<llvm::APInt> float_bits(std::string_view word, const IrType& type) {
  if (word.starts_with("0xH") || word.starts_with("0xR")) {
    const auto bits = type.bits == 16 ? parse_number<uint16_t>(word.substr(3), 16) : std::nullopt;
    return bits ? std::optional(llvm::APInt(16, *bits)) : std::nullopt;
  }
  std::optional<uint64_t> bits =
      word.starts_with("0x") ? parse_number<uint64_t>(word.substr(2), 16) : std::nullopt;
  if (double number = 0; !word.empty() && std::from_chars(word.begin(), word.end(), number).ptr == word.end())
    bits = std::bit_cast<uint64_t>(number);
  if (!bits) return std::nullopt;
  llvm::APFloat value(llvm::APFloat::IEEEdouble(), llvm::APInt(64, *bits));
  if (type.kind == IrType::kDouble) return value.bitcastToAPInt();
  const llvm::fltSemantics& format = type.kind == IrType::kFloat  ? llvm::APFloat::IEEEsingle()
                                     : type.kind == IrType::kHalf ? llvm::APFloat::IEEEhalf()
                                                                  : llvm::APFloat::BFloat();
  const bool is_signaling = value.isSignaling();
  bool is_inexact = false;
  value.convert(format, llvm::APFloat::rmNearestTiesToEven, &is_inexact);
  llvm::APInt narrow = value.bitcastToAPInt();
  // Converting has made it quiet.
  if (is_signaling) narrow.clearBit(llvm::APFloat::semanticsPrecision(format) - 2);
  return narrow;
}

class ConstantReader {
 public:
  ConstantReader(std::string_view text, IrTypes& types) : cursor_(text), types_(types) {}

  IrData read_variable(bool has_initializer) {
    data_.type = &types_.read(cursor_);
    if (has_initializer) read_value(*data_.type, 0, 0);
    for (IrCursor tail(cursor_.rest_of_line()); tail.take(",");) {
      const std::string_view key = tail.word();
      const bool has_brackets = tail.take("(");
      const std::string_view value = tail.word();
      if (has_brackets) tail.take(")");
      if (key == "section") data_.section = unquoted(value);
      if (key != "align") continue;
      data_.given_alignment = parse_number<uint64_t>(value).value_or(0);
      if (!std::has_single_bit(data_.given_alignment)) types_.fail(value, "expected a power of two");
    }
    return std::move(data_);
  }

  IrAlias read_alias() {
    IrAlias alias;
    if (!cursor_.take("void")) types_.read(cursor_);
    if (cursor_.take("(")) {
      alias.is_function = true;
      while (!cursor_.take(")")) {
        if (!cursor_.take(",") && !cursor_.take("...")) types_.read(cursor_);
      }
    }
    types_.expect(cursor_, ",");
    // An expression stands without its type here.
    if (IrCursor(cursor_).word() == "ptr") types_.read(cursor_);
    alias.address = read_address(0);
    return alias;
  }

 private:
  // `start` counts bits.
  void put(const llvm::APInt& value, uint64_t start) {
    if (value.isZero()) return;
    const uint64_t shift = start % 8;
    const uint64_t count = (shift + value.getActiveBits() + 7) / 8;
    const llvm::APInt shifted = value.zextOrTrunc(8 * count) << shift;
    char* bytes = room_for(start / 8, count);
    for (uint64_t index = 0; index < count; ++index)
      bytes[index] = static_cast<char>(bytes[index] | shifted.extractBitsAsZExtValue(8, 8 * index));
  }

  char* room_for(uint64_t start, uint64_t count) {
    if (start + count > kMostDataBytes)
      types_.fail(cursor_.rest(), fmt::format("it has more than {} bytes", kMostDataBytes));
    if (data_.bytes.size() < start + count) data_.bytes.resize(start + count);
    return &data_.bytes[start];
  }

  void read_value(const IrType& type, uint64_t start, int depth) {
    types_.check_depth(cursor_, depth);
    IrCursor after = cursor_;
    const std::string_view word = after.word();
    if (is_blank_constant(word)) {
      cursor_ = after;
    } else if (!type.is_scalar()) {
      read_aggregate(type, start, depth);
    } else if (const auto bits = type.kind == IrType::kPointer   ? std::nullopt
                                 : type.kind == IrType::kInteger ? integer_bits(word, type.bits)
                                                                 : float_bits(word, type)) {
      cursor_ = after;
      put(*bits, start);
    } else {
      put_address(type, start, depth);
    }
  }

  void put_address(const IrType& type, uint64_t start, int depth) {
    const std::string_view where = cursor_.rest();
    IrAddress address = read_address(depth + 1);
    if (address.plus.empty() && address.minus.empty())
      return put(llvm::APInt(64, address.offset).sextOrTrunc(type.bits), start);
    if (start % 8 != 0 || (type.bits != 32 && type.bits != 64))
      types_.fail(where, fmt::format("no relocation gives an address in {} bits", type.bits));
    room_for(start / 8, type.bits / 8);
    data_.pointers.push_back({start / 8, type.bits / 8, std::move(address)});
  }

  void read_member(const IrType& type, uint64_t index, uint64_t start, int depth) {
    const std::string_view where = cursor_.rest();
    const IrType& written = types_.read(cursor_, depth);
    if (written.kind != type.member(index).kind || written.bits != type.member(index).bits)
      types_.fail(where, "this member is of another type than the whole gives it");
    read_value(written, start + type.start_of(index), depth + 1);
  }

  void read_aggregate(const IrType& type, uint64_t start, int depth) {
    const std::string_view where = cursor_.rest();
    if (where.starts_with("c\"")) {
      cursor_.take("c");
      const std::string text = unquoted(cursor_.word());
      if (text.size() != type.size) types_.fail(where, "this string is of another length than its type");
      if (text.find_first_not_of('\0') != std::string::npos)
        text.copy(room_for(start / 8, text.size()), text.size());
      return;
    }
    if (type.kind == IrType::kVector && type.size <= kMostDataBytes && cursor_.take("splat")) {
      types_.expect(cursor_, "(");
      const IrCursor element = cursor_;
      for (uint64_t index = 0; index < type.count; ++index) {
        cursor_ = element;
        read_member(type, index, start, depth);
      }
      return types_.expect(cursor_, ")");
    }
    const std::string_view brackets = type.kind == IrType::kArray    ? "[]"
                                      : type.kind == IrType::kVector ? "<>"
                                      : where.starts_with('<')       ? "<{}>"
                                                                     : "{}";
    types_.expect(cursor_, brackets.substr(0, brackets.size() / 2));
    for (uint64_t index = 0; index < type.count; ++index) {
      if (index != 0) types_.expect(cursor_, ",");
      read_member(type, index, start, depth);
    }
    types_.expect(cursor_, brackets.substr(brackets.size() / 2));
  }

  // A number comes back sign-extended from its type.
  std::pair<const IrType*, IrAddress> read_typed_address(int depth) {
    const IrType& type = types_.read(cursor_, depth);
    if (!type.is_scalar()) types_.fail(cursor_.rest(), "an expression of vectors is not supported");
    IrAddress address = read_address(depth + 1);
    if (type.bits < 64) address.offset = llvm::SignExtend64(address.offset, type.bits);
    return {&type, std::move(address)};
  }

  IrAddress read_address(int depth) {
    types_.check_depth(cursor_, depth);
    if (cursor_.take("@")) {
      std::string name = global_name(cursor_.word());
      const IrSymbol* global = types_.symbols().find(name);
      if (global != nullptr && global->fixed_address) return {.offset = *global->fixed_address};
      return {.plus = std::move(name)};
    }
    const std::string_view word = cursor_.word();
    if (is_blank_constant(word)) return {};
    if (const auto number = integer_bits(word, 64)) return {.offset = number->getSExtValue()};
    if (word == "dso_local_equivalent" || word == "no_cfi") return read_address(depth + 1);
    const bool is_cast = word.ends_with("cast") || word == "ptrtoint" || word == "ptrtoaddr" ||
                         word == "inttoptr" || word == "trunc";
    if (!is_cast && word != "getelementptr" && word != "add" && word != "sub")
      types_.fail(word, fmt::format("'{}' is not supported in an initializer", word));
    for (std::string_view flag = cursor_.word(); !flag.empty(); flag = cursor_.word()) {
      while (flag == "inrange" && !cursor_.take(")") && !cursor_.rest().empty())
        cursor_.take(cursor_.rest().substr(0, 1));
    }
    types_.expect(cursor_, "(");
    IrAddress address = is_cast                   ? read_cast(word, depth)
                        : word == "getelementptr" ? read_element_address(depth)
                                                  : read_sum(word, depth);
    types_.expect(cursor_, ")");
    return address;
  }

  IrAddress read_cast(std::string_view cast, int depth) {
    auto [from, address] = read_typed_address(depth);
    types_.expect(cursor_, "to");
    const IrType& to = types_.read(cursor_, depth);
    const bool is_number = address.plus.empty() && address.minus.empty();
    if (cast == "addrspacecast") {
      if (is_number && address.offset == 0 && !has_null_of_ones(from->address_space))
        return {.offset = has_null_of_ones(to.address_space) ? -1 : 0};
      if (has_null_of_ones(from->address_space) || has_null_of_ones(to.address_space) ||
          from->bits != to.bits)
        types_.fail(cast, "only running code can cast between these address spaces");
    }
    if (to.bits > from->bits && from->bits < 64 && is_number)
      address.offset &= static_cast<int64_t>(llvm::maskTrailingOnes<uint64_t>(from->bits));
    if (to.bits > 64) types_.fail(cast, "a cast to more than 64 bits is not supported");
    return address;
  }

  IrAddress read_element_address(int depth) {
    const IrType* type = &types_.read(cursor_, depth);
    types_.expect(cursor_, ",");
    IrAddress address = read_typed_address(depth).second;
    uint64_t offset = address.offset;
    for (bool is_first = true; cursor_.take(","); is_first = false) {
      const std::string_view where = cursor_.rest();
      const IrAddress index = read_typed_address(depth).second;
      const uint64_t number = index.offset;
      const bool is_of_struct = !is_first && type->kind == IrType::kStruct;
      if (!index.plus.empty() || !index.minus.empty() || (!is_first && type->is_scalar()) ||
          (is_of_struct && number >= type->count))
        types_.fail(where, "this index selects nothing");
      const IrType& selected = is_first ? *type : type->member(number);
      offset += is_of_struct ? type->member_starts[number] : number * selected.size;
      type = &selected;
    }
    address.offset = static_cast<int64_t>(offset);
    return address;
  }

  IrAddress read_sum(std::string_view operation, int depth) {
    const IrAddress first = read_typed_address(depth).second;
    types_.expect(cursor_, ",");
    IrAddress second = read_typed_address(depth).second;
    const uint64_t addend = second.offset;
    if (operation == "sub") std::swap(second.plus, second.minus);
    if ((!first.plus.empty() && !second.plus.empty()) || (!first.minus.empty() && !second.minus.empty()))
      types_.fail(operation, "no relocation gives the sum of two addresses");
    return {first.plus + second.plus, first.minus + second.minus,
            static_cast<int64_t>(first.offset + (operation == "sub" ? -addend : addend))};
  }

  IrCursor cursor_;
  IrTypes& types_;
  IrData data_;
};

}  // namespace

IrData read_variable_data(const IrSymbol& variable, IrTypes& types) {
  return ConstantReader(variable.value, types).read_variable(variable.is_defined);
}

IrAlias read_alias(const IrSymbol& alias, IrTypes& types) {
  return ConstantReader(alias.value, types).read_alias();
}

}  // namespace remir::mc
