#pragma once

// Lets a long command end in good order, with what it has so far.
namespace remir {

// From now on the first SIGINT, SIGTERM or SIGHUP is only noted. A second of the same kind ends the program.
void catch_interrupts();
bool is_interrupted();

}  // namespace remir
