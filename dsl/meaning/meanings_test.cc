#include "dsl/meaning/meanings.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <deque>

#include "engine/base/diagnostic.h"
#include "targets/targets.h"

namespace remir {
namespace {

struct OneFile : Machine {
  explicit OneFile(std::string_view text) : text(text) {}
  std::vector<MeaningFile> meaning_files() const override { return {{"test.target", text}}; }
  std::string_view text;
};

std::optional<Meaning> compile(std::string_view text, std::optional<Value> numbers = std::nullopt) {
  // Meanings are kept by the address of their machine.
  static std::deque<OneFile> machines;
  const Target& gcn = **std::ranges::find(all_targets(), "gcn", &Target::name);
  const Target target{gcn.description, gcn.hooks, &machines.emplace_back(text)};
  const Subtarget subtarget{.target = &target, .cpus = 1};
  return meanings_of(target).compile({subtarget, *gcn.description.find_opcode("V_FLOOR_F32_e64")},
                                     [&](const Port&) { return numbers; });
}

}  // namespace

TEST_CASE("what is known is folded, and what is unused is dropped") {
  constexpr std::string_view kText =
      "suffixes [_e64]\nignored [clamp, omod]\nfn signed_as(x, v) = if negated(x) then -v else v\n"
      "meaning V_${OP}_F32 for (OP, value) in [(FLOOR, floor(a)), (ADD, a + b)] {\n"
      "  let a = signed_as(src0, f32(read(src0, 32)))\n  let b = f32(read(src1, 32))\n  vdst = value\n}\n";
  CHECK(compile(kText).value_or(Meaning{}).inputs.size() == 2);
  CHECK(compile(kText, Value::integer(0)).value_or(Meaning{}).inputs.size() == 1);
  CHECK_FALSE(compile("meaning V_FLOOR_F32 {}"));
}

TEST_CASE("a setting that the meaning does not read must be neutral") {
  constexpr std::string_view kText = "meaning V_FLOOR_F32_e64 { vdst = read(src0, 32) }";
  CHECK(compile(kText, Value::integer(0)).value_or(Meaning{}).steps.at(0).kind == MeaningStep::kWrite);
  CHECK(compile(kText, Value::integer(1)).value_or(Meaning{}).steps.at(0).kind == MeaningStep::kRefuse);
}

TEST_CASE("a mistake is reported at its place") {
  const auto fails = [](std::string_view text, const char* message) {
    CHECK_THROWS_WITH_AS(compile(text), doctest::Contains(message), InputError);
  };
  fails("meaning V_FLOOR_F32_e64 { vdst = read(src1, 32) }", "test.target:1:39: error: unknown name 'src1'");
  fails("meaning V_FLOOR_F32_e64 { vdst = src0 }", "`read` gives its bits");
  fails("meaning V_FLOOR_F32_e64 { mode.fast = true }", "there is no mode 'fast'");
  fails("meaning V_FLOOR_F32_e64 { halt() }", "expected `PLACE = VALUE`");
  fails("meaning V_FLOOR_F32_e64 { event(read(src0, 32)) }", "expected a word");
  fails("meaning A {}\nmeaning A {}", "has a meaning in this file already");
  fails("meaning A { x = }", "test.target:1:17");
}

}  // namespace remir
