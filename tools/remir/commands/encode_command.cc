#include "tools/remir/commands/flags.h"

namespace remir {
namespace {

class EncodeCommand : public Command {
 public:
  std::vector<Flag> flags() override {
    return batch_flags(options_, {"asm", "bin", "obj"},
                       "Bytes beside text (the default), the .text section, or ELF");
  }

  Exit run() override { return run_batch(options_); }

 private:
  RewriteOptions options_{built_in(), "asm"};
};

}  // namespace

const Usage kEncodeCommand{"encode", "Turn allocated MIR into machine code",
                           "remir encode kernel.final.mir\n"
                           "remir encode kernel.final.mir --emit obj -o kernel.o",
                           make_command<EncodeCommand>};

}  // namespace remir
