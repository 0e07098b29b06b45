#pragma once

#include <set>
#include <string>
#include <string_view>

// Users' text inside C++, where it stays text.
namespace remir {

std::string string_literal(std::string_view text);
// On one line, and safe after `//`.
std::string comment_text(std::string_view text);

// Hands out identifiers that resemble their hints and differ from each other.
class Identifiers {
 public:
  std::string make(std::string_view hint);

 private:
  std::set<std::string> taken_;
};

}  // namespace remir
