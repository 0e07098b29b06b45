#include <doctest/doctest.h>

#include <string>

#include "tools/remir/testing/sandbox.h"

namespace remir {
namespace {

TEST_CASE("generic MIR becomes an object that links, and keeps its meaning") {
  for (const std::string cpu : {"bonaire", "gfx900", "gfx1030"}) {
    const Outcome outcome = Sandbox().run("set -e; CPU=" + cpu + R"(
      llc-22 -mcpu=$CPU -global-isel -stop-before=instruction-select $DATA/testdata/average.ll -o in.mir
      remir rewrite --passes gcn-compile in.mir -o out.mir
      remir equiv --inputs 16 in.mir out.mir 2>&1
      remir rewrite --passes gcn-compile in.mir --emit obj -o out.o
      ld.lld-22 -shared out.o -o out.so
      remir encode out.mir)");
    CAPTURE(cpu + "\n" + outcome.out + outcome.err);
    CHECK(outcome.exit == 0);
    CHECK(contains(outcome.out, "no difference found in 2 functions"));
    CHECK(contains(outcome.out, "average:\n  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)"));
    CHECK(contains(outcome.out, "s_cbranch_execnz"));
    CHECK(contains(outcome.out, "s_setpc_b64 s[30:31]"));
  }
}

}  // namespace
}  // namespace remir
