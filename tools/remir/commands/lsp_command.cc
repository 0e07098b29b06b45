#include "tools/remir/commands/command.h"
#include "tools/remir/io/console.h"
#include "tools/remir/lsp/server.h"

namespace remir {
namespace {

class LspCommand : public Command {
 public:
  std::vector<Flag> flags() override {
    return {{"--stdio", "", &is_stdio_, "Has no effect; some editors add it"}};
  }

  Exit run() override {
    if (is_terminal(Stream::kResults)) throw InputError("this is a language server, for an editor to start");
    return lsp::serve(kVersion);
  }

 private:
  bool is_stdio_ = false;
};

}  // namespace

const Usage kLspCommand{"lsp",
                        "Serve an editor of rule files, by the Language Server Protocol on stdin and stdout",
                        "remir lsp", make_command<LspCommand>};

}  // namespace remir
