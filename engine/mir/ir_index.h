#pragma once

#include <mutex>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace remir {

using IrAttributes = std::vector<std::pair<std::string_view, std::string_view>>;

// What the `define` line of an IR function says.
struct IrFunction {
  std::string_view prefix;  // between `define` and the name
  IrAttributes own;
  std::vector<const IrAttributes*> groups;

  std::optional<std::string_view> attribute(std::string_view key) const;
  std::string_view calling_convention() const;
};

// The little of a file's IR block that matters to machine code. Safe to share between threads.
class IrIndex {
 public:
  explicit IrIndex(std::string_view ir);

  std::string_view triple() const { return triple_; }
  // 0 if there is no data layout.
  unsigned pointer_bits(unsigned address_space) const;
  // Empty if the IR does not define it.
  IrFunction function(std::string_view name) const;

 private:
  void read_data_layout(std::string_view layout);
  void index_definitions() const;

  std::string_view ir_;
  std::string_view triple_;
  std::unordered_map<unsigned, unsigned> pointer_bits_;
  mutable std::once_flag indexed_;
  mutable std::unordered_map<std::string_view, std::string_view> definitions_;  // by name as written
  mutable std::unordered_map<std::string_view, IrAttributes> groups_;
};

}  // namespace remir
