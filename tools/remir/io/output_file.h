#pragma once

#include <string>
#include <string_view>

#include "tools/remir/io/output_guard.h"

namespace remir {

// A file that appears whole or not at all. An existing one keeps its permissions, and a symbolic link is
// followed. "-", an open descriptor, a pipe and a device are written directly. Every method throws
// InputError; the constructor does for a read-only file, and for what `guard_output` refuses.
class OutputFile {
 public:
  explicit OutputFile(std::string path, Content content = Content::kProduct);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  // Without `commit`, the path is left as it was.
  ~OutputFile();

  void write(std::string_view text);
  void commit();

 private:
  void open_scratch();

  std::string path_;
  std::string destination_;  // empty if it is written directly
  std::string scratch_;      // the name it has until `commit`; empty while it has none
  int descriptor_ = -1;
};

// Writes a whole OutputFile.
void write_file(const std::string& path, std::string_view text, Content content = Content::kProduct);
// `name` is for the message of the InputError.
void write_fully(int descriptor, std::string_view text, std::string_view name);

}  // namespace remir
