#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "dsl/ir/program.h"

namespace remir {

// What running the inputs and the results of the shipped tests shows.
struct TestRuns {
  std::set<std::pair<std::string, std::string>> verified;  // rules, by path and name
  std::map<std::string, std::string> differences;          // by the test's path and name

  bool verifies(const Rule& rule) const {
    return verified.contains({rule.file->path(), std::string(rule.name)});
  }
};

TestRuns run_shipped_tests(std::string_view folder);

}  // namespace remir
