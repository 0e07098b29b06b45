#include "tools/remir/io/ordered_tasks.h"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>

namespace remir {
namespace {

constexpr uint64_t kMostThreads = 256;
constexpr uint64_t kUnfinishedPerThread = 16;

class Pipeline {
 public:
  Pipeline(uint64_t threads, const std::function<std::optional<Task>()>& next)
      : threads_(threads), next_(next) {}

  // Each thread starts the next once it has found work, so a small job starts few.
  void serve(uint64_t threads_to_start) {
    std::jthread helper;
    try {
      while (Slot* slot = take()) {
        if (threads_to_start > 0 && !helper.joinable()) {
          helper = std::jthread([this, threads_to_start] { serve(threads_to_start - 1); });
        }
        slot->task.work();
        finish_ready(*slot);
      }
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!error_) error_ = std::current_exception();
      has_room_.notify_all();
    }
  }

  std::exception_ptr error() const { return error_; }

 private:
  struct Slot {
    Task task;
    bool is_ready = false;
  };

  Slot* take() {
    const std::scoped_lock making(next_mutex_);
    std::unique_lock lock(mutex_);
    has_room_.wait(lock, [this] { return error_ || slots_.size() < threads_ * kUnfinishedPerThread; });
    if (error_) return nullptr;
    lock.unlock();
    std::optional<Task> task = next_();
    if (!task) return nullptr;
    lock.lock();
    return &slots_.emplace_back(Slot{std::move(*task)});
  }

  void finish_ready(Slot& slot) {
    std::unique_lock lock(mutex_);
    slot.is_ready = true;
    if (is_finishing_) return;
    is_finishing_ = true;
    while (!error_ && !slots_.empty() && slots_.front().is_ready) {
      Task task = std::move(slots_.front().task);
      slots_.pop_front();
      has_room_.notify_one();
      lock.unlock();
      task.finish();
      task = {};
      lock.lock();
    }
    is_finishing_ = false;
  }

  const uint64_t threads_;
  const std::function<std::optional<Task>()>& next_;
  std::mutex next_mutex_;
  std::mutex mutex_;
  std::condition_variable has_room_;
  std::deque<Slot> slots_;
  bool is_finishing_ = false;
  std::exception_ptr error_;
};

}  // namespace

void run_ordered_tasks(uint64_t threads, const std::function<std::optional<Task>()>& next) {
  threads =
      std::clamp<uint64_t>(threads != 0 ? threads : std::thread::hardware_concurrency(), 1, kMostThreads);
  Pipeline pipeline(threads, next);
  pipeline.serve(threads - 1);
  if (pipeline.error()) std::rethrow_exception(pipeline.error());
}

}  // namespace remir
