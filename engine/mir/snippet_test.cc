#include <doctest/doctest.h>

#include "engine/mir/testing/fixtures.h"

namespace remir::testing {

TEST_CASE("live-ins are inferred across blocks, and are no change") {
  const Snippet code = snippet(R"(
      bb.0:
        $vgpr0 = COPY $sgpr4
      bb.1:
        S_ENDPGM 0, implicit $vgpr0_vgpr1, implicit $exec, implicit undef $vgpr9)");
  CHECK(code.document() == R"(---
name: test
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $sgpr4, $vgpr1
    $vgpr0 = COPY $sgpr4
  bb.1:
    liveins: $vgpr0_vgpr1
    S_ENDPGM 0, implicit $vgpr0_vgpr1, implicit $exec, implicit undef $vgpr9
...
)");
  CHECK_FALSE(code.function().is_changed());
}

TEST_CASE("a document may be indented and unnamed, and its mode may be overridden") {
  const Snippet code(
      "\n    machineFunctionInfo:\n      mode: { ieee: true }\n    body: |\n      bb.0:\n        S_ENDPGM "
      "0\n  ",
      {{all_targets(), "amdgcn--"}, {{"ieee", "false"}}});
  CHECK(code.function().field("machineFunctionInfo.mode.ieee") == "false");
  CHECK(code.body() == "S_ENDPGM 0\n");
}

TEST_CASE("an error points into the file that holds the snippet") {
  const SourceFile rules("a.rules", "test {\r\n  given {\r\n\tS_NOP 0\r\n\tS_NOP 0 1\r\n  }\r\n}\r\n");
  const std::string_view text = rules.text().substr(rules.text().find('\t'), 21);
  CHECK_THROWS_WITH(Snippet(rules, text, {}),
                    "a.rules:4:10: error: expected ',' before the next operand\n\tS_NOP 0 1\n\t        ^\n");
}

TEST_CASE("bodies compare up to the names of virtual registers") {
  const auto canonical = [](std::string_view text) { return canonical_body(snippet(text).function()); };
  const std::string text =
      canonical("%5:vgpr_32 = COPY $vgpr0\n%x:vgpr_32 = COPY %5 ; note\nS_NOP 0, implicit %x");
  CHECK(text == "%0:vgpr_32 = COPY $vgpr0\n%1:vgpr_32 = COPY %0\nS_NOP 0, implicit %1\n");
  CHECK(text != canonical("%5:vgpr_32 = COPY $vgpr0\n%x:vgpr_32 = COPY %5\nS_NOP 0, implicit %5"));
  CHECK(text != canonical("%5:vgpr_32 = COPY $vgpr0\n%x:sreg_32 = COPY %5\nS_NOP 0, implicit %x"));
}

}  // namespace remir::testing
