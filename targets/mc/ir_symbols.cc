#include "targets/mc/ir_symbols.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "engine/base/diagnostic.h"
#include "engine/base/text.h"
#include "targets/mc/ir_cursor.h"
#include "targets/mc/ir_data.h"

namespace remir::mc {
namespace {

void note_keyword(std::string_view word, IrSymbol& symbol) {
  using Binding = IrSymbol::Binding;
  if (word == "internal") symbol.binding = Binding::kLocal;
  if (word == "private") symbol.binding = Binding::kPrivate;
  if (word == "appending") symbol.binding = Binding::kAppending;
  if (word == "common") symbol.binding = Binding::kCommon;
  if (word.starts_with("weak") || word.starts_with("linkonce") || word == "extern_weak")
    symbol.binding = Binding::kWeak;
  if (word == "external" || word == "extern_weak" || word == "available_externally")
    symbol.is_defined = false;
  if (word == "hidden") symbol.visibility = IrSymbol::Visibility::kHidden;
  if (word == "protected") symbol.visibility = IrSymbol::Visibility::kProtected;
}

uint64_t alignment_in(std::string_view tail) {
  const size_t at = tail.rfind(" align ");
  if (at == std::string_view::npos) return 1;
  const uint64_t alignment = parse_number<uint32_t>(IrCursor(tail.substr(at + 7)).word()).value_or(1);
  return std::has_single_bit(alignment) ? alignment : 1;
}

IrSymbol read_function(std::string_view line, bool is_defined) {
  IrSymbol symbol{.is_function = true, .is_defined = is_defined};
  IrCursor cursor(line);
  for (auto word = cursor.word(); !word.empty() && word.front() != '@'; word = cursor.word())
    note_keyword(word, symbol);
  symbol.key = global_name(IrCursor(line.substr(line.find('@') + 1)).word());
  symbol.alignment = alignment_in(line.substr(line.rfind(')') + 1));
  return symbol;
}

IrSymbol read_variable(std::string_view name, IrCursor cursor) {
  using Kind = IrSymbol::Kind;
  IrSymbol symbol{.key = global_name(name), .is_defined = true};
  for (auto word = cursor.word(); !word.empty(); word = cursor.word()) {
    if (word == "constant" || word == "global" || word == "alias" || word == "ifunc") {
      symbol.kind = word == "alias"   ? Kind::kAlias
                    : word == "ifunc" ? Kind::kIndirectFunction
                                      : Kind::kVariable;
      symbol.is_constant = word == "constant";
      break;
    }
    note_keyword(word, symbol);
    if (!cursor.take("(")) continue;
    const std::string_view argument = cursor.word();
    if (word == "addrspace") symbol.address_space = parse_number<uint32_t>(argument).value_or(0);
    cursor.take(")");
  }
  symbol.value = cursor.rest();
  return symbol;
}

using Metadata = std::unordered_map<std::string_view, std::string_view>;

// `!absolute_symbol !3`, with `!3 = !{i32 8, i32 9}`: a range of one address.
std::optional<int64_t> fixed_address_of(const IrSymbol& variable, const Metadata& metadata) {
  constexpr std::string_view kKey = "!absolute_symbol";
  const std::string_view line = IrCursor(variable.value).rest_of_line();
  const size_t at = line.rfind(kKey);
  if (at == std::string_view::npos) return std::nullopt;
  const auto node = metadata.find(IrCursor(line.substr(at + kKey.size())).word());
  if (node == metadata.end()) return std::nullopt;
  IrCursor range(node->second);
  const auto bound = [&](std::string_view before) {
    return range.take(before) && !range.word().empty() ? parse_number<uint32_t>(range.word()) : std::nullopt;
  };
  const std::optional<int64_t> first = bound("!{");
  return first && bound(",") == *first + 1 ? first : std::nullopt;
}

}  // namespace

IrSymbols::IrSymbols(std::string_view ir) {
  const char* end = ir.end();
  Metadata metadata;
  while (!ir.empty()) {
    const std::string_view line = trim(take_until(ir, '\n'));
    if (line.starts_with('@') || line.starts_with('%')) {
      // A type or an initializer that is written by hand may go on over several lines.
      IrCursor cursor({line.begin() + 1, end});
      const std::string_view name = cursor.word();
      if (!cursor.take("=")) continue;
      if (line.starts_with('@')) {
        symbols_.push_back(read_variable(name, cursor));
      } else if (cursor.word() == "type") {
        types_.emplace(global_name(name), cursor.rest());
      }
    } else if (line.starts_with('!')) {
      std::string_view value = line;
      const std::string_view number = trim(take_until(value, '='));
      if (trim(value).starts_with("!{i")) metadata.emplace(number, value);
    } else if (line.starts_with("target triple")) {
      has_r600_triple_ = line.find("\"r600") != std::string_view::npos;
    } else if (IrCursor cursor(line); cursor.take("define ") || cursor.take("declare ")) {
      symbols_.push_back(read_function(cursor.rest(), line.starts_with("define")));
    }
  }
  for (IrSymbol& symbol : symbols_) {
    symbol.table = this;
    symbol.fixed_address = fixed_address_of(symbol, metadata);
    symbol.name = symbol.key.substr(is_unnamed(symbol.key) ? 1 : 0);
    by_name_.emplace(symbol.key, &symbol - symbols_.data());
  }
}

const IrSymbol* IrSymbols::find(const std::string& key) const {
  const auto found = by_name_.find(key);
  return found == by_name_.end() ? nullptr : &symbols_[found->second];
}

std::string_view IrSymbols::type_named(const std::string& name) const {
  const auto found = types_.find(name);
  return found == types_.end() ? std::string_view() : found->second;
}

std::string global_name(std::string_view written) {
  if (written.starts_with('@') || written.starts_with('&')) written.remove_prefix(1);
  const bool is_number = !written.empty() && std::ranges::all_of(written, is_digit);
  return is_number ? '\0' + std::string(written) : unquoted(written);
}

std::optional<std::string> plain_data(const IrSymbol& variable) {
  if (variable.is_function || variable.kind != IrSymbol::Kind::kVariable || !variable.is_defined)
    return std::nullopt;
  const SourceFile no_file("", "");
  IrTypes types(no_file, *variable.table, variable.table->has_r600_triple());
  try {
    IrData data = read_variable_data(variable, types);
    if (!data.pointers.empty() || data.type->size > kMostDataBytes) return std::nullopt;
    data.bytes.resize(data.type->size);
    return std::move(data.bytes);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace remir::mc
