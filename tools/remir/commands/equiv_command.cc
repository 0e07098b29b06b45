#include <fmt/core.h>

#include <map>
#include <memory>

#include "engine/session/verify.h"
#include "tools/remir/commands/flags.h"
#include "tools/remir/commands/named_functions.h"
#include "tools/remir/io/console.h"
#include "tools/remir/io/json.h"
#include "tools/remir/io/ordered_tasks.h"

namespace remir {
namespace {

class EquivCommand : public Command {
 public:
  std::vector<Flag> flags() override {
    return with_target_flags(
        {{"A", "", &first_, "The source: what it leaves open, the other may do as it likes", true},
         {"B", "", &second_, "The rewritten file", true},
         {"--function", "NAME", &functions_, "Compare only this function"},
         {"--inputs", "N", &options_.inputs,
          "States of the wave to try on each function; by default, by its size"},
         {"--seed", "N", &options_.seed, "Draw other inputs"},
         {"--max-steps", "N", &options_.max_steps, "Discard an input on which A runs more instructions"},
         {"--json", "", &json_, "Print the results as JSON"},
         {"-j,--jobs", "N", &jobs_, "Threads; by default one for each core"}},
        target_);
  }

  Exit run() override {
    const NamedFunctions sources(first_, target_);
    const NamedFunctions rewritten(second_, target_like(sources.parse(0)->subtarget()));
    const std::vector<std::pair<size_t, size_t>> pairs = pair_up(sources, rewritten);
    size_t next = 0;
    run_ordered_tasks(jobs_, [&]() -> std::optional<Task> {
      if (next == pairs.size()) return std::nullopt;
      const auto [source, other] = pairs[next++];
      const auto result = std::make_shared<Equivalence>();
      return Task{[&, result, source, other] {
                    *result = compare_functions(built_in(), *sources.parse(source), *rewritten.parse(other),
                                                options_);
                  },
                  [&, result, source] { take(sources.name(source), *result); }};
    });
    if (json_) print_result(Json::object({{"functions", results_}}).dump());
    summarise();
    if (verdicts_[Equivalence::kDifferent] != 0) return Exit::kCheckFailed;
    return verdicts_[Equivalence::kUndecided] != 0 ? Exit::kUndecided : Exit::kDone;
  }

 private:
  // llc's output has lost the RUN line that named the CPU.
  TargetOptions target_like(const Subtarget& first) const {
    const auto file = SourceFile::open(second_ == "-" ? first_ : second_);
    const Subtarget own = Module(*file, target_).subtarget();
    TargetOptions options = target_;
    if (second_ != "-" && own.target != nullptr && !own.cpu_name.empty()) return options;
    if (options.triple.empty() && (own.target == nullptr || second_ == "-")) options.triple = first.triple;
    if (options.cpu.empty()) options.cpu = first.cpu_name;
    if (options.features.empty()) options.features = first.features;
    return options;
  }

  // By name; or the only two, whatever their names.
  std::vector<std::pair<size_t, size_t>> pair_up(const NamedFunctions& sources,
                                                 const NamedFunctions& rewritten) const {
    const std::vector<size_t> selected = sources.select(functions_);
    if (sources.module().function_count() == 1 && rewritten.module().function_count() == 1) return {{0, 0}};
    std::multimap<std::string_view, size_t> by_name;
    for (const size_t index : rewritten.select({})) by_name.emplace(rewritten.name(index), index);
    std::vector<std::pair<size_t, size_t>> pairs;
    for (const size_t index : selected) {
      const auto found = by_name.lower_bound(sources.name(index));
      if (found == by_name.end() || found->first != sources.name(index)) {
        throw InputError(fmt::format("{} has no function '{}'; --function compares only some", second_,
                                     sources.name(index)));
      }
      pairs.emplace_back(index, found->second);
      by_name.erase(found);
    }
    return pairs;
  }

  void take(const std::string& name, const Equivalence& result) {
    ++verdicts_[result.verdict];
    inputs_ += result.inputs;
    lanes_ += result.lanes;
    changed_ += result.changed_instructions;
    unreached_ += result.unreached_instructions;
    Json discarded = Json::object();
    for (const auto& [cause, count] : result.discarded) {
      discarded_[cause] += count;
      discarded.set(cause, count);
    }
    if (json_) {
      const char* verdict = result.verdict == Equivalence::kDifferent   ? "different"
                            : result.verdict == Equivalence::kUndecided ? "undecided"
                                                                        : "no difference";
      results_.push_back(Json::object({{"name", name},
                                       {"verdict", verdict},
                                       {"inputs", result.inputs},
                                       {"lanes", result.lanes},
                                       {"steered", result.steered},
                                       {"changed_instructions", result.changed_instructions},
                                       {"unreached_instructions", result.unreached_instructions},
                                       {"discarded", discarded},
                                       {"cause", result.cause},
                                       {"difference", result.difference}}));
    } else if (result.verdict == Equivalence::kDifferent) {
      print_result(fmt::format("{}: {}\n{}", name, paint(Stream::kResults, Colour::kRed, "not equivalent"),
                               indented(result.difference)));
    } else if (result.verdict == Equivalence::kUndecided) {
      print_result(fmt::format("{}: {}: {}\n{}", name, paint(Stream::kResults, Colour::kYellow, "undecided"),
                               result.cause, indented(result.difference)));
    }
  }

  void summarise() {
    std::string text = fmt::format(
        "no difference found in {}, {} not equivalent, {} undecided; tried {} ({})\n",
        count_of(verdicts_[Equivalence::kNoDifference], "function"), verdicts_[Equivalence::kDifferent],
        verdicts_[Equivalence::kUndecided], count_of(inputs_, "input"), count_of(lanes_, "lane"));
    if (changed_ != 0)
      text += fmt::format("ran {} of {}\n", changed_ - unreached_, count_of(changed_, "changed instruction"));
    for (const auto& [cause, count] : discarded_)
      text += fmt::format("discarded {} of A, as {}\n", count_of(count, "input"), cause);
    print_message(text);
  }

  std::string first_, second_;
  std::vector<std::string> functions_;
  TargetOptions target_;
  EquivalenceOptions options_;
  bool json_ = false;
  uint64_t jobs_ = 0;

  std::map<Equivalence::Verdict, uint64_t> verdicts_;
  std::map<std::string, uint64_t> discarded_;
  uint64_t inputs_ = 0, lanes_ = 0, changed_ = 0, unreached_ = 0;
  Json results_ = Json::array();
};

}  // namespace

const Usage kEquivCommand{"equiv", "Run two versions of the same functions, and look for a difference",
                          "remir equiv before.mir after.mir\n"
                          "remir equiv before.mir after.mir --function clamp --inputs 10000",
                          make_command<EquivCommand>};

}  // namespace remir
