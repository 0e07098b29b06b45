#include "targets/x86/x86.h"

#include <doctest/doctest.h>

#include <array>
#include <string>

#include "engine/mir/snippet.h"
#include "engine/mir/target_hooks.h"

namespace remir::x86 {
namespace {

bool is_reserved(const char* name, const std::string& attributes, const std::string& header = "") {
  static const std::array targets = {&target()};
  const Snippet snippet("--- |\n  define void @f() #0 { ret void }\n  attributes #0 = { nounwind " +
                            attributes + " }\n...\n---\nname: f\n" + header +
                            "body: |\n  bb.0:\n    RET64\n...\n",
                        {.target = {.targets = targets, .triple = "x86_64"}});
  return target().hooks.is_reserved(snippet.function(), target().description.find_register(name).value_or(0));
}

TEST_CASE("the frame pointer and the base pointer are reserved where the frame needs them") {
  const std::string dynamic = "stack:\n  - { id: 0, type: variable-sized }\n";
  CHECK_FALSE(is_reserved("rbp", R"("frame-pointer"="none")"));
  CHECK(is_reserved("ebp", R"("frame-pointer"="all")"));
  CHECK(is_reserved("rbp", "", dynamic));
  CHECK_FALSE(is_reserved("rbx", "", dynamic));
  CHECK(is_reserved("rbx", "", dynamic + "frameInfo: { maxAlignment: 64 }\n"));
}

}  // namespace
}  // namespace remir::x86
