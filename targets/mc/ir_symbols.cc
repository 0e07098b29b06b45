#include "targets/mc/ir_symbols.h"

#include <algorithm>
#include <bit>
#include <cctype>
#include <charconv>
#include <utility>

namespace remir::mc {
namespace {

// Takes the pieces of one line of IR off its front.
class Cursor {
 public:
  explicit Cursor(std::string_view text) : text_(text) {}

  std::string_view rest() {
    text_.remove_prefix(std::min(text_.find_first_not_of(" \t"), text_.size()));
    return text_;
  }
  bool take(std::string_view prefix) {
    if (!rest().starts_with(prefix)) return false;
    text_.remove_prefix(prefix.size());
    return true;
  }
  // A bare word or a quoted string.
  std::string_view word() {
    const size_t quote_end = rest().starts_with('"') ? text_.find('"', 1) : std::string_view::npos;
    const size_t end =
        quote_end != std::string_view::npos ? quote_end + 1 : text_.find_first_of(" \t\r,()[]<>=");
    const std::string_view taken = text_.substr(0, end);
    text_.remove_prefix(taken.size());
    return taken;
  }

 private:
  std::string_view text_;
};

template <class Number, class... Base>
std::optional<Number> number_in(std::string_view word, Base... base) {
  Number value{};
  const auto [end, error] = std::from_chars(word.begin(), word.end(), value, base...);
  return error == std::errc() && end == word.end() ? std::optional(value) : std::nullopt;
}

std::string unquoted(std::string_view word) {
  if (word.size() < 2 || word.front() != '"') return std::string(word);
  word = word.substr(1, word.size() - 2);
  std::string text;
  for (size_t at = 0; at < word.size(); ++at) {
    const auto code = word[at] == '\\' ? number_in<uint8_t>(word.substr(at + 1, 2), 16) : std::nullopt;
    text += code ? static_cast<char>(*code) : word[at];
    if (word[at] == '\\') at += code ? 2 : 1;
  }
  return text;
}

void note_keyword(std::string_view word, IrSymbol& symbol) {
  if (word == "internal" || word == "private") symbol.binding = IrSymbol::Binding::kLocal;
  if (word.starts_with("weak") || word.starts_with("linkonce") || word == "extern_weak" || word == "common")
    symbol.binding = IrSymbol::Binding::kWeak;
  if (word == "external" || word == "extern_weak" || word == "available_externally")
    symbol.is_defined = false;
  if (word == "hidden") symbol.visibility = IrSymbol::Visibility::kHidden;
  if (word == "protected") symbol.visibility = IrSymbol::Visibility::kProtected;
}

uint64_t alignment_in(std::string_view tail) {
  const size_t at = tail.rfind(" align ");
  if (at == std::string_view::npos) return 1;
  const uint64_t alignment = number_in<uint32_t>(Cursor(tail.substr(at + 7)).word()).value_or(1);
  return std::has_single_bit(alignment) ? alignment : 1;
}

IrSymbol read_function(std::string_view line, bool is_defined) {
  IrSymbol symbol{.is_function = true, .is_defined = is_defined};
  Cursor cursor(line);
  for (auto word = cursor.word(); !word.empty() && word.front() != '@'; word = cursor.word())
    note_keyword(word, symbol);
  symbol.name = unquoted(Cursor(line.substr(line.find('@') + 1)).word());
  symbol.alignment = alignment_in(line.substr(line.rfind(')') + 1));
  return symbol;
}

IrSymbol read_variable(Cursor cursor) {
  IrSymbol symbol{.name = unquoted(cursor.word()), .is_defined = true};
  cursor.take("=");
  for (auto word = cursor.word(); !word.empty(); word = cursor.word()) {
    if (word == "constant" || word == "global") {
      symbol.is_constant = word == "constant";
      symbol.value = cursor.rest();
      symbol.alignment = alignment_in(symbol.value);
      break;
    }
    note_keyword(word, symbol);
    if (word == "addrspace" && cursor.take("(")) {
      symbol.address_space = number_in<uint32_t>(cursor.word()).value_or(0);
      cursor.take(")");
    }
  }
  return symbol;
}

// Reads `TYPE VALUE` into little-endian bytes.
class DataReader {
 public:
  explicit DataReader(std::string_view text) : cursor_(text) {}

  std::optional<std::string> read() {
    return read_value(0) ? std::optional(std::move(bytes_)) : std::nullopt;
  }

 private:
  static constexpr int kMaxDepth = 16;
  static constexpr uint64_t kMaxBytes = 1U << 28;

  struct Type {
    std::string_view scalar;  // empty for an array or a vector
    uint64_t size = 0;
  };

  std::optional<Type> read_type(int depth) {
    const bool is_vector = cursor_.take("<");
    if (is_vector || cursor_.take("[")) {
      const auto count = number_in<uint32_t>(cursor_.word());
      const auto element =
          count && cursor_.take("x") && depth < kMaxDepth ? read_type(depth + 1) : std::nullopt;
      if (!element || !cursor_.take(is_vector ? ">" : "]") || *count * element->size > kMaxBytes)
        return std::nullopt;
      if (is_vector && element->scalar == "i1") return std::nullopt;
      return Type{.size = is_vector ? std::bit_ceil(*count * element->size) : *count * element->size};
    }
    const std::string_view name = cursor_.word();
    if (name == "i1" || name == "i8") return Type{name, 1};
    if (name == "i16" || name == "half" || name == "bfloat") return Type{name, 2};
    if (name == "i32" || name == "float") return Type{name, 4};
    if (name == "i64" || name == "double") return Type{name, 8};
    return std::nullopt;
  }

  static std::optional<uint64_t> scalar_bits(const Type& type, std::string_view word) {
    if (word == "true" || word == "false") return word == "true" ? 1 : 0;
    if (type.scalar.starts_with('i')) return number_in<int64_t>(word);
    if (type.size == 2)
      return word.starts_with("0x") && word.size() == 7 ? number_in<uint16_t>(word.substr(3), 16)
                                                        : std::nullopt;
    std::optional<double> value = number_in<double>(word);
    if (const auto bits = word.starts_with("0x") ? number_in<uint64_t>(word.substr(2), 16) : std::nullopt)
      value = std::bit_cast<double>(*bits);
    if (!value) return std::nullopt;
    return type.size == 8 ? std::bit_cast<uint64_t>(*value)
                          : std::bit_cast<uint32_t>(static_cast<float>(*value));
  }

  bool read_contents(const Type& type, int depth) {
    if (cursor_.take("zeroinitializer") || cursor_.take("undef") || cursor_.take("poison")) return true;
    if (!type.scalar.empty()) {
      const auto bits = scalar_bits(type, cursor_.word());
      for (uint64_t byte = 0; bits && byte < type.size; ++byte)
        bytes_ += static_cast<char>(*bits >> (8 * byte));
      return bits.has_value();
    }
    if (cursor_.take("c")) {
      bytes_ += unquoted(cursor_.word());
      return true;
    }
    if (!cursor_.take("[") && !cursor_.take("<")) return false;
    do {
      if (!read_value(depth + 1)) return false;
    } while (cursor_.take(","));
    return cursor_.take("]") || cursor_.take(">");
  }

  bool read_value(int depth) {
    const auto type = depth < kMaxDepth ? read_type(0) : std::nullopt;
    if (!type) return false;
    const size_t end = bytes_.size() + type->size;
    if (end > kMaxBytes || !read_contents(*type, depth) || bytes_.size() > end) return false;
    bytes_.resize(end);
    return true;
  }

  Cursor cursor_;
  std::string bytes_;
};

}  // namespace

IrSymbols::IrSymbols(std::string_view ir) {
  while (!ir.empty()) {
    const std::string_view line = ir.substr(0, ir.find('\n'));
    ir.remove_prefix(std::min(line.size() + 1, ir.size()));
    Cursor cursor(line);
    if (cursor.take("@")) {
      symbols_.push_back(read_variable(cursor));
    } else if (const bool defines = cursor.take("define "); defines || cursor.take("declare ")) {
      symbols_.push_back(read_function(cursor.rest(), defines));
    }
  }
  for (size_t index = 0; index < symbols_.size(); ++index) by_name_.emplace(symbols_[index].name, index);
}

const IrSymbol* IrSymbols::find(const std::string& name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : &symbols_[found->second];
}

std::string symbol_name(std::string_view written) {
  if (written.starts_with('@') || written.starts_with('&')) written.remove_prefix(1);
  return unquoted(written);
}

std::optional<std::string> plain_data(const IrSymbol& variable) {
  return variable.is_defined && !variable.is_function ? DataReader(variable.value).read() : std::nullopt;
}

}  // namespace remir::mc
