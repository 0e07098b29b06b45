#include "dsl/meaning/meanings.h"

#include <doctest/doctest.h>

#include "targets/targets.h"

namespace remir {

TEST_CASE("every shipped meaning fits its opcodes") {
  for (const Target* target : all_targets()) {
    if (find_machine(target->name()) == nullptr) continue;
    for (const std::string& fault : check_meanings(*target)) FAIL_CHECK(fault);
  }
  CHECK(find_machine("gcn") != nullptr);
}

}  // namespace remir
