#include <doctest/doctest.h>
#include <fmt/core.h>

#include <string>
#include <utility>

#include "tools/remir/testing/sandbox.h"

namespace remir {
namespace {

constexpr std::string_view kGfx900 = "# RUN: llc -mtriple=amdgcn-- -mcpu=gfx900\n";

std::string document(std::string_view name, std::string_view body) {
  return fmt::format(
      "---\nname: {}\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    liveins: $vgpr0\n"
      "    %0:vgpr_32 = COPY $vgpr0\n{}    S_ENDPGM 0, implicit %2\n...\n",
      name, body);
}

std::string add(int result, int clamp) {
  return fmt::format(
      "    %{}:vgpr_32 = nofpexcept V_ADD_F32_e64 0, %0, 0, %0, {}, 0, implicit $mode, implicit $exec\n",
      result, clamp);
}

std::string foldable(std::string_view name) {
  return document(
      name,
      add(1, 0) +
          "    %2:vgpr_32 = nofpexcept V_MAX_F32_e64 0, %1, 0, %1, 1, 0, implicit $mode, implicit $exec\n");
}

std::string folded(std::string_view name) { return document(name, add(2, 1)); }

// Functions f0, f1, …, of which the first `done` are folded.
std::string dump(int functions, int done = 0) {
  std::string text(kGfx900);
  for (int i = 0; i < functions; ++i) text += (i < done ? folded : foldable)(fmt::format("f{}", i));
  return text;
}

struct Folder : Sandbox {
  Folder() { write("a.mir", dump(1)); }
  Outcome fold(std::string_view arguments) const {
    return run(fmt::format("remir rewrite --passes gcn-fold-clamp {}", arguments));
  }
};

TEST_CASE_FIXTURE(Folder, "the result goes to stdout or -o, from a file or stdin") {
  const Outcome outcome = fold("a.mir --stats");
  CHECK(outcome.exit == 0);
  CHECK(outcome.out == dump(1, 1));
  CHECK(contains(outcome.err, "1  fold_clamp"));
  CHECK(contains(outcome.err, "1 rewrite in 1 of 1 function"));
  CHECK(fold("- <a.mir").out == dump(1, 1));
  CHECK(fold("a.mir -o b.mir").out.empty());
  CHECK(read("b.mir") == dump(1, 1));
  CHECK(run(R"(d=$DATA/testdata/shade.gfx900.mir; remir rewrite --passes none --reprint "$d" | cmp - "$d")")
            .exit == 0);
}

TEST_CASE_FIXTURE(Folder, "wrong usage exits 2 and names the remedy") {
  write("d/a.mir", dump(1));
  run("mkdir empty");
  const std::pair<const char*, const char*> cases[] = {
      {"rewrit", "did you mean 'rewrite'"},
      {"rewrite a.mir", "--passes or --rules"},
      {"rewrite --passes gcn-fold-clmap a.mir", "did you mean 'gcn-fold-clamp'"},
      {"rewrite --passes gcn-fold-clamp --disable-rule nothing a.mir", "no rule 'nothing'"},
      {"rewrite --passes none --function absent --check a.mir", "no function 'absent'"},
      {"rewrite --passes none --bogus a.mir", "remir rewrite --help"},
      {"rewrite --passes none -j -1 a.mir", "whole number"},
      {"rewrite --passes none absent.mir", "No such file"},
      {"rewrite --passes none a.mir d", "several inputs need"},
      {"rewrite --passes none a.mir d --out-dir out", "would both be written"},
      {"rewrite --passes none empty --check", "no .mir file"},
      {"rewrite --passes none a.mir --in-place -o b.mir", "only one of"},
      {"rewrite --passes none a.mir --in-place --check", "writes nothing"},
      {"rewrite --passes none a.mir --in-place --emit bin", "work on MIR"},
      {"rewrite --passes none - --in-place", "no name"},
      {"encode a.mir -o a.mir", "overwrite its input"},
  };
  for (const auto& [arguments, message] : cases) {
    const Outcome outcome = run(fmt::format("remir {}", arguments));
    INFO(std::string(arguments), ": ", outcome.err);
    CHECK(outcome.exit == 2);
    CHECK(outcome.out.empty());
    CHECK(contains(outcome.err, message));
  }
  CHECK(contains(run("remir rewrite --help").out, "Example:\n  remir rewrite"));
}

TEST_CASE_FIXTURE(Folder, "a bad function is copied and reported, and the rest goes on") {
  const std::string bad = document("bad", "    %2:vgpr_32 = V_ADD_F32_e64 0 %0\n");
  write("b.mir", dump(1) + bad + foldable("last"));
  write("c.mir", "define void @f() {\n  ret void\n}\n");
  const Outcome outcome = fold("c.mir b.mir a.mir --out-dir out");
  CHECK(outcome.exit == 2);
  CHECK(contains(outcome.err, "b.mir:20:34: error:"));
  CHECK(contains(outcome.err, "1 changed, 0 unchanged, 0 skipped, 2 failed"));
  CHECK(read("out/b.mir") == dump(1, 1) + bad + folded("last"));
  CHECK(run("ls -A out").out == "a.mir\nb.mir\n");
  CHECK(fold("a.mir b.mir --check").exit == 2);
}

TEST_CASE_FIXTURE(Folder, "another target or CPU is skipped in a batch, and an error alone") {
  write("new.mir", "# RUN: llc -mtriple=amdgcn-- -mcpu=gfx900 -mattr=+wavefrontsize32\n" + foldable("f"));
  write("other.mir",
        "# RUN: llc -mtriple=aarch64--\n---\nname: f\nbody: |\n  bb.0:\n    RET_ReallyLR\n...\n");
  write("bare.mir", foldable("f"));
  const Outcome batch = fold(". --in-place");
  CHECK(batch.exit == 0);
  CHECK(contains(batch.err, "1 changed, 0 unchanged, 3 skipped, 0 failed"));
  CHECK(contains(batch.err, "skipped 1 file: the CPU gfx900 is not supported"));
  for (const char* name : {"new.mir", "other.mir", "bare.mir"}) {
    const Outcome alone = fold(name);
    CHECK(alone.exit == 2);
    CHECK(alone.out.empty());
  }
  CHECK(fold("-mtriple=amdgcn-- -mcpu=gfx900 bare.mir").out == folded("f"));
}

TEST_CASE_FIXTURE(Folder, "an opaque opcode is warned of once") {
  const std::string odd = "    %2:vgpr_32 = V_ADD_F32_e65 %0\n    %3:vgpr_32 = V_ADD_F32_e65 %0\n";
  write("b.mir", std::string(kGfx900) + document("f", odd) + document("g", odd));
  const Outcome outcome = fold("b.mir");
  CHECK(outcome.exit == 0);
  CHECK(outcome.out == read("b.mir"));
  CHECK(contains(outcome.err, "b.mir:9:18: warning:"));
  CHECK(outcome.err.find("warning") == outcome.err.rfind("warning"));
}

TEST_CASE_FIXTURE(Folder, "output and messages are the same for any number of threads") {
  for (int i = 0; i < 8; ++i)
    write(fmt::format("d/{}.mir", i), dump(i % 3 == 0 ? 700 : i) + document("bad", "    =\n"));
  for (const char* mode : {"--diff --stats", "--check --json", "--diff --max-rewrites 900"}) {
    const Outcome one = fold(fmt::format("d -j1 {}", mode));
    const Outcome many = fold(fmt::format("d -j5 {}", mode));
    CHECK(one.out.size() > 1000);
    CHECK(one.out == many.out);
    CHECK(one.err == many.err);
  }
  write("big.mir", dump(1500));
  CHECK(fold("big.mir -j5").out == dump(1500, 1500));
}

TEST_CASE_FIXTURE(Folder, "a bad rewrite can be bisected") {
  write("b.mir", dump(600));
  const Outcome limited = fold("b.mir -j4 --max-rewrites 400");
  CHECK(limited.out == dump(600, 400));
  CHECK(contains(limited.err, "in function f399 of b.mir"));
  CHECK(fold("b.mir --max-rewrites 0").out == dump(600));
  CHECK(fold("b.mir --function f0 --function f1").out == dump(600, 2));
  CHECK(fold("b.mir --disable-rule fold_clamp").out == dump(600));
}

TEST_CASE_FIXTURE(Folder,
                  "--verify passes a right rewrite, and holds back a wrong one with its rule's name") {
  const Outcome right = fold("a.mir --verify");
  CHECK(right.exit == 0);
  CHECK(contains(right.err, "verified: 1 function the same"));

  write("wrong.rules", R"(target gcn
rule drop_clamp {
  match %r = V_MAX_F32_e64 { src0: %x, src1: %x, clamp: true }
  emit  %r = %x
}
)");
  const Outcome wrong = run("remir rewrite --rules wrong.rules a.mir --verify");
  CHECK(wrong.exit == 1);
  CHECK(wrong.out == dump(1));
  CHECK(contains(wrong.err, "drop_clamp"));
}

TEST_CASE_FIXTURE(Folder, "--verify keeps a function that it cannot decide as it was, and exits 3") {
  // No input gets through the loop.
  const auto endless = [](std::string text) {
    const size_t end = text.find("    S_ENDPGM");
    return text.insert(end, "  bb.1:\n    S_NOP 0, implicit %2\n    S_BRANCH %bb.1\n  bb.2:\n");
  };
  write("b.mir", dump(1) + endless(foldable("g")));
  CHECK(fold("b.mir").out == dump(1, 1) + endless(folded("g")));
  const Outcome outcome = fold("b.mir --verify --in-place --json");
  INFO(outcome.out, outcome.err);
  CHECK(outcome.exit == 3);
  CHECK(read("b.mir") == dump(1, 1) + endless(foldable("g")));
  CHECK(contains(outcome.err, "'g' is undecided, so it is kept as it was"));
  for (const char* part : {R"("exit": 3)", R"("status": "undecided")", R"("undecided_functions": 1)",
                           R"("changed_functions": 1)", R"("unreached_instructions": 0)"})
    CHECK(contains(outcome.out, part));
  CHECK(fold("b.mir --verify --check").exit == 3);
  CHECK(fold("a.mir b.mir --verify --check").exit == 1);
}

TEST_CASE_FIXTURE(Folder, "a run that skips all of its work exits 2, and the JSON says so") {
  write("d/new.mir", "# RUN: llc -mtriple=amdgcn-- -mcpu=gfx1300\n" + foldable("f"));
  write("d/no_function.mir", "--- |\n  declare void @f()\n...\n");
  write("mixed.mir", std::string(kGfx900) + R"(--- |
  define void @f() "target-cpu"="gfx1300" { ret void }
  define void @g() { ret void }
...
)" + foldable("f") + foldable("g"));
  write("slip", "# RUN: llc -mtriple=amdgcn-- -mcpu=gfx9000\n" + foldable("f"));
  run("mkdir empty");
  const std::pair<const char*, const char*> cases[] = {
      {"d", "every file was skipped"},
      {"d/new.mir", "gfx1300"},
      {". --mtriple r600 --mcpu cypress", "every file was skipped"},
      {"a.mir d --mcpu gfx9000", "no CPU 'gfx9000'; did you mean"},
      {"a.mir d --mattr +nonsense", "no feature 'nonsense'"},
      {"a.mir --mattr +wavefrontsize46", "did you mean 'wavefrontsize"},
      {"a.mir slip", "slip: there is no CPU 'gfx9000'"},
      {"mixed.mir --function f", "'f' of mixed.mir is skipped"},
      {"a.mir --function absent", "no function 'absent'"},
      {"empty", "no .mir file"},
      {"a.mir --passes absent", "no pass 'absent'"},
  };
  for (const auto& [arguments, message] : cases) {
    const Outcome outcome = fold(fmt::format("{} --check --json", arguments));
    INFO(std::string(arguments), ": ", outcome.out);
    CHECK(outcome.exit == 2);
    CHECK(contains(outcome.out, R"("exit": 2)"));
    CHECK(contains(outcome.out, message));
  }
  CHECK(fold("mixed.mir --function g").exit == 0);
  const std::string said = fold("a.mir d --check --mcpu gfx9000").err;
  CHECK(said.find("error") == said.rfind("error"));
  write("bare.rules", "target gcn\n");
  for (const char* command : {"rewrite", "explain"})
    CHECK(contains(run(fmt::format("remir {} --rules bare.rules a.mir", command)).err, "nothing to run"));
  CHECK(contains(fold("a.mir --passes r600-select").err, "r600-select is for r600, and ran on nothing"));
}

TEST_CASE_FIXTURE(Folder, "a set that is taken back exits 2, and the other sets stand") {
  write("b.mir", std::string(kGfx900) + document("f", R"(    %1:sreg_32 = COPY %0
    S_SETREG_B32 %1, 6, implicit-def $mode, implicit $mode
    %3:sreg_32 = COPY %0
    %2:sreg_32 = S_NOT_B32 %3, implicit-def dead $scc
)"));
  write("lanes.rules", R"(target gcn
rule widen {
  match %d = COPY %x
  where scalar: bank(%d) == .sgpr && bank(%x) == .vgpr
  emit  %d:vgpr_32 = V_MOV_B32_e32 %x
}
rule invert {
  match %d = S_NOT_B32 %x
  where per_lane: bank(%x) == .vgpr
  emit  %d:vgpr_32 = V_NOT_B32_e32 %x
}
pass lanes { spread widen, invert }
)");
  const Outcome outcome = run("remir rewrite --rules lanes.rules b.mir -o out.mir --json");
  INFO(outcome.out, outcome.err);
  CHECK(outcome.exit == 2);
  CHECK(contains(outcome.err, "error: the rewrite at line 9 was taken back"));
  CHECK(contains(outcome.out, R"("taken_back": 1)"));
  CHECK(contains(outcome.out, R"("status": "failed")"));
  CHECK(contains(read("out.mir"), "V_NOT_B32"));
}

TEST_CASE_FIXTURE(Folder, "an offset that llc prints negative is the unsigned one, and keeps its spelling") {
  write("b.mir",
        std::string(kGfx900) + document("f", R"(    DS_WRITE_B32_gfx9 %0, %0, -25536, 0, implicit $exec
    %2:vgpr_32 = DS_READ_B32_gfx9 %0, 40000, 0, implicit $exec
)"));
  CHECK(contains(run("remir match -c 'any { offset: 40000, .. }' b.mir").out, "b.mir:2"));
  CHECK(run("remir rewrite --passes none --reprint b.mir").out == read("b.mir"));
  CHECK(run("sed s/-25536/40000/ b.mir >c.mir; remir equiv b.mir c.mir").exit == 0);
}

TEST_CASE_FIXTURE(Folder, "what a search passes over is said") {
  write("d/a.mir", dump(1, 1));
  write("elsewhere/b.mir", dump(1));
  run("ln -s ../elsewhere d/link; mkfifo d/pipe.mir; mkdir empty");
  const Outcome outcome = fold("d empty --check --json");
  CHECK(outcome.exit == 0);
  for (const char* part :
       {"d/link is a link to a folder", "d/pipe.mir is no regular", "empty holds no .mir"}) {
    CHECK(contains(outcome.err, part));
    CHECK(contains(outcome.out, part));
  }
  CHECK(fold("d/link --check").out == "d/link/b.mir\n");
  CHECK(contains(run("remir match COPY d").err, "d/link is a link"));
}

TEST_CASE_FIXTURE(Folder, "the diff of a file outside the current folder says how it applies") {
  const Outcome outcome =
      run("mkdir d; cd d; remir rewrite --passes gcn-fold-clamp --diff ../a.mir | git -C / apply");
  CHECK(outcome.exit == 0);
  CHECK(contains(outcome.err, "outside the current folder"));
  CHECK(read("a.mir") == dump(1, 1));
}

TEST_CASE_FIXTURE(Folder, "git applies --diff, and --check says whether anything would change") {
  write("d/with space.mir", dump(3));
  write("d/no_end.mir", dump(1).substr(0, dump(1).size() - 5));
  run(R"(sed 's/$/\r/' a.mir >d/crlf.mir; ln -s ../a.mir d/link.mir; git init -q .)");
  const Outcome before = fold("./d a.mir --check");
  CHECK(before.exit == 1);
  CHECK(before.out == "./d/crlf.mir\n./d/link.mir\n./d/no_end.mir\n./d/with space.mir\n");
  CHECK(fold("d --out-dir expected").exit == 0);
  CHECK(fold(R"("$PWD/d" a.mir --diff >patch && git apply patch && diff -r d expected)").exit == 0);
  CHECK(!contains(read("patch"), "\x1b"));
  CHECK(fold("d a.mir --check").exit == 0);
}

TEST_CASE_FIXTURE(Folder, "--json reports each file, whatever its name") {
  write("q\"\xff.mir", "junk\n");
  const Outcome outcome = fold(R"(. --diff --json | python3 -c 'import json, sys
report = json.load(sys.stdin)
print([file["status"] for file in report["files"]], sum(report["rules"].values()), report["totals"]["rewrites"],
      report["diagnostics"][0]["severity"], report["files"][0]["diff"][:11])')");
  CHECK(outcome.out == "['changed', 'failed'] 1 1 error --- a/a.mir\n");
}

TEST_CASE_FIXTURE(Folder, "--in-place keeps links and permissions, and leaves unchanged files untouched") {
  write("done.mir", dump(1, 1));
  const std::string listing = "stat -c '%n %i %y' done.mir; stat -c %a a.mir; readlink link.mir; ls -A";
  const std::string before = run("chmod 604 a.mir; ln -s a.mir link.mir;" + listing).out;
  CHECK(fold("link.mir done.mir --in-place").exit == 0);
  CHECK(read("a.mir") == dump(1, 1));
  CHECK(run(listing).out == before);
}

TEST_CASE_FIXTURE(Folder, "no room, a closed pipe or a kill loses no input") {
  write("0.mir", dump(3000));
  SUBCASE("no room") {
    const Outcome outcome = run("ulimit -f 100; remir rewrite --passes gcn-fold-clamp . --in-place");
    CHECK(outcome.exit == 2);
    CHECK(contains(outcome.err, "cannot write ./0.mir"));
    CHECK(read("0.mir") == dump(3000));
    CHECK(read("a.mir") == dump(1, 1));
    CHECK(fold("a.mir >/dev/full").exit == 2);
  }
  SUBCASE("a closed pipe") {
    CHECK(fold(". --in-place --diff | head -c 3").out == "---");
    CHECK(read("0.mir") == dump(3000, 3000));
    CHECK(read("a.mir") == dump(1));
  }
  SUBCASE("a kill") {
    // The warnings fill a pipe that nobody reads, which holds remir in the middle of the file.
    std::string text = dump(500);
    for (int i = 0; i < 2000; ++i)
      text += document(fmt::format("g{}", i), fmt::format("    %2:vgpr_32 = ODD{} %0\n", i));
    write("0.mir", text);
    run("mkfifo ../pipe");
    CHECK(fold("0.mir --in-place 2>../pipe & exec 3<../pipe; read -r <&3; kill -KILL $!; wait $!").exit ==
          128 + 9);
    CHECK(read("0.mir") == text);
  }
  CHECK(run("ls").out == "0.mir\na.mir\n");
}

TEST_CASE_FIXTURE(Folder, "code leaves out a function that a pass fails on, and needs every encoding") {
  run(R"(cp "$DATA/testdata/shade.gfx900.final.mir" final.mir)");
  CHECK(contains(run("remir encode final.mir").out, "v_max_f32"));
  const Outcome clamped = fold("final.mir --emit asm");
  CHECK(contains(clamped.out, "v_mul_f32_e64 v0, v0, v1 clamp"));
  CHECK(!contains(clamped.out, "v_max_f32"));

  write("endless.rules", R"(target gcn
rule again {
  match %r = V_MAX_F32_e64 { src0: %x, src1: %x, clamp: true }
  emit  %r = V_MIN_F32_e64 { src0: %x, src1: %x, clamp: true }
}
rule back {
  match %r = V_MIN_F32_e64 { src0: %x, src1: %x, clamp: true }
  emit  %r = V_MAX_F32_e64 { src0: %x, src1: %x, clamp: true }
}
)");
  const Outcome partial = run("remir rewrite --rules endless.rules final.mir --emit asm");
  CHECK(partial.exit == 2);
  CHECK(contains(partial.err, "leaves out 'diffuse'"));
  CHECK(contains(partial.out, "blend"));
  CHECK(!contains(partial.out, "diffuse"));

  const Outcome batch = run("remir encode a.mir final.mir --emit obj --out-dir out");
  CHECK(batch.exit == 2);
  CHECK(contains(batch.err, "a.mir:8:"));
  CHECK(run("ls -A out; head -c 4 out/final.o").out == "final.o\n\177ELF");
}

}  // namespace
}  // namespace remir
