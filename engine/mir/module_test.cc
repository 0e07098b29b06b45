#include <doctest/doctest.h>

#include <bit>
#include <random>

#include "engine/mir/limits.h"
#include "engine/mir/testing/whole_file.h"

namespace remir::testing {
namespace {

constexpr const char* kPlain = R"(# RUN: llc -mtriple=amdgcn-- \
# RUN:   -mcpu gfx900 -o - %s | FileCheck -mcpu=other
---
name: f
machineFunctionInfo:
  mode:
    ieee: false  # why
stack:
- { id: 1, name: 'it''s', size: 8,
    alignment: 4, local-offset: 16 }
fixedStack: [ { id: 0, offset: -4, size: 4 } ]
body: |
  bb.0:
    liveins: $vgpr0
    %0:vgpr_32 = COPY $vgpr0 ; note
    S_ENDPGM 0, implicit %0
...
)";

constexpr const char* kWithIr = R"(--- |
  target datalayout = "e-p:64:64-p5:16:16"
  target triple = "amdgcn-amd-amdhsa"
  define amdgpu_ps { float, float } @"a b"(ptr byval(i32) %p,
                                           i32 %n) #0 "own"="1" {
  "left,right":
    unreachable
  }
  attributes #0 = { nounwind "target-cpu"="gfx1030" "target-features"="+x,+wavefrontsize64" }
...
---
name: 'a b'
body: |
  bb.0 (%ir-block."left,right"):
    S_ENDPGM 0
...
name: second
...
)";

std::string error_of(const std::string& text) {
  try {
    const WholeFile file(text);
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

}  // namespace

TEST_CASE("a file reads alike however it was saved, and comes back as it was") {
  const std::string plain = kPlain;
  for (const std::string& text :
       {plain, "\xef\xbb\xbf" + plain, replaced(plain, "\n", "\r\n"), replaced(plain, "\n", "  \n"),
        replaced(plain, "\n...\n", ""), replaced(plain, "---\n", ""), replaced(plain, "\n    ", "\n  \t"),
        replaced(plain, ", ", ",\t"), replaced(plain, "name: f", "name: \"f\""),
        replaced(plain, "\n  ", "\n      "),
        replaced(plain, "\n  mode:\n    ieee: false  # why", " { mode: { ieee: 'false' } }")}) {
    CAPTURE(text);
    const WholeFile file(text);
    const Function& function = *file.functions.at(0);
    CHECK(file.print() == text);
    CHECK(file.warnings.empty());
    CHECK(function.name() == "f");
    CHECK(function.subtarget().triple == "amdgcn--");
    CHECK(function.subtarget().cpu_name == "gfx900");
    CHECK(function.field("machineFunctionInfo.mode.ieee") == "false");
    CHECK_FALSE(function.field("machineFunctionInfo.mode.other"));
    CHECK(function.stack_object(-1)->offset == -4);
    CHECK(function.stack_object(1)->name == "it's");
    CHECK(function.stack_object(1)->local_offset == 16);
    CHECK(print_instr(function, *function.blocks()[0]->last) == "S_ENDPGM 0, implicit %0");
  }
}

TEST_CASE("the IR block gives attributes, and a quoted block name survives a reprint") {
  const WholeFile file(kWithIr, {all_targets(), "", "tahiti"});
  REQUIRE(file.functions.size() == 2);
  Function& function = *file.functions[0];
  CHECK(function.calling_convention() == "amdgpu_ps");
  CHECK(function.attribute("own") == "1");
  CHECK(function.attribute("nounwind") == "");
  CHECK_FALSE(function.attribute("byval"));
  CHECK(function.type_named("<2 x p5>").bits() == 32);
  CHECK(file.print(true) == kWithIr);

  CHECK(function.subtarget().cpu_name == "gfx1030");
  CHECK(function.description().modes[function.subtarget().mode].feature.view() == "wavefrontsize64");
  CHECK(file.functions[1]->subtarget().cpu_name == "tahiti");
  CHECK(file.warnings.at(0).message == "the function's target-cpu wins over --mcpu=tahiti");
}

TEST_CASE("options come before the RUN line") {
  const auto cpus = [](const std::string& triple, const std::string& cpu, const std::string& features = "") {
    return std::popcount(WholeFile(kPlain, {all_targets(), triple, cpu, features}).module.subtarget().cpus);
  };
  CHECK(cpus("", "") == 1);
  CHECK(cpus("", "generic") > 10);
  CHECK(cpus("", "gfx1200") == 1);
  CHECK(cpus("", "", "+wavefrontsize32") == 0);
  CHECK(WholeFile(kPlain, {all_targets(), "r600"}).module.subtarget().cpu_name.empty());
  CHECK(WholeFile(kPlain, {all_targets(), "sparc"}).module.subtarget().target == nullptr);
  CHECK(WholeFile("name: f\n...\n", {all_targets(), "", "fiji"}).module.subtarget().is_supported());
}

TEST_CASE("a slip gets its place and its cause") {
  const std::string plain = kPlain;
  const auto slip = [&](std::string_view old, std::string_view with) { return replaced(plain, old, with); };
  const std::vector<std::pair<std::string, std::string>> cases{
      {slip("0, implicit", "0 implicit"),
       "a.mir:16:16: error: expected ',' before the next operand\n    S_ENDPGM 0 implicit %0\n               "
       "^"},
      {slip("implicit %0", "implicit %9"), "16:26: error: %9 has no class and is never defined"},
      {slip("implicit %0", "implicit %0:sreg_32"), "is a 'vgpr_32' elsewhere"},
      {replaced(slip(":vgpr_32", ""), "body:", "registers: [ { id: 0, class: a b } ]\nbody:"),
       "expected a register class"},
      {slip("implicit %0", "%bb.4"), "there is no bb.4"},
      {slip("implicit %0", "99999999999999999999"), "more than 64 bits"},
      {slip("implicit %0", "&\"open"), "never closed"},
      {slip("implicit %0", "implicit %0 {"), "bundle is never closed"},
      {slip("  bb.0:\n", ""), "expected a block's label"},
      {slip("body: |", "body: >"), "expected '|'"},
      {slip("name: f\n", ""), "has no 'name'"},
      {slip("...\n", "name: g\n"), "is a '---' missing"},
      {plain.substr(0, plain.find("implicit")), "may be cut off"},
      {plain.substr(0, plain.find("FunctionInfo")), "seems to be cut off"},
      {"--- |\n  define void @f() {\n", "ends within its IR block"},
      {"", "the file is empty"},
      {"; ModuleID = 'a'\n", "this is LLVM IR"},
      {"# *** IR Dump After X ***:\nbb.0:\n", "a log of -print-after-all"},
      {"\xff\xfe#", "UTF-16"},
      {slip("\n", "\r"), "lone carriage return"},
  };
  for (const auto& [text, cause] : cases) CHECK(error_of(text).c_str() == doctest::Contains(cause.c_str()));

  const auto warning_of = [](const std::string& text) { return WholeFile(text).warnings.at(0).message; };
  CHECK(warning_of(plain.substr(0, plain.find("    S_ENDPGM"))).ends_with("may be cut off"));
  CHECK(warning_of(plain.substr(0, plain.find("body"))).ends_with("may be cut off"));
  CHECK(warning_of(slip("implicit %0", "implicit %9:vgpr_32")) == "%9 is read but never defined");
}

TEST_CASE("past a limit a function is refused, and deep brackets cost no stack") {
  const auto with_operands = [](const std::string& operands) {
    return replaced(kPlain, "implicit %0", operands);
  };
  CHECK(error_of(with_operands(replaced(std::string(limits::kOperandsPerInstr, 'x'), "x", "0,"))).c_str() ==
        doctest::Contains("at most 30000 operands"));
  CHECK(error_of(with_operands("!x" + std::string(500000, '(') + std::string(500000, ')'))).empty());
}

TEST_CASE("a damaged file is refused or comes back as it is") {
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed): repeatable on purpose
  const std::string_view letters = " \n\t\r:,-.%$#;'\"{}[]()<>|!@0a";
  for (int round = 0; round < 3000; ++round) {
    std::string text = round % 2 == 0 ? kPlain : kWithIr;
    text.replace(random() % text.size(), random() % 3, random() % 3, letters[random() % letters.size()]);
    if (round % 5 == 0) text.resize(random() % text.size());
    CAPTURE(text);
    if (error_of(text).empty()) REQUIRE(WholeFile(text).print() == text);
  }
}

}  // namespace remir::testing
