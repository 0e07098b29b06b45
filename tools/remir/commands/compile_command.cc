#include <filesystem>

#include "dsl/codegen/cpp_text.h"
#include "dsl/codegen/generate.h"
#include "dsl/interpret/rule_files.h"
#include "tools/remir/commands/command.h"
#include "tools/remir/io/output_file.h"

namespace remir {
namespace {

class CompileCommand : public Command {
 public:
  std::vector<Flag> flags() override {
    return {{"RULES", "", &path_, "A rule file", true},
            {"-o,--output", "FILE", &output_, "Where to write it, in place of stdout"}};
  }

  Exit run() override {
    RuleFiles files(built_in());
    const LibraryFile file{.program = &files.load(path_)};
    const std::string function = Identifiers().make("add_" + std::filesystem::path(path_).stem().string());
    write_file(output_, generate_library(function, {&file, 1}));
    return Exit::kDone;
  }

 private:
  std::string path_;
  std::string output_ = "-";
};

}  // namespace

const Usage kCompileCommand{"compile", "Write the C++ matchers for a rule file",
                            "remir compile mul_to_shift.rules -o mul_to_shift.cc",
                            make_command<CompileCommand>};

}  // namespace remir
