#pragma once

#include <doctest/doctest.h>

#include <string>

#include "engine/mir/snippet.h"
#include "engine/session/verify.h"
#include "tools/library/remir.h"

namespace remir {

inline Equivalence compare(const std::string& source, const std::string& rewritten,
                           const std::string& cpu = "gfx900") {
  const SnippetOptions options{.target = {built_in().targets, "amdgcn--", cpu}};
  return compare_functions(built_in(), Snippet(source, options).function(),
                           Snippet(rewritten, options).function());
}

inline bool same(const std::string& source, const std::string& rewritten, const std::string& cpu = "gfx900") {
  const Equivalence result = compare(source, rewritten, cpu);
  INFO(result.cause, result.difference);
  REQUIRE(result.verdict != Equivalence::kUndecided);
  return result.verdict == Equivalence::kNoDifference;
}

// `lines` between two arguments, %a and %b, and the result %r.
inline std::string on_two(const std::string& lines, const std::string& kind = "vgpr_32") {
  return "%a:" + kind + " = COPY $vgpr0\n%b:" + kind + " = COPY $vgpr1\n" + lines +
         "\n$vgpr0 = COPY %r\nSI_RETURN implicit $vgpr0\n";
}

inline std::string with_stack(const std::string& objects, const std::string& lines) {
  return "---\nname: f\nstack:\n" + objects +
         "machineFunctionInfo:\n  scratchRSrcReg: '$sgpr0_sgpr1_sgpr2_sgpr3'\n  stackPtrOffsetReg: "
         "'$sgpr32'\nbody: |\n  bb.0:\n" +
         lines + "    SI_RETURN implicit $vgpr0\n...\n";
}

// `text` with the first `old` replaced.
inline std::string with(std::string text, const std::string& old, const std::string& replacement) {
  REQUIRE(text.find(old) != std::string::npos);
  return text.replace(text.find(old), old.size(), replacement);
}

inline constexpr const char* kFloat = ", implicit $mode, implicit $exec\n";

}  // namespace remir
