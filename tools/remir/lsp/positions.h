#pragma once

#include <llvm/Support/LSP/Protocol.h>

#include <string>
#include <string_view>
#include <vector>

namespace remir::lsp {

namespace protocol = llvm::lsp;

// Between places in a text and the protocol's positions, whose columns count UTF-16 units.
class Positions {
 public:
  explicit Positions(std::string_view text);

  // A position past the end of its line, or of the text, is that end.
  const char* place_of(protocol::Position position) const;
  protocol::Position position_of(const char* place) const;
  protocol::Range range_of(std::string_view part) const {
    return {position_of(part.begin()), position_of(part.end())};
  }
  // Without its ending; empty past the last.
  std::string_view line(size_t index) const;

 private:
  std::string_view text_;
  std::vector<const char*> starts_;
};

// JSON holds nothing else, and a file or a message cut from one may.
std::string as_utf8(std::string_view text);

}  // namespace remir::lsp
