#pragma once

#include <string>
#include <vector>

#include "engine/session/exit.h"

namespace remir {

// Runs the command that `arguments`, which leave out the program's name, ask for.
Exit run_command_line(std::vector<std::string> arguments);

}  // namespace remir
