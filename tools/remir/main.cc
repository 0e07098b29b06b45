#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <filesystem>

#include "tools/remir/cli/command_line.h"
#include "tools/remir/cli/console.h"

namespace {

// `bazel run` starts a program among its runfiles. A test's paths are meant to be relative to those.
bool return_to_where_bazel_was_run() {
  const char* folder = std::getenv("BUILD_WORKING_DIRECTORY");
  if (folder == nullptr || std::getenv("TEST_SRCDIR") != nullptr) return true;
  std::error_code ignored;
  return std::filesystem::current_path(ignored).parent_path().extension() != ".runfiles" ||
         chdir(folder) == 0;
}

// Each function's memory is freed before the next is read. Keeping it saves the page faults.
void keep_freed_memory() {
  constexpr int kKept = 32 << 20;
  mallopt(M_MMAP_THRESHOLD, kKept / 2);
  mallopt(M_TRIM_THRESHOLD, kKept);
}

// The heap then takes one fault for 2 MB, not 512.
void ask_for_huge_pages() {
  constexpr size_t kHugePage = 2 << 20;
  constexpr size_t kPages = 6;
  auto* const room = static_cast<char*>(std::malloc((kPages + 1) * kHugePage));
  if (room == nullptr) return;
  const size_t gap = -reinterpret_cast<uintptr_t>(room) % kHugePage;
  madvise(room + gap, kPages * kHugePage, MADV_HUGEPAGE);
  // What lies before the first huge page stays allocated, and so untouched.
  [[maybe_unused]] static void* volatile kept = std::realloc(room, gap + 1);
}

}  // namespace

int main(int argc, char** argv) {
  if (!return_to_where_bazel_was_run()) {
    remir::report({remir::Severity::kError, "cannot enter the folder in which Bazel was run"});
    return static_cast<int>(remir::Exit::kBadInput);
  }
  keep_freed_memory();
  ask_for_huge_pages();
  // Past a limit on file size, `write` then fails as it does on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  return static_cast<int>(remir::run_command_line({argv + 1, argv + argc}));
}
