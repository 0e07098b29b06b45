#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "tools/remir/testing/sandbox.h"

namespace remir {
namespace {

// A function for each body, which makes %r of %a, %b and %c. Vector instructions need not list what they
// read.
std::string dump_of(const std::vector<std::string>& bodies, std::string_view cpu = "gfx900") {
  std::string text = fmt::format("# RUN: llc -mtriple=amdgcn -mcpu={}\n", cpu);
  for (size_t index = 0; index < bodies.size(); ++index) {
    text += fmt::format(
        "---\nname: f{}\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    liveins: $vgpr0, $vgpr1, $vgpr2\n"
        "    %a:vgpr_32 = COPY $vgpr0\n    %b:vgpr_32 = COPY $vgpr1\n    %c:vgpr_32 = COPY $vgpr2\n",
        index);
    for (std::string_view rest = bodies[index]; !rest.empty();) {
      const std::string_view line = rest.substr(0, rest.find(';'));
      text +=
          fmt::format("    {}, {}implicit $exec\n", line, contains(line, "_F32") ? "implicit $mode, " : "");
      rest.remove_prefix(std::min(line.size() + 2, rest.size()));
    }
    text += "    S_ENDPGM 0, implicit %r\n...\n";
  }
  return text;
}

std::string two(std::string_view first, std::string_view second) {
  return fmt::format("%t:vgpr_32 = {}; %r:vgpr_32 = {}", first, second);
}

std::string all_of(const Outcome& outcome) { return outcome.out + outcome.err; }

constexpr std::string_view kChecks =
    "remir lint found.rules && remir test --coverage found.rules && remir prove found.rules && "
    "remir format --check found.rules";

}  // namespace

TEST_CASE("trees are counted up to renaming and commutation, and each is a pattern for match") {
  const Sandbox sandbox;
  sandbox.write("a.mir", dump_of({two("V_XOR_B32_e64 %a, 5", "V_OR_B32_e64 %t, %b"),
                                  two("V_XOR_B32_e32 5, %c", "V_OR_B32_e64 %a, %t"),
                                  two("V_XOR_B32_e64 %a, 5", "V_AND_B32_e64 %t, %b"),
                                  two("V_XOR_B32_e64 %a, 6", "V_AND_B32_e64 %t, %b"),
                                  two("V_XOR_B32_e64 %a, 7", "V_AND_B32_e64 %t, %b")}));
  const std::string pattern =
      "%t = [V_XOR_B32_e64, V_XOR_B32_e32] { src0: %x, src1: 5 }; "
      "%r = [V_OR_B32_e64, V_OR_B32_e32] { src0: %t, src1: %y }";
  const Outcome ranking = sandbox.run("remir mine a.mir");
  CHECK(ranking.exit == 0);
  CHECK_MESSAGE(contains(ranking.out, "      2       16        4  " + pattern + "\n"), ranking.out);
  CHECK(contains(ranking.out, " a.mir:12\n"));
  CHECK(contains(sandbox.run("remir match --count '" + pattern + "' a.mir").out, "a.mir:2"));
  const Outcome first = sandbox.run("remir mine a.mir --top 1 --json");
  CHECK(contains(first.out, "src1: const a }; %r = [V_AND_B32_e64"));
  CHECK(contains(first.out, "\"count\": 3"));
  CHECK(!contains(first.out, "V_OR_B32"));
}

TEST_CASE("the fusions of gcn-select are found again, in their general form") {
  const auto fusions = [](int shift, std::string_view x, std::string_view y, std::string_view z) {
    const auto pair = [&](std::string_view first, std::string_view second) {
      return two(fmt::format(fmt::runtime(first), x, y, z, shift),
                 fmt::format(fmt::runtime(second), x, y, z, shift));
    };
    return dump_of(
        {pair("V_ADD_U32_e64 {0}, {1}, 0", "V_ADD_U32_e64 %t, {2}, 0"),
         pair("V_LSHLREV_B32_e64 {3}, {0}", "V_ADD_U32_e64 %t, {2}, 0"),
         pair("V_ADD_U32_e64 {0}, {1}, 0", "V_LSHLREV_B32_e64 {3}, %t"),
         pair("V_LSHLREV_B32_e64 {3}, {0}", "V_OR_B32_e64 %t, {2}"),
         pair("V_AND_B32_e64 {0}, {1}", "V_OR_B32_e64 %t, {2}"),
         pair("V_OR_B32_e64 {0}, {1}", "V_OR_B32_e64 %t, {2}"),
         pair("V_XOR_B32_e64 {0}, {1}", "V_XOR_B32_e64 %t, {2}"),
         pair("V_XOR_B32_e64 {0}, {1}", "V_ADD_U32_e64 %t, {2}, 0"),
         pair("V_MIN_I32_e64 {0}, {1}", "V_MIN_I32_e64 %t, {2}"),
         pair("V_LSHRREV_B32_e64 {3}, {0}", shift == 3 ? "V_AND_B32_e64 31, %t" : "V_AND_B32_e64 7, %t")},
        "gfx1030");
  };
  const Sandbox sandbox;
  sandbox.write("seen.mir", fusions(3, "%a", "%b", "%c"));
  sandbox.write("other.mir", fusions(9, "%c", "%a", "%b"));
  const Outcome mined = sandbox.run("remir mine seen.mir -o found.rules --seconds 250");
  REQUIRE_MESSAGE(mined.exit == 0, all_of(mined));
  const Outcome checked = sandbox.run(kChecks);
  CHECK_MESSAGE(checked.exit == 0, all_of(checked));
  const Outcome other = sandbox.run("remir rewrite --rules found.rules --verify other.mir");
  CHECK(other.exit == 0);
  for (const std::string_view fused :
       {"V_ADD3_U32", "V_LSHL_ADD_U32", "V_ADD_LSHL_U32", "V_LSHL_OR_B32", "V_AND_OR_B32", "V_OR3_B32",
        "V_XOR3_B32", "V_XAD_U32", "V_MIN3_I32", "V_BFE_U32"})
    CHECK_MESSAGE(contains(other.out, fused), fused, sandbox.read("found.rules"));
}

TEST_CASE("a shipped rule is left out unless it is hidden, and known bits become a clause") {
  const Sandbox sandbox;
  sandbox.write("a.mir",
                dump_of({"%s:vgpr_32 = V_BFE_U32_e64 %a, %b, 3; %t:vgpr_32 = COPY %s; "
                         "%r:vgpr_32 = V_AND_B32_e64 %t, 15; %u:vgpr_32 = V_MOV_B32_e32 %s; FAKE_USE %s"}));
  const Outcome covered = sandbox.run("remir mine a.mir -o found.rules");
  CHECK(covered.exit == 1);
  CHECK(contains(covered.err, "0 proved rules"));
  CHECK(!std::filesystem::exists(sandbox.path("found.rules")));
  REQUIRE(sandbox.run("remir mine a.mir -o found.rules --disable-rule drop_mask").exit == 0);
  CHECK_MESSAGE(
      contains(sandbox.read("found.rules"), "no_other_bits: known_zeros(%x) | a == -1\n  emit  %r = %x"),
      sandbox.read("found.rules"));
  CHECK(sandbox.run(kChecks).exit == 0);
}

TEST_CASE("a float rule asks for the flags that it needs, and for no others") {
  const Sandbox sandbox;
  const auto sum_of_product = [](const std::string& flags) {
    return dump_of({two(flags + "nofpexcept V_MUL_F32_e64 0, %a, 0, %b, 0, 0",
                        flags + "nofpexcept V_ADD_F32_e64 0, %t, 0, %c, 0, 0")});
  };
  sandbox.write("strict.mir", sum_of_product(""));
  CHECK(sandbox.run("remir mine strict.mir -o found.rules").exit == 1);
  sandbox.write("loose.mir", sum_of_product("nsz contract "));
  REQUIRE(sandbox.run("remir mine loose.mir -o found.rules --seconds 250").exit == 0);
  const std::string rules = sandbox.read("found.rules");
  INFO(rules);
  CHECK(contains(rules, "contract(first)"));
  CHECK(contains(rules, "contract(last)"));
  CHECK(!contains(rules, "nsz("));
  CHECK(sandbox.run(kChecks).exit == 0);
}

TEST_CASE("an interrupt keeps what was found") {
  const Sandbox sandbox;
  std::vector<std::string> bodies(50, two("V_OR_B32_e64 %a, %b", "V_OR_B32_e64 %t, %c"));
  for (int factor = 100; factor < 20000; ++factor)
    bodies.push_back(two(fmt::format("V_MUL_U32_U24_e32 {}, %a", factor), "V_MUL_HI_U32_e64 %t, %b"));
  sandbox.write("a.mir", dump_of(bodies));
  const Outcome outcome =
      sandbox.run("timeout --preserve-status -s INT 8 remir mine a.mir -o found.rules --seconds 9999");
  CHECK_MESSAGE(contains(outcome.err, "interrupted"), outcome.err);
  CHECK(contains(sandbox.read("found.rules"), "V_OR3_B32_e64"));
}

TEST_CASE("mine refuses what it cannot price or must not overwrite") {
  const Sandbox sandbox;
  const std::string dump = dump_of({two("V_OR_B32_e64 %a, %b", "V_OR_B32_e64 %t, %c")});
  sandbox.write("a.mir", dump);
  CHECK(contains(sandbox.run("remir mine a.mir -o a.mir").err, "a.mir"));
  CHECK(sandbox.read("a.mir") == dump);
  CHECK(sandbox.run("remir mine a.mir -o found.rules && remir mine a.mir -o found.rules").exit == 0);
  const std::string edited = sandbox.read("found.rules") + "// Mine.\n";
  sandbox.write("found.rules", edited);
  CHECK(sandbox.run("remir mine a.mir -o found.rules").exit == 2);
  CHECK(sandbox.read("found.rules") == edited);
  sandbox.write("any.mir", dump.substr(dump.find("---")));
  CHECK(contains(sandbox.run("remir mine any.mir --mtriple amdgcn").err, "name one with --mcpu"));
  CHECK(sandbox.run("remir mine a.mir -o other.rules --seconds 0").exit == 2);
}

}  // namespace remir
