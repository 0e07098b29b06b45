#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "dsl/authoring/suite/expectation.h"
#include "dsl/authoring/suite/test_runner.h"
#include "dsl/interpret/rule_files.h"
#include "tools/remir/commands/command.h"
#include "tools/remir/commands/junit.h"
#include "tools/remir/io/console.h"
#include "tools/remir/io/input_files.h"
#include "tools/remir/io/output_file.h"
#include "tools/remir/reports/test_report.h"

namespace remir {
namespace {

using Clock = std::chrono::steady_clock;

std::string rendered(std::span<const Diagnostic> diagnostics, bool colour = false) {
  std::string text;
  for (const Diagnostic& each : diagnostics) text += each.render(colour);
  return text;
}

// A test may fail by a key that the result lacks, which --update leaves.
bool has_update(const TestResult& result) {
  return std::ranges::any_of(result.update,
                             [](const TextEdit& edit) { return edit.old != edit.replacement; });
}

class TestCommand : public Command {
 public:
  std::vector<Flag> flags() override {
    return {
        {"PATH", "", &paths_, "Rule files, or folders of them", true},
        {"--update", "", &updates_, "Write what the rules give into each 'expect' that differs or is empty"},
        {"--coverage", "", &wants_coverage_,
         "Fail if a rule of these files never fires, or one of its clauses never refuses"},
        {"--compiled", "", &wants_compiled_,
         "Also run each test with the matchers that are built in, and fail if they act differently"},
        {"--junit", "FILE", &junit_path_, "Also write the results as JUnit XML"},
        {"--filter", "TEXT", &filter_, "Run only the tests whose name holds this text"},
        {"-v,--verbose", "", &is_verbose_, "Name the tests that pass too"}};
  }

  Exit run() override {
    if (updates_ && std::ranges::count(paths_, "-") != 0)
      throw InputError("--update needs a file to write, not -");
    const std::vector<InputFile> files = find_input_files(paths_, ".rules");
    // Before --update changes anything. The write itself also knows the imports.
    if (!junit_path_.empty()) guard_output(junit_path_, Content::kProduct);
    if (wants_compiled_) compiled_.emplace(built_in());
    for (const InputFile& file : files) {
      try {
        run_file(file.path);
      } catch (const InputError& error) {
        report(error.diagnostics());
        cases_.push_back({file.path, "load", "bad file", rendered(error.diagnostics()), true});
        exit_ = Exit::kBadInput;
        ++bad_files_;
      }
    }
    if (wants_coverage_) check_coverage();
    const bool ran_any = passed_ + failed_ != 0;
    if (!ran_any && bad_files_ == 0) fail_for_want_of_tests();
    if (!junit_path_.empty()) write_file(junit_path_, junit_report(cases_));
    if (ran_any) print_summary();
    return exit_;
  }

 private:
  struct Run {
    const RuleTest* test;
    TestResult result;
    std::chrono::duration<double> time;
  };

  void fail_for_want_of_tests() {
    const Diagnostic error(
        Severity::kError,
        filter_.empty()
            ? "found no test; a test is `test \"name\" { given { … } expect { … } }` in a .rules file"
            : fmt::format("found no test with '{}' in its name", filter_));
    report(error);
    cases_.push_back({paths_.front(), "any test runs", "no test", error.render(), true});
    exit_ = Exit::kBadInput;
  }

  std::vector<Run> run_tests(const Program& program) {
    std::vector<Run> runs;
    for (const RuleTest& test : program.tests) {
      if (test.name.find(filter_) == std::string::npos) continue;
      const Clock::time_point start = Clock::now();
      TestResult result =
          run_test_of(files_, program, test, wants_coverage_, compiled_ ? &*compiled_ : nullptr);
      runs.push_back({&test, std::move(result), Clock::now() - start});
    }
    return runs;
  }

  void run_file(const std::string& path) {
    const Program* program = &files_.load(path);
    std::vector<Run> runs = run_tests(*program);
    if (updates_ && update(*program->files[0], runs)) {
      program = &files_.load(path);
      runs = run_tests(*program);
    }
    programs_.push_back(program);
    for (const Run& each : runs) record(each);
  }

  bool update(const SourceFile& file, std::span<const Run> runs) {
    std::vector<TextEdit> edits;
    for (const Run& each : runs) {
      if (has_update(each.result)) std::ranges::copy(each.result.update, std::back_inserter(edits));
    }
    if (edits.empty()) return false;
    std::string text;
    apply_edits(file.text(), edits, text);
    write_file(file.path(), text, Content::kEdit);
    for (const auto& [test, result, time] : runs) {
      if (!has_update(result)) continue;
      ++updated_;
      print_heading(Colour::kYellow, "updated", *test, "");
      print_result(with_margin(diff_of(result, has_colour(Stream::kResults)), "  "));
    }
    return true;
  }

  static void print_heading(Colour colour, std::string_view word, const RuleTest& test,
                            std::string_view cpu) {
    print_result(fmt::format(
        "{}:{}: {}: \"{}\"{}{}\n", test.file->path(), test.file->position(test.source.begin()).line,
        paint(Stream::kResults, colour, word), test.name, cpu.empty() ? "" : " on ", cpu));
  }

  void record(const Run& run) {
    const auto& [test, result, time] = run;
    JunitCase& entry = cases_.emplace_back(
        JunitCase{.file = test->file->path(), .name = test->name, .seconds = time.count()});
    report(result.diagnostics);
    if (result.verdict == TestResult::kPassed) {
      ++passed_;
      coverage_.add(result.coverage);
      if (is_verbose_) print_heading(Colour::kGreen, "passed", *test, "");
      return;
    }
    ++failed_;
    entry.failure = name_of(result.verdict);
    entry.detail = rendered(result.diagnostics) + detail_of(result, false);
    entry.is_error = result.verdict == TestResult::kBadTest;
    exit_ = worse(exit_, entry.is_error ? Exit::kBadInput : Exit::kCheckFailed);
    print_heading(Colour::kRed, "FAILED, " + entry.failure, *test, result.cpu);
    print_result(with_margin(detail_of(result, has_colour(Stream::kResults)), "  "));
    can_update_ |= has_update(result);
  }

  void check_coverage() {
    Coverage::Report total;
    for (const Program* program : programs_) coverage_.survey(*program, total);
    print_result(rendered(total.gaps, has_colour(Stream::kResults)));
    print_result(fmt::format("coverage: {} of {} fired, {} of {} refused\n", total.rules_fired,
                             count_of(total.rules, "rule"), total.clauses_refused,
                             count_of(total.clauses, "clause")));
    cases_.push_back({"coverage", "every rule fires and every clause refuses",
                      total.gaps.empty() ? "" : "not covered", rendered(total.gaps)});
    if (!total.gaps.empty()) exit_ = worse(exit_, Exit::kCheckFailed);
  }

  void print_summary() const {
    std::string text = fmt::format("{} passed{}, {} failed", passed_, compiled_ ? " both ways" : "", failed_);
    if (updated_ != 0) text += fmt::format(", {} updated", updated_);
    if (bad_files_ != 0) text += fmt::format(", {} not loaded", count_of(bad_files_, "file"));
    if (can_update_ && !updates_) text += "; --update accepts the new results";
    print_message(paint(Stream::kMessages, exit_ == Exit::kDone ? Colour::kGreen : Colour::kRed, text) +
                  '\n');
  }

  std::vector<std::string> paths_;
  std::string junit_path_, filter_;
  bool updates_ = false, wants_coverage_ = false, wants_compiled_ = false, is_verbose_ = false;

  RuleFiles files_{built_in(), true};
  std::optional<CompiledPasses> compiled_;
  std::vector<const Program*> programs_;
  Coverage coverage_;
  std::vector<JunitCase> cases_;
  size_t passed_ = 0, failed_ = 0, updated_ = 0, bad_files_ = 0;
  bool can_update_ = false;
  Exit exit_ = Exit::kDone;
};

}  // namespace

const Usage kTestCommand{"test", "Run the tests in rule files",
                         "remir test mul_to_shift.rules\n"
                         "remir test --coverage --junit report.xml rules/",
                         make_command<TestCommand>};

}  // namespace remir
