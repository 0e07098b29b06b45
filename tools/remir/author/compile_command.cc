#include "dsl/codegen/generate.h"
#include "dsl/rules/load.h"
#include "targets/targets.h"
#include "tools/remir/cli/command.h"
#include "tools/remir/cli/output_file.h"

namespace remir {
namespace {

class CompileCommand : public Command {
 public:
  Usage usage() const override {
    return {"compile", "Write the C++ matchers for a rule file",
            "remir compile mul_to_shift.rules -o mul_to_shift.cc"};
  }

  std::vector<Flag> flags() override {
    return {{"RULES", "", &path_, "A rule file", true},
            {"-o,--output", "FILE", &output_, "Where to write it, in place of stdout"}};
  }

  Exit run() override {
    write_file(output_, generate_passes(*load_rules(SourceFile::open(path_), {.targets = all_targets()})));
    return Exit::kDone;
  }

 private:
  std::string path_;
  std::string output_ = "-";
};

const CommandRegistration<CompileCommand> kCompileCommand;

}  // namespace
}  // namespace remir
