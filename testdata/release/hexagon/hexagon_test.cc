#include <doctest/doctest.h>

#include "testdata/release/hexagon/tables.h"

namespace remir {

TEST_CASE("the release's description gives the operands that it gave") {
  const Description& description = hexagon::description();
  const OpcodeInfo* mux = description.find_opcode("C2_muxii");
  REQUIRE(mux != nullptr);
  REQUIRE(mux->operands.size() == 4);
  CHECK(mux->operands[1].name.view() == "Pu4");
  CHECK(mux->operands[3].min == -128);
  CHECK(mux->operands[3].max == 127);
  CHECK(description.find_opcode("A2_tfrsi")->is(kMove));
  CHECK(description.find_opcode("C2_cmpeq")->commutes[1] == 2);
}

}  // namespace remir
