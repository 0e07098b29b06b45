#include <fmt/core.h>

#include "engine/validate/validate.h"
#include "tools/remir/commands/dumps.h"
#include "tools/remir/commands/flags.h"
#include "tools/remir/io/console.h"

namespace remir {
namespace {

class ValidateCommand : public Command, private DumpReader {
 public:
  std::vector<Flag> flags() override {
    return with_target_flags({{"INPUT", "", &paths_, "MIR files, or folders of them", true}}, target_);
  }

  Exit run() override {
    const Exit exit = read(paths_, target_);
    print_message(fmt::format("{} checked, {} with faults\n", count_of(checked_, "function"), faulty_));
    return faulty_ == 0 ? exit : Exit::kBadInput;
  }

 private:
  std::string why_unfit(const Target& /*target*/) override { return ""; }

  Finish visit(const Module& /*module*/, size_t /*index*/, Function& function) override {
    return [this, faults = find_faults(function, Scrutiny::kWhole)] {
      ++checked_;
      faulty_ += faults.empty() ? 0 : 1;
      for (const Diagnostic& fault : faults) report(fault);
    };
  }

  std::vector<std::string> paths_;
  TargetOptions target_;
  uint64_t checked_ = 0, faulty_ = 0;
};

}  // namespace

const Usage kValidateCommand{"validate", "Check that MIR is well formed and legal", "remir validate dumps/",
                             make_command<ValidateCommand>};

}  // namespace remir
