#include "dsl/codegen/cpp_text.h"

#include <doctest/doctest.h>

namespace remir {

TEST_CASE("text stays inside its literal or comment") {
  CHECK(string_literal("a\"); b\\\r\xc3\xa9") == R"("a\"); b\\\015\303\251")");
  CHECK(string_literal("a\nb") == "\"a\\n\"\n    \"b\"");
  CHECK(comment_text("a\\\n  int b;\\") == "a int b; ");
}

TEST_CASE("identifiers differ even if their hints do not") {
  Identifiers identifiers;
  std::set<std::string> made;
  for (const char* hint : {"v_%x", "v_x", "v_x_1", "v_x", "v-x"}) made.insert(identifiers.make(hint));
  CHECK(made.size() == 5);
  CHECK(made.contains("v_x"));
}

}  // namespace remir
