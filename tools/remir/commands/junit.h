#pragma once

#include <span>
#include <string>

namespace remir {

struct JunitCase {
  std::string file;
  std::string name;
  std::string failure;  // its kind; empty if the case passed
  std::string detail;
  bool is_error = false;  // it could not be run
  double seconds = 0;
};

// A suite for each run of cases of one file.
std::string junit_report(std::span<const JunitCase> cases);

}  // namespace remir
