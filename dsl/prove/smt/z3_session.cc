#include "dsl/prove/smt/z3_session.h"

#include <dlfcn.h>
#include <z3.h>

#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "engine/emulate/meaning.h"

namespace remir::prove {
namespace {

template <class Function>
Function* z3_function(const char* name) {
  static void* const library = dlopen("libz3.so.4", RTLD_LAZY | RTLD_LOCAL);
  void* const address = library != nullptr ? dlsym(library, name) : nullptr;
  if (address == nullptr) throw Undecided("Z3 (libz3.so.4) is not installed");
  return reinterpret_cast<Function*>(address);
}

#define Z3_CALL(name) z3_function<decltype(name)>(#name)

// Interrupts Z3 from the deadline on. Z3's own time limits start threads that outlive the program's `main`.
class Alarm {
 public:
  Alarm(Z3_context context, Deadline deadline)
      : thread_([this, context, deadline, interrupt = Z3_CALL(Z3_interrupt)] {
          // An interrupt that comes before the search has begun is forgotten, so it is repeated.
          constexpr std::chrono::milliseconds kPause{10};
          std::unique_lock lock(mutex_);
          for (Deadline next = deadline; !wakes_.wait_until(lock, next, [this] { return is_off_; });
               next = std::chrono::steady_clock::now() + kPause) {
            interrupt(context);
          }
        }) {}
  Alarm(const Alarm&) = delete;
  Alarm& operator=(const Alarm&) = delete;

  ~Alarm() {
    {
      const std::scoped_lock lock(mutex_);
      is_off_ = true;
    }
    wakes_.notify_one();
    thread_.join();
  }

 private:
  std::mutex mutex_;
  std::condition_variable wakes_;
  bool is_off_ = false;
  std::thread thread_;
};

}  // namespace

void check_deadline(Deadline deadline) {
  if (std::chrono::steady_clock::now() >= deadline) throw Undecided("the time ran out");
}

void Z3Session::close() {
  if (context_ != nullptr) Z3_CALL(Z3_del_context)(static_cast<Z3_context>(std::exchange(context_, nullptr)));
}

std::string Z3Session::run(const std::string& commands) {
  return Z3_CALL(Z3_eval_smtlib2_string)(static_cast<Z3_context>(context_), commands.c_str());
}

std::string Z3Session::run_anew(const std::string& commands, Deadline deadline) {
  check_deadline(deadline);
  const bool is_new = context_ == nullptr;
  if (is_new) {
    context_ = Z3_CALL(Z3_mk_context)(nullptr);
    Z3_CALL(Z3_set_error_handler)(static_cast<Z3_context>(context_), nullptr);
  }
  std::string answer;
  {
    const Alarm alarm(static_cast<Z3_context>(context_), deadline);
    answer = run((is_new ? "(push)\n" : "(pop)(push)\n") + commands);
  }
  // A context that was interrupted stays so.
  if (std::chrono::steady_clock::now() >= deadline) {
    close();
    check_deadline(deadline);
  }
  return answer;
}

}  // namespace remir::prove
