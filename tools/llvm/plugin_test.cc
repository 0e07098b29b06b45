// The plug-in inside llc, clang and lld.
#include <doctest/doctest.h>

#include <string>

#include "tools/remir/testing/sandbox.h"

namespace remir {
namespace {

constexpr const char* kRules = R"(target gcn
rule bit_field {
  match %s = V_LSHRREV_B32_e64 { src0: %offset, src1: %x }
        %d = V_AND_B32_e64 { src0: %s, src1: const mask }
  where low_bits: is_mask(mask) && mask != -1
  emit  %d = V_BFE_U32_e64 { src0: %x, src1: %offset, src2: popcount(mask) }
}
)";

constexpr const char* kKernels = R"(#define ID __builtin_amdgcn_workitem_id_x()
kernel void nibble(global ushort* p, uint n) { p[ID] = p[ID] >> n & 15; }
kernel void holes(global ushort* p, uint n) { p[ID] = p[ID] >> n & 6; }
)";

// Two LDS reads that a later pass may merge, and a branch.
constexpr const char* kAccesses = R"(target triple = "amdgcn-amd-amdhsa"
define float @sum(ptr addrspace(3) %p, ptr addrspace(1) %out, i1 %c) {
  %second = getelementptr float, ptr addrspace(3) %p, i32 5
  %a = load float, ptr addrspace(3) %p, !tbaa !0, !noalias !3
  %b = load float, ptr addrspace(3) %second, !tbaa !0, !noalias !3
  %s = fadd float %a, %b
  br i1 %c, label %then, label %end
then:
  store volatile float %s, ptr addrspace(1) %out, !tbaa !0
  br label %end
end:
  ret float %s
}
!0 = !{!1, !1, i64 0}
!1 = !{!"float", !2}
!2 = !{!"root"}
!3 = !{!4}
!4 = distinct !{!4, !5}
!5 = distinct !{!5}
)";

class Compilers : public Sandbox {
 public:
  Compilers() {
    write("field.rules", kRules);
    write("k.cl", kKernels);
    write("sum.ll", kAccesses);
  }

  // `cl` is clang for a GPU; `cl_with` and `llc_with` have the plug-in.
  Outcome shell(const std::string& script) const {
    return run(R"(set -eo pipefail; plugin=$DATA/remir-llvm.so
cl() { clang-22 --target=amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -O2 "$@"; }
cl_with() { cl -fplugin="$plugin" "$@"; }
llc_with() { llc-22 -load "$plugin" -mcpu=gfx900 -verify-machineinstrs "$@"; }
)" + script);
  }

  std::string succeed(const std::string& script) const {
    const Outcome outcome = shell(script);
    REQUIRE_MESSAGE(outcome.exit == 0, script, outcome.out, outcome.err);
    return outcome.out + outcome.err;
  }

  void expect_error(const std::string& script, const char* message) const {
    const Outcome outcome = shell(script);
    INFO(script, outcome.err);
    CHECK(outcome.exit == 1);
    CHECK(contains(outcome.err, message));
  }
};

}  // namespace

TEST_CASE("a rule in clang gives a code object that a runtime can load") {
  const Compilers compilers;
  compilers.succeed("cl_with -mllvm -remir-rules=field.rules -c k.cl && ld.lld-22 -shared k.o -o k.hsaco");
  CHECK(contains(compilers.succeed("llvm-objdump-22 -d k.hsaco"), "v_bfe_u32"));
  CHECK(!contains(compilers.succeed("cl -S k.cl -o -"), "v_bfe_u32"));
  const std::string parts = compilers.succeed("llvm-readelf-22 --notes --dyn-symbols k.hsaco");
  CHECK(contains(parts, " nibble.kd\n"));
  CHECK(contains(parts, "amdhsa.kernels:"));
}

TEST_CASE("lld takes its options from the environment, which a flag overrules") {
  const Compilers compilers;
  compilers.succeed(R"(cl -flto -c k.cl
REMIR_OPTIONS='-remir-rules=field.rules' ld.lld-22 --load-pass-plugin="$plugin" -plugin-opt=mcpu=gfx900 -shared k.o -o k.hsaco)");
  CHECK(contains(compilers.succeed("llvm-objdump-22 -d k.hsaco"), "v_bfe_u32"));
  CHECK(
      contains(compilers.succeed(
                   "REMIR_OPTIONS='-remir-passes=nonesuch -remir-stats' llc_with -remir-passes=none sum.ll"),
               "0 rewrites in 0 of 1 function"));
  compilers.expect_error("REMIR_OPTIONS=-remir-pases=none llc_with sum.ll", "did you mean 'remir-passes'?");
}

TEST_CASE("HIP's device code is rewritten, and its host code is not") {
  const Compilers compilers;
  compilers.write("k.hip", R"(__attribute__((global)) void nibble(unsigned short* p, unsigned n) {
  p += __builtin_amdgcn_workitem_id_x();
  *p = *p >> n & 15;
})");
  CHECK(contains(compilers.succeed(
                     R"(clang-22 -x hip --offload-arch=gfx942 -nogpulib -nogpuinc -O2 --cuda-device-only -S \
    -fplugin="$plugin" -mllvm -remir-rules=field.rules k.hip -o -)"),
                 "v_bfe_u32"));
  compilers.succeed(R"(echo 'int f(int x) { return x >> 3 & 15; }' >host.c
clang-22 -O2 -c host.c -o plain.o
clang-22 -O2 -fplugin="$plugin" -mllvm -remir-rules=field.rules -c host.c
cmp plain.o host.o)");
}

TEST_CASE("with nothing to rewrite, the object is llc's own") {
  Compilers().succeed(R"(cl -g -S -emit-llvm k.cl
llc-22 -mcpu=gfx900 -filetype=obj k.ll -o plain.o
llc_with -remir-passes=none -filetype=obj k.ll
cmp plain.o k.o)");
}

TEST_CASE("what no rule touched stays LLVM's, and new lines keep the source line") {
  const Compilers compilers;
  const std::string changes = compilers.succeed(R"(cl -g -S -emit-llvm k.cl
llc-22 -mcpu=gfx900 -stop-after=si-fold-operands k.ll -o plain.mir
llc_with -remir-rules=field.rules -remir-function=nibble -stop-after=si-fold-operands k.ll -o k.mir
diff plain.mir k.mir | grep '^[<>]' | sed -E 's/.* = (\w+).*(debug-location).*/\1 \2/' || true)");
  CHECK(changes ==
        "V_LSHRREV_B32_e64 debug-location\nV_AND_B32_e64 debug-location\nV_BFE_U32_e64 debug-location\n");
}

TEST_CASE("a merged access keeps the scopes that its parts share") {
  const std::string dump = Compilers().succeed(
      "llc_with -remir-passes=gcn-merge-memory -remir-verify -stop-after=si-fold-operands sum.ll -o -");
  CHECK(contains(dump, "DS_READ2_B32_gfx9"));
  CHECK(contains(dump, ":: (load (s64), align 4, !noalias !3, addrspace 3)"));
  CHECK(contains(dump, ":: (volatile store (s32) into %ir.out, !tbaa !0, addrspace 1)"));
}

TEST_CASE("it runs at any stage, and at several") {
  const Compilers compilers;
  for (const std::string place :
       {"finalize-isel", "si-fold-operands,1", "register-coalescer", "virtregrewriter", "post-RA-hazard-rec",
        "si-fold-operands -remir-after=postrapseudos"})
    compilers.succeed("llc_with -remir-passes=gcn-optimize -remir-verify -remir-after=" + place + " sum.ll");
  CHECK(
      !contains(compilers.succeed("llc_with -global-isel -remir-after=regbankselect -remir-passes=gcn-select "
                                  "-stop-before=instruction-select sum.ll -o -"),
                " G_FADD"));
}

TEST_CASE("remarks name the rule, the clause and the source line") {
  const Compilers compilers;
  const std::string remarks =
      compilers.succeed("cl_with -mllvm -remir-rules=field.rules -Rpass=remir -Rpass-missed=remir -c k.cl");
  CHECK(contains(remarks, "k.cl:2:56: remark: bit_field fired"));
  CHECK(contains(remarks,
                 "k.cl:3:55: remark: bit_field stops at low_bits: is_mask(mask) && mask != -1; mask = 6"));
  CHECK(compilers.succeed("cl_with -mllvm -remir-rules=field.rules -c k.cl").empty());
}

TEST_CASE("a limit counts over the functions, and names the last rewrite") {
  const std::string said = Compilers().succeed(
      "cl_with -mllvm -remir-rules=field.rules -mllvm -remir-max-rewrites=1 -S k.cl && grep -c v_bfe_u32 "
      "k.s");
  CHECK(said == "1\nremir: stopped after rewrite 1, by rule bit_field in function nibble\n");
}

TEST_CASE("whatever keeps a rule from running fails the compile") {
  const Compilers compilers;
  compilers.write("slip.rules", "target gcn\nrule r { match V_NOT_B32_e33 }\n");
  compilers.expect_error("cl_with -mllvm -remir-rules=slip.rules -c k.cl", "error: remir: slip.rules:2:");
  compilers.expect_error("llc_with -remir-rules=absent.rules sum.ll", "absent.rules");
  compilers.expect_error("llc_with sum.ll", "nothing to run");
  compilers.expect_error("llc_with -remir-passes=gcn-peepole sum.ll", "did you mean 'gcn-peephole'?");
  compilers.expect_error("llc_with -remir-passes=r600-select sum.ll", "the passes are for r600");
  const std::string llc = "llc_with -remir-passes=gcn-peephole sum.ll ";
  compilers.expect_error(llc + "-remir-after=si-fold-operand", "did you mean 'si-fold-operands'?");
  compilers.expect_error(llc + "-O0", "'si-fold-operands' never runs");
  compilers.expect_error(llc + "-remir-after=finalize-isel,1", "runs 1 time, counted from 0");
  compilers.expect_error(llc + "-remir-after=greedy", "the register allocator holds assignments");
  compilers.expect_error(llc + "-enable-new-pm", "no rule has run");
  compilers.write("stack.ll",
                  "target triple = \"amdgcn--\"\ndefine void @f() {\n  %p = alloca i32, addrspace(5)\n"
                  "  store volatile i32 0, ptr addrspace(5) %p\n  ret void\n}\n");
  compilers.expect_error(
      "llc_with -remir-passes=gcn-eliminate-frame-index -remir-after=stack-slot-coloring,1 stack.ll",
      "in a compile is left to LLVM");
}

TEST_CASE("a wrong rule fails under -remir-verify") {
  Compilers().expect_error(R"(sed -i 's/popcount(mask)/3/' field.rules
cl_with -mllvm -remir-rules=field.rules -mllvm -remir-verify -c k.cl)",
                           "by rule bit_field");
}

}  // namespace remir
