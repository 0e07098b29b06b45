#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "dsl/authoring/lint/lint.h"
#include "dsl/interpret/rule_files.h"
#include "tools/remir/commands/command.h"
#include "tools/remir/io/console.h"
#include "tools/remir/io/input_files.h"
#include "tools/remir/io/json.h"

namespace remir {
namespace {

class LintCommand : public Command {
 public:
  std::vector<Flag> flags() override {
    return {{"RULES", "", &paths_, "Rule files, or folders of them", true},
            {"--strict", "", &is_strict_, "Exit with 1 on a warning too"},
            {"--json", "", &as_json_, "Print the findings as JSON"}};
  }

  Exit run() override {
    const std::vector<InputFile> files = find_input_files(paths_, ".rules");
    if (files.empty()) throw InputError("found no .rules file");
    for (const InputFile& file : files) load(file.path);
    add(lint_rules(programs_, built_in()));
    Json json = Json::array();
    for (const Diagnostic& finding : findings_) as_json_ ? json.push_back(finding) : report(finding);
    if (as_json_) print_result(json.dump());
    const size_t errors = std::ranges::count(findings_, Severity::kError, &Diagnostic::severity);
    print_message(fmt::format("{}: {}, {}\n", count_of(files.size(), "file"), count_of(errors, "error"),
                              count_of(findings_.size() - errors, "warning")));
    return worse(exit_, (is_strict_ ? findings_.size() : errors) != 0 ? Exit::kCheckFailed : Exit::kDone);
  }

 private:
  void load(const std::string& path) {
    bool is_read = false;
    try {
      std::unique_ptr<SourceFile> file = SourceFile::open(path);
      is_read = !path.ends_with(".mir") && !path.ends_with(".ll");
      const Program& program = files_.load(std::move(file));
      for (const PassDefinition& pass : program.passes) files_.pass(program, pass);
      programs_.push_back(&program);
    } catch (const InputError& error) {
      if (!is_read) exit_ = Exit::kBadInput;
      add(error.diagnostics());
    }
  }

  // A mistake in a file that several import is one mistake.
  void add(std::span<const Diagnostic> diagnostics) {
    for (const Diagnostic& each : diagnostics) {
      if (seen_.emplace(each.path, each.position.line, each.message).second) findings_.push_back(each);
    }
  }

  std::vector<std::string> paths_;
  bool is_strict_ = false, as_json_ = false;

  RuleFiles files_{built_in()};
  std::vector<const Program*> programs_;
  std::vector<Diagnostic> findings_;
  std::set<std::tuple<std::string, uint64_t, std::string>> seen_;
  Exit exit_ = Exit::kDone;
};

}  // namespace

const Usage kLintCommand{"lint", "Check rule files for mistakes",
                         "remir lint my.rules\nremir lint --strict rules/", make_command<LintCommand>};

}  // namespace remir
