#include <doctest/doctest.h>
#include <fmt/core.h>

#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "tools/remir/testing/sandbox.h"

namespace remir {
namespace {

// `c2048` is a constant-buffer read and `#7` a literal. Three sources make a MULADD_IEEE_eg.
std::string alu(const std::string& result, const std::string& opcode,
                const std::vector<std::string>& sources) {
  const bool has_abs = sources.size() < 3;
  std::string text = fmt::format("${} = {} {}", result, opcode, has_abs ? "0, 0, 1, 0, 0, 0" : "0, 0");
  std::string literal = "0";
  for (const std::string& source : sources) {
    const std::string reg = source[0] == 'c' ? "alu_const" : source[0] == '#' ? "alu_literal_x" : source;
    if (source[0] == '#') literal = source.substr(1);
    text += fmt::format(", ${}, 0, 0, {}{}", reg, has_abs ? "0, " : "",
                        source[0] == 'c' ? source.substr(1) : "-1");
  }
  return text + ", 1, $pred_sel_off, " + literal + ", 0\n";
}

struct Compiled {
  Outcome outcome;
  std::vector<int> group_sizes;
  std::vector<int> clause_sizes;
};

// Every register that the body may write is stored at its end, so `equiv` sees them.
Compiled compile(std::string body, const std::string& cpu = "cypress", const std::string& header = "") {
  for (int index = 0; index < 2; ++index) {
    body += cpu == "cayman" ? fmt::format("RAT_STORE_DWORD128 $t{}_xyzw, $t2{}_x\n", index, index)
                            : fmt::format("RAT_WRITE_CACHELESS_128_eg $t{}_xyzw, $t2{}_x, 0\n", index, index);
  }
  std::string text = "---\nname: f\n" + header + "body: |\n  bb.0:\n";
  std::istringstream given(body + "RETURN");
  for (std::string line; std::getline(given, line);) text += "    " + line + "\n";
  const Sandbox sandbox;
  sandbox.write("f.mir", text);
  Compiled compiled{sandbox.run(fmt::format(
      "remir rewrite f.mir --passes r600-compile --verify -o out.mir {0} && remir encode out.mir {0}",
      "--mtriple r600 --mcpu " + cpu))};
  std::istringstream listing(compiled.outcome.out);
  int members = 0;
  for (std::string line; std::getline(listing, line);) {
    if (line.starts_with("  ALU ")) compiled.clause_sizes.push_back(std::stoi(line.substr(6)) + 1);
    if (!line.starts_with("  MUL") && !line.starts_with("  ADD")) continue;
    ++members;
    if (contains(line, " * ")) compiled.group_sizes.push_back(std::exchange(members, 0));
  }
  return compiled;
}

std::vector<int> groups_of(const std::string& body, const std::string& cpu = "cypress") {
  const Compiled compiled = compile(body, cpu);
  INFO(compiled.outcome.err);
  CHECK(compiled.outcome.exit == 0);
  return compiled.group_sizes;
}

TEST_CASE("a group has five slots, and four on Cayman") {
  std::string body;
  for (const char* result : {"t0_x", "t0_y", "t0_z", "t0_w", "t1_x"})
    body += alu(result, "ADD_INT", {"t2_x", "t2_y"});
  CHECK(groups_of(body) == std::vector{5});
  CHECK(groups_of(body, "cayman") == std::vector{4, 1});
  CHECK(groups_of(alu("t0_x", "MULLO_INT_eg", {"t2_x", "t2_y"}) +
                  alu("t0_y", "MULLO_INT_eg", {"t2_x", "t2_x"})) == std::vector{1, 1});
}

TEST_CASE("a reader follows its writer, but a writer may join a reader") {
  CHECK(groups_of(alu("t0_x", "ADD_INT", {"t2_x", "t2_y"}) + alu("t0_y", "ADD_INT", {"t0_x", "t2_y"})) ==
        std::vector{1, 1});
  CHECK(groups_of(alu("t0_y", "ADD_INT", {"t0_x", "t2_y"}) + alu("t0_x", "ADD_INT", {"t2_x", "t2_y"})) ==
        std::vector{2});
}

TEST_CASE("a group has four literals, two pairs of constants and three reads of each channel") {
  std::string literals;
  int number = 10;
  for (const char* result : {"t0_x", "t0_y", "t0_z", "t0_w", "t1_x"}) {
    literals += alu(result, "ADD_INT", {"t2_x", fmt::format("#{}", ++number)});
  }
  CHECK(groups_of(literals) == std::vector{4, 1});
  const std::string two_pairs = alu("t0_x", "ADD_INT", {"c2048", "c2050"});
  CHECK(groups_of(two_pairs + alu("t0_y", "ADD_INT", {"c2049", "c2051"})) == std::vector{2});
  CHECK(groups_of(two_pairs + alu("t0_y", "ADD_INT", {"c2049", "c2052"})) == std::vector{1, 1});
  const std::string two_reads = alu("t0_x", "ADD_INT", {"t2_x", "t3_x"});
  CHECK(groups_of(two_reads + alu("t0_y", "ADD_INT", {"t4_x", "t2_x"})) == std::vector{2});
  CHECK(groups_of(two_reads + alu("t0_y", "ADD_INT", {"t4_x", "t5_x"})) == std::vector{1, 1});
}

TEST_CASE("the transcendental slot reads at most two constants") {
  const std::string first = alu("t0_x", "MULADD_IEEE_eg", {"one", "half", "#7"});
  CHECK(groups_of(first + alu("t1_x", "MULADD_IEEE_eg", {"half", "one", "#7"})) == std::vector{1, 1});
}

TEST_CASE("a clause has 128 words, literals included, and two windows of constants") {
  std::string chain;
  for (int link = 0; link < 26; ++link)
    chain += alu("t0_x", "MULLO_INT_cm", {"t0_x", fmt::format("#{}", 3 + 2 * link)});
  CHECK(compile(chain, "cayman").clause_sizes == std::vector{125, 5});
  std::string windows;
  for (const char* constant : {"c2048", "c2176", "c2175", "c18432"})
    windows += alu("t0_x", "ADD_INT", {"t0_x", constant});
  CHECK(compile(windows).clause_sizes == std::vector{3, 1});
}

TEST_CASE("an indirect read stays in the clause that sets its address") {
  std::string body = "R600_RegisterStore $t0_y, $indirect_base_addr, 2, 0\n";
  for (int link = 0; link < 127; ++link)
    body += alu("t1_y", "SUB_INT", {"t1_y", link < 126 ? "t0_z" : "t1_y"});
  body += "$t0_x = R600_RegisterLoad $t1_y, 2, 0\n";
  CHECK(compile(body, "cypress", "stack:\n  - { id: 0, size: 4, alignment: 4 }\n").clause_sizes ==
        std::vector{128, 2});
}

TEST_CASE("what cannot be compiled is refused by name") {
  const auto refuses = [](const std::string& body, const std::string& reason,
                          const std::string& header = "") {
    const Outcome outcome = compile(body, "cypress", header).outcome;
    INFO(outcome.err);
    CHECK(outcome.exit == 2);
    CHECK(contains(outcome.err, reason));
  };
  refuses("BRANCH_COND_i32 %bb.0, $t0_x\n", "BRANCH_COND_i32 is control flow");
  refuses("", "its stack needs 252 registers", "stack:\n  - { id: 0, size: 1000, alignment: 4 }\n");
  refuses("%0:r600_reg32 = R600_RegisterLoad $indirect_base_addr, 9, 0\n", "outside the stack's cells");
  refuses(alu("t0_x", "MULLO_INT_cm", {"t0_x", "t0_y"}), "cypress has no MULLO_INT_cm");
  refuses(alu("t0_x", "ADD_INT", {"t0_x", "pv_x"}), "$pv_x cannot be scheduled");
}

}  // namespace
}  // namespace remir
