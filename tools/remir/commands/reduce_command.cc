#include <fmt/core.h>

#include <algorithm>

#include "tools/remir/commands/flags.h"
#include "tools/remir/io/console.h"
#include "tools/remir/io/interrupt.h"
#include "tools/remir/io/output_file.h"
#include "tools/remir/reduce/pass_failure.h"
#include "tools/remir/reduce/reducer.h"
#include "tools/remir/reduce/user_command.h"

namespace remir {
namespace {

class ReduceCommand : public Command {
 public:
  std::vector<Flag> flags() override {
    std::vector<Flag> flags = selection_.with_flags(
        {{"INPUT", "", &path_, "A MIR file, or - for stdin", true},
         {"-o,--output", "FILE", &output_, "Write the result to this file, not to stdout"}},
        session_);
    flags.insert(flags.end(), {{"--function", "NAME", &session_.functions,
                                "Look for the passes' failure only here; may be repeated"},
                               {"--verify", "", &session_.verify,
                                "Has no effect: what the passes make is always verified"},
                               {"--timeout", "SECONDS", &seconds_,
                                "A run of the command after -- that takes longer counts as a no"}});
    return with_target_flags(std::move(flags), target_);
  }

  std::vector<std::string>* words_after_dashes() override { return &command_; }

  Exit run() override {
    const bool has_passes = !selection_.pass_names.empty() || !selection_.rule_paths.empty();
    if (has_passes == !command_.empty())
      throw InputError("give either --passes or --rules, or a command after --; see 'remir reduce --help'");
    if (has_passes && seconds_ != 0) throw InputError("--timeout is for a command after --");
    if (!has_passes && (!session_.functions.empty() || !session_.disabled_rules.empty() || session_.verify))
      throw InputError("--function, --disable-rule and --verify are for --passes and --rules");
    auto input = std::make_unique<reduce::Dump>(SourceFile::open(path_), target_);
    if (input->functions.empty()) throw InputError(*input->file, {}, "this file has no machine function");
    before_ = input->size;
    catch_interrupts();
    has_passes ? reduce_for_passes(std::move(input)) : reduce_for_command(std::move(input));
    if (!is_interrupted()) return Exit::kDone;
    report({Severity::kError, "interrupted; the result is the smallest so far"});
    return Exit::kBadInput;
  }

 private:
  void reduce_for_passes(std::unique_ptr<reduce::Dump> input) {
    session_.verify = true;
    selection_.load(session_);
    for (const std::string& name : session_.functions) {
      const auto has_name = [&](const auto& function) {
        return function != nullptr && function->name() == name;
      };
      if (std::ranges::none_of(input->functions, has_name))
        throw InputError(fmt::format("found no function '{}'", name));
    }
    OutputFile output(output_, Content::kMir);
    const reduce::PassFailure failure(session_, *input);
    reduce::Reducer reducer(std::move(input),
                            [&](const reduce::Dump& dump) { return failure.shows_in(dump); });
    reducer.attempt(reduce::drop_functions, reduce::Choice::all_but(failure.function_index()));
    finish(reducer, output);
    // Under the result's own name, since the lines are its lines.
    const std::string text(reducer.best().text());
    const reduce::Dump result(std::make_unique<SourceFile>(output_ == "-" ? "<stdout>" : output_, text),
                              target_);
    for (Diagnostic& message : failure.messages_in(result)) {
      message.severity = Severity::kNote;
      report(message);
    }
  }

  void reduce_for_command(std::unique_ptr<reduce::Dump> input) {
    const reduce::UserCommand command(command_, seconds_);
    OutputFile output(output_, Content::kMir);
    command.require(*input);
    reduce::Reducer reducer(std::move(input),
                            [&](const reduce::Dump& dump) { return command.accepts(dump); });
    finish(reducer, output);
    warn_of_limits(reducer.best());
  }

  static void warn_of_limits(const reduce::Dump& result) {
    if (!result.faults.empty()) {
      report({Severity::kWarning,
              fmt::format("the result is not valid MIR, nor was the input: {}", result.faults[0].message)});
    }
    const auto is_foreign = [](const auto& each) {
      return each != nullptr && !each->subtarget().is_supported();
    };
    if (std::ranges::any_of(result.functions, is_foreign)) {
      report({Severity::kWarning,
              "blocks and instructions are only dropped for a target that remir knows; --mtriple names one"});
    }
  }

  void finish(reduce::Reducer& reducer, OutputFile& output) const {
    reducer.run();
    output.write(reducer.best().text());
    output.commit();
    print_message(fmt::format("from {}\nto   {}, in {}\n", before_.text(), reducer.best().size.text(),
                              count_of(reducer.tests(), "test")));
  }

  std::string path_, output_ = "-";
  std::vector<std::string> command_;
  uint64_t seconds_ = 0;
  PassSelection selection_;
  Session session_{built_in()};
  TargetOptions target_;
  reduce::Size before_;
};

}  // namespace

const Usage kReduceCommand{"reduce", "Shrink a dump while passes fail on it, or a command exits with 0",
                           "remir reduce big.mir -o small.mir --rules my.rules\n"
                           "remir reduce big.mir -o small.mir -- ./still-crashes.sh",
                           make_command<ReduceCommand>};

}  // namespace remir
