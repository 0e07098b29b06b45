#include <doctest/doctest.h>

#include <string>

#include "tools/remir/testing/sandbox.h"

namespace remir {
namespace {

constexpr std::string_view kProgram = R"(target triple = "amdgcn-amd-amdhsa"
@table = addrspace(4) constant [2 x i32] [i32 3, i32 5]

define internal float @scale(float %x, i32 %i) #0 {
  %p = getelementptr [2 x i32], ptr addrspace(4) @table, i32 0, i32 %i
  %k = load i32, ptr addrspace(4) %p, !range !0
  %f = sitofp i32 %k to float
  %r = fmul float %x, %f
  ret float %r
}

define void @sum(ptr addrspace(1) %in, i32 %n, float %bias) #0 {
entry:
  %slot = alloca [4 x float], addrspace(5)
  %any = icmp sgt i32 %n, 0
  br i1 %any, label %loop, label %done
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %acc = phi float [ %bias, %entry ], [ %more, %loop ]
  %p = getelementptr float, ptr addrspace(1) %in, i32 %i
  %x = load float, ptr addrspace(1) %p
  %square = fmul float %x, %bias
  %more = fadd float %square, %acc
  store volatile float %more, ptr addrspace(5) %slot
  %next = add i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  %total = phi float [ %bias, %entry ], [ %more, %loop ]
  %scaled = call float @scale(float %total, i32 %n)
  store float %scaled, ptr addrspace(1) %in
  ret void
}

attributes #0 = { noinline nounwind "target-cpu"="gfx900" }
!0 = !{i32 0, i32 8}
)";

// It swaps a factor and the addend.
constexpr std::string_view kWrongRule = R"(target gcn
rule fuse {
  match %p = V_MUL_F32_e64 { src0: %a, src1: %b }
        %d = V_ADD_F32_e64 { src0: %p, src1: %c }
  emit  %d = V_FMA_F32_e64 { src0: %a, src1: %c, src2: %b }
}
)";

// Has the program's dump at a stage as `big.mir`.
class Workbench : public Sandbox {
 public:
  explicit Workbench(const std::string& stage = "-stop-before=si-fold-operands") {
    write("program.ll", kProgram);
    write("wrong.rules", kWrongRule);
    REQUIRE(run("llc-22 " + stage + " program.ll -o - | grep -v scavengeFI > big.mir").exit == 0);
  }

  void check(const std::string& script, int exit, std::string_view part) const {
    const Outcome outcome = run(script);
    INFO(script, "\n", outcome.out, outcome.err);
    CHECK(outcome.exit == exit);
    CHECK(contains(outcome.out + outcome.err, part));
  }

  // Reduces to what holds each of the patterns. LLVM's verifier looks at every step that the command is
  // shown.
  void check_steps(const std::string& patterns, std::string_view size) const {
    write("keeps", R"(#!/bin/bash
file=${!#}
for pattern in "${@:1:$#-1}"; do grep -q -- "$pattern" "$file" || exit 1; done
llc-22 -run-pass=none "$file" -o /dev/null 2>> refused
)");
    check("chmod +x keeps; remir reduce big.mir -o small.mir -- ./keeps " + patterns, 0, size);
    CHECK(read("refused") == "");
  }
};

}  // namespace

TEST_CASE("a wrong rule comes down to its pattern, with inputs and an output") {
  const Workbench bench;
  bench.check("remir reduce big.mir -o small.mir --passes gcn-fold-operands --rules wrong.rules", 0,
              "to   1 function, 1 block, 6 instructions");
  bench.check("remir rewrite --verify --rules wrong.rules small.mir", 1, "by rule fuse");
  bench.check("remir validate small.mir && llc-22 -run-pass=none small.mir -o -", 0, "V_ADD_F32");
  const std::string small = bench.read("small.mir");
  CHECK(contains(small, "\"target-cpu\"=\"gfx900\""));
  for (const char* gone : {"@scale", "@table", "fmul", "!0", "%stack", "stack:", "registers:", "nounwind"})
    CHECK_MESSAGE(!contains(small, gone), gone);
  CHECK(bench.run("remir reduce - --passes gcn-fold-operands --rules wrong.rules < big.mir").out == small);
}

TEST_CASE("a failed pass keeps its own error") {
  const Workbench bench;
  bench.write("refuse.rules", R"(target gcn
rule no_sum { match V_ADD_F32_e64 { .. }
              refuse "no sums" }
rule no_store priority -1 { match GLOBAL_STORE_DWORD { .. }
                            refuse "no stores" }
)");
  bench.check("remir reduce big.mir -o small.mir --rules refuse.rules", 0,
              "to   1 function, 1 block, 4 instructions");
  bench.check("remir rewrite --rules refuse.rules small.mir", 2, "no sums");
}

TEST_CASE("llc loads each step") {
  SUBCASE("generic") {
    Workbench("-global-isel -stop-before=regbankselect")
        .check_steps("G_FADD G_SI_CALL", "1 function, 1 block");
  }
  SUBCASE("with a loop that must stay") {
    Workbench().check_steps("SI_LOOP V_MUL_F32", "1 function, 3 blocks");
  }
  SUBCASE("with classes that only the header gives") {
    const Workbench bench("-global-isel -stop-before=regbankselect");
    REQUIRE(bench.run("sed -i 's/:_(/(/' big.mir").exit == 0);
    bench.check_steps("G_FADD", "1 function, 1 block");
  }
  SUBCASE("out of SSA") {
    Workbench("-stop-before=machine-scheduler").check_steps("V_ADD_F32 SI_CALL", "1 function, 1 block");
  }
  SUBCASE("allocated, with a bundle") {
    Workbench("-stop-before=amdgpu-asm-printer").check_steps("S_GETPC S_CBRANCH_EXECNZ", "1 function");
  }
}

TEST_CASE("a file as Windows saves it reduces the same") {
  const Workbench bench;
  bench.check(
      R"(sed '1s/^/\xef\xbb\xbf/; s/$/\r/' big.mir > saved.mir; remir reduce saved.mir --rules wrong.rules)",
      0, "to   1 function, 1 block, 6 instructions");
}

TEST_CASE("the command gets its words as they are, and the file last") {
  const Workbench bench;
  bench.write(
      "note",
      "#!/bin/bash\nprintf '<%s>' \"${@:1:$#-1}\" > words; echo noise; grep -q V_ADD_F32 \"${!#}\"\n");
  const Outcome outcome = bench.run(
      R"(chmod +x note; mkdir tmp; TMPDIR=tmp remir reduce big.mir -- ./note -mcpu=x '[a,b]' '' '$(id) *' -- -o; ls -A tmp)");
  CHECK(bench.read("words") == "<-mcpu=x><[a,b]><><$(id) *><--><-o>");
  CHECK(outcome.out.starts_with("--- |"));
  CHECK(outcome.out.ends_with("...\n"));
  CHECK(!contains(outcome.out + outcome.err, "noise"));
}

TEST_CASE("an interrupt keeps the smallest dump so far") {
  const Workbench bench;
  bench.write("stop", R"(#!/bin/bash
grep -q V_ADD_F32 "$1" || exit 1
grep -q 'name: *scale' "$1" || grep -q fmul "$1" || kill -TERM $PPID
)");
  bench.check("chmod +x stop; remir reduce big.mir -o small.mir -- ./stop", 2, "interrupted");
  bench.check("remir validate small.mir && grep -c fmul small.mir", 0, "1 function checked");
}

TEST_CASE("reduce says why it cannot start, and harms no file") {
  const Workbench bench;
  const std::string big = bench.read("big.mir");
  bench.write("old.mir", "kept");
  bench.write("script", "true\n");
  const auto refuses = [&](const std::string& arguments, std::string_view part) {
    bench.check("remir reduce " + arguments, 2, part);
  };
  refuses("big.mir -o old.mir --passes gcn-peephole", "of 2 functions tried, none fails or differs");
  refuses("big.mir --rules wrong.rules --function scale", "of 1 function tried");
  refuses("big.mir --rules wrong.rules --function other", "found no function 'other'");
  refuses("big.mir -o old.mir -- sh -c 'echo why >&2; exit 3'", "exit code 3, and 0 means interesting");
  refuses("big.mir -- sh -c 'echo why >&2; exit 3'", "  why");
  refuses("big.mir --timeout 1 -- sh -c 'exec sleep 100'", "timed out");
  refuses("big.mir -- no-such-program", "no program 'no-such-program'");
  refuses("big.mir -- ./absent", "cannot run ./absent");
  refuses("big.mir", "give either");
  refuses("big.mir --rules wrong.rules -- true", "give either");
  refuses("program.ll -- true", "program.ll");
  refuses("big.mir -o ./big.mir -- true", "would overwrite its input");
  refuses("big.mir -o wrong.rules --rules wrong.rules", "would overwrite its input");
  refuses("big.mir -o script -- sh script", "would overwrite its input");
  CHECK(bench.read("big.mir") == big);
  CHECK(bench.read("old.mir") == "kept");
}

}  // namespace remir
