#include "tools/remir/io/ordered_tasks.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <atomic>
#include <latch>
#include <stdexcept>
#include <vector>

namespace remir {

TEST_CASE("tasks overlap, finish in order, and few are unfinished") {
  std::latch all_working(4);
  std::vector<int> finished;
  std::atomic<int> unfinished = 0;
  int most_unfinished = 0;
  int made = 0;
  run_ordered_tasks(4, [&]() -> std::optional<Task> {
    if (made == 2000) return std::nullopt;
    most_unfinished = std::max(most_unfinished, ++unfinished);
    const int number = made++;
    return Task{[&, number] {
                  if (number < 4) all_working.arrive_and_wait();
                },
                [&, number] {
                  finished.push_back(number);
                  --unfinished;
                }};
  });
  CHECK(finished.size() == 2000);
  CHECK(std::ranges::is_sorted(finished));
  CHECK(most_unfinished < 100);
}

TEST_CASE("an exception stops an endless supply of tasks") {
  int finished = 0;
  const auto finish = [&] {
    if (++finished == 100) throw std::runtime_error("stop");
  };
  CHECK_THROWS_WITH(run_ordered_tasks(3, [&] { return Task{[] {}, finish}; }), "stop");
  CHECK(finished == 100);
}

}  // namespace remir
