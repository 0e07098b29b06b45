#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "dsl/authoring/explain/explanation.h"
#include "tools/remir/io/json.h"

namespace remir {

// In the order in which findings are shown.
enum class Interest : uint8_t { kRewrite, kNearMiss, kInPattern, kOnlyCounted };
Interest interest_of(const Finding& finding);

// "mul_to_shift fired" or "mul_to_shift stops at power_of_two": what a summary counts.
std::string reason_of(const Finding& finding);

std::string finding_text(std::string_view path, std::string_view stage, const Finding& finding);
Json finding_json(std::string_view path, std::string_view function, const Finding& finding);

// Findings by reason, each with its first case.
class ExplainSummary {
 public:
  void add(std::string_view path, const Finding& finding);
  std::string text() const;
  Json json() const;

 private:
  struct Row {
    Finding::Kind kind;
    Interest interest;
    uint64_t count = 0;
    std::string reason, path;
    uint64_t line;
    std::string detail;
  };
  std::vector<const Row*> sorted() const;

  std::map<std::string, Row> rows_;
};

}  // namespace remir
