// gcn-merge-memory on random runs of accesses, whose addresses often alias.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <random>
#include <string>

#include "tools/remir/testing/sandbox.h"

namespace remir {
namespace {

constexpr int kRuns = 80;

// %lds0 and %global0 are addresses. %lds1 and %global1 are 8 bytes on, which no operand shows.
class AccessWriter {
 public:
  explicit AccessWriter(unsigned seed) : random_(seed) {}

  std::string function(int number) {
    values_ = 1;
    std::string text = fmt::format(R"(---
name: f{}
body: |
  bb.0:
    %0:vgpr_32 = COPY $vgpr0
    %lds0:vgpr_32 = COPY $vgpr1
    %lds1:vgpr_32 = V_ADD_U32_e64 %lds0, 8, 0, implicit $exec
    %global0:vreg_64_align2 = COPY $vgpr2_vgpr3
    %global1:vreg_64_align2 = V_ADD_U64_PSEUDO %global0, 8, implicit-def dead $vcc, implicit $exec
)",
                                   number);
    is_local_ = below(2) == 0;
    for (unsigned left = 6 + below(10); left != 0; --left) text += "    " + line() + "\n";
    text += "    S_ENDPGM 0";
    for (unsigned value = 0; value < values_; ++value) text += fmt::format(", implicit %{}", value);
    return text + "\n...\n";
  }

 private:
  unsigned below(unsigned limit) { return random_() % limit; }

  std::string line() {
    const unsigned kind = below(20);
    const bool is_local = is_local_ != (below(6) == 0);
    const std::string base = fmt::format("%{}{}", is_local ? "lds" : "global", below(5) == 0 ? 1 : 0);
    const unsigned offset = below(12) == 0 ? below(20) : 4 * below(5);
    const unsigned data = below(values_);
    const bool is_byte = below(10) == 0;
    const std::string memory = fmt::format(", {}, 0, implicit $exec :: ({}{} (s{}), addrspace {})", offset,
                                           below(20) == 0 ? "volatile " : "", kind < 11 ? "load" : "store",
                                           is_byte ? 8 : 32, is_local ? 3 : 1);
    if (kind == 0) return "S_BARRIER";
    if (kind < 3) return fmt::format("%{}:vgpr_32 = V_NOT_B32_e32 %{}, implicit $exec", values_++, data);
    if (kind < 11) {
      const char* opcode = is_local ? (is_byte ? "DS_READ_U8_gfx9" : "DS_READ_B32_gfx9")
                                    : (is_byte ? "GLOBAL_LOAD_UBYTE" : "GLOBAL_LOAD_DWORD");
      return fmt::format("%{}:vgpr_32 = {} {}{}", values_++, opcode, base, memory);
    }
    const char* opcode = is_local ? (is_byte ? "DS_WRITE_B8_gfx9" : "DS_WRITE_B32_gfx9")
                                  : (is_byte ? "GLOBAL_STORE_BYTE" : "GLOBAL_STORE_DWORD");
    return fmt::format("{} {}, %{}{}", opcode, base, data, memory);
  }

  std::minstd_rand random_;
  unsigned values_ = 0;
  bool is_local_ = false;
};

}  // namespace

TEST_CASE("merged accesses leave memory and values as they were") {
  for (const std::string cpu : {"gfx900", "gfx942", "gfx1100"}) {
    const Sandbox sandbox;
    AccessWriter writer(cpu.size() + cpu.back());
    std::string text = "# RUN: llc -mtriple=amdgcn -mcpu=" + cpu + "\n";
    for (int number = 0; number < kRuns; ++number) text += writer.function(number);
    sandbox.write("a.mir", text);
    const Outcome outcome = sandbox.run("remir rewrite --passes gcn-merge-memory --verify --json a.mir");
    INFO(cpu, outcome.out, outcome.err);
    REQUIRE(outcome.exit == 0);
    CHECK(nlohmann::json::parse(outcome.out)["verified"]["same"] > kRuns / 3);
  }
}

}  // namespace remir
