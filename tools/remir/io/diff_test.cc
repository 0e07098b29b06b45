#include "tools/remir/io/diff.h"

#include <doctest/doctest.h>

#include <array>
#include <random>

#include "tools/remir/testing/sandbox.h"

namespace remir {

TEST_CASE("a hunk has three lines of context, and near edits share one") {
  CHECK(diff_hunks("a\nb\n", "a\nb\n", false).empty());
  CHECK(diff_hunks("1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n", "1\n2\n3\n4\nx\n6\n8\n9\n10\n", false) ==
        "@@ -2,9 +2,8 @@\n 2\n 3\n 4\n-5\n+x\n 6\n-7\n 8\n 9\n 10\n");
  CHECK(diff_hunks("", "a", false) == "@@ -0,0 +1,1 @@\n+a\n\\ No newline at end of file\n");
}

TEST_CASE("git applies the diff of any two texts") {
  std::mt19937 random(1);
  const Sandbox sandbox;
  std::string patch;
  std::vector<std::pair<std::string, std::string>> expected;
  for (int round = 0; round < 60; ++round) {
    const auto line = [&] { return std::to_string(random() % 40) + (round % 3 == 0 ? "\r\n" : "\n"); };
    std::string before = "first\n";
    std::string after = "other\n";
    for (unsigned lines = random() % 300; lines > 0; --lines) {
      const std::string kept = line();
      if (random() % 9 != 0) before += kept;
      if (random() % 9 != 0) after += kept;
      for (unsigned run = random() % 200 == 0 ? random() % 1500 : 0; run > 0; --run) after += "new " + line();
    }
    if (round % 4 == 0) before.pop_back();
    if (round % 5 == 0) after.pop_back();
    const std::string name =
        std::to_string(round) + std::array{".mir", " b.mir", "\"\t\xc3\xa9.mir"}[round % 3];
    sandbox.write(name, before);
    patch += diff_header(name, false) + diff_hunks(before, after, false);
    expected.emplace_back(name, after);
  }
  sandbox.write("patch", patch);
  const Outcome outcome = sandbox.run("git init -q . && git apply --whitespace=nowarn patch");
  REQUIRE_MESSAGE(outcome.exit == 0, outcome.err);
  for (const auto& [name, after] : expected) CHECK(sandbox.read(name) == after);
}

}  // namespace remir
