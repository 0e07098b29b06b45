#include <doctest/doctest.h>

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/dominator_tree.hpp>
#include <random>
#include <set>
#include <string>

#include "engine/analysis/dominators.h"
#include "engine/analysis/physical_registers.h"
#include "engine/mir/testing/fixtures.h"

namespace remir::testing {
namespace {

// Every block is reached, begins with an S_NOP, and may then write $m0.
std::string random_blocks(std::mt19937& random, unsigned count) {
  std::string text;
  for (unsigned i = 0; i < count; ++i) {
    text += "bb." + std::to_string(i) + ":\nsuccessors: %bb." + std::to_string(std::min(i + 1, count - 1));
    if (random() % 3 == 0)
      text += ", %bb." + std::to_string(std::clamp<int>(i + random() % 13 - 6, 1, count - 1));
    text += random() % 40 == 0 ? "\nS_NOP 0\n$m0 = S_MOV_B32 0\n" : "\nS_NOP 0\n";
  }
  return text;
}

// Between the first instructions of two blocks.
bool writes_on_some_path(const Block& from, const Block& to) {
  std::set<const Block*> seen{&from};
  for (std::vector work{&to}; !work.empty();) {
    const Block* block = work.back();
    work.pop_back();
    for (const Block* predecessor : block->predecessors) {
      if (seen.insert(predecessor).second) work.push_back(predecessor);
    }
  }
  return std::ranges::any_of(seen, [](const Block* block) { return block->first != block->last; });
}

struct Analysed {
  explicit Analysed(std::string_view text)
      : code(snippet(text)), function(code.function()), registers(function) {}
  Instr& operator[](size_t index) const { return instr_at(function, index); }
  Reg operator()(std::string_view name) const { return physical(function, name); }

  Snippet code;
  Function& function;
  PhysicalRegisters registers;
};

}  // namespace

TEST_CASE("dominators agree with Boost's on random graphs") {
  std::mt19937 random(4);  // NOLINT(bugprone-random-generator-seed): repeatable on purpose
  for (int round = 0; round < 40; ++round) {
    const Snippet code = snippet(random_blocks(random, 40));
    const auto blocks = code.function().blocks();
    boost::adjacency_list<boost::vecS, boost::vecS, boost::bidirectionalS> graph(blocks.size());
    for (const Block* block : blocks) {
      for (const Block* successor : block->successors) boost::add_edge(block->index, successor->index, graph);
    }
    std::vector<size_t> parent(blocks.size());
    boost::lengauer_tarjan_dominator_tree(graph, 0, parent.data());
    const Dominators dominators(code.function());
    for (const Block* block : blocks.subspan(1)) {
      std::set<size_t> above{0};
      for (size_t at = block->index; at != 0; at = parent[at]) above.insert(at);
      for (const Block* other : blocks)
        REQUIRE(dominators.dominates(*other, *block) == above.contains(other->index));
    }
  }
}

TEST_CASE("an unreachable block stands apart") {
  const Snippet code = snippet("bb.0:\nS_BRANCH %bb.2\nbb.1:\nbb.2:\nS_ENDPGM 0");
  const auto blocks = code.function().blocks();
  const Dominators dominators(code.function());
  CHECK(dominators.dominates(*blocks[0], *blocks[2]));
  CHECK_FALSE(dominators.dominates(*blocks[0], *blocks[1]));
  CHECK_FALSE(dominators.dominates(*blocks[1], *blocks[0]));
}

TEST_CASE("writes between blocks agree with a plain search while the function changes") {
  std::mt19937 random(5);  // NOLINT(bugprone-random-generator-seed): repeatable on purpose
  for (int round = 0; round < 10; ++round) {
    Analysed code(random_blocks(random, 120) + "$m0 = S_MOV_B32 0");
    const auto blocks = code.function.blocks();
    const Instr& write = *blocks.back()->last;
    const Dominators dominators(code.function);
    for (int query = 0; query < 300; ++query) {
      Block &from = *blocks[random() % blocks.size()], &to = *blocks[random() % blocks.size()];
      if (to.first != to.last) code.function.erase(*to.last);
      if (query % 40 == 0) code.function.insert(code.function.make(write, write.operands), from, nullptr);
      if (&from == &to || !dominators.dominates(from, to)) continue;
      REQUIRE((code.registers.write_between(*from.first, *to.first, code("m0")) != nullptr) ==
              writes_on_some_path(from, to));
    }
  }
}

TEST_CASE("liveness follows aliases and parts, and trusts no flag") {
  Analysed code(R"(
    bb.0:
      dead $sgpr0_sgpr1 = S_MOV_B64 0
      $sgpr0 = S_MOV_B32 killed $sgpr0
      S_NOP 0, implicit $sgpr0
      DBG_VALUE $sgpr1, $noreg
      S_NOP 0, implicit $sgpr0_sgpr1, implicit undef $sgpr2
    bb.1:
      S_ENDPGM 0, implicit $sgpr1)");
  const auto readers = code.registers.readers_after(code[0], code("sgpr0_sgpr1"), 9);
  CHECK(readers.instrs == std::vector{&code[1], &code[4]});
  CHECK(readers.is_live_out);
  CHECK_FALSE(code.registers.readers_after(code[0], code("sgpr0"), 9).is_live_out);
  CHECK(code.registers.last_write_before(code[4], code("sgpr1")) == &code[0]);
  CHECK(code.registers.last_write_before(code[4], code("sgpr0_sgpr1")) == &code[1]);
  CHECK_FALSE(code.registers.is_live_before(code[0], code("sgpr0")));
  CHECK(code.registers.is_live_before(code[1], code("sgpr0")));
  CHECK_FALSE(code.registers.is_live_after(code[0], code("sgpr2")));
  CHECK(code.registers.is_live_after(code[5], code("exec")));

  code.function.set_live_ins(*code.function.blocks()[1], {{code("sgpr2")}});
  CHECK(code.registers.is_live_after(code[4], code("sgpr2")));
  CHECK(code.registers.is_live_after(code[4], code("sgpr1")));
  code.function.set_live_ins(*code.function.blocks()[1], {});
  CHECK_FALSE(code.registers.is_live_after(code[4], code("sgpr2")));
  code.function.erase(code[1]);
  CHECK(code.registers.readers_after(code[0], code("sgpr0"), 1).instrs == std::vector{&code[1]});
}

TEST_CASE("effects that the text leaves out count") {
  Analysed code(R"(
    S_NOP 0
    $sgpr0 = S_ADD_U32 1, 2
    $vgpr0 = COPY $sgpr0
    $vgpr1 = DS_READ_B32_gfx9 $vgpr0, 0, 0, implicit $exec
    $sgpr1 = S_MOV_B32 0
    UNHEARD_OF
    $sgpr30_sgpr31 = SI_CALL $sgpr4_sgpr5, 0, csr_amdgpu
    S_ENDPGM 0, implicit $sgpr1)");
  CHECK(code.registers.write_between(code[0], code[4], code("scc")) == &code[1]);
  CHECK(code.registers.read_between(code[0], code[4], code("exec_lo")) == &code[2]);
  CHECK(code.registers.store_between(code[0], code[7]) == &code[5]);
  CHECK(code.registers.write_since_entry(code[5], code("mode")) == nullptr);
  CHECK(code.registers.write_since_entry(code[6], code("mode")) == &code[5]);
  CHECK(code.registers.write_between(code[4], code[7], code("sgpr1")) == &code[6]);
  CHECK(code.registers.is_live_after(code[4], code("sgpr1")));
}

TEST_CASE("a write under another lane mask does not end a value's life") {
  Analysed in_block(R"(
    $vgpr1 = V_MOV_B32_e32 1, implicit $exec
    $exec = S_MOV_B64 1
    $vgpr1 = V_MOV_B32_e32 2, implicit $exec
    $exec = S_MOV_B64 -1
    S_ENDPGM 0, implicit $vgpr1)");
  CHECK(in_block.registers.is_live_after(in_block[0], in_block("vgpr1")));
  Analysed across(R"(
    bb.0:
      $vgpr1 = V_MOV_B32_e32 1, implicit $exec
      $exec = S_MOV_B64 1
    bb.1:
      $vgpr1 = V_MOV_B32_e32 2, implicit $exec
    bb.2:
      S_ENDPGM 0, implicit $vgpr1)");
  CHECK(across.registers.is_live_after(across[0], across("vgpr1")));
}

}  // namespace remir::testing
