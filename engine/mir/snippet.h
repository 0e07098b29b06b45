#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/mir/module.h"

namespace remir {

struct SnippetOptions {
  TargetOptions target;
  // Keys of `machineFunctionInfo.mode` with their YAML values: {"ieee", "false"}.
  std::vector<std::pair<std::string, std::string>> mode;
};

// A function made from raw MIR in any indentation: instructions, blocks with their labels, or a whole
// document. Unless it is a document, it is called `test` and tracks liveness. A block that lists no
// live-ins gets those that it needs. Throws InputError.
class Snippet {
 public:
  // `text` is a view into `origin`, which messages then point into and which outlives the snippet.
  Snippet(const SourceFile& origin, std::string_view text, const SnippetOptions& options);
  Snippet(std::string_view text, const SnippetOptions& options);

  Function& function() const { return *function_; }
  const Module& module() const { return *module_; }
  const std::vector<Diagnostic>& warnings() const { return warnings_; }
  // The whole document as it stands now, with its IR block.
  std::string document() const;
  // Its instructions as they stand now, a line each without indentation; with labels if there are several
  // blocks, and then the instructions are indented.
  std::string body() const;

 private:
  void read(const SourceFile& origin, std::string_view text, const SnippetOptions& options);

  std::unique_ptr<SourceFile> own_origin_, file_;
  std::unique_ptr<Module> module_;
  std::unique_ptr<Function> function_;
  std::vector<Diagnostic> warnings_;
};

// The body in the form of Snippet::body, with virtual registers numbered as they appear. Two functions are
// the same up to renaming if this text is. Live-ins and comments are left out.
std::string canonical_body(const Function& function);

}  // namespace remir
