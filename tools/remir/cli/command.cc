#include "tools/remir/cli/command.h"

#include <algorithm>

namespace remir {
namespace {

std::vector<CommandFactory>& factories() {
  static std::vector<CommandFactory> all;
  return all;
}

}  // namespace

Exit worse(Exit first, Exit second) {
  for (const Exit exit : {Exit::kBadInput, Exit::kCheckFailed, Exit::kUndecided}) {
    if (first == exit || second == exit) return exit;
  }
  return Exit::kDone;
}

void register_command(CommandFactory factory) { factories().push_back(factory); }

std::vector<std::unique_ptr<Command>> make_commands() {
  std::vector<std::unique_ptr<Command>> commands;
  for (const CommandFactory factory : factories()) commands.push_back(factory());
  std::ranges::sort(commands, {}, [](const auto& command) { return command->usage().name; });
  return commands;
}

}  // namespace remir
