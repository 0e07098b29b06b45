#include "tools/remir/command_line.h"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <charconv>
#include <new>

#include "engine/base/diagnostic.h"
#include "tools/remir/commands/command.h"
#include "tools/remir/io/console.h"
#include "tools/remir/io/json.h"

namespace remir {
namespace {

// CLI11 would take "-1" for the largest number, and "010" for 8.
uint64_t parse_count(const Flag& flag, std::string_view text) {
  uint64_t count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc() || end != text.end()) {
    throw InputError(fmt::format("{} takes a whole number, not '{}'", flag.names, text));
  }
  return count;
}

CLI::Option* add_option(CLI::App& app, const Flag& flag) {
  const std::string names(flag.names);
  const std::string help(flag.help);
  if (auto* const* value = std::get_if<bool*>(&flag.variable)) return app.add_flag(names, **value, help);
  if (auto* const* value = std::get_if<std::string*>(&flag.variable)) {
    return app.add_option(names, **value, help);
  }
  if (auto* const* value = std::get_if<std::vector<std::string>*>(&flag.variable)) {
    return app.add_option(names, **value, help)->allow_extra_args(flag.is_positional());
  }
  return app.add_option_function<std::string>(
      names,
      [flag](const std::string& text) { *std::get<uint64_t*>(flag.variable) = parse_count(flag, text); },
      help);
}

void add_command(CLI::App& program, const Usage& usage, Command& command) {
  CLI::App& app = *program.add_subcommand(std::string(usage.name), std::string(usage.summary));
  app.footer("Example:\n  " + CLI::detail::find_and_replace(std::string(usage.example), "\n", "\n  "));
  for (const Flag& flag : command.flags()) {
    CLI::Option& option = *add_option(app, flag)->type_name(std::string(flag.value_name));
    if (flag.required) option.required();
    if (flag.splits_at_commas) option.delimiter(',');
    if (!flag.choices.empty()) option.check(CLI::IsMember(flag.choices));
  }
}

// llc spells the target's options with one dash.
void accept_llc_spelling(std::string& argument) {
  const std::string_view name = std::string_view(argument).substr(0, argument.find('='));
  if (name == "-mtriple" || name == "-mcpu" || name == "-mattr") argument.insert(0, "-");
}

// CLI11 would split a word such as `[a,b]`.
void take_words_after_dashes(Command& command, std::vector<std::string>& arguments) {
  std::vector<std::string>* words = command.words_after_dashes();
  const auto dashes = std::ranges::find(arguments, "--");
  if (words == nullptr || dashes == arguments.end()) return;
  words->assign(dashes + 1, arguments.end());
  arguments.erase(dashes, arguments.end());
}

bool wants_json(Command& command) {
  return std::ranges::any_of(command.flags(), [](const Flag& flag) {
    return flag.names == "--json" && *std::get<bool*>(flag.variable);
  });
}

// A program that reads the JSON must learn of an error that ends the command before its report.
Exit run(Command& command) {
  try {
    return command.run();
  } catch (const InputError& error) {
    if (!wants_json(command)) throw;
    report(error.diagnostics());
    Json diagnostics = Json::array();
    for (const Diagnostic& each : error.diagnostics()) diagnostics.push_back(each);
    print_result(
        Json::object({{"exit", static_cast<int>(Exit::kBadInput)}, {"diagnostics", diagnostics}}).dump());
    return Exit::kBadInput;
  }
}

Exit dispatch(std::vector<std::string> arguments) {
  // Never destroyed: the process ends with the command, and freeing a large rule file takes a while.
  static auto& commands = *new std::vector<std::unique_ptr<Command>>;
  CLI::App program(fmt::format("remir: {}", kSummary), "remir");
  program.set_version_flag("--version", fmt::format("remir {}", kVersion));
  program.require_subcommand(1);

  std::vector<std::string_view> names;
  const Usage* chosen = nullptr;
  for (const Usage* usage : kCommands) {
    names.push_back(usage->name);
    if (!arguments.empty() && arguments.front() == usage->name) chosen = usage;
  }
  for (const Usage* usage : kCommands) {
    if (chosen == nullptr || chosen == usage)
      add_command(program, *usage, *commands.emplace_back(usage->make()));
  }
  program.footer("'remir COMMAND --help' shows a command's options and an example.");
  if (arguments.empty()) {
    print_message(program.help());
    return Exit::kBadInput;
  }
  if (chosen == nullptr && !arguments.front().starts_with('-')) {
    throw InputError(
        fmt::format("no command '{}'{}", arguments.front(), did_you_mean(arguments.front(), names)));
  }

  if (chosen != nullptr) take_words_after_dashes(*commands.back(), arguments);
  std::ranges::for_each(arguments, accept_llc_spelling);
  std::ranges::reverse(arguments);
  try {
    program.parse(arguments);
  } catch (const CLI::CallForVersion& version) {
    print_result(fmt::format("{}\n", version.what()));
    return Exit::kDone;
  } catch (const CLI::Success&) {
    print_result(program.help());
    return Exit::kDone;
  } catch (const CLI::ParseError& error) {
    const std::string command = chosen == nullptr ? "" : fmt::format(" {}", chosen->name);
    throw InputError(fmt::format("{}; see 'remir{} --help'", error.what(), command));
  }
  if (chosen == nullptr) throw InputError("the command comes first; see 'remir --help'");
  return run(*commands.back());
}

}  // namespace

Exit run_command_line(std::vector<std::string> arguments) {
  try {
    return dispatch(std::move(arguments));
  } catch (const InputError& error) {
    report(error.diagnostics());
  } catch (const std::bad_alloc&) {
    report({Severity::kError, "out of memory"});
  } catch (const std::exception& error) {
    report({Severity::kError, error.what()});
  }
  return Exit::kBadInput;
}

}  // namespace remir
