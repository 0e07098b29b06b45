#include "tools/remir/cli/command.h"
#include "tools/remir/inputs/pass_selection.h"
#include "tools/remir/rewrite/batch.h"

namespace remir {
namespace {

class RewriteCommand : public Command {
 public:
  Usage usage() const override {
    return {"rewrite", "Run passes and rules on MIR",
            "remir rewrite --passes gcn-peephole kernel.mir -o folded.mir\n"
            "remir rewrite --rules my.rules --diff dumps/ | git apply"};
  }

  std::vector<Flag> flags() override {
    std::vector<Flag> flags = selection_.with_flags(options_.common_flags(
        {"mir", "asm", "bin", "obj"}, "MIR (the default), or code as 'encode' writes it"));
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
         {"--json", "", &options_.json, "Print a report as JSON, in place of the result"},
         {"--function", "NAME", &options_.functions, "Rewrite only this function; may be repeated"},
         {"--max-rewrites", "N", &options_.max_rewrites, "Stop after N rewrites, and name the last"}});
    return flags;
  }

  Exit run() override {
    options_.passes = selection_.load();
    options_.disabled_rules = selection_.disabled_rules;
    return run_batch(options_);
  }

 private:
  PassSelection selection_;
  RewriteOptions options_;
};

const CommandRegistration<RewriteCommand> kRewriteCommand;

}  // namespace
}  // namespace remir
