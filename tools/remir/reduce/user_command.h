#pragma once

#include <string>
#include <vector>

#include "tools/remir/io/temporary_folder.h"
#include "tools/remir/reduce/dump.h"

namespace remir::reduce {

// A command that gets a dump as its last argument, and exits with 0 if that is still interesting.
class UserCommand {
 public:
  // A run that takes more than `seconds` is ended, unless that is 0. Throws InputError.
  UserCommand(std::vector<std::string> words, uint64_t seconds);

  bool accepts(const Dump& dump) const { return run(dump, "").empty(); }
  // Throws InputError, with the end of what the command printed, unless it accepts the dump.
  void require(const Dump& dump) const;

 private:
  // Returns how it ended; nothing for 0. What it prints goes to `log`, if that is named.
  std::string run(const Dump& dump, const std::string& log) const;

  std::vector<std::string> words_;
  std::string program_;
  uint64_t seconds_;
  TemporaryFolder folder_{"remir-reduce"};
};

}  // namespace remir::reduce
