#include "tools/remir/reduce/user_command.h"

#include <fmt/core.h>
#include <llvm/Support/Program.h>

#include <algorithm>

#include "engine/base/text.h"
#include "engine/session/verify.h"
#include "tools/remir/io/output_file.h"

namespace remir::reduce {
namespace {

constexpr size_t kMostBytesShown = 2000;

}  // namespace

UserCommand::UserCommand(std::vector<std::string> words, uint64_t seconds)
    : words_(std::move(words)), seconds_(seconds) {
  const llvm::ErrorOr<std::string> program =
      words_[0].empty() ? std::errc::invalid_argument : llvm::sys::findProgramByName(words_[0]);
  if (!program) throw InputError(fmt::format("there is no program '{}' on the PATH", words_[0]));
  program_ = *program;
  // Its script, and whatever else it is given, is no place for the result.
  will_read(program_);
  std::ranges::for_each(words_, will_read);
}

std::string UserCommand::run(const Dump& dump, const std::string& log) const {
  const std::string path = folder_.path() / "candidate.mir";
  write_file(path, dump.text(), Content::kEdit);
  std::vector<llvm::StringRef> arguments(words_.begin(), words_.end());
  arguments.emplace_back(path);
  std::string problem;
  bool is_unstarted = false;
  const int exit =
      llvm::sys::ExecuteAndWait(program_, arguments, std::nullopt, {llvm::StringRef(), log, log},
                                std::min<uint64_t>(seconds_, INT32_MAX), 0, &problem, &is_unstarted);
  if (is_unstarted) throw InputError(fmt::format("cannot run {}: {}", program_, problem));
  return exit == 0 ? "" : exit > 0 ? fmt::format("exit code {}", exit) : fmt::format("'{}'", problem);
}

void UserCommand::require(const Dump& dump) const {
  const std::string log = folder_.path() / "log";
  const std::string ending = run(dump, log);
  if (ending.empty()) return;
  const auto output = SourceFile::open(log);
  const std::string_view text = output->text();
  const std::string_view tail = trim(text.substr(text.size() - std::min(text.size(), kMostBytesShown)));
  throw InputError(
      fmt::format("nothing to reduce: on the input, {} ends with {}, and 0 means interesting{}{}", words_[0],
                  ending, tail.empty() ? "" : "; it printed:\n", indented(tail)));
}

}  // namespace remir::reduce
