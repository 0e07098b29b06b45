#include <doctest/doctest.h>
#include <fmt/core.h>

#include <string>
#include <string_view>
#include <utility>

#include "tools/remir/testing/sandbox.h"

namespace remir {
namespace {

struct Object : Sandbox {
  Outcome encode(std::string_view globals, std::string_view triple = "amdgcn-amd-amdhsa") const {
    write("a.mir", fmt::format(R"(--- |
  target triple = "{}"
  %pair = type {{ i8, double }}
  %loop = type {{ %loop }}
  {}
  define hidden void @f() {{ ret void }}
...
---
name: f
body: |
  bb.0:
    $sgpr0 = S_MOV_B32 target-flags(amdgpu-gotprel32-lo) @g + 4
    S_SETPC_B64_return $sgpr30_sgpr31
...
)",
                               triple, globals));
    return run("remir encode a.mir --mcpu gfx900 --emit obj -o a.o");
  }

  std::string bytes_of(std::string_view section) const {
    return run(fmt::format(
                   "llvm-objcopy-22 --dump-section {}=- a.o /dev/null | od -An -v -tx1 | tr -d ' \\n'",
                   section))
        .out;
  }
  std::string tables() const { return run("llvm-readelf-22 -sr a.o | tr -s ' '").out; }
};

// The bytes are llc's for the same constant.
TEST_CASE_FIXTURE(Object, "a constant has its bytes, whatever its type") {
  const std::pair<const char*, const char*> cases[] = {
      {"{ i32, float } { i32 7, float 1.0 }", "070000000000803f"},
      {"%pair { i8 -1, double 2.0 }", "ff000000000000000000000000000040"},
      {"<{ i8, i32 }> <{ i8 1, i32 2 }>", "0102000000"},
      {"[2 x { i16, i8 }] [{ i16, i8 } zeroinitializer,\n     { i16, i8 } { i16 3, i8 4 }]",
       "0000000003000400"},
      {R"({ [3 x i8], <3 x i16> } { [3 x i8] c"a;\0A", <3 x i16> splat (i16 258) })",
       "613b0a00000000000201020102010000"},
      {"<4 x i1> <i1 true, i1 false, i1 true, i1 true>", "0d"},
      {"{ i24, i128 } { i24 -2, i128 18446744073709551617 }",
       "feffff000000000001000000000000000100000000000000"},
      {"{ half, bfloat, float } { half 1.0, bfloat 0xR3F80, float 0x7FF4000000000000 }", "003c803f0000a07f"},
      {"{ ptr addrspace(3), ptr addrspace(5) } { ptr addrspace(3) null, "
       "ptr addrspace(5) addrspacecast (ptr null to ptr addrspace(5)) }",
       "00000000ffffffff"},
      {"i32 ptrtoint (ptr addrspace(3) @h to i32)\n  @h = addrspace(3) global i32 poison, !absolute_symbol "
       "!0\n  !0 = !{i32 8, i32 9}",
       "08000000"},
      {"ptr inttoptr (i32 -1 to ptr)", "ffffffff00000000"},
  };
  for (const auto& [constant, bytes] : cases) {
    const Outcome outcome = encode(fmt::format("@g = addrspace(4) constant {}", constant));
    INFO(std::string(constant), outcome.err);
    CHECK(outcome.exit == 0);
    CHECK(bytes_of(".rodata") == bytes);
  }
}

TEST_CASE_FIXTURE(Object, "pointers become relocations, and the object links") {
  const Outcome outcome = encode(R"(@g = addrspace(4) constant [4 x ptr] [ptr @other_name,
    ptr addrspacecast (ptr addrspace(1) getelementptr inbounds ([2 x %pair], ptr addrspace(1) @zeros, i64 0, i64 1, i32 1) to ptr),
    ptr @0, ptr @maybe], align 16
  @zeros = addrspace(1) global [2 x %pair] zeroinitializer
  @0 = private constant i32 5
  @"0" = common global i32 0
  @other_name = hidden alias void (), ptr @f
  @llvm.used = appending global [1 x ptr] [ptr @f], section "llvm.metadata"
  declare extern_weak void @maybe())");
  const std::string found = tables();
  INFO(outcome.err, found);
  CHECK(outcome.exit == 0);
  for (const char* part : {".rela.data.rel.ro", "other_name + 0", "zeros + 18", ".rodata + 0",
                           "WEAK DEFAULT UND maybe", "FUNC GLOBAL HIDDEN 2 other_name"})
    CHECK(contains(found, part));
  CHECK(contains(found, "COM 0"));
  CHECK(!contains(found, "llvm.used"));
  CHECK(bytes_of(".rodata") == "05000000");
  CHECK(run("ld.lld-22 -shared --no-undefined a.o -o a.so").exit == 0);
}

TEST_CASE_FIXTURE(Object, "local memory is left to a loader that places it") {
  CHECK(encode("@g = internal addrspace(3) global [3 x %pair] poison, align 16", "amdgcn-mesa-mesa3d").exit ==
        0);
  CHECK(contains(tables(), "0000000000000010 48 OBJECT GLOBAL DEFAULT PRC[0xff00] g"));
  CHECK(encode("@placed = internal addrspace(3) global i32 poison", "amdgcn-mesa-mesa3d").exit == 0);
  CHECK(!contains(tables(), "placed"));
}

TEST_CASE_FIXTURE(Object, "a global that cannot be written is an error with its line") {
  const std::pair<const char*, const char*> cases[] = {
      {"constant ptr blockaddress(@f, %1)", "'blockaddress' is not supported"},
      {"constant i16 ptrtoint (ptr @f to i16)", "an address in 16 bits"},
      {"constant ptr addrspacecast (ptr addrspace(3) @h to ptr)", "only running code"},
      {"constant [2 x i32] [i32 1]", "expected ','"},
      {"constant [1 x i32] [i64 1]", "another type"},
      {"constant %absent zeroinitializer", "no type %absent"},
      {"constant %loop zeroinitializer", "nests more than"},
      {"constant [4294967296 x i64] zeroinitializer", "more than 268435456 bytes"},
      {"ifunc void (), ptr @f", "ifunc"},
  };
  for (const auto& [definition, message] : cases) {
    const Outcome outcome = encode(fmt::format("@g = {}", definition));
    INFO(std::string(definition), outcome.err);
    CHECK(outcome.exit == 2);
    CHECK(outcome.err.starts_with(contains(definition, "%loop") ? "a.mir:4:" : "a.mir:5:"));
    CHECK(contains(outcome.err, message));
  }
  CHECK(run("ls").out == "a.mir\n");
}

TEST_CASE_FIXTURE(Object, "what the output lacks in order to run is said") {
  CHECK(encode("@g = constant i32 1").err.empty());
  CHECK(contains(run("remir encode a.mir --mcpu gfx900 --emit bin").err, "leave 1 relocation open"));
  CHECK(run("sed /S_MOV/d a.mir | remir encode - --mcpu gfx900 --emit bin").err.empty());
  const Outcome kernel =
      run("sed 's/hidden void/amdgpu_kernel void/' a.mir | remir encode - --mcpu gfx900 --emit obj");
  CHECK(kernel.exit == 0);
  CHECK(contains(kernel.err, "no kernel descriptor or metadata, so a runtime cannot launch 'f'"));
}

TEST_CASE_FIXTURE(Object, "a function is found in the IR, and named in the object, however it is spelt") {
  struct Name {
    const char *in_ir, *in_yaml, *in_object;
  };
  const Name names[] = {
      {R"("a\09b")", R"("a\tb")", "a\tb"},
      {R"("a\09b")", "a\tb", "a\tb"},
      {R"("\01name")", R"("\x01name")", "name"},
      {R"("1name")", "1name", "1name"},
      {R"("q\22\\\C2\85\E2\82\AC")", R"("q\"\\\N\u20AC")", "q\"\\\xc2\x85\xe2\x82\xac"},
      {R"("b\5Cs")", R"('b\s')", "b\\s"},
      {"0", "''", "__unnamed_1"},
  };
  for (const auto& [in_ir, in_yaml, in_object] : names) {
    write("a.mir", fmt::format(R"(--- |
  define hidden void @{0}() "target-cpu"="gfx1030" {{ ret void }}
...
---
name: {1}
body: |
  bb.0:
    $sgpr0 = S_MOV_B32 target-flags(amdgpu-rel32-lo) @{0}
...
)",
                               in_ir, in_yaml));
    const Outcome outcome = run("remir encode a.mir --mtriple amdgcn --mcpu gfx900 --emit obj -o a.o");
    const std::string found = tables();
    INFO(std::string(in_ir), outcome.err, found);
    CHECK(bytes_of(".text") == "ff0380be00000000");
    CHECK(contains(found, fmt::format("FUNC GLOBAL HIDDEN 2 {}\n", in_object)));
    CHECK(found.find("UND") == found.rfind("UND"));
  }
}

}  // namespace
}  // namespace remir
