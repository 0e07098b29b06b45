#include <doctest/doctest.h>

#include <string>

#include "tools/remir/testing/sandbox.h"

namespace remir {
namespace {

const std::string lookup = "$DATA/testdata/r600/lookup.final.mir";

Outcome encode_edited(const std::string& edit) {
  return Sandbox().run("sed '" + edit + "' " + lookup + " | remir encode -");
}

TEST_CASE("a kernel and its tables have llc's bytes") {
  const Outcome outcome = Sandbox().run("remir encode " + lookup + " --emit bin | od -An -v -tx4 -w32");
  CHECK(outcome.out ==
        " 80000008 a00c0000 00000006 80400000 8000000c a0040000 00802020 95e01000\n"
        " 00000000 80200000 00000000 00000000 10000240 135ff000 00080000 00000000\n"
        " 801fa882 60000b90 00000002 00000000 819fc0fd 00001a10 00000080 00000000\n"
        " 801fa482 00200b10 00000002 00000000 00000001 00000002 00000003 bf800000\n"
        " 00000000 00000000 3fc00000 c0000000\n");
}

TEST_CASE("an object tells the driver how many registers the kernel uses") {
  const Sandbox sandbox;
  REQUIRE(sandbox.run("remir encode " + lookup + " --emit obj -o lookup.o").exit == 0);
  CHECK(contains(sandbox.read("lookup.o"),
                 std::string("\xd4\x88\x02\x00\x02\x00\x00\x00\x0c\x88\x02\x00", 12)));
}

TEST_CASE("what has no encoding is refused with its line") {
  const auto refuses = [](const std::string& edit, const std::string& reason) {
    const Outcome outcome = encode_edited(edit);
    CAPTURE(outcome.err);
    CHECK(outcome.exit == 2);
    CHECK(contains(outcome.err, reason));
  };
  refuses("s/kc0_130_z/alu_const/", "$alu_const cannot be encoded as src0 of LSHL_eg");
  refuses("s/t0_x, 0, 2$/t0_x, 65536, 2/", "65536 cannot be encoded as offset");
  refuses("s/t0_x, 0, 2$/t0_y, 0, 2/", "$t0_y cannot be encoded as src_gpr");
  refuses("s/CF_END_EG/CF_END_CM/", "cypress has no CF_END_CM");
  refuses(R"(s/\(CF_ALU .*\), [0-9]*, 1$/\1, 128, 1/)", "is 129 long, and the field counts up to 128");
  refuses("s/PAD/RETURN/", "RETURN has no encoding");
  refuses("/PAD/d", "this clause starts at word 5, not 6");
  refuses("/CF_\\|RAT_\\|PAD\\|_CLAUSE/d", "run r600-compile");
}

}  // namespace
}  // namespace remir
