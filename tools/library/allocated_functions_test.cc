// The peepholes on random allocated functions, with tuples written in parts, loops, counted waits and
// hazards.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <random>
#include <string>

#include "tools/remir/testing/sandbox.h"

namespace remir {
namespace {

constexpr int kFunctions = 40;

// Values live in $vgpr2 to $vgpr7 and $sgpr4 to $sgpr9. $vgpr0_vgpr1 is an address, and $sgpr10 counts laps.
class Generator {
 public:
  Generator(unsigned seed, bool is_wave32) : random_(seed), is_wave32_(is_wave32) {}

  std::string function(int number) {
    const std::string live_ins =
        "    liveins: $vcc, $vgpr0_vgpr1_vgpr2_vgpr3_vgpr4_vgpr5_vgpr6_vgpr7, $sgpr4_sgpr5_sgpr6_sgpr7, "
        "$sgpr8_sgpr9, $sgpr10\n";
    text_ = fmt::format("---\nname: f{}\ntracksRegLiveness: true\nbody: |\n  bb.0:\n{}", number, live_ins);
    line("$sgpr10 = S_MOV_B32 3");
    run_of_lines();
    text_ += "  bb.1:\n" + live_ins;
    run_of_lines();
    line("$sgpr10 = S_ADD_I32 $sgpr10, -1, implicit-def dead $scc");
    line("S_CMP_LG_U32 $sgpr10, 0, implicit-def $scc");
    line("S_CBRANCH_SCC1 %bb.1, implicit $scc");
    text_ += "  bb.2:\n" + live_ins;
    run_of_lines();
    line(fmt::format("S_SETPC_B64_return undef $sgpr30_sgpr31, implicit {}, implicit {}, implicit $vcc_hi",
                     pair("vgpr", 2), pair("sgpr", 4)));
    return text_ + "...\n";
  }

 private:
  unsigned below(unsigned limit) { return random_() % limit; }
  std::string vgpr() { return fmt::format("$vgpr{}", 2 + below(6)); }
  std::string sgpr() { return below(8) == 0 ? "$vcc_hi" : fmt::format("$sgpr{}", 4 + below(6)); }
  std::string pair(const char* file, unsigned first) {
    first += 2 * below(3);
    return fmt::format("${0}{1}_{0}{2}", file, first, first + 1);
  }
  void line(const std::string& text) { text_ += "    " + text + "\n"; }
  void vector_line(const std::string& text) { line(text + ", implicit $exec"); }

  void run_of_lines() {
    for (unsigned left = 4 + below(10); left != 0; --left) some_lines();
  }

  // Each draw has its own statement, since arguments are evaluated in any order.
  void some_lines() {
    const std::string result = vgpr();
    const std::string first = vgpr();
    const std::string second = vgpr();
    const std::string scalar = sgpr();
    const unsigned number = below(2) == 0 ? below(4) : below(1000);
    switch (below(14)) {
      case 0: return halves("sgpr", 4, "S_MOV_B32", "");
      case 1: return halves("vgpr", 2, "V_MOV_B32_e32", ", implicit $exec");
      case 2: return vector_line(fmt::format("{} = V_MOV_B32_e32 {}", result, number));
      case 3: return line(fmt::format("{} = S_MOV_B32 {}", scalar, number));
      case 4: return vector_line(fmt::format("{} = V_XOR_B32_e64 {}, {}", result, scalar, first));
      case 5: return vector_line(fmt::format("{} = V_AND_B32_e64 {}, {}", result, first, second));
      case 6:
        vector_line(fmt::format("{} = nofpexcept V_ADD_F32_e64 0, {}, 0, {}, 0, 0, implicit $mode", result,
                                first, second));
        if (below(2) == 0) some_lines();
        return vector_line(fmt::format("{0} = nofpexcept V_MAX_F32_e64 0, {1}, 0, {1}, 1, 0, implicit $mode",
                                       below(2) == 0 ? result : first, result));
      case 7:
      case 8:
        vector_line(fmt::format("{} = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, {}, 0", result, number * 4 % 256));
        text_.insert(text_.size() - 1, " :: (load (s32), addrspace 1)");
        return;
      case 9: return line(fmt::format("S_WAITCNT {}", (is_wave32_ ? 0x3f70 : 0xf70) + number % 3));
      case 10: return vector_line(fmt::format("{0} = V_MOV_B32_dpp {0}, {1}, 228, 15, 15, 0", result, first));
      case 11:
        vector_line(fmt::format("V_CMP_LT_U32_e32 {}, {}, implicit-def $vcc", first, second));
        return vector_line(
            fmt::format("{} = V_CNDMASK_B32_e32 {}, {}, implicit $vcc", result, first, second));
      case 12:
        return vector_line(
            fmt::format("GLOBAL_STORE_DWORD $vgpr0_vgpr1, {}, {}, 0", first, number * 4 % 256));
      default: {
        const std::string wide = pair("vgpr", 2);
        return vector_line(fmt::format("{} = V_LSHLREV_B64_e64 1, {}", wide, pair("sgpr", 4)));
      }
    }
  }

  // As llc splits a move of 64 bits.
  void halves(const char* file, unsigned first, const char* move, const char* mask) {
    first += 2 * below(3);
    for (const unsigned half : {first, first + 1}) {
      line(fmt::format("${0}{1} = {2} {3}{4}, implicit-def ${0}{5}_{0}{6}", file, half, move, below(200),
                       mask, first, first + 1));
      if (below(4) == 0) some_lines();
    }
  }

  std::mt19937 random_;
  bool is_wave32_;
  std::string text_;
};

int number_after(const std::string& json, const std::string& key) {
  return std::stoi(json.substr(json.find('"' + key + "\":") + key.size() + 3));
}

}  // namespace

TEST_CASE("the peepholes keep the values, waits and distances of random allocated functions") {
  unsigned seed = 0;
  for (const std::string cpu : {"gfx900", "gfx1010"}) {
    Generator generator(++seed, cpu == "gfx1010");
    std::string text = "# RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=" + cpu + "\n";
    for (int number = 0; number < kFunctions; ++number) text += generator.function(number);
    const Sandbox sandbox;
    sandbox.write("random.mir", text);
    const Outcome outcome = sandbox.run(
        "remir rewrite --passes gcn-insert-waits,gcn-check-compiled random.mir -o final.mir && "
        "remir rewrite --passes gcn-peephole,gcn-shrink,gcn-check-compiled --verify --json final.mir");
    INFO(cpu, "\n", outcome.err, outcome.out);
    REQUIRE(outcome.exit == 0);
    CHECK(number_after(outcome.out, "same") == kFunctions);
    CHECK(number_after(outcome.out, "erase_dead") > 3 * kFunctions);
  }
}

TEST_CASE("equiv sees a missing wait and a missing distance") {
  const Sandbox sandbox;
  sandbox.write("a.mir", R"(# RUN: llc -mtriple=amdgcn -mcpu=gfx900
---
name: f
body: |
  bb.0:
    $vgpr2 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec
    $vgpr9 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 4, 0, implicit $exec
    S_WAITCNT 3953
    $vgpr2 = V_NOT_B32_e32 $vgpr2, implicit $exec
    $sgpr9 = S_MOV_B32 0
    S_NOP 0
    $vgpr3 = V_MOV_B32_dpp $vgpr3, $vgpr2, 228, 15, 15, 0, implicit $exec
    S_ENDPGM 0, implicit $vgpr3
...
)");
  const Outcome wait = sandbox.run("grep -v vgpr9 a.mir > b.mir; remir equiv a.mir b.mir");
  CHECK(wait.exit == 1);
  CHECK(contains(wait.out, "lacks its wait for the result of a load"));
  const Outcome distance = sandbox.run("grep -v sgpr9 a.mir > b.mir; remir equiv a.mir b.mir");
  CHECK(distance.exit == 1);
  CHECK(contains(distance.out, "comes too soon after a write of the VGPR that it reads"));
}

}  // namespace remir
