#include <doctest/doctest.h>

#include <string>
#include <utility>

#include "tools/remir/testing/sandbox.h"

namespace remir {
namespace {

struct Tree : Sandbox {
  Tree() {
    write("shared.inc", "target gcn\n");
    write("a.rules", R"(target gcn
import "shared.inc"
rule same { match %d = V_OR_B32_e64 %x, %x
  emit %d = %x }
test "t" { given { %0:vgpr_32 = V_OR_B32_e64 $vgpr0, $vgpr0, implicit $exec } expect {} }
)");
    run(R"(mkdir -p d/new d/d other; cp a.rules b.rules; echo 'target gcn' >c.target
for name in a.mir d/a.mir d/new/a.mir d/d/b.mir other/c.mir; do cp "$DATA/testdata/shade.gfx900.final.mir" $name; done
chmod -R u+w .; ln -s a.mir soft; ln a.mir hard; ln -s b.rules report.xml; ln -s d alias
mkdir linked; ln -s ../other/c.mir linked/a.mir)");
  }

  std::string state() const { return run("find . -type f -exec md5sum {} + | sort; find . | sort").out; }
};

const std::string kFold = "remir rewrite --passes gcn-fold-clamp ";

TEST_CASE_FIXTURE(Tree, "no output destroys what the run reads, or a file of the user's own kind") {
  const std::pair<std::string, const char*> cases[] = {
      {kFold + "a.mir -o a.mir", "overwrite its input, a.mir"},
      {kFold + "a.mir -o d/../soft", "overwrite its input, a.mir"},
      {kFold + "a.mir -o hard", "overwrite its input, a.mir"},
      {kFold + "- -o a.mir <a.mir", "overwrite its input, <stdin>"},
      {kFold + "a.mir >>a.mir", "overwrite its input"},
      {kFold + "a.mir -o /dev/stdout >>a.mir", "overwrite its input"},
      {kFold + "a.mir --out-dir .", "overwrite its input"},
      {kFold + "-j1 a.mir other --out-dir linked", "overwrite its input, other/c.mir"},
      {kFold + "d --out-dir d/new", "inside the input folder"},
      {kFold + "d/ --out-dir alias/absent/deep", "inside the input folder"},
      {kFold + "d --out-dir d", "inside the input folder"},
      {kFold + "d --out-dir .", "inside the input folder"},
      {kFold + "a.mir -o b.rules", "a rule file"},
      {"remir rewrite --rules a.rules a.mir -o a.rules", "overwrite its input"},
      {"remir rewrite --rules a.rules a.mir -o shared.inc", "overwrite its input"},
      {"remir encode -o a.mir d/a.mir", "a MIR file"},
      {"remir encode . --out-dir out", "inside the input folder"},
      {"remir compile a.rules -o a.rules", "overwrite its input"},
      {"remir compile a.rules -o shared.inc", "overwrite its input"},
      {"remir compile a.rules -o b.rules", "a rule file"},
      {"remir compile a.rules -o c.target", "a target description"},
      {"remir test --update --junit *.rules", "a rule file"},
      {"remir test --update a.rules --junit a.rules", "overwrite its input"},
      {"remir test a.rules --junit shared.inc", "overwrite its input"},
      {"remir test a.rules --junit a.mir", "a MIR file"},
      {"remir test a.rules --junit report.xml", "b.rules, which is a rule file"},
  };
  const std::string before = state();
  for (const auto& [command, message] : cases) {
    const Outcome outcome = run(command);
    INFO(command, ": ", outcome.err);
    CHECK(outcome.exit == 2);
    CHECK(contains(outcome.err, message));
  }
  CHECK(state() == before);
}

TEST_CASE_FIXTURE(Tree, "an earlier result is replaced") {
  for (const std::string& command :
       {kFold + "a.mir -o d/a.mir", kFold + "d --out-dir d2", kFold + "d/new --out-dir d",
        std::string("remir compile a.rules -o a.cc"), std::string("remir test --update . --junit r.xml")}) {
    INFO(command);
    CHECK(run(command).exit == 0);
    CHECK(run(command).exit == 0);
  }
}

TEST_CASE_FIXTURE(Tree, "a read-only file is not replaced, whoever asks") {
  run("touch out.s; chmod 444 a.mir a.rules out.s");
  const std::string before = state();
  for (const std::string& command : {kFold + "a.mir --in-place", std::string("remir test --update a.rules"),
                                     std::string("remir encode a.mir -o out.s")}) {
    const Outcome outcome = run(command);
    CHECK(outcome.exit == 2);
    CHECK(contains(outcome.err, "it is read-only"));
  }
  CHECK(state() == before);
}

TEST_CASE_FIXTURE(Tree, "an open descriptor or a pipe is written to, not replaced") {
  const std::string copy = "remir rewrite --passes none a.mir -o ";
  const std::string text = read("a.mir");
  run("echo first >log; " + copy + "/dev/stdout >>log; " + copy + "/dev/fd/5 5>>log");
  CHECK(read("log") == "first\n" + text + text);
  CHECK(run("echo first; " + copy + "/dev/stdout; echo last").out == "first\n" + text + "last\n");
  CHECK(run("mkfifo pipe; " + copy + "pipe & cat pipe; wait; test -p pipe && echo kept").out ==
        text + "kept\n");
}

}  // namespace
}  // namespace remir
