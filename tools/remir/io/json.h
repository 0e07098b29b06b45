#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <utility>

#include "engine/base/diagnostic.h"

namespace remir {

// A JSON value to be written. It keeps nlohmann's header, which is slow to compile, out of the commands.
class Json {
 public:
  static Json object(std::initializer_list<std::pair<std::string_view, Json>> members = {});
  static Json array();

  Json();  // null
  Json(bool value);
  Json(int64_t value);
  template <std::integral Integer>
  Json(Integer value) : Json(static_cast<int64_t>(value)) {}
  Json(std::string_view text);
  Json(const std::string& text) : Json(std::string_view(text)) {}
  Json(const char* text) : Json(std::string_view(text)) {}
  Json(const Diagnostic& diagnostic);

  // A copy shares its value with the original; these two copy `value` itself.
  void set(std::string_view key, const Json& value);
  void push_back(const Json& value);
  // Indented, with a final newline. Bytes that are not UTF-8 become U+FFFD.
  std::string dump() const;

 private:
  std::shared_ptr<nlohmann::ordered_json> value_;
};

}  // namespace remir
