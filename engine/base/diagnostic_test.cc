#include "engine/base/diagnostic.h"

#include <doctest/doctest.h>

namespace remir {

TEST_CASE("a diagnostic shows the line and a caret, counting characters") {
  const SourceFile file("a.mir", "\xef\xbb\xbfone\r\n\t\xc3\xa9 two\r\n");
  const std::string_view text = file.text();
  CHECK(Diagnostic(Severity::kError, file, text.substr(text.find("two"), 3), "bad").render() ==
        "a.mir:2:4: error: bad\n\t\xc3\xa9 two\n\t  ^~~\n");
  CHECK(file.position(text.data() + 3).column == 1);
}

TEST_CASE("lines are counted across pages") {
  const SourceFile file("a.mir", std::string(10000, '\n'));
  CHECK(file.position(file.text().data() + 9000).line == 9001);
  CHECK(file.position(file.text().data() + 10000).line == 10001);
}

TEST_CASE("a missing file names the cause") {
  CHECK_THROWS_WITH(SourceFile::open("absent.mir"),
                    "remir: error: cannot read absent.mir: No such file or directory\n");
}

TEST_CASE("only a close name is suggested") {
  CHECK(did_you_mean("scr0", {"src1", "src0", "clamp"}) == "; did you mean 'src0'?");
  CHECK(did_you_mean("banana", {"src1", "src0", "clamp"}).empty());
}

}  // namespace remir
