#include "tools/remir/commands/flags.h"

namespace remir {
namespace {

class RewriteCommand : public Command {
 public:
  std::vector<Flag> flags() override {
    std::vector<Flag> flags =
        selection_.with_flags(batch_flags(options_, {"mir", "asm", "bin", "obj"},
                                          "MIR (the default), or code as 'encode' writes it"),
                              options_);
    flags.insert(
        flags.end(),
        {{"--in-place", "", &options_.in_place, "Replace each file that changes, atomically"},
         {"--diff", "", &options_.diff, "Print a unified diff, which 'git apply' takes"},
         {"--check", "", &options_.check,
          "Write nothing; list the files that would change, and exit 1 if any"},
         {"--reprint", "", &options_.reprint, "Print every instruction from the parsed model"},
         {"--verify", "", &options_.verify,
          "Keep only the rewritten functions that run as before, as in 'equiv'"},
         {"--stats", "", &options_.stats, "Count the rewrites of each rule"},
         {"--cost", "", &options_.cost, "Show the cost before and after, by rule and by function"},
         {"--json", "", &options_.json, "Print a report as JSON, in place of the result"},
         {"--function", "NAME", &options_.functions, "Rewrite only this function; may be repeated"},
         {"--max-rewrites", "N", &options_.max_rewrites, "Stop after N rewrites, and name the last"}});
    return flags;
  }

  Exit run() override {
    selection_.load(options_);
    return run_batch(options_);
  }

 private:
  PassSelection selection_;
  RewriteOptions options_{built_in(), "mir"};
};

}  // namespace

const Usage kRewriteCommand{"rewrite", "Run passes and rules on MIR",
                            "remir rewrite --passes gcn-peephole kernel.mir -o folded.mir\n"
                            "remir rewrite --rules my.rules --diff dumps/ | git apply",
                            make_command<RewriteCommand>};

}  // namespace remir
