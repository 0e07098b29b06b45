#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "engine/base/source_file.h"
#include "engine/base/text.h"
#include "tools/remir/testing/sandbox.h"

namespace remir {
namespace {

// A fenced block. After its language, `>FILE` saves it and `>>FILE` appends it.
struct Fence {
  std::string_view language, redirection;
  std::string text;
};

std::vector<Fence> fences_of(std::string_view page) {
  std::vector<Fence> fences;
  for (bool is_inside = false; !page.empty();) {
    std::string_view line = take_until(page, '\n');
    if (line.starts_with("```")) {
      is_inside = !is_inside;
      if (is_inside) fences.push_back({take_until(line, ' ').substr(3), line});
    } else if (is_inside) {
      fences.back().text.append(line).append("\n");
    }
  }
  return fences;
}

// Runs each `$ ` line and compares what it prints. A line that ends in an ellipsis may go on in any way.
void replay(const Sandbox& sandbox, std::string_view session) {
  constexpr std::string_view kEllipsis = "…";
  while (!session.empty()) {
    const std::string command(take_until(session, '\n').substr(2));
    const std::string output = sandbox.run("exec 2>&1; PLUGIN=$DATA/remir-llvm.so\n" + command).out;
    INFO(command, "\n", output);
    std::string_view printed = output;
    while (!session.empty() && !session.starts_with("$ ")) {
      std::string_view shown = take_until(session, '\n');
      std::string_view line = take_until(printed, '\n');
      if (shown.ends_with(kEllipsis)) {
        shown.remove_suffix(kEllipsis.size());
        line = line.substr(0, shown.size());
      }
      CHECK(std::string(line) == std::string(shown));
    }
    CHECK(printed.empty());
  }
}

}  // namespace

TEST_CASE("the sessions in the docs print what the docs show") {
  for (const std::string path : {"docs/tutorial.md", "docs/testing.md"}) {
    const Sandbox sandbox;
    const auto page = SourceFile::open(path);
    int sessions = 0;
    for (const Fence& fence : fences_of(page->text())) {
      if (fence.language == "console") replay(sandbox, fence.text), ++sessions;
      if (fence.redirection.empty()) continue;
      const bool appends = fence.redirection.starts_with(">>");
      const std::string_view name = fence.redirection.substr(appends ? 2 : 1);
      sandbox.write(name, (appends ? sandbox.read(name) : "") + fence.text);
    }
    CHECK(sessions > 0);
  }
}

TEST_CASE("the examples of the language reference make a file whose tests pass") {
  const Sandbox sandbox;
  const auto page = SourceFile::open("docs/language.md");
  std::string rules;
  for (const Fence& fence : fences_of(page->text())) rules += fence.language == "rules" ? fence.text : "";
  sandbox.write("language.rules", rules);
  const Outcome outcome = sandbox.run("remir lint language.rules && remir test language.rules");
  CHECK_MESSAGE(outcome.exit == 0, outcome.out, outcome.err);
}

TEST_CASE("the TextMate grammar and the Vim syntax know the same keywords") {
  const Outcome outcome = Sandbox().run(R"script(python3 - <<'END'
import json, os, re
editors = os.environ["DATA"] + "/tools/editors/"
patterns = [re.compile(each["match"]) for each in json.load(open(editors + "remir.tmLanguage.json"))["patterns"]]
words = [word for line in open(editors + "vim/syntax/remir.vim") if line.startswith("syntax keyword") for word in line.split()[3:]]
print("emit" in words, [word for word in words if not any(each.fullmatch(word) for each in patterns)])
END)script");
  CHECK(outcome.out == "True []\n");
}

}  // namespace remir
