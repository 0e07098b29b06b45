#pragma once

#include <cstdint>
#include <functional>
#include <optional>

namespace remir {

struct Task {
  std::function<void()> work;    // beside other tasks
  std::function<void()> finish;  // after `work`, one at a time, in the order in which the tasks were made
};

// Runs the tasks that `next` makes, on up to `threads` threads, or one for each core if that is 0. Only a
// few are unfinished at a time, which bounds memory. The first exception stops the rest and is rethrown.
void run_ordered_tasks(uint64_t threads, const std::function<std::optional<Task>()>& next);

}  // namespace remir
