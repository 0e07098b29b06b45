#include <fmt/core.h>

#include <string>
#include <string_view>

#include "tools/remir/commands/command.h"
#include "tools/remir/io/console.h"

namespace remir {
namespace {

std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char letter : text) {
    switch (letter) {
      case '\\': escaped += "\\e"; break;
      case '-': escaped += "\\-"; break;
      case '\'': escaped += "\\(aq"; break;
      case '\n': escaped += "\n\\&"; break;
      default: escaped += letter;
    }
  }
  return escaped;
}

std::string section_of(const Usage& usage) {
  std::string page = fmt::format(".SS remir {}\n{}.\n", usage.name, roff(usage.summary));
  for (const Flag& flag : usage.make()->flags()) {
    std::string value;
    for (const std::string& choice : flag.choices) value += (value.empty() ? "" : "|") + choice;
    page += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(flag.names),
                        roff(value.empty() ? flag.value_name : value), roff(flag.help));
  }
  return page + fmt::format(".PP\n.EX\n{}\n.EE\n", roff(usage.example));
}

class ManualCommand : public Command {
 public:
  std::vector<Flag> flags() override { return {}; }

  Exit run() override {
    std::string sections;
    for (const Usage* usage : kCommands) sections += section_of(*usage);
    print_result(fmt::format(R"(.TH REMIR 1 "" "remir {}"
.SH NAME
remir \- {}
.SH SYNOPSIS
.B remir
.I COMMAND
.RI [ OPTION ]...
.RI [ ARGUMENT ]...
.SH DESCRIPTION
remir reads the textual machine IR that llc dumps, applies rules to it, and writes MIR or machine code.
Text that no rule touched is kept byte for byte.
Results go to the standard output; diagnostics, counts and progress go to the standard error.
.SH COMMANDS
{}.SH ENVIRONMENT
.TP
.B NO_COLOR
If not empty, a terminal gets no colour.
.SH EXIT STATUS
0 if done, 1 if a check said no, 2 for bad input or usage, 3 if a check could not decide.
When several apply, 2 wins, then 1.
.SH SEE ALSO
.BR llc (1)
)",
                             kVersion, kSummary, sections));
    return Exit::kDone;
  }
};

}  // namespace

const Usage kManualCommand{"manual", "Print the man page", "remir manual | man -l -",
                           make_command<ManualCommand>};

}  // namespace remir
