#include <doctest/doctest.h>

#include <string>

#include "tools/remir/testing/sandbox.h"

namespace remir {
namespace {

TEST_CASE("a load of half a register keeps the other half only without ECC") {
  const auto keeps_half = [](const std::string& cpu) {
    const Sandbox sandbox;
    sandbox.write("f.mir", R"(---
name: f
body: |
  bb.0:
    $vgpr0 = GLOBAL_LOAD_SHORT_D16_HI $vgpr2_vgpr3, 0, 0, $vgpr0, implicit $exec
    S_WAITCNT 0
    $vgpr0 = V_AND_B32_e32 65535, $vgpr0, implicit $exec
    S_ENDPGM 0, implicit $vgpr0
...
)");
    const Outcome outcome = sandbox.run("remir run f.mir --set vgpr0=0x12345678 --mcpu " + cpu);
    REQUIRE_MESSAGE(outcome.exit == 0, outcome.err);
    return contains(outcome.out, "= 0x00005678");
  };
  CHECK(keeps_half("gfx900"));
  CHECK(keeps_half("gfx906 --mattr=-sramecc"));
  CHECK_FALSE(keeps_half("gfx906"));
  CHECK_FALSE(keeps_half("gfx906:sramecc+"));
}

TEST_CASE("a misspelt feature fails a test") {
  const Sandbox sandbox;
  sandbox.write("t.rules", R"(target gcn
test "nothing" on gfx1030 with features "+wavefrontsize46" {
  given {
    S_ENDPGM 0
  }
  unchanged
}
)");
  const Outcome outcome = sandbox.run("remir test t.rules");
  CHECK(outcome.exit != 0);
  CHECK(contains(outcome.out + outcome.err, "did you mean 'wavefrontsize64'?"));
}

}  // namespace
}  // namespace remir
