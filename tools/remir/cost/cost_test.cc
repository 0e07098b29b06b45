#include <doctest/doctest.h>

#include <nlohmann/json.hpp>
#include <string>

#include "tools/remir/testing/sandbox.h"

namespace remir {
namespace {

nlohmann::json report_of(const Sandbox& sandbox, const std::string& script) {
  const Outcome outcome = sandbox.run(script);
  REQUIRE_MESSAGE(outcome.exit == 0, script, outcome.out, outcome.err);
  return nlohmann::json::parse(outcome.out);
}

nlohmann::json cost_of_body(const std::string& cpu, const std::string& body) {
  const Sandbox sandbox;
  sandbox.write("a.mir", "---\nname: f\nbody: |\n" + body + "...\n");
  return report_of(sandbox, "remir cost --json --mcpu " + cpu + " a.mir")["totals"];
}

constexpr const char* kKernel =
    R"(kernel __attribute__((reqd_work_group_size(256, 1, 1))) void blur(global float* p, uint n) {
  local float row[SIZE];
  uint id = __builtin_amdgcn_workitem_id_x();
  for (uint i = 0; i < n; ++i) row[id + i] = p[i] * 3.25f;
  __builtin_amdgcn_s_barrier();
  p[id] = row[n];
}
)";

}  // namespace

TEST_CASE("final code costs what llc says, as a dump and as an object") {
  for (const std::string cpu : {"gfx900", "gfx942", "gfx1100", "gfx1201"}) {
    const Sandbox sandbox;
    sandbox.write("k.cl", kKernel);
    const nlohmann::json llcs = report_of(sandbox, "set -e; cpu=" + cpu + R"script(
clang-22 --target=amdgcn-amd-amdhsa -mcpu=$cpu -nogpulib -O2 -DSIZE=5000 -S -emit-llvm k.cl
llc-22 -mcpu=$cpu k.ll; llc-22 -mcpu=$cpu -filetype=obj k.ll; llc-22 -mcpu=$cpu -stop-before=amdgpu-asm-printer k.ll -o k.mir
ld.lld-22 -shared k.o -o k.hsaco
first() { grep -m1 "^; $1" k.s | grep -o '[0-9]*$'; }
echo "[$(llvm-readelf-22 -s k.o | awk '$8 == "blur" { print $3 }'), $(first NumVgprs), $(first TotalNumSgprs), $(first Occupancy)]")script");
    const nlohmann::json ours = report_of(sandbox, "remir cost --json k.mir")["functions"][0];
    INFO(cpu);
    CHECK(nlohmann::json{ours["bytes"], ours["vgprs"], ours["sgprs"], ours["occupancy"]} == llcs);
    CHECK(ours["estimate"] == false);
    CHECK(report_of(sandbox, "remir cost --json k.hsaco")["functions"][0] == ours);
  }
}

TEST_CASE("a loop's cycles count eight times, and a literal has bytes") {
  const nlohmann::json cost = cost_of_body("gfx900", R"(  bb.0:
    $vgpr0 = V_MOV_B32_e32 1000, implicit $exec
  bb.1:
    $vgpr0 = V_MUL_LO_U32_e64 $vgpr0, 3, implicit $exec
  bb.2:
    $vgpr0 = V_NOT_B32_e32 $vgpr0, implicit $exec
    S_CBRANCH_SCC1 %bb.2, implicit $scc
  bb.3:
    S_CBRANCH_SCC1 %bb.1, implicit $scc
  bb.4:
)");
  constexpr int kBranch = 8;
  CHECK(cost["cycles"] == 1 + (8 * (4 + kBranch)) + (64 * (1 + kBranch)));
  CHECK(cost["bytes"] == 8 + 8 + 4 + 4 + 4);
}

TEST_CASE("before allocation, registers are the peak pressure") {
  const nlohmann::json cost = cost_of_body("gfx1100", R"(  bb.0:
    %0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
    %1:sreg_64 = S_MOV_B64 0
  bb.1:
    %2:vreg_64 = COPY %1
    %3:vgpr_32 = V_AND_B32_e32 %2.sub0, %2.sub1, implicit $exec
    %4:vgpr_32 = V_NOT_B32_e32 %3, implicit $exec
    S_ENDPGM 0, implicit %0, implicit %4
)");
  CHECK(cost["vgprs"] == 3);
  CHECK(cost["sgprs"] == 2);
  CHECK(cost["instructions"] == 7);
  CHECK(cost["estimate"] == true);
}

TEST_CASE("rewrite --cost charges each rule, and agrees with a comparison of the two dumps") {
  const Sandbox sandbox;
  const std::string rewrite =
      R"(remir rewrite --rules "$DATA/testdata/halve.rules" "$DATA/testdata/shade.gfx900.mir" -o b.mir --cost)";
  nlohmann::json cost = report_of(sandbox, rewrite + " --json")["cost"];
  CHECK(cost["rules"]["halve"] ==
        nlohmann::json{{"rewrites", 1}, {"instructions", -2}, {"bytes", -12}, {"cycles", -2}});
  cost.erase("rules");
  CHECK(cost == report_of(sandbox, R"(remir cost --json "$DATA/testdata/shade.gfx900.mir" b.mir)"));
  const std::string table = sandbox.run(rewrite).err;
  CHECK(contains(table, "2 functions: 1 gained, 0 lost, 1 the same"));
  CHECK(!contains(table, "█"));
}

TEST_CASE("folders are compared by file and function") {
  const Sandbox sandbox;
  const Outcome outcome = sandbox.run(R"(mkdir a b; cp "$DATA/testdata/shade.gfx900.mir" a/x.mir
sed 's/^name: *blend/name: mix/' a/x.mir >b/x.mir; remir cost --mcpu gfx900 a b)");
  CHECK(contains(outcome.out,
                 "1 function only before, such as x.mir: blend\n1 function only after, such as x.mir: mix"));
}

TEST_CASE("more than two inputs are summed") {
  const Sandbox sandbox;
  sandbox.write("a.mir", "---\nname: f\nbody: |\n  bb.0:\n    S_ENDPGM 0\n...\n");
  const nlohmann::json report =
      report_of(sandbox, "cp a.mir b.mir; cp a.mir c.mir; remir cost --json --mcpu gfx900 a.mir b.mir c.mir");
  CHECK(report["totals"]["bytes"] == 12);
  CHECK(report["functions"][2]["file"] == "c.mir");
}

TEST_CASE("what has no cost is refused by name") {
  const Sandbox sandbox;
  const auto refuses = [&](const std::string& script, const char* message) {
    const Outcome outcome = sandbox.run(script);
    CHECK(outcome.exit == 2);
    CHECK_MESSAGE(contains(outcome.err, message), outcome.err);
  };
  sandbox.write("a.mir", "---\nname: f\nbody: |\n  bb.0:\n...\n");
  refuses("remir cost --mtriple amdgcn a.mir", "name one with --mcpu");
  refuses("remir cost --mtriple x86_64 a.mir", "only amdgcn code has a cost");
  refuses("echo 'int x;' | clang-22 -x c -c - -o host.o; remir cost host.o", "no amdgcn object");
  refuses(
      R"(llc-22 -mcpu=gfx900 -filetype=obj "$DATA/testdata/shade.ll" -o a.o; head -c 200 a.o >cut.o; remir cost cut.o)",
      "cannot read this object");
}

}  // namespace remir
