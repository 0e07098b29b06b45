#include "tools/remir/io/json.h"

#include <array>
#include <nlohmann/json.hpp>

namespace remir {

using Value = nlohmann::ordered_json;

Json Json::object(std::initializer_list<std::pair<std::string_view, Json>> members) {
  Json json;
  *json.value_ = Value::object();
  for (const auto& [key, value] : members) json.set(key, value);
  return json;
}

Json Json::array() {
  Json json;
  *json.value_ = Value::array();
  return json;
}

Json::Json() : value_(std::make_shared<Value>()) {}
Json::Json(bool value) : value_(std::make_shared<Value>(value)) {}
Json::Json(int64_t value) : value_(std::make_shared<Value>(value)) {}
Json::Json(std::string_view text) : value_(std::make_shared<Value>(std::string(text))) {}

Json::Json(const Diagnostic& diagnostic)
    : Json(object(
          {{"severity", std::array{"note", "warning", "error"}[static_cast<size_t>(diagnostic.severity)]},
           {"path", diagnostic.path},
           {"line", diagnostic.position.line},
           {"column", diagnostic.position.column},
           {"message", diagnostic.message}})) {}

void Json::set(std::string_view key, const Json& value) { (*value_)[std::string(key)] = *value.value_; }

void Json::push_back(const Json& value) { value_->push_back(*value.value_); }

std::string Json::dump() const { return value_->dump(2, ' ', false, Value::error_handler_t::replace) + '\n'; }

}  // namespace remir
