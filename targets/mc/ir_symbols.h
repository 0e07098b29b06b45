#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace remir::mc {

// What the IR block says about a function or a global variable.
struct IrSymbol {
  enum class Binding : uint8_t { kGlobal, kLocal, kWeak };
  enum class Visibility : uint8_t { kDefault, kHidden, kProtected };

  std::string name;
  Binding binding = Binding::kGlobal;
  Visibility visibility = Visibility::kDefault;
  bool is_function = false;
  bool is_defined = false;
  bool is_constant = false;
  uint64_t alignment = 1;
  uint64_t address_space = 0;
  std::string_view value;  // of a variable: its type, its initializer and the rest of the line
};

// The functions and variables of an IR block.
class IrSymbols {
 public:
  explicit IrSymbols(std::string_view ir);

  const IrSymbol* find(const std::string& name) const;
  const std::vector<IrSymbol>& in_order() const { return symbols_; }

 private:
  std::vector<IrSymbol> symbols_;
  std::unordered_map<std::string, size_t> by_name_;
};

// `@"a\20b"` or `&memcpy` as an object file names it.
std::string symbol_name(std::string_view written);

// The bytes of a variable made of numbers, strings, arrays and vectors; none for any other.
std::optional<std::string> plain_data(const IrSymbol& variable);

}  // namespace remir::mc
