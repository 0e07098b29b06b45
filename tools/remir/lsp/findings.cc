#include "tools/remir/lsp/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "dsl/authoring/lint/lint.h"
#include "dsl/interpret/rule_files.h"
#include "engine/base/text.h"
#include "tools/library/remir.h"

namespace remir::lsp {
namespace {

// A diagnostic counts characters, and its marker has a letter for each byte.
std::string_view marked_part(const CheckedFile& file, const Diagnostic& diagnostic) {
  std::string_view line = file.positions.line(std::max<uint64_t>(diagnostic.position.line, 1) - 1);
  if (line.starts_with("\xef\xbb\xbf")) line.remove_prefix(3);
  for (uint64_t column = 1; column < diagnostic.position.column && !line.empty(); ++column) {
    do line.remove_prefix(1);
    while (!line.empty() && (line[0] & 0xc0) == 0x80);
  }
  std::string_view marker = diagnostic.marker;
  return line.substr(0, trim(take_until(marker, '\n')).size());
}

std::string_view import_line(const CheckedFile& file, const std::string& path) {
  std::string_view first;
  for (std::string_view rest = file.text(); !rest.empty();) {
    const std::string_view line = trim(take_until(rest, '\n'));
    if (!line.starts_with("import")) continue;
    std::string_view name = line;
    take_until(name, '"');
    const SourceFile* imported = file.find_import(take_until(name, '"'));
    if (imported != nullptr && imported->path() == path) return line;
    if (first.empty()) first = line;
  }
  return first.empty() ? file.positions.line(0) : first;
}

}  // namespace

protocol::Diagnostic finding_at(protocol::Range range, Severity severity, std::string_view message) {
  using enum protocol::DiagnosticSeverity;
  return {.range = range,
          .severity = std::array{Information, Warning, Error}[static_cast<size_t>(severity)],
          .source = "remir",
          .message = as_utf8(trim(message))};
}

Findings as_findings(const CheckedFile& file, std::span<const Diagnostic> diagnostics) {
  Findings findings;
  for (const Diagnostic& each : diagnostics) {
    const bool is_own = each.path.empty() || each.path == file.source().path();
    const std::string place =
        is_own ? "" : fmt::format("{}:{}:{}: ", each.path, each.position.line, each.position.column);
    // Lint puts its example below the marker.
    const std::string detail = each.marker.substr(std::min(each.marker.find('\n'), each.marker.size()));
    findings.push_back(
        finding_at(file.positions.range_of(is_own ? marked_part(file, each) : import_line(file, each.path)),
                   each.severity, fmt::format("{}{}{}", place, each.message, detail)));
  }
  return findings;
}

Findings lint(const CheckedFile& file) {
  const Program* program = file.program.get();
  try {
    RuleFiles files(built_in());
    for (const PassDefinition& pass : program->passes) files.pass(*program, pass);
    return as_findings(file, lint_rules({&program, 1}, built_in()));
  } catch (const InputError& error) {
    return as_findings(file, error.diagnostics());
  }
}

}  // namespace remir::lsp
