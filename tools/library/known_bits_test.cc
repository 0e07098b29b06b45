// Known bits against the emulator: a rule forces the bits that are said to be known, which must change
// nothing.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <array>
#include <nlohmann/json.hpp>
#include <random>
#include <string>

#include "tools/remir/testing/sandbox.h"

namespace remir {
namespace {

constexpr int kChains = 60;
constexpr int kLinks = 10;

constexpr const char* kRules = R"(target gcn
rule force {
  match %r = V_BFREV_B32_e32 { src0: %x }
  where let spare = sign_bits(%x) - 1
        says_something: known_zeros(%x) | known_ones(%x) != 0 || spare != 0
  emit  %a = V_AND_B32_e32 { src0: ~known_zeros(%x), src1: %x }
        %b = V_OR_B32_e32 { src0: known_ones(%x), src1: %a }
        %c = V_LSHLREV_B32_e32 { src0: spare, src1: %b }
        %d = V_ASHRREV_I32_e32 { src0: spare, src1: %c }
        %r = V_BFREV_B32_e64 { src0: %d }
}
)";

// {0} to {2} are values, {3} and {4} small numbers, {5} any number, and {6} a select.
constexpr std::array kOperations = {
    "V_AND_B32_e32 {5}, {0}",
    "V_OR_B32_e32 {5}, {0}",
    "V_XOR_B32_e64 {0}, {1}",
    "V_AND_B32_e64 {0}, {1}",
    "V_NOT_B32_e32 {0}",
    "V_LSHRREV_B32_e64 {3}, {0}",
    "V_LSHRREV_B32_e64 {1}, {0}",
    "V_ASHRREV_I32_e64 {3}, {0}",
    "V_ASHRREV_I32_e64 {1}, {0}",
    "V_LSHLREV_B32_e64 {3}, {0}",
    "V_LSHLREV_B32_e64 {1}, {0}",
    "V_BFE_U32_e64 {0}, {3}, {4}",
    "V_BFE_I32_e64 {0}, {3}, {4}",
    "V_BFE_U32_e64 {0}, {1}, {2}",
    "V_BFI_B32_e64 {0}, {1}, {2}",
    "V_ADD_U32_e64 {0}, {1}, 0",
    "V_ADD_U32_e64 {0}, {1}, 1",
    "V_SUB_U32_e64 {0}, {1}, 0",
    "V_SUB_U32_e64 {0}, {1}, 1",
    "V_ADD_I32_e64 {0}, {1}, 1",
    "V_MUL_LO_U32_e64 {0}, {1}",
    "V_MUL_HI_U32_e64 {0}, {1}",
    "V_MUL_HI_I32_e64 {0}, {1}",
    "V_MUL_U32_U24_e64 {0}, {1}, 0",
    "V_MAD_I32_I24_e64 {0}, {1}, {2}, 0",
    "V_MIN_U32_e64 {0}, {1}",
    "V_MAX_U32_e64 {0}, {1}",
    "V_MIN_I32_e64 {0}, {1}",
    "V_MED3_I32_e64 {0}, {1}, {2}",
    "V_FFBH_U32_e32 {0}",
    "V_BCNT_U32_B32_e64 {0}, {1}",
    "V_MBCNT_LO_U32_B32_e64 {0}, {3}",
    "V_PERM_B32_e64 {0}, {1}, {2}",
    "V_LSHL_ADD_U32_e64 {0}, {3}, {1}",
    "V_CNDMASK_B32_e64 0, {0}, 1, {1}, %mask",
    "V_SUB_U32_sdwa 16, {0}, 0, {1}, 0, 6, 0, {6}, 1",
    "V_XOR_B32_sdwa 0, {0}, 0, {1}, 0, {6}, 0, 6, 6",
    "V_MOV_B32_dpp {0}, {1}, 273, 15, 15, 0",
};

std::string random_chain(std::minstd_rand& random, int number) {
  std::string text = fmt::format(
      "---\nname: f{}\nbody: |\n  bb.0:\n    %0:vgpr_32 = COPY $vgpr0\n    %1:vgpr_32 = COPY $vgpr1\n"
      "    %mask:sreg_64_xexec = COPY $sgpr4_sgpr5\n",
      number);
  std::string results;
  for (int link = 2; link < kLinks; ++link) {
    std::array<std::string, 3> values;
    for (std::string& value : values) value = fmt::format("%{}", link - 1 - random() % std::min(link, 3));
    const std::array<int64_t, 4> numbers{
        static_cast<int64_t>(random() % 32), static_cast<int64_t>(random() % 32),
        static_cast<int32_t>(random() << 1) >> random() % 32, static_cast<int64_t>(random() % 7)};
    const std::string operation =
        fmt::format(fmt::runtime(kOperations[random() % kOperations.size()]), values[0], values[1], values[2],
                    numbers[0], numbers[1], numbers[2], numbers[3]);
    text += fmt::format(
        "    %{0}:vgpr_32 = {1}, implicit $exec\n    %seen{0}:vgpr_32 = V_BFREV_B32_e32 %{0}, implicit "
        "$exec\n",
        link, operation);
    results += fmt::format(", implicit %seen{}", link);
  }
  return text + "    S_ENDPGM 0" + results + "\n...\n";
}

}  // namespace

TEST_CASE("no bit that is said to be known is ever otherwise") {
  const Sandbox sandbox;
  std::minstd_rand random(16);
  std::string text = "# RUN: llc -mtriple=amdgcn -mcpu=gfx900\n";
  for (int number = 0; number < kChains; ++number) text += random_chain(random, number);
  sandbox.write("a.mir", text);
  sandbox.write("force.rules", kRules);
  const Outcome outcome = sandbox.run("remir rewrite --rules force.rules --verify --json a.mir");
  INFO(outcome.out, outcome.err);
  REQUIRE(outcome.exit == 0);
  const auto report = nlohmann::json::parse(outcome.out);
  CHECK(report["verified"]["same"] > kChains * 9 / 10);
  CHECK(report["totals"]["rewrites"] > kChains * kLinks / 4);
}

}  // namespace remir
