#include <doctest/doctest.h>

#include <random>

#include "engine/mir/testing/fixtures.h"
#include "engine/mir/testing/whole_file.h"

namespace remir::testing {
namespace {

std::string document(const std::string& header, const std::string& body) {
  return "# RUN: llc -mtriple=amdgcn-- -mcpu=gfx900\n---\nname: f\n" + header + "body: |\n" + body + "...\n";
}

constexpr const char* kBody = R"(  bb.0:
    liveins: $vgpr0
    ; CHECK: stays
    %0:vgpr_32 = COPY $vgpr0
    %1:vgpr_32   =   COPY %0 ; why
    S_ENDPGM 0,   implicit %0
)";

Instr& copy_of(Function& function, const Instr& instr) { return function.make(instr, instr.operands); }

Instr& copy_into_new_register(Function& function, const Instr& instr) {
  Instr& copy = copy_of(function, instr);
  copy.operands[0].reg = function.new_register(function.kind(instr.operands[0].reg));
  return copy;
}

// The header after `change`, with either line ending.
template <class Change>
std::string header_after(const std::string& header, Change change) {
  const WholeFile file(document(header, kBody)), crlf(replaced(document(header, kBody), "\n", "\r\n"));
  change(*file.functions[0]);
  change(*crlf.functions[0]);
  const std::string text = file.print();
  CHECK(crlf.print() == replaced(text, "\n", "\r\n"));
  const size_t start = text.find("name: f\n") + 8;
  return text.substr(start, text.find("body:") - start);
}

}  // namespace

TEST_CASE("changed lines take their neighbours' style, and the rest stays") {
  for (const std::string_view line_start : {"\n    ", "\r\n  \t"}) {
    const auto styled = [&](const std::string& body) {
      return replaced(document("", body), "\n    ", line_start);
    };
    const WholeFile file(styled(kBody));
    Function& function = *file.functions[0];
    Block& block = *function.blocks()[0];
    Instr &first = instr_at(function, 0), &second = instr_at(function, 1);
    function.insert(copy_into_new_register(function, first), block, &first);
    function.replace(second, copy_of(function, second));
    function.set_live_ins(block, {{physical(function, "vgpr0")}, {physical(function, "sgpr1"), "0x3"}});
    CHECK(file.print() == styled(R"(  bb.0:
    liveins: $vgpr0, $sgpr1:0x3
    ; CHECK: stays
    %2:vgpr_32 = COPY $vgpr0
    %0:vgpr_32 = COPY $vgpr0
    %1:vgpr_32 = COPY %0 ; why
    S_ENDPGM 0,   implicit %0
)"));
    function.roll_back(0);
    CHECK(file.print() == styled(kBody));
    function.erase(second);
    CHECK(file.print() == styled(replaced(kBody, "%1:vgpr_32   =   COPY %0 ", "")));
  }
}

TEST_CASE("empty blocks and a last line without a newline take new lines") {
  const WholeFile file("name: f\nbody: |\n  bb.0:\n  bb.1:\n    NEW $a");
  Function& function = *file.functions[0];
  const Instr& only = instr_at(function, 0);
  for (Block* block : function.blocks()) {
    function.insert(copy_of(function, only), *block, nullptr);
    function.set_live_ins(*block, {{only.operands[0].reg}});
  }
  CHECK(file.print() ==
        "name: f\nbody: |\n  bb.0:\n    liveins: $a\n    NEW $a\n  bb.1:\n    liveins: $a\n    NEW $a\n    "
        "NEW $a");
}

TEST_CASE("the list of registers stays true") {
  const auto change = [](Function& function) {
    Instr& first = instr_at(function, 0);
    function.insert(copy_into_new_register(function, first), *first.block, &first);
    function.set_kind(first.operands[0].reg,
                      function.kind_of_class(function.description().find_class("sreg_32")));
  };
  CHECK(header_after("", change).empty());
  CHECK(header_after("registers:       []\n", change) == "registers:\n  - { id: 2, class: vgpr_32 }\n");
  CHECK(header_after("registers:\n- id: 0\n  class: vgpr_32\n# end\n", change) ==
        "registers:\n- id: 0\n  class: sreg_32\n- { id: 2, class: vgpr_32 }\n# end\n");
  CHECK(header_after("registers: [ { id: 0, class: vgpr_32 } ]\n", change) ==
        "registers: [ { id: 0, class: sreg_32 }, { id: 2, class: vgpr_32 } ]\n");
  const std::string unused =
      "registers:\n  - { id: 8, class: vreg_64, preferred-register: '', flags: [  ] }\n";
  CHECK(header_after(unused, change) ==
        unused + "  - { id: 9, class: vgpr_32, preferred-register: '', flags: [  ] }\n");

  const std::string live_ins = "liveins:\n  - { reg: '$vgpr1', virtual-reg: '%1' }\n";
  CHECK(header_after(live_ins, [](Function& function) { function.erase(instr_at(function, 1)); }) ==
        live_ins + "registers:\n  - { id: 1, class: vgpr_32 }\n");
}

TEST_CASE("a class may come from the list of registers alone") {
  const WholeFile file(
      document("registers:\n  - { id: 4, class: 'vreg_64' }\n", "  bb.0:\n    %4 = IMPLICIT_DEF\n"));
  const Function& function = *file.functions[0];
  CHECK(function.bits(instr_at(function, 0).operands[0]) == 64);
}

TEST_CASE("a line is printed again when a change elsewhere makes it untrue") {
  const Snippet code =
      snippet("%0:vgpr(s32) = COPY $vgpr0\n%1:vgpr(s32) = COPY %0(s32)\nDBG_VALUE %1, $noreg");
  Function& function = code.function();
  function.set_kind(instr_at(function, 0).operands[0].reg,
                    function.kind_of_class(function.description().find_class("vgpr_32")));
  CHECK(code.document().c_str() ==
        doctest::Contains("%0:vgpr_32 = COPY $vgpr0\n    %1:vgpr(s32) = COPY %0\n"));
  function.erase(instr_at(function, 1));
  CHECK(code.document().c_str() == doctest::Contains("DBG_VALUE %1:vgpr(s32), $noreg"));
}

TEST_CASE("a field is set in the style of its map") {
  const auto set = [](Function& function) {
    function.set_field("info.mode.a", "1");
    function.set_field("info.mode.b", "2");
    CHECK(function.field("info.mode.a") == "1");
    const auto before = function.checkpoint();
    function.set_field("info.mode.a", "3");
    function.roll_back(before);
  };
  CHECK(header_after("", set) == "info:\n  mode:\n    a: 1\n    b: 2\n");
  CHECK(header_after("info: {}\n", set) == "info: { mode: { a: 1, b: 2 } }\n");
  CHECK(header_after("info:\n    x: 0 # why\n", set) ==
        "info:\n    x: 0 # why\n    mode:\n      a: 1\n      b: 2\n");
  CHECK(header_after("info:\n mode: { b:   '0' }\n", set) == "info:\n mode: { b:   2, a: 1 }\n");
}

TEST_CASE("stack objects are changed and added") {
  const auto change = [](Function& function) {
    StackObject object = *function.stack_object(0);
    object.offset = 8;
    object.local_offset = 4;
    function.set_stack_object(object);
    function.set_stack_object({.index = 1, .type = "spill-slot", .size = 4, .alignment = 4});
  };
  CHECK(header_after("stack:\n  - { id: 0, offset: 0,\n      size: 4 }\n", change) ==
        "stack:\n  - { id: 0, offset: 8,\n      size: 4, local-offset: 4 }\n"
        "  - { id: 1, name: '', type: spill-slot, offset: 0, size: 4, alignment: 4, stack-id: default }\n");
}

TEST_CASE("through random changes, the text, the order and the use lists follow the model") {
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed): repeatable on purpose
  const std::string text = document("", kBody);
  const WholeFile file(text);
  Function& function = *file.functions[0];
  Block& block = *function.blocks()[0];
  const Reg reg = block.first->operands[0].reg;
  const Instr& user = instr_at(function, 1);
  size_t count = 3;
  for (int round = 0; round < 300; ++round) {
    // Mostly at one place, which uses up the room between two orders.
    Instr& place = instr_at(function, round % 4 == 0 ? random() % count : 1);
    const unsigned action = random() % 8;
    if (action == 0 && count > 2) {
      function.erase(place);
      --count;
    } else if (action == 1) {
      function.replace(place, copy_into_new_register(function, user));
    } else {
      function.insert(copy_into_new_register(function, user), block, &place);
      ++count;
    }
    size_t users = 0;
    for (const Instr* instr = block.first; instr != nullptr; instr = instr->next) {
      REQUIRE((instr->next == nullptr || instr->order < instr->next->order));
      users += instr->operands.back().reg == reg ? 1 : 0;
    }
    REQUIRE(function.user_count(reg) == users);
    REQUIRE(function.users(reg).size() == users);
    if (round % 20 == 0)
      REQUIRE(canonical_body(*WholeFile(file.print()).functions[0]) == canonical_body(function));
  }
  function.roll_back(0);
  CHECK(function.only_def(reg) == block.first);
  CHECK(function.register_count() == 2);
  CHECK(file.print() == text);
}

}  // namespace remir::testing
