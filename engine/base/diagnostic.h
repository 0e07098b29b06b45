#pragma once

#include <exception>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/source_file.h"

namespace remir {

enum class Severity { kNote, kWarning, kError };

// A message about a place. It owns its text, so it may outlive the file.
struct Diagnostic {
  Diagnostic(Severity severity, std::string message);
  // `where` is a view into `file`; any other view names the file alone.
  Diagnostic(Severity severity, const SourceFile& file, std::string_view where, std::string message);

  // `file:line:column: error: message`, then the line and a caret.
  std::string render(bool colour = false) const;

  Severity severity;
  std::string message;
  std::string path;
  Position position;
  std::string excerpt;
  std::string marker;
};

// Bad input or usage: exit code 2.
class InputError : public std::exception {
 public:
  explicit InputError(std::string message);
  explicit InputError(std::vector<Diagnostic> diagnostics);
  InputError(const SourceFile& file, std::string_view where, std::string message);

  const char* what() const noexcept override { return rendered_.c_str(); }
  const std::vector<Diagnostic>& diagnostics() const { return diagnostics_; }

 private:
  std::vector<Diagnostic> diagnostics_;
  std::string rendered_;
};

// "; did you mean 'x'?" for the candidate closest to `word`, or nothing if none is close.
std::string did_you_mean(std::string_view word, const std::vector<std::string_view>& candidates);

}  // namespace remir
