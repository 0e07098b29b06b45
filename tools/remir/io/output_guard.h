#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

// Keeps a command from destroying a file. Every OutputFile passes it.
namespace remir {

// What is written, which decides what it may replace.
enum class Content : uint8_t {
  kProduct,  // code or a report: no MIR, rules or description, and nothing that the run reads
  kMir,      // other MIR too
  kEdit,     // the new text of the file itself, for --in-place and --update
};

// Guards an input that may not have been opened by the time of a write.
void will_read(const std::string& path);

// Throws InputError if `content` must not go to `path`; "-" is stdout.
void guard_output(const std::string& path, Content content);
// Throws InputError if `output` is the folder `input` or lies in it, where the next run would read it.
void guard_output_folder(const std::filesystem::path& output, const std::filesystem::path& input);

// Where a write to `path` ends up. Unlike `canonical`, it follows a link whose file does not exist yet, and
// stops at an open descriptor.
std::filesystem::path follow_links(std::filesystem::path path);
// The descriptor that "-", /dev/stdout or /dev/fd/N stands for.
std::optional<int> descriptor_named(const std::string& path);

}  // namespace remir
