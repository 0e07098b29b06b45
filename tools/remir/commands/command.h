#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "tools/library/remir.h"

namespace remir {

// An option or a positional argument, and the variable that receives it.
struct Flag {
  using Variable = std::variant<bool*, uint64_t*, std::string*, std::vector<std::string>*>;

  std::string_view names;       // "-o,--output"; without a dash it is positional: "INPUT"
  std::string_view value_name;  // "FILE"; empty for a switch or a positional argument
  Variable variable;
  std::string_view help;
  bool required = false;
  bool splits_at_commas = false;
  std::vector<std::string> choices;  // empty for any value

  bool is_positional() const { return !names.starts_with('-'); }
};

// A subcommand of `remir`.
class Command {
 public:
  virtual ~Command() = default;
  // Their variables are members, which are set before `run`. An option that fills a vector may be repeated.
  virtual std::vector<Flag> flags() = 0;
  // The variable for a command line that follows `--`, which it gets word for word; null if it takes none.
  virtual std::vector<std::string>* words_after_dashes() { return nullptr; }
  // An InputError is printed, and exits with 2.
  virtual Exit run() = 0;
};

// What `--help` and the manual say of a command, and how to make it.
struct Usage {
  std::string_view name;
  std::string_view summary;  // one line, without a full stop
  std::string_view example;  // command lines
  std::unique_ptr<Command> (*make)();
};

template <class Derived>
std::unique_ptr<Command> make_command() {
  return std::make_unique<Derived>();
}

// Each has a file.
extern const Usage kCompileCommand, kCompletionCommand, kCostCommand, kDescribeCommand, kEncodeCommand,
    kEquivCommand, kExplainCommand, kFormatCommand, kLintCommand, kListCommand, kLspCommand, kManualCommand,
    kMatchCommand, kMineCommand, kProveCommand, kReduceCommand, kRewriteCommand, kRunCommand, kTestCommand,
    kValidateCommand;
inline constexpr const Usage* kCommands[] = {
    &kCompileCommand, &kCompletionCommand, &kCostCommand,   &kDescribeCommand, &kEncodeCommand,
    &kEquivCommand,   &kExplainCommand,    &kFormatCommand, &kLintCommand,     &kListCommand,
    &kLspCommand,     &kManualCommand,     &kMatchCommand,  &kMineCommand,     &kProveCommand,
    &kReduceCommand,  &kRewriteCommand,    &kRunCommand,    &kTestCommand,     &kValidateCommand};

inline constexpr std::string_view kVersion = "0.1.0";
inline constexpr std::string_view kSummary = "rewrite LLVM machine IR with declarative rules";

}  // namespace remir
