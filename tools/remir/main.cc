#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "tools/remir/command_line.h"
#include "tools/remir/io/console.h"

namespace {

// `bazel run` starts a program among its runfiles. A test's paths are meant to be relative to those.
bool return_to_where_bazel_was_run() {
  const char* folder = std::getenv("BUILD_WORKING_DIRECTORY");
  if (folder == nullptr || std::getenv("TEST_SRCDIR") != nullptr) return true;
  std::error_code ignored;
  return std::filesystem::current_path(ignored).parent_path().extension() != ".runfiles" ||
         chdir(folder) == 0;
}

// Each function's memory is freed before the next is read. Keeping it saves the page faults, and huge pages
// take one fault for 2 MB, not 512.
void prepare_heap() {
  constexpr int kKept = 32 << 20;
  mallopt(M_MMAP_THRESHOLD, kKept / 2);
  mallopt(M_TRIM_THRESHOLD, kKept);
  constexpr size_t kRoom = 12 << 20;
  void* room = std::aligned_alloc(getpagesize(), kRoom);
  if (room != nullptr) madvise(room, kRoom, MADV_HUGEPAGE);
  std::free(room);
}

}  // namespace

int main(int argc, char** argv) {
  if (!return_to_where_bazel_was_run()) {
    remir::report({remir::Severity::kError, "cannot enter the folder in which Bazel was run"});
    return static_cast<int>(remir::Exit::kBadInput);
  }
  prepare_heap();
  // Past a limit on file size, `write` then fails as it does on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  return static_cast<int>(remir::run_command_line({argv + 1, argv + argc}));
}
