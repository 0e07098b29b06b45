#pragma once

#include <span>
#include <vector>

#include "tools/remir/lsp/checked_file.h"

namespace remir::lsp {

using Findings = std::vector<protocol::Diagnostic>;

// One that is in another file stands at the `import` that names that file, or else at the first.
Findings as_findings(const CheckedFile& file, std::span<const Diagnostic> diagnostics);
protocol::Diagnostic finding_at(protocol::Range range, Severity severity, std::string_view message);

// What `remir lint` says of a file without errors.
Findings lint(const CheckedFile& file);

}  // namespace remir::lsp
