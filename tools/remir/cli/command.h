#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace remir {

enum class Exit : uint8_t {
  kDone = 0,
  kCheckFailed = 1,  // a failed test, a lint error, a counterexample
  kBadInput = 2,
  kUndecided = 3,
};

// When several apply, bad input wins, then a failed check.
Exit worse(Exit first, Exit second);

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

// What `--help` and the manual say of a command.
struct Usage {
  std::string_view name;
  std::string_view summary;  // one line, without a full stop
  std::string_view example;  // command lines
};

// A subcommand of `remir`.
class Command {
 public:
  virtual ~Command() = default;
  virtual Usage usage() const = 0;
  // Their variables are members, which are set before `run`. An option that fills a vector may be repeated.
  virtual std::vector<Flag> flags() = 0;
  // An InputError is printed, and exits with 2.
  virtual Exit run() = 0;
};

using CommandFactory = std::unique_ptr<Command> (*)();
void register_command(CommandFactory factory);
// A fresh instance of each command linked into this program, by name.
std::vector<std::unique_ptr<Command>> make_commands();

// A global of this type adds the command.
template <class Derived>
struct CommandRegistration {
  CommandRegistration() {
    register_command([]() -> std::unique_ptr<Command> { return std::make_unique<Derived>(); });
  }
};

inline constexpr std::string_view kVersion = "0.1.0";
inline constexpr std::string_view kSummary = "rewrite LLVM machine IR with declarative rules";

}  // namespace remir
