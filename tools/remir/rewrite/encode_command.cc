#include "tools/remir/cli/command.h"
#include "tools/remir/rewrite/batch.h"

namespace remir {
namespace {

class EncodeCommand : public Command {
 public:
  Usage usage() const override {
    return {"encode", "Turn allocated MIR into machine code",
            "remir encode kernel.final.mir\n"
            "remir encode kernel.final.mir --emit obj -o kernel.o"};
  }

  std::vector<Flag> flags() override {
    return options_.common_flags({"asm", "bin", "obj"},
                                 "Bytes beside text (the default), the .text section, or ELF");
  }

  Exit run() override { return run_batch(options_); }

 private:
  RewriteOptions options_{.emit = "asm"};
};

const CommandRegistration<EncodeCommand> kEncodeCommand;

}  // namespace
}  // namespace remir
