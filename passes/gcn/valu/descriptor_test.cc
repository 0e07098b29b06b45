#include <doctest/doctest.h>

#include <string>

#include "tools/remir/testing/sandbox.h"

namespace remir {
namespace {

// A rule's own tests cannot name a triple.
TEST_CASE("the default descriptor translates addresses only under HSA") {
  const Sandbox sandbox;
  sandbox.write("load.mir", R"(---
name: f
body: |
  bb.0:
    %0:sreg_64 = COPY $vgpr0_vgpr1
    %1:sreg_32_xm0_xexec = S_LOAD_DWORD_IMM %0, 5, 0 :: (load (s32), addrspace 4)
    S_ENDPGM 0, implicit %1
...
)");
  const std::string rewrite = "remir rewrite --passes gcn-move-to-valu load.mir --mcpu bonaire --mtriple ";
  CHECK(contains(sandbox.run(rewrite + "amdgcn--amdhsa").out, "S_MOV_B32 " + std::to_string(0x0100f000)));
  CHECK(contains(sandbox.run(rewrite + "amdgcn--").out, "S_MOV_B32 " + std::to_string(0xf000)));
}

}  // namespace
}  // namespace remir
