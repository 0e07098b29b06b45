#include "tools/llvm/options.h"

#include <fmt/core.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

#include <algorithm>
#include <cstdlib>

#include "engine/base/diagnostic.h"

namespace remir::plugin {
namespace {

namespace cl = llvm::cl;

cl::OptionCategory category("remir");
cl::list<std::string> passes_flag("remir-passes", cl::CommaSeparated, cl::value_desc("pass,…"),
                                  cl::desc("Built-in passes, in order"), cl::cat(category));
cl::list<std::string> rules_flag("remir-rules", cl::value_desc("file"),
                                 cl::desc("A .rules file, which runs after those"), cl::cat(category));
cl::list<std::string> after_flag("remir-after", cl::value_desc("pass[,n]"),
                                 cl::desc("Run after this pass of LLVM (default: si-fold-operands)"),
                                 cl::cat(category));
cl::list<std::string> function_flag("remir-function", cl::value_desc("name"),
                                    cl::desc("Rewrite only this function"), cl::cat(category));
cl::opt<bool> verify_flag("remir-verify", cl::desc("Run each changed function before and after"),
                          cl::cat(category));
cl::opt<bool> stats_flag("remir-stats", cl::desc("Count the rewrites of each rule"), cl::cat(category));
cl::opt<uint64_t> limit_flag("remir-max-rewrites", cl::init(UINT64_MAX), cl::value_desc("n"),
                             cl::desc("Stop after so many rewrites, and name the last"), cl::cat(category));

void read_environment() {
  const char* text = std::getenv("REMIR_OPTIONS");
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char*> words;
  cl::TokenizeGNUCommandLine(text == nullptr ? "" : text, saver, words);

  std::vector<cl::Option*> flags;
  for (const auto& [name, flag] : cl::getRegisteredOptions()) {
    if (llvm::is_contained(flag->Categories, &category)) flags.push_back(flag);
  }
  std::vector<std::string_view> names;
  std::vector<const cl::Option*> overruled;
  for (const cl::Option* flag : flags) {
    names.emplace_back(flag->ArgStr);
    if (flag->getNumOccurrences() != 0) overruled.push_back(flag);
  }
  for (const llvm::StringRef word : words) {
    const auto [name, value] = word.ltrim('-').split('=');
    const auto known = std::ranges::find(names, std::string_view(name));
    if (known == names.end()) {
      throw InputError(
          fmt::format("REMIR_OPTIONS: there is no option '{}'{}", word.str(), did_you_mean(name, names)));
    }
    cl::Option& flag = *flags[known - names.begin()];
    if (std::ranges::count(overruled, &flag) != 0) continue;
    const bool lacks_value = value.empty() && flag.getValueExpectedFlag() == cl::ValueRequired;
    if (lacks_value || cl::ProvidePositionalOption(&flag, value, 0))
      throw InputError(fmt::format("REMIR_OPTIONS: '{}' needs another value", word.str()));
  }
}

Place place_named(llvm::StringRef text) {
  const auto [pass, run] = text.split(',');
  Place place{pass.str()};
  if (text.contains(',') && run.getAsInteger(10, place.run))
    throw InputError(fmt::format("-remir-after={}: expected a number after the comma", text.str()));
  return place;
}

}  // namespace

Options given_options() {
  read_environment();
  Options options{.passes = passes_flag,
                  .rules = rules_flag,
                  .functions = function_flag,
                  .verifies = verify_flag,
                  .prints_stats = stats_flag,
                  .most_rewrites = limit_flag};
  for (const std::string& text : after_flag) options.places.push_back(place_named(text));
  if (options.places.empty()) options.places.push_back({"si-fold-operands"});
  return options;
}

}  // namespace remir::plugin
