#include "dsl/target/describe.h"

#include <doctest/doctest.h>

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "dsl/target/tables.h"
#include "engine/base/diagnostic.h"

namespace remir::describe {
namespace {

// Two words, their pair and a flag register. Only the CPU `new` encodes MAC or a clamp.
class ToyMachine : public MachineFacts {
 public:
  void read(TargetModel& model) override {
    model.cpu_names = {"old", "new"};
    model.features = {{.name = "fast", .cpus = 2}, {.name = "replay"}};
    model.registers = {{.name = "noreg"},
                       {.name = "r0", .units = {0}},
                       {.name = "r1", .units = {1}},
                       {.name = "d0", .units = {0, 1}, .parts = {{1, 1}, {2, 2}}},
                       {.name = "flag", .units = {2}}};
    model.unit_count = 3;
    model.subregs.resize(3);
    model.classes = {{"word", 32, true, {1, 2}}, {"low", 32, true, {1}}, {"pair", 64, true, {3}}};
    const OperandModel word{{.classes = {0, 0}}};
    const OperandModel tied{{.tied_to = 0, .classes = {0, 0}}};
    model.opcodes = {{.name = "SUB", .results = 1, .operands = {word, word, word, {}}},
                     {.name = "SUBREV", .results = 1, .operands = {word, word, word, {}}},
                     {.name = "MAC", .target_flags = 4, .results = 1, .operands = {word, word, tied}},
                     {.name = "NEG", .results = 1, .operands = {word, {}, word}}};
  }
  bool encodes(size_t cpu, OpcodeId opcode) override { return opcode != 2 || cpu == 1; }
  bool reaches_encoding(size_t cpu, OpcodeId, size_t, int64_t, int64_t) override { return cpu == 1; }
};

std::string tables_of(const std::string& text) {
  const SourceFile file("toy.target", "target toy; cpu old; cpu new fresh\n" + text);
  ToyMachine machine;
  return lay_out_tables(describe_target(std::array{&file}, machine));
}

const Description& view(const std::string& tables) {
  return *reinterpret_cast<const Description*>(tables.data());
}

std::string error_of(const std::string& text) {
  try {
    tables_of(text);
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

TEST_CASE("formats name MC's operands, and later statements refine them") {
  const std::string tables = tables_of(R"(
operand clamp: flag neutral(0)
group modified(n, slot) {
  mods${n}${slot}: enum(none, neg, both(3)) neutral(none) of(src${n})
  src${n}: source f32 neg(mods${n}${slot}, 1)
}
format binary { dst = a, b, clamp?, extra? }
format accumulate { dst = a; b: tied(dst) }
format unary { dst = modified(0, _) }
opcodes * { format unary binary accumulate; unit = alu; probe }
opcodes S[UB|AB] { commutes a b sibling(SUB, SUBREV); reversed = sibling(SUB, SUBREV); a: v2i16 }
opcodes * if tsflag(2) not(has(clamp)) { unit = 7; writes $flag; is side_effects }
)");
  const Description& toy = view(tables);
  const OpcodeInfo& sub = *toy.find_opcode("SUB");
  CHECK(sub.operand_index("clamp") == 3);
  CHECK(sub.operands[3].settable == 2);
  CHECK(sub.operands[1].type.elements == 2);
  CHECK(sub.operands[2].type.bits() == 32);
  CHECK(toy.opcodes[sub.commuted].name.view() == "SUBREV");
  CHECK(toy.opcodes[sub.commuted].commuted == sub.id);
  CHECK(find_attribute(sub.attributes, "reversed")->word.view() == "SUBREV");

  const OpcodeInfo& mac = *toy.find_opcode("MAC");
  CHECK(mac.cpus == 2);
  CHECK(mac.is(kHasSideEffects));
  CHECK(mac.hidden_defs[0] == toy.find_register("flag"));
  CHECK(find_attribute(mac.attributes, "unit")->number == 7);

  const OpcodeInfo& neg = *toy.find_opcode("NEG");
  CHECK(neg.operands[1].name.view() == "mods0");
  CHECK(neg.operands[1].owner == 2);
  CHECK(neg.operands[1].max == 3);
  CHECK(neg.operands[2].neg.operand == 1);
  CHECK(toy.find_opcode("MUL") == nullptr);
}

TEST_CASE("an opcode that needs a feature can be had within its family") {
  const std::string needs = "opcodes NEG { needs feature(fast) }\n";
  CHECK(view(tables_of(needs)).find_opcode("NEG")->cpus == 2);
  CHECK(view(tables_of(needs)).find_opcode("NEG")->cpus_but_for_features == 0);
  CHECK(view(tables_of(needs + "family *")).find_opcode("NEG")->cpus_but_for_features == 1);
  CHECK(view(tables_of("feature replay open_with(fast)")).features[1].cpus == 2);
  CHECK(error_of("feature fast open_with(fast)").find("cannot support another") != std::string::npos);
}

TEST_CASE("CPUs and registers") {
  const std::string tables = tables_of(
      "cpus * { fast = feature(fast); slots = 4 }\r\ncpus new { slots = 0x10 }\r\n"
      "reserved $r1\r\nbank core $r*\r\nlanes w pair 32\r\nopcodes NEG { needs not(fast) }\r\n");
  const Description& toy = view(tables);
  CHECK(toy.find_cpu("fresh") == 1);
  CHECK(find_attribute(toy.cpus[1].attributes, "slots")->number == 16);
  CHECK(toy.find_opcode("NEG")->cpus == 1);
  CHECK(toy.registers[3].is_reserved);
  CHECK_FALSE(toy.registers[1].is_reserved);
  CHECK(toy.classes[0].bank.view() == "core");
  CHECK(toy.subregs[2].name.view() == "w1");
  CHECK(toy.subregs[2].offset == 32);
  CHECK(toy.class_of_part(2, 1) == toy.find_class("low"));
  CHECK(toy.class_of_part(2, 2) == toy.find_class("word"));
}

TEST_CASE("limits, registers and the mode differ by CPU") {
  const std::string tables = tables_of(R"(
cpus * { most = 7; words = 1; fast = feature(fast) }
cpus new { most = 15; words = 2 }
format f { d = a, b; c: imm unchecked hints(16) }
opcodes SUB { format f; limit c range(0, most); limit c -1 range(0, 8, 4) if not(fast) }
numbered $r words
registers $flag { on old }
float_mode exact { key is-exact; alias [very|most]_exact; stated_on * }
float_mode exact { true_on new }
)");
  const Description& toy = view(tables);
  const OperandInfo& limited = toy.find_opcode("SUB")->operands[3];
  REQUIRE(limited.limits.size() == 3);
  CHECK(limited.limits[1].cpus == 2);
  CHECK(limited.limits[1].ranges[0].max == 15);
  CHECK(limited.limits[2].condition.view() == "fast");
  CHECK_FALSE(limited.limits[2].wanted);
  CHECK(limited.limits[2].ranges[1].holds(4));
  CHECK_FALSE(limited.limits[2].ranges[1].holds(5));
  CHECK(limited.hints == 16);
  CHECK(toy.registers[*toy.find_register("r0")].cpus == 3);
  CHECK(toy.registers[*toy.find_register("d0")].cpus == 2);
  CHECK(toy.registers[*toy.find_register("flag")].cpus == 1);
  CHECK(toy.find_cpu_attribute(1, "most")->cpus == 2);
  REQUIRE(toy.find_mode_field("most_exact") == 0);
  CHECK(toy.mode_fields[0].stated_on == 1);
  CHECK(toy.mode_fields[0].true_on == 2);
}

TEST_CASE("opcodes with the same traits share a row") {
  const SourceFile file("toy.target",
                        "target toy; traits unit slow\nopcodes SUB* { unit = plain_alu; slow = true }");
  ToyMachine machine;
  const TargetModel model = describe_target(std::array{&file}, machine);
  CHECK(model.opcodes[0].traits == 1);
  CHECK(model.opcodes[1].traits == 1);
  CHECK(model.opcodes[2].traits == 0);
  CHECK(model.traits.find("{.slow = 1, .unit = Unit::kPlainAlu, }") != std::string::npos);
}

TEST_CASE("a description that is wrong, or that disagrees with MC, is refused at its place") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"format f { d = a, b }\nopcodes SUB { format f }",
       "3:15: error: SUB does not fit: MC gives it 4 operands"},
      {"format f { d, a = b, c }\nopcodes SUB { format f }", "SUB does not fit"},
      {"format f { d = a, b; c: reg }\nopcodes SUB { format f }", "SUB does not fit"},
      {"format f { d = ; a: class(pair); b, c }\nopcodes SUB { format f }", "SUB does not fit"},
      {"format f { d = a, b }\nopcodes MAC { format f }", "word(tied to 0)"},
      {"format f { d = a; b: tied(d); c }\nopcodes SUB { format f }", "SUB does not fit"},
      {"format f { d = a, b, c }\nopcodes SUB { format f; a: flag }", "this does not fit SUB"},
      {"format f { d = a, b; c: of(e) }\nopcodes SUB { format f }", "SUB has no operand 'e'"},
      {"format f { d = a, b; c: imm(0, 1) neutral(2) }\nopcodes SUB { format f }",
       "out of the operand's range"},
      {"opcodes SUBRE { is move }", "2:9: error: no opcode matches 'SUBRE'; did you mean"},
      {"opcodes SUB { format f }", "there is no format 'f'"},
      {"opcodes SUB if has(a) { on old }", "cannot depend on has"},
      {"opcodes SUB { is fast }", "unknown flag"},
      {"operand a: fast", "unknown property"},
      {"group g() { g() }\nformat f { g() }", "nest more than"},
      {"cpus new { slots = 4 }", "old lacks this attribute"},
      {"cpus * { a = feature(slow) }", "MC has no feature"},
      {"opcodes SUB { limit c range(0, most) }", "2:32: error: the CPUs have no such attribute"},
      {"opcodes SUB { limit c }", "name an operand and its values"},
      {"opcodes SUB { limit c range(0, 8, 0) }", "a step is at least 1"},
      {"numbered $d1 2", "no registers are numbered after this"},
      {"float_mode exact { true_on * }", "needs a key"},
      {"traits a-b", "only small letters"},
      {"cpu newer", "MC has no CPU"},
      {"subreg high = 3 bits(0, 8)", "indices end at 2"},
      {"opcode SUB", "did you mean 'opcodes'"},
      {"format f { a: }", "2:15: error"}};
  for (const auto& [text, message] : cases) {
    const std::string error = error_of(text);
    CHECK_MESSAGE(error.find(message) != std::string::npos, text, " gave ", error);
  }
}

}  // namespace
}  // namespace remir::describe
