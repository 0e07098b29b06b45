#pragma once

#include <chrono>
#include <string>

namespace remir::prove {

using Deadline = std::chrono::steady_clock::time_point;

// Throws Undecided once it has passed.
void check_deadline(Deadline deadline);

// A context of Z3, which is loaded on first use so that no other command waits for it. One thread may use it.
class Z3Session {
 public:
  Z3Session() = default;
  Z3Session(const Z3Session&) = delete;
  Z3Session& operator=(const Z3Session&) = delete;
  ~Z3Session() { close(); }

  // What the commands print, once all earlier declarations and assertions are forgotten. Throws Undecided.
  std::string run_anew(const std::string& commands, Deadline deadline);
  // For quick questions about the last answer.
  std::string run(const std::string& commands);

 private:
  void close();

  void* context_ = nullptr;
};

}  // namespace remir::prove
