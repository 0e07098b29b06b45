#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <span>

#include "engine/base/text.h"
#include "engine/strategy/rule_pass.h"
#include "tools/remir/commands/dumps.h"
#include "tools/remir/commands/flags.h"
#include "tools/remir/io/console.h"
#include "tools/remir/io/interrupt.h"
#include "tools/remir/io/output_file.h"
#include "tools/remir/mine/miner.h"
#include "tools/remir/mine/rule_file.h"

namespace remir {
namespace {

constexpr uint64_t kLongestSearch = 30 * 86400;

class MineCommand : public Command, DumpReader {
 public:
  std::vector<Flag> flags() override {
    return with_target_flags(
        selection_.with_flags(
            {{"INPUT", "", &paths_, "MIR files, folders of them, or -", true},
             {"-o,--output", "FILE", &output_, "Search for rules, and write them to this file"},
             {"--seconds", "N", &seconds_, "How long to search; 60 by default"},
             {"--top", "N", &top_, "How many trees to list; 20 by default, and 0 for all"},
             {"--json", "", &is_json_, "Print the trees, or the rules found, as JSON"},
             {"-j,--jobs", "N", &threads_,
              "How many trees to search at a time; by default one for each core"}},
            session_),
        target_);
  }

  Exit run() override {
    const auto start = std::chrono::steady_clock::now();
    if (seconds_ == 0 || seconds_ > kLongestSearch)
      throw InputError(fmt::format("--seconds takes 1 to {}", kLongestSearch));
    if (output_ == "-" && is_json_) throw InputError("--json and -o - would both write to stdout");
    if (selection_.pass_names.empty() && selection_.rule_paths.empty())
      selection_.pass_names = {output_.empty() ? "none" : "gcn-optimize"};
    selection_.load(session_);
    if (output_.empty()) {
      const Exit exit = read(paths_, target_);
      print_ranking();
      return exit;
    }
    const bool is_earlier_result =
        std::filesystem::is_regular_file(output_) && mine::is_as_written(SourceFile::open(output_)->text());
    OutputFile output(output_, is_earlier_result ? Content::kEdit : Content::kProduct);
    const Exit exit = read(paths_, target_);
    catch_interrupts();
    const mine::Yield yield = mine::mine_rules(census_, start + std::chrono::seconds(seconds_), threads_);
    const mine::RuleFile file = mine::rule_file_of(yield.rules);
    if (!file.entries.empty()) {
      output.write(file.text);
      output.commit();
    }
    print_rules(file, yield);
    return worse(exit, file.entries.empty() ? Exit::kCheckFailed : Exit::kDone);
  }

 private:
  std::string why_unfit(const Target& target) override {
    return target.name() == "gcn" ? "" : "only amdgcn code is mined";
  }

  Finish visit(const Module& /*module*/, size_t /*index*/, Function& function) override {
    if (const std::string why = gcn::why_not_costed(function.subtarget()); !why.empty())
      throw InputError(function.file(), function.source().substr(0, 0), why);
    PassRun run;
    session_.run_passes(function, run);
    const auto census = std::make_shared<mine::Census>();
    census->add(function, /*wants_known_bits=*/!output_.empty());
    return [this, census] { census_.add(*census); };
  }

  void print_ranking() const {
    const std::vector<mine::Census::Rank> all = census_.ranking();
    Json trees = Json::array();
    std::string table = fmt::format("{:>7} {:>8} {:>8}  {}\n", "places", "bytes", "cycles", "tree");
    for (const auto& [pattern, sightings, work] :
         std::span(all).first(top_ == 0 ? all.size() : std::min<size_t>(top_, all.size()))) {
      const mine::Place& place = sightings.first;
      trees.push_back(Json::object({{"pattern", pattern},
                                    {"count", sightings.count},
                                    {"bytes", work.bytes},
                                    {"cycles", work.cycles},
                                    {"path", place.path},
                                    {"line", place.line}}));
      table += fmt::format(
          "{:>7} {:>8} {:>8}  {}\n{:27}{}\n", sightings.count, work.bytes, work.cycles, pattern, "",
          paint(Stream::kResults, Colour::kMagenta, fmt::format("{}:{}", place.path, place.line)));
    }
    print_result(is_json_ ? Json::object({{"trees", trees}}).dump() : table);
    print_message(fmt::format("{} of several instructions\n", count_of(all.size(), "tree")));
  }

  void print_rules(const mine::RuleFile& file, const mine::Yield& yield) const {
    Json rules = Json::array();
    std::string table = fmt::format("{:>7} {:>8} {:>8}  {}\n", "places", "-bytes", "-cycles", "rule");
    for (const auto& [name, rule] : file.entries) {
      gcn::Work saved;
      saved.add(rule->saving, static_cast<int64_t>(rule->count));
      rules.push_back(Json::object({{"rule", name},
                                    {"count", rule->count},
                                    {"bytes", saved.bytes},
                                    {"cycles", saved.cycles},
                                    {"path", rule->place.path},
                                    {"line", rule->place.line}}));
      table += fmt::format("{:>7} {:>8} {:>8}  {}\n", rule->count, saved.bytes, saved.cycles, name);
    }
    if (is_json_) print_result(Json::object({{"rules", rules}}).dump());
    print_message(fmt::format("{}{} from {} of {} searches{}\n",
                              is_json_ || file.entries.empty() ? "" : table,
                              count_of(file.entries.size(), "proved rule"), yield.searches,
                              yield.searches + yield.searches_left, is_interrupted() ? "; interrupted" : ""));
  }

  std::vector<std::string> paths_;
  std::string output_;
  uint64_t seconds_ = 60, top_ = 20, threads_ = 0;
  bool is_json_ = false;
  PassSelection selection_;
  Session session_{built_in()};
  TargetOptions target_;
  mine::Census census_;
};

}  // namespace

const Usage kMineCommand{"mine", "Rank the trees of instructions in dumps, and find proved rules for them",
                         "remir mine dumps/\nremir mine dumps/ -o found.rules --seconds 300",
                         make_command<MineCommand>};

}  // namespace remir
