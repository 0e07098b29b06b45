#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "engine/base/count_of.h"
#include "engine/base/diagnostic.h"

// Results go to stdout; diagnostics, counts and progress to stderr. Any thread may print.
namespace remir {

enum class Stream : uint8_t { kResults = 1, kMessages = 2 };
enum class Colour : uint8_t { kBold = 1, kRed = 31, kGreen, kYellow, kBlue, kMagenta, kCyan };

bool is_terminal(Stream stream);
// On a terminal, unless NO_COLOR is set.
bool has_colour(Stream stream);
std::string in_colour(Colour colour, std::string_view text);
// `text`, in that colour if `stream` has colour.
std::string paint(Stream stream, Colour colour, std::string_view text);

// Unbuffered. Throws InputError if stdout cannot be written.
void print_result(std::string_view text);
void print_message(std::string_view text);
void report(const Diagnostic& diagnostic);
void report(std::span<const Diagnostic> diagnostics);

// A bar on a terminal's last line, which the next message or `clear_progress` wipes.
void show_progress(uint64_t done, uint64_t total);
// The same with words, for work of unknown length.
void show_status(std::string_view text);
void clear_progress();

}  // namespace remir
