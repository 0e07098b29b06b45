#include "tools/remir/io/console.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "tools/remir/io/output_file.h"

namespace remir {
namespace {

std::mutex console_mutex;
bool progress_shown = false;

void write_message(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void wipe_progress() {
  if (progress_shown) write_message("\r\x1b[K");
  progress_shown = false;
}

}  // namespace

bool is_terminal(Stream stream) { return isatty(static_cast<int>(stream)) != 0; }

bool has_colour(Stream stream) {
  const char* refusal = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return (refusal == nullptr || *refusal == 0) &&
         (terminal == nullptr || std::string_view(terminal) != "dumb") && is_terminal(stream);
}

std::string in_colour(Colour colour, std::string_view text) {
  return fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(colour), text);
}

std::string paint(Stream stream, Colour colour, std::string_view text) {
  return has_colour(stream) ? in_colour(colour, text) : std::string(text);
}

void print_result(std::string_view text) {
  const std::scoped_lock lock(console_mutex);
  wipe_progress();
  write_fully(STDOUT_FILENO, text, "the standard output");
}

void print_message(std::string_view text) {
  const std::scoped_lock lock(console_mutex);
  wipe_progress();
  write_message(text);
}

void report(const Diagnostic& diagnostic) { print_message(diagnostic.render(has_colour(Stream::kMessages))); }

void report(std::span<const Diagnostic> diagnostics) {
  for (const Diagnostic& diagnostic : diagnostics) report(diagnostic);
}

void show_progress(uint64_t done, uint64_t total) {
  constexpr uint64_t kWidth = 40;
  if (total == 0) return;
  show_status(fmt::format("[{:<{}}] {}/{}", std::string(done * kWidth / total, '#'), kWidth, done, total));
}

void show_status(std::string_view text) {
  if (!is_terminal(Stream::kMessages)) return;
  const std::scoped_lock lock(console_mutex);
  write_message(fmt::format("\r{}\x1b[K", text));
  progress_shown = true;
}

void clear_progress() { print_message(""); }

}  // namespace remir
