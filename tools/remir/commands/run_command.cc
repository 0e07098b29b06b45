#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>

#include "engine/emulate/observation.h"
#include "engine/mir/target_hooks.h"
#include "tools/remir/commands/flags.h"
#include "tools/remir/commands/given_values.h"
#include "tools/remir/commands/named_functions.h"
#include "tools/remir/io/console.h"
#include "tools/remir/io/json.h"

namespace remir {
namespace {

using RegisterValues = std::map<CellKey, std::vector<uint32_t>>;

// What one place holds, in each lane that has a value for it.
struct PlaceValues {
  std::string name;
  bool is_per_lane = false;
  std::vector<std::pair<uint64_t, std::string>> values;
};

class Results {
 public:
  // `first_lane` numbers the lanes on from earlier waves.
  void add(const Wave& wave, uint64_t first_lane) {
    for (const Spot& spot : results_of(wave)) {
      std::string name = spot_name(wave, spot);
      const auto [found, is_new] = index_.try_emplace(name, rows_.size());
      if (is_new) rows_.push_back({std::move(name), spot.is_per_lane});
      const uint64_t lane = first_lane + (spot.lane % kMaxLanes);
      auto& values = rows_[found->second].values;
      if (values.empty() || values.back().first < lane)
        values.emplace_back(lane, word_text(observe(wave, spot).value_or(Word{}), spot.mask));
    }
  }

  // Neighbouring lanes with one value share a line.
  std::string text() const {
    std::string out;
    for (const PlaceValues& row : rows_) {
      for (auto first = row.values.begin(); first != row.values.end();) {
        auto last = first;
        while (last + 1 != row.values.end() && last[1].second == first->second &&
               (last[1].first == last->first + 1 || !row.is_per_lane))
          ++last;
        const bool is_all = !row.is_per_lane && first == row.values.begin() && last + 1 == row.values.end();
        const std::string lanes = is_all          ? ""
                                  : first == last ? fmt::format(" lane {}", first->first)
                                                  : fmt::format(" lanes {}-{}", first->first, last->first);
        out += fmt::format("  {}{} = {}{}\n", row.name, lanes, first->second, readings(first->second));
        first = last + 1;
      }
    }
    return out;
  }

  Json json() const {
    Json rows = Json::array();
    for (const PlaceValues& row : rows_) {
      Json lanes = Json::array();
      Json values = Json::array();
      for (const auto& [lane, value] : row.values) {
        lanes.push_back(lane);
        values.push_back(value);
      }
      rows.push_back(Json::object({{"place", row.name}, {"lanes", lanes}, {"values", values}}));
    }
    return rows;
  }

 private:
  static std::string readings(const std::string& word) {
    if (!word.starts_with("0x")) return "";
    const uint32_t bits = parse_value(word, 32);
    return fmt::format("  ({}, {})", static_cast<int32_t>(bits), std::bit_cast<float>(bits));
  }

  std::vector<PlaceValues> rows_;
  std::map<std::string, size_t> index_;
};

class RunCommand : public Command {
 public:
  std::vector<Flag> flags() override {
    return with_target_flags(
        {{"INPUT", "", &path_, "A MIR file, or - for standard input", true},
         {"--function", "NAME", &functions_, "Run only this function"},
         {"--set", "REG=VALUES", &registers_,
          "One value for all lanes, or one for each; the other registers are seeded"},
         {"--memory", "[SPACE:]ADDRESS=WORDS", &memory_, "Words from that address on; the others are seeded"},
         {"--exec", "MASK", &exec_, "The active lanes; by default those that --set gives values for, or all"},
         {"--seed", "N", &seed_, "Draw other values for what is not given"},
         {"--small", "", &is_small_, "Draw only values below 8, which suit indices and counts"},
         {"--max-steps", "N", &options_.max_steps, "Stop after so many instructions; by default 1000000"},
         {"--json", "", &json_, "Print the results as JSON"}},
        target_);
  }

  Exit run() override {
    const NamedFunctions functions(path_, target_);
    Input input{.seed = seed_, .is_small = is_small_};
    add_variables(functions.module().ir(), functions.parse(0)->subtarget(), input);
    for (const std::string& assignment : memory_) add_memory_values(assignment, input);
    Exit exit = Exit::kDone;
    Json all = Json::array();
    for (const size_t index : functions.select(functions_)) {
      const std::unique_ptr<Function> function = functions.parse(index);
      Results results;
      std::string stop;
      try {
        stop = run_waves(*function, input, results);
      } catch (const Undecided& undecided) {
        stop = undecided.what();
      }
      if (!stop.empty()) exit = Exit::kUndecided;
      if (json_) {
        all.push_back(Json::object({{"name", function->name()},
                                    {"stopped", stop.empty() ? Json() : Json(stop)},
                                    {"results", results.json()}}));
      } else {
        print_result(fmt::format("{}:{}\n{}", function->name(), stop.empty() ? "" : " stopped: " + stop,
                                 results.text()));
      }
    }
    if (json_) print_result(Json::object({{"functions", all}}).dump());
    return exit;
  }

 private:
  // Values past the last lane go to further waves. Gives the cause if one stops early.
  std::string run_waves(const Function& function, Input& input, Results& results) const {
    RegisterValues given;
    for (const std::string& assignment : registers_) add_register_values(assignment, function, given);
    DecodedFunction program(function, built_in().meanings_of(function));
    const size_t count = value_count(given, program);
    Wave wave(program);
    const Frame frame(function, function, program.machine().frame_base(function),
                      program.machine().has_callers_frames());
    const Palette palette(std::array{&function});
    input.palette = &palette;
    for (size_t first = 0; first < count; first += program.lanes()) {
      const size_t lanes = std::min<size_t>(program.lanes(), count - first);
      input.registers.clear();
      for (const auto& [key, words] : given) {
        input.registers[key] = words.size() == 1 ? words : std::vector(&words[first], &words[first] + lanes);
      }
      input.active = !exec_.empty() ? parse_value(exec_, program.lanes())
                     : count == 1   ? kAllLanes
                                    : kAllLanes >> (kMaxLanes - lanes);
      if (const auto fault = wave.run(input, frame, options_))
        return fmt::format("{}, after {}", *fault,
                           count_of(std::min(wave.steps(), options_.max_steps), "instruction"));
      results.add(wave, first);
    }
    return "";
  }

  static size_t value_count(const RegisterValues& given, const DecodedFunction& program) {
    const Function& function = program.function();
    size_t count = 1;
    for (const auto& [key, words] : given) {
      if (words.size() == 1) continue;
      const auto reg = static_cast<PhysRegId>(key);
      if (key == reg && program.lanes() != 1 &&
          !function.subtarget().target->hooks.is_per_lane(function, Reg{reg})) {
        throw InputError(fmt::format("${} has one value for the whole wave",
                                     function.description().registers[reg].name.view()));
      }
      if (count != 1 && words.size() != count)
        throw InputError("each --set gives one value, or as many as the others");
      count = words.size();
    }
    return count;
  }

  std::string path_, exec_;
  std::vector<std::string> functions_, registers_, memory_;
  TargetOptions target_;
  RunOptions options_;
  uint64_t seed_ = 0;
  bool is_small_ = false;
  bool json_ = false;
};

}  // namespace

const Usage kRunCommand{
    "run", "Execute functions on a wave, and print their results",
    "remir run add.mir --set vgpr0=1.5,2.5 --set vgpr1=0.25\n"
    "remir run kernel.mir --function sum --set sgpr4_sgpr5=0x1000 --memory 0x1000=1,2,3 --exec 0xf",
    make_command<RunCommand>};

}  // namespace remir
