#include <doctest/doctest.h>
#include <fmt/core.h>

#include <string>

#include "passes/r600/properties/kernels.h"
#include "tools/remir/testing/sandbox.h"

namespace remir::r600 {
namespace {

constexpr uint32_t kKernels = 40;

class Kernels : public Sandbox {
 public:
  Kernels(std::string (*kernel)(uint32_t), const std::string& cpu)
      : target_(" --mtriple r600 --mcpu " + cpu) {
    std::string text;
    for (uint32_t seed = 0; seed < kKernels; ++seed) text += kernel(seed);
    write("source.mir", text);
  }

  // Gives the text of `to`, having checked that it does what `from` does.
  std::string rewrite(const std::string& from, const std::string& how, const std::string& to) const {
    const Outcome outcome = run(fmt::format(
        "remir rewrite {0} {1} -o {2} {3} && remir equiv --inputs 48 {0} {2} {3}", from, how, to, target_));
    INFO(how, target_, "\n", outcome.out, outcome.err);
    REQUIRE(outcome.exit == 0);
    CHECK(contains(outcome.out + outcome.err, fmt::format("no difference found in {} functions", kKernels)));
    return read(to);
  }

  bool encodes(const std::string& file) const {
    return run("remir encode --emit bin -o code " + file + target_).exit == 0;
  }

 private:
  std::string target_;
};

TEST_CASE("cells become virtual registers over any control flow") {
  const Kernels kernels(kernel_with_cells, "cypress");
  const std::string lowered = kernels.rewrite("source.mir", "--passes r600-lower-indirect-ssa", "ssa.mir");
  CHECK_FALSE(contains(lowered, "R600_Register"));
  CHECK(contains(lowered, "PHI"));
  CHECK(contains(lowered, "REG_SEQUENCE"));
  kernels.rewrite("ssa.mir", "--passes r600-fold-operands", "folded.mir");
}

TEST_CASE("generic kernels keep their meaning down to bytes") {
  for (const char* cpu : {"redwood", "cayman"}) {
    const Kernels kernels(generic_kernel, cpu);
    CHECK_FALSE(contains(kernels.rewrite("source.mir", "--passes r600-select", "selected.mir"), " G_"));
    kernels.rewrite("selected.mir", "--passes r600-fold-operands", "folded.mir");
    CHECK_FALSE(contains(
        kernels.rewrite("folded.mir", "--rules $DATA/testdata/r600/unfold.rules", "unfolded.mir"), "$alu_"));
    kernels.rewrite("unfolded.mir", "--passes r600-compile", "compiled.mir");
    CHECK(kernels.encodes("compiled.mir"));
  }
}

}  // namespace
}  // namespace remir::r600
