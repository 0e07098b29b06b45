#include <doctest/doctest.h>
#include <fmt/core.h>

#include <random>

#include "dsl/interpret/rule_files.h"
#include "dsl/rules/load.h"
#include "engine/mir/snippet.h"
#include "targets/targets.h"

namespace remir {
namespace {

class Chooser {
 public:
  explicit Chooser(unsigned seed) : random_(seed) {}

  std::string one_of(const std::vector<std::string>& choices) { return choices[random_() % choices.size()]; }
  std::string opcode() {
    return one_of({"V_AND_B32_e64", "V_OR_B32_e64", "V_LSHLREV_B32_e64", "V_MIN_U32_e64"});
  }
  std::string number() { return one_of({"0", "1", "-1", "64", "1000"}); }

  std::string pattern(const std::string& name) {
    return one_of({"%" + name, "%" + name, "%shared", "%shared", number(), "const _", "const _",
                   "either(%" + name + ")", "(COPY %" + name + ")", "(V_MOV_B32_e32 %" + name + ")",
                   fmt::format("({} {{ src0: %{}, .. }})", opcode(), name),
                   fmt::format("([{}, {}] {{ .. }})", opcode(), opcode())});
  }

  // Each rule leaves its own number behind, so the result shows which one fired.
  std::string rules() {
    std::string text = "target gcn\npattern either(%x) = V_AND_B32_e64 %x, _ | V_MIN_U32_e64 %x, 1\n";
    for (int index = 0; index < 12; ++index) {
      const std::string root =
          one_of({opcode(), opcode(), "any", fmt::format("[{}, {}]", opcode(), opcode())});
      const bool picks = random_() % 3 == 0;
      std::string operands = picks ? "S: " + pattern("a") + ", .."
                                   : fmt::format("src0: {}, src1: {}", pattern("a"), pattern("b"));
      if (root == "any" && !picks) operands += one_of({"", ", clamp: 0", ", clamp: 1"});
      std::string asks =
          one_of({"", "", "", "", " && is_move(i)", " && !is_move(i)", " && is_virtual(%r)",
                  " && known(e32(i))", " && has_operand(i, .clamp)", " && (may_load(i) || known(e32(i)))",
                  " && encoding(i) == .vop3", " && opcode(i) == " + opcode(), " && opcode(i) != " + opcode(),
                  fmt::format(" && opcode(i) in [{}, {}]", opcode(), opcode())});
      if (operands.find("%a") != std::string::npos)
        asks += one_of({"", "", " && is_virtual(%a)", " && is_frame_index(%a)", " && subreg(%a) != .none",
                        " && is_const(%a)", " && constant(%a) == 1", " && !is_const(%a)",
                        " && (is_reg(%a) || is_const(%a))", " && operand_type(%a) in [.f32, .i32]",
                        " && is_virtual(whole(%a))"});
      text += fmt::format(
          "rule r{0} priority {1} {2} {{\n match i: %r = {3} {{ {4} }}\n where per_lane(%r){6}\n emit %r = "
          "V_BFE_U32_e64 {0}, {5}, 0\n}}\n",
          index, random_() % 2, picks ? "for S in sources" : "", root, operands, picks ? "S" : "0", asks);
    }
    text += fmt::format(
        "rule fold priority {} for S in sources {{\n match i: any {{ S: bare const k as %c, .. }}\n"
        " where {}\n emit i with {{ S: k }}\n}}\n",
        random_() % 3, one_of({"is_reg(%c)", "known(%c)"}));
    return text + "pass all {\n bottom_up random " + one_of({"", "with commute", "with repair"}) + "\n}\n";
  }

  std::string body() {
    std::string text =
        "%0:vgpr_32 = COPY $vgpr0\n%1:vgpr_32 = V_MOV_B32_e32 " + number() + ", implicit $exec\n";
    text += "%2:vgpr_32 = V_MOV_B32_e32 %stack.0, implicit $exec\n%pair:vreg_64 = COPY $vgpr2_vgpr3\n";
    text += "%3:vgpr_32 = COPY " + one_of({"%0", "%pair.sub0"}) + "\n";
    std::string uses;
    for (unsigned reg = 4; reg < 28; ++reg) {
      const auto operand = [&] {
        const std::string earlier = fmt::format("%{}", random_() % reg);
        return one_of({number(), number(), "%pair.sub1", "$vgpr4", fmt::format("%{}", random_() % 4), earlier,
                       earlier, earlier});
      };
      const std::string first = operand();
      const std::string sources = fmt::format("{}, {}", first, random_() % 6 == 0 ? first : operand());
      const std::string instr = random_() % 6 == 0
                                    ? fmt::format("V_ADD_U32_e64 {}, {}", sources, random_() % 2)
                                    : fmt::format("{} {}", opcode(), sources);
      text += fmt::format("%{}:vgpr_32 = {}, implicit $exec\n", reg, instr);
      uses += fmt::format(", implicit %{}", reg);
    }
    return text + "S_ENDPGM 0" + uses + "\n";
  }

 private:
  std::mt19937 random_;
};

// Without roots and constraints, the tree is one node that lists every rule.
std::string rewritten(const std::string& rules, const std::string& body, bool one_by_one, uint64_t& fired) {
  std::unique_ptr<Program> program =
      load_rules(std::make_unique<SourceFile>("random.rules", rules), {.targets = all_targets()});
  for (const auto& rule : program->rules) {
    if (one_by_one) rule->roots.clear(), rule->constraints = {};
  }
  const Registry registry{all_targets()};
  RuleFiles files(registry);
  const SourceFile origin("body.mir", body);
  Snippet snippet(origin, origin.text(),
                  {.target = {.targets = all_targets(), .triple = "amdgcn", .cpu = "gfx900"}});
  PassRun run;
  run_pass(files.pass(*program, *program->find_pass("all")), snippet.function(), run);
  for (const auto& [rule, count] : run.fired) fired += count;
  return snippet.body();
}

TEST_CASE("the decision tree finds what trying the rules one by one finds") {
  uint64_t fired = 0;
  for (unsigned seed = 0; seed < 150; ++seed) {
    Chooser chooser(seed);
    const std::string rules = chooser.rules();
    const std::string body = chooser.body();
    CAPTURE(rules);
    CAPTURE(body);
    REQUIRE(rewritten(rules, body, false, fired) == rewritten(rules, body, true, fired));
  }
  CHECK(fired > 1000);
}

}  // namespace
}  // namespace remir
