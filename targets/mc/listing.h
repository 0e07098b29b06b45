#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace llvm {
class MCSymbol;
}  // namespace llvm

namespace remir::mc {

// Assembly text, whose bytes are known only once the section is laid out.
class Listing {
 public:
  struct Range {
    const llvm::MCSymbol* begin = nullptr;
    const llvm::MCSymbol* end = nullptr;
  };

  void add_plain(std::string text) { lines_.push_back({std::move(text), {}, false}); }
  void add_code(std::string_view text, Range range);
  void add_size(Range range) { lines_.push_back({{}, range, true}); }

  std::string render(std::string_view section,
                     const std::function<uint64_t(const llvm::MCSymbol&)>& offset_of) const;

 private:
  struct Line {
    std::string text;
    Range range;
    bool is_size;
  };
  std::vector<Line> lines_;
};

}  // namespace remir::mc
