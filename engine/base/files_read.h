#pragma once

#include <sys/stat.h>

#include <optional>
#include <string>

// The files that this process reads, whatever path or link leads to them. SourceFile::open adds each one.
// Any thread may call these.
namespace remir {

void add_file_read(const struct stat& file, const std::string& name);
// The name under which it was first added.
std::optional<std::string> name_of_file_read(const struct stat& file);

}  // namespace remir
