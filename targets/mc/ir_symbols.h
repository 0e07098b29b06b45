#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace remir::mc {

class IrSymbols;

// What the IR block says about a function, a global variable or an alias.
struct IrSymbol {
  enum class Kind : uint8_t { kVariable, kAlias, kIndirectFunction };
  enum class Binding : uint8_t { kGlobal, kLocal, kPrivate, kWeak, kCommon, kAppending };
  enum class Visibility : uint8_t { kDefault, kHidden, kProtected };

  const IrSymbols* table = nullptr;
  std::string key;   // as `global_name` gives it
  std::string name;  // the same, but just the number if it is unnamed
  bool is_function = false;
  Kind kind = Kind::kVariable;  // unless it is a function
  Binding binding = Binding::kGlobal;
  Visibility visibility = Visibility::kDefault;
  bool is_defined = false;
  bool is_constant = false;
  uint64_t alignment = 1;  // of a function
  uint64_t address_space = 0;
  std::optional<int64_t> fixed_address;  // of local memory that the compiler has placed
  std::string_view value;                // of any but a function: from its type to the end of the IR
};

// The globals and the named types of an IR block.
class IrSymbols {
 public:
  explicit IrSymbols(std::string_view ir);
  IrSymbols(const IrSymbols&) = delete;

  const IrSymbol* find(const std::string& key) const;
  const std::vector<IrSymbol>& in_order() const { return symbols_; }
  // From after `%name = type` to the end of the IR; empty if there is no such type.
  std::string_view type_named(const std::string& name) const;
  bool has_r600_triple() const { return has_r600_triple_; }

 private:
  bool has_r600_triple_ = false;
  std::vector<IrSymbol> symbols_;
  std::unordered_map<std::string, size_t> by_name_;
  std::unordered_map<std::string, std::string_view> types_;
};

// `@"a\20b"` or `&memcpy`, with or without its first letter, as plain text. One that has only a number gets
// a zero byte before it, which no name can hold: `@0` is not `@"0"`.
std::string global_name(std::string_view written);
inline bool is_unnamed(std::string_view name) { return name.starts_with('\0'); }

// The bytes of a defined variable; none if it holds an address or cannot be read.
std::optional<std::string> plain_data(const IrSymbol& variable);

}  // namespace remir::mc
