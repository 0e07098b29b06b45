#include <doctest/doctest.h>

#include "tools/remir/commands/command.h"
#include "tools/remir/testing/sandbox.h"

namespace remir {

TEST_CASE("an installation runs the main job and imports shipped rules") {
  const Sandbox sandbox;
  const Outcome staged =
      sandbox.run(R"(prefix=$PWD/prefix; cd "$DATA"; tools/package/stage ./remir remir-llvm.so "$prefix")");
  REQUIRE_MESSAGE(staged.exit == 0, staged.err);
  CHECK(sandbox.run("prefix/bin/remir --version").out == "remir " + std::string(kVersion) + "\n");
  CHECK(contains(sandbox.run("zcat prefix/share/man/man1/remir.1.gz").out, "\\-\\-in\\-place"));

  sandbox.write("own.rules", "target gcn\nimport \"gcn/peephole/clamp.rules\"\n");
  const Outcome folded = sandbox.run(
      "ln -s prefix/bin/remir linked; ./linked rewrite --rules own.rules "
      "prefix/share/remir/testdata/shade.gfx900.mir");
  CHECK_MESSAGE(folded.exit == 0, folded.err);
  CHECK(!contains(folded.out, "V_MAX_F32"));
  CHECK(contains(sandbox
                     .run("llc-22 -load prefix/lib/remir-llvm.so -mcpu=gfx900 -remir-rules=own.rules "
                          "-remir-after=finalize-isel "
                          "-remir-stats prefix/share/remir/testdata/shade.ll -o -")
                     .err,
                 "1  fold_clamp"));
  CHECK(contains(sandbox.read("prefix/share/remir/passes/gcn/peephole/clamp.rules"), "rule fold_clamp"));
  CHECK(contains(sandbox.read("prefix/share/remir/editors/remir.tmLanguage.json"), "scopeName"));
  CHECK(contains(sandbox.read("prefix/share/remir/editors/vscode/remir.tmLanguage.json"), "scopeName"));
}

TEST_CASE("bash completes commands, options and passes") {
  const auto complete = [](const std::string& words) {
    return Sandbox()
        .run("source <(remir completion); COMP_WORDS=(remir " + words +
             "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _remir; echo ${COMPREPLY[*]}")
        .out;
  };
  CHECK(complete("rew") == "rewrite\n");
  CHECK(complete("rewrite --in") == "--in-place\n");
  CHECK(complete("encode --emit o") == "obj\n");
  CHECK(complete("rewrite --passes gcn-fold-clamp,gcn-fold-om") == "gcn-fold-clamp,gcn-fold-omod\n");
  CHECK(complete("rewrite fi") == "\n");
}

}  // namespace remir
