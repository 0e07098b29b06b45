#include <doctest/doctest.h>
#include <fmt/core.h>

#include <array>
#include <random>
#include <string>
#include <vector>

#include "tools/remir/testing/sandbox.h"

namespace remir {
namespace {

// SSA with tuples, copies and ties, inside a diamond inside a loop whose PHIs permute their values.
class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {}

  std::string function(unsigned number) {
    text_ = fmt::format(
        "---\nname: f{}\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    liveins: $vgpr0, $vgpr1, $vgpr2, "
        "$sgpr4\n",
        number);
    for (int index = 0; index < 3; ++index)
      values_[0].push_back(define(0, fmt::format("COPY $vgpr{}", index)));
    line("%flag:sreg_32 = COPY $sgpr4");
    line("%zero:sreg_32 = S_MOV_B32 0");
    values_[1].push_back(
        define(1, fmt::format("REG_SEQUENCE {}, %subreg.sub0, {}, %subreg.sub1", any(0), any(0))));
    straight_line();

    text_ += "  bb.1:\n";
    line("%count:sreg_32 = PHI %zero, %bb.0, %next, %bb.4");
    const Values before_loop = values_;
    for (int index = 0; index < kPhis; ++index)
      values_[index % 2].push_back(
          define(index % 2, fmt::format("PHI {}, %bb.0, <{}>, %bb.4", pick(before_loop[index % 2]), index)));
    straight_line();
    line("S_BITCMP1_B32 %flag, %count, implicit-def $scc");
    line("S_CBRANCH_SCC1 %bb.3, implicit $scc");
    diamond();
    for (int index = 0; index < kPhis; ++index)
      text_.replace(text_.find(fmt::format("<{}>", index)), 3, any(index % 2));
    line("%next:sreg_32 = S_ADD_I32 %count, 1, implicit-def dead $scc");
    line("S_CMP_LT_U32 %next, 3, implicit-def $scc");
    line("S_CBRANCH_SCC1 %bb.1, implicit $scc");

    text_ += "  bb.5:\n";
    line("$vgpr0 = COPY " + any(0));
    line("$vgpr1_vgpr2 = COPY " + any(1));
    line("$vgpr3_vgpr4 = COPY " + any(1));
    line("SI_RETURN implicit $vgpr0, implicit $vgpr1_vgpr2, implicit $vgpr3_vgpr4");
    return text_ + "...\n";
  }

 private:
  using Values = std::array<std::vector<std::string>, 2>;  // of 32 and of 64 bits
  static constexpr int kPhis = 6;

  void line(const std::string& instr) { text_ += "    " + instr + "\n"; }
  std::string pick(const std::vector<std::string>& from) { return from[random_() % from.size()]; }
  std::string any(int size) { return pick(values_[size]); }

  std::string define(int size, const std::string& instr) {
    constexpr std::array kClasses = {"vgpr_32", "vreg_64", "vreg_128"};
    std::string name = fmt::format("%v{}", count_++);
    line(fmt::format("{}:{} = {}", name, kClasses[size], instr));
    return name;
  }

  void step() {
    const std::array narrow = {any(0), any(0), any(0)};
    const std::array wide = {any(1), any(1)};
    const auto add = [&](int size, const std::string& instr) {
      values_[size].push_back(define(size, instr));
    };
    switch (random_() % 8) {
      case 0: return add(0, fmt::format("V_SUB_U32_e32 {}, {}, implicit $exec", narrow[0], narrow[1]));
      case 1: return add(0, fmt::format("COPY {}", narrow[0]));
      case 2: return add(0, fmt::format("COPY {}.sub{}", wide[0], random_() % 2));
      case 3: return add(0, fmt::format("V_WRITELANE_B32 %flag, 0, {}", narrow[2]));
      case 4:
        return add(1,
                   fmt::format("REG_SEQUENCE {}, %subreg.sub0, {}.sub0, %subreg.sub1", narrow[0], wide[0]));
      case 5:
        return add(1, fmt::format("INSERT_SUBREG {}, {}, %subreg.sub{}", wide[0], narrow[0], random_() % 2));
      case 6: return add(1, fmt::format("V_LSHLREV_B64_e64 1, {}, implicit $exec", wide[0]));
      default:
        const std::string quad = define(
            2, fmt::format("REG_SEQUENCE {}, %subreg.sub0_sub1, {}, %subreg.sub2_sub3", wide[0], wide[1]));
        return add(1, fmt::format("COPY {}.sub1_sub2", quad));
    }
  }

  void straight_line() {
    for (auto left = random_() % 8; left > 0; --left) step();
  }

  void diamond() {
    const Values before = values_;
    std::array<Values, 2> arms;
    for (int arm = 0; arm < 2; ++arm) {
      text_ += fmt::format("  bb.{}:\n", 2 + arm);
      straight_line();
      line("S_BRANCH %bb.4");
      arms[arm] = values_;
      values_ = before;
    }
    text_ += "  bb.4:\n";
    for (int index = 0; index < kPhis; ++index) {
      const std::string left = pick(arms[0][index % 2]);
      values_[index % 2].push_back(
          define(index % 2, fmt::format("PHI {}, %bb.2, {}, %bb.3", left, pick(arms[1][index % 2]))));
    }
    straight_line();
  }

  std::mt19937 random_;
  std::string text_;
  Values values_;
  int count_ = 0;
};

TEST_CASE("random functions keep their meaning, and llc's verifier accepts them") {
  std::string module;
  for (unsigned seed = 0; seed < 100; ++seed) module += Generator(seed).function(seed);
  const Sandbox box;
  box.write("in.mir", module);
  const Outcome outcome = box.run(
      "set -e; T='-mtriple=amdgcn -mcpu=gfx900'; remir rewrite $T --passes assign-registers in.mir -o "
      "out.mir\n"
      "llc-22 $T -run-pass=none out.mir -o /dev/null; remir equiv $T --inputs 8 in.mir out.mir");
  CAPTURE(outcome.out + outcome.err.substr(0, 4000));
  CHECK(outcome.exit == 0);
  CHECK(contains(outcome.out + outcome.err, "no difference found in 100 functions"));
  CHECK(!contains(box.read("out.mir"), "%v"));
}

}  // namespace
}  // namespace remir
