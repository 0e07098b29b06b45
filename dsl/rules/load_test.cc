#include "dsl/rules/load.h"

#include <doctest/doctest.h>

#include <algorithm>

#include "engine/base/diagnostic.h"
#include "targets/targets.h"

namespace remir {
namespace {

constexpr ShippedFile kLibrary[] = {
    {"gcn/a.rules",
     "target gcn\nimport \"b.rules\"\nfn twice(x) = 2 * once(x)\nrule "
     "shipped { match S_NOP 1\n emit nothing }\n"},
    {"gcn/b.rules", "import \"a.rules\"\nimport \"gcn/a.rules\"\nfn once(x) = x\n"}};

std::unique_ptr<Program> load(const std::string& text) {
  return load_rules(std::make_unique<SourceFile>("t.rules", text),
                    {.targets = all_targets(), .library = kLibrary});
}

// Each as `line:column: message`.
std::string errors_in(const std::string& text) {
  std::string errors;
  try {
    load("target gcn\n" + text);
  } catch (const InputError& error) {
    for (const Diagnostic& each : error.diagnostics()) {
      errors += std::to_string(each.position.line) + ":" + std::to_string(each.position.column) + ": " +
                each.message + "\n";
    }
  }
  return errors;
}

std::string rule(const std::string& match, const std::string& rest = "emit nothing") {
  return "rule r {\nmatch " + match + "\n" + rest + "\n}\n";
}

TEST_CASE("a mistake is named where it stands") {
  CHECK(errors_in(rule("V_ADD_F32 { .. }")) ==
        "3:7: unknown opcode 'V_ADD_F32'; did you mean 'V_ADD_F32_e64'?\n");
  CHECK(errors_in(rule("V_ADD_F32_e64 { clmp: _, .. }")) ==
        "3:23: V_ADD_F32_e64 has no operand 'clmp'; did you mean 'clamp'?\n");
  CHECK(errors_in(rule("V_ADD_F32_e64 { omod: .mul3, .. }")) ==
        "3:29: omod has no value .mul3; it has .none, .mul2, .mul4, .div2\n");
  CHECK(errors_in(rule("V_ADD_F32_e64 { src0: %a }")).starts_with("3:7: this leaves out src1"));
  CHECK(errors_in(rule("S_MOV_B32 { src0: const k }")).starts_with("3:31: 'k' is bound but never used"));
  CHECK(errors_in(rule("S_MOV_B32 { src0: %x }", "where is_pow2(%x)\nemit nothing"))
            .starts_with("4:15: expected a number"));
  CHECK(errors_in(rule("%a = S_MOV_B32 1\nS_NOP 0")).starts_with("3:7: no later line uses a result"));
  CHECK(errors_in(rule("%r = S_MOV_B32 %x", "emit %r = S_OR_B32 { src0: %x }"))
            .starts_with("4:11: S_OR_B32 needs src1"));
  CHECK(errors_in("pass p {\n once missing\n}\n").starts_with("3:7: no group or rule is called 'missing'"));
}

TEST_CASE("one run reports the errors of several rules, and of a rule's parts") {
  const std::string errors =
      errors_in(rule("S_MOV_B32 %x", "where a: nope(%x)\n b: neither\nemit S_NOPE") + "rule broken {\n}\n");
  CHECK(std::ranges::count(errors, '\n') == 4);
}

TEST_CASE("a line pasted from a dump is a pattern") {
  CHECK(errors_in(rule("%6:vgpr_32 = nofpexcept V_MAX_F32_e64 0, killed %5, 0, %5, -1, 0, implicit $mode, "
                       "implicit $exec, debug-location !7"))
            .empty());
  CHECK(errors_in(rule("renamable $vgpr0 = GLOBAL_LOAD_DWORD killed $vgpr0_vgpr1, 4, 0, implicit $exec :: "
                       "(load (s32), addrspace 1)"))
            .empty());
  CHECK(errors_in(rule("%3:vreg_64 = REG_SEQUENCE %1.sub1, %subreg.sub0, undef %2:vgpr_32, %subreg.sub1"))
            .empty());
  CHECK(errors_in(rule("%3:vcc(s1) = G_ICMP intpred(eq), %1(s32), %2")).empty());
  CHECK(errors_in(rule("%3:sgpr(s32) = G_FCONSTANT float 1.000000e+00")).empty());
}

TEST_CASE("what would not end is refused") {
  CHECK(errors_in("pattern p(%x) = S_NOT_B32 p(%x)\n" + rule("S_MOV_B32 p(%y)")).find("at most 32 deep") !=
        std::string::npos);
  CHECK(errors_in("macro m() {\n m()\n}\n" + rule("S_NOP 0", "emit m()")).find("at most 32 deep") !=
        std::string::npos);
  CHECK(errors_in("pass p {\n run p\n}\n").find("runs itself") != std::string::npos);
  CHECK(
      errors_in("rule r for a in range(0, 100) for b in range(0, 100) {\n match S_NOP 0\n emit nothing\n}\n")
          .find("4096 members") != std::string::npos);
}

TEST_CASE("an import shares its helpers, and its rules only with a file that has none") {
  const std::unique_ptr<Program> own =
      load("target gcn\nimport \"gcn/a.rules\"\n" + rule("S_NOP (twice(2))"));
  REQUIRE(own->default_passes.size() == 1);
  REQUIRE(own->default_passes[0]->steps[0].rules.size() == 1);
  CHECK(own->default_passes[0]->steps[0].rules[0]->name == "r");
  CHECK(load("target gcn\nimport \"gcn/a.rules\"\n")->default_passes.at(0)->steps[0].rules.at(0)->name ==
        "shipped");
}

TEST_CASE("a helper hides a shipped one of its name, but not from the shipped files") {
  const std::string own = "import \"gcn/a.rules\"\ntable once(x, y) { 1, 2 => 3 }\n";
  CHECK(errors_in(own + rule("S_NOP (twice(once(1, 2)))")).empty());
  CHECK(errors_in(own + "fn once(x) = x\n").starts_with("4:4: fn 'once' is already defined"));
}

TEST_CASE("a table is checked when it is loaded") {
  CHECK(errors_in("table t(n) { N => V_ADD_F${N}_e64 for N in [16, 32, 8] }\n")
            .starts_with("2:19: unknown opcode 'V_ADD_F8_e64'"));
  CHECK(errors_in("table t(n) { 1, 2 => 3 }\n") == "2:14: a row of this table has 1 key\n");
  CHECK(errors_in("table t(n) { _ => 1; 2 => 3 }\n") ==
        "2:22: the rows above take all the keys of this one\n");
  CHECK(errors_in("table t(n) { 1 => 1; .a => 3 }\n").starts_with("2:22: expected a number"));
  CHECK(errors_in("table t(n) { 1 => cpu.generation }\n") == "2:19: a table holds constants\n");
  CHECK(
      errors_in("table t(n) { 1 => [1, 2] }\n").starts_with("2:19: a list of values is a choice of opcodes"));
  CHECK(errors_in("table t(n) { 1 => 1 }\n" + rule("S_NOP (t(.a))")).starts_with("4:16: expected a number"));
  CHECK(errors_in("fn table(table) = table\n" + rule("S_NOP table", "emit S_NOP (table(table))")).empty());
}

TEST_CASE("a file with errors still gives its items, and the rules after them") {
  std::vector<Diagnostic> errors;
  const std::string text =
      "target gcn\nfn half(x) = x / )\nrule user { match S_NOP (half(2)) emit nothing }\n" + rule("S_NOP 0");
  const std::unique_ptr<Program> program =
      check_rules(std::make_unique<SourceFile>("t.rules", text), {.targets = all_targets()}, errors);
  std::string names;
  for (const auto& item : program->items) names += std::string(item.name) + " ";
  CHECK(names == "half user r ");
  CHECK(errors.size() == 1);
  REQUIRE(program->rules.size() == 2);
  CHECK_FALSE(program->rules[1]->roots.empty());
}

TEST_CASE("rules go by priority, then by their order") {
  const std::unique_ptr<Program> program = load(
      "\xef\xbb\xbftarget gcn\r\nrule a { match S_NOP 0 emit nothing }\r\n\t/// First.\r\n"
      "rule b priority 1 for n in [1, 2] { match S_NOP n emit nothing }\r\n");
  std::string order;
  for (const Rule* each : program->default_passes[0]->steps[0].rules)
    order += std::string(each->name) + "(" + each->member + ")" + each->doc;
  CHECK(order == "b(n = 1)First.b(n = 2)First.a()");
}

}  // namespace
}  // namespace remir
