#include "engine/mir/place.h"

#include "engine/mir/scanner.h"

namespace remir {

std::string_view place_of(const Instr& instr, std::string_view name) {
  for (size_t at = instr.source.find(name); at != std::string_view::npos;
       at = instr.source.find(name, at + 1)) {
    const std::string_view place = instr.source.substr(at, name.size());
    if (!is_register_letter(*place.end())) return place;
  }
  return instr.source;
}

}  // namespace remir
