#pragma once

#include <memory>
#include <span>

#include "dsl/ir/program.h"
#include "engine/base/diagnostic.h"
#include "engine/match/pass.h"

namespace remir {

struct LoadOptions {
  std::span<const Target* const> targets;
  std::span<const ShippedFile> library;  // where an import looks after the file's own folder
  bool allows_unused_bindings = false;
};

// Parses and checks `file` and its imports, as far as their errors allow: an editor still gets the items, and
// each rule up to its error. With an error, the program must not be run.
std::unique_ptr<Program> check_rules(std::unique_ptr<SourceFile> file, const LoadOptions& options,
                                     std::vector<Diagnostic>& errors);

// The same, but it throws InputError with all the errors found.
std::unique_ptr<Program> load_rules(std::unique_ptr<SourceFile> file, const LoadOptions& options);

// The same for a file of `options.library`. Messages call it `<shipped>/PATH`.
std::unique_ptr<Program> load_shipped_rules(const ShippedFile& file, const LoadOptions& options);

}  // namespace remir
