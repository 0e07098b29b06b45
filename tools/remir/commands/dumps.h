#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>

#include "engine/mir/module.h"
#include "tools/remir/commands/command.h"

namespace remir {

// What a command that only reads dumps does with them.
class DumpReader {
 public:
  using Finish = std::function<void()>;

  virtual ~DumpReader() = default;
  // Reads each function of the files and folders. Reports what cannot be read and what was skipped, and goes
  // on. Throws InputError if every function was skipped.
  Exit read(std::span<const std::string> paths, const TargetOptions& options);

 protected:
  // These three run beside the calls for other functions.
  virtual bool wants(const Module& /*module*/, size_t /*index*/) const { return true; }
  // Empty if the function's machine suits the command.
  virtual std::string why_unfit(const Target& target) = 0;
  // What it returns runs alone, in the order of the input, while the function and the module still exist.
  virtual Finish visit(const Module& module, size_t index, Function& function) = 0;
};

}  // namespace remir
