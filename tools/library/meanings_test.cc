#include "dsl/meaning/meanings.h"

#include <doctest/doctest.h>

#include "targets/targets.h"

namespace remir {

TEST_CASE("every shipped meaning fits its opcodes") {
  for (const Target* target : all_targets()) {
    if (target->machine == nullptr) continue;
    for (const std::string& fault : check_meanings(*target)) FAIL_CHECK(fault);
  }
  CHECK(all_targets()[0]->machine != nullptr);
}

}  // namespace remir
