#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>

#include "engine/mir/module.h"
#include "tools/remir/commands/command.h"
#include "tools/remir/io/json.h"

namespace remir {

// Such as `after si-fold-operands`, if the function is from a log; else empty.
std::string stage_in_log(const Function& function);
// Adds that to a hit or a finding.
void add_stage_in_log(const Function& function, Json& json);

// What a command that only reads dumps does with them.
class DumpReader {
 public:
  using Finish = std::function<void()>;

  virtual ~DumpReader() = default;
  // Reads each function of the files and folders. Reports what cannot be read and what was skipped, and goes
  // on. Throws InputError if every function was skipped.
  Exit read(std::span<const std::string> paths, const TargetOptions& options);

 protected:
  virtual bool reads_logs() const { return false; }
  // These three run beside the calls for other functions.
  virtual bool wants(const Module& /*module*/, size_t /*index*/) const { return true; }
  // Empty if the function's machine suits the command.
  virtual std::string why_unfit(const Target& target) = 0;
  // What it returns runs alone, in the order of the input, while the function and the module still exist.
  virtual Finish visit(const Module& module, size_t index, Function& function) = 0;
};

}  // namespace remir
