#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "tools/remir/commands/command.h"
#include "tools/remir/io/console.h"

namespace remir {
namespace {

std::string replace_commas(std::string_view names, char separator) {
  std::string text(names);
  std::ranges::replace(text, ',', separator);
  return text;
}

// One arm of the script's `case`: the command's options, and the values of those that have a fixed set.
std::string arm_of(const Usage& usage) {
  std::string options = "--help";
  std::string values;
  for (Flag& flag : usage.make()->flags()) {
    if (flag.is_positional()) continue;
    options += ' ' + replace_commas(flag.names, ' ');
    if (flag.names == "--passes") {
      for (const std::string_view name : built_in().pass_names()) flag.choices.emplace_back(name);
    }
    if (flag.choices.empty()) continue;
    values += fmt::format("        {}) words='", replace_commas(flag.names, '|'));
    for (const std::string& choice : flag.choices) values += choice + ' ';
    values += "' ;;\n";
  }
  return fmt::format("    {})\n      options='{}'\n      case $previous in\n{}      esac ;;\n", usage.name,
                     options, values);
}

class CompletionCommand : public Command {
 public:
  std::vector<Flag> flags() override { return {}; }

  Exit run() override {
    std::string names;
    std::string arms;
    for (const Usage* usage : kCommands) {
      names += fmt::format("{} ", usage->name);
      arms += arm_of(*usage);
    }
    print_result(fmt::format(R"script(_remir() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}} options= words= head=
  case ${{COMP_WORDS[1]}} in
{}  esac
  [[ $word == -* ]] && words=$options
  [[ $COMP_CWORD == 1 ]] && words='{}--help --version'
  [[ $word == *,* ]] && head=${{word%,*}},
  COMPREPLY=($(compgen -P "$head" -W "$words" -- "${{word##*,}}"))
}}
complete -o default -F _remir remir
)script",
                             arms, names));
    return Exit::kDone;
  }
};

}  // namespace

const Usage kCompletionCommand{"completion", "Print the completion script for bash",
                               "source <(remir completion)", make_command<CompletionCommand>};

}  // namespace remir
