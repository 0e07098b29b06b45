#include "targets/mc/listing.h"

#include <algorithm>
#include <utility>

namespace remir::mc {
namespace {

constexpr size_t kCommentColumn = 56;

void append_encoding(std::string_view bytes, std::string& out) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  out += "; encoding: [";
  for (const char byte : bytes) {
    if (out.back() != '[') out += ',';
    out += "0x";
    out += kDigits[static_cast<uint8_t>(byte) >> 4];
    out += kDigits[byte & 15];
  }
  out += ']';
}

}  // namespace

void Listing::add_code(std::string_view text, Range range) {
  std::string line = " ";
  for (const char letter : text) {
    const bool is_space = letter == ' ' || letter == '\t' || letter == '\n';
    if (line.size() == 1) line += ' ';
    if (!is_space || line.back() != ' ') line += is_space ? ' ' : letter;
  }
  line.resize(std::max(line.size() + 1, kCommentColumn), ' ');
  lines_.push_back({std::move(line), range, false});
}

std::string Listing::render(std::string_view section,
                            const std::function<uint64_t(const llvm::MCSymbol&)>& offset_of) const {
  std::string out;
  for (const Line& line : lines_) {
    out += line.text;
    if (line.range.begin != nullptr) {
      const uint64_t begin = offset_of(*line.range.begin);
      const uint64_t size = offset_of(*line.range.end) - begin;
      if (line.is_size) {
        out += "  ; size: " + std::to_string(size) + " bytes\n";
      } else {
        append_encoding(section.substr(begin, size), out);
      }
    }
    out += '\n';
  }
  return out;
}

}  // namespace remir::mc
