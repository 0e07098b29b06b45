#include "tools/remir/lsp/documents.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <memory>

namespace remir::lsp {
namespace {

const char* const kErrors = "errors";
const char* const kLint = "lint";

// They stay until lint has run again, so that they do not flicker with each key.
Findings on_unchanged_lines(Findings findings, std::string_view before, std::string_view after) {
  const Positions old_lines(before), new_lines(after);
  std::erase_if(findings, [&](const protocol::Diagnostic& each) {
    return old_lines.line(each.range.start.line) != new_lines.line(each.range.start.line);
  });
  return findings;
}

}  // namespace

Documents::Documents(protocol::MessageHandler& handler)
    : notify_(handler.outgoingNotification<protocol::PublishDiagnosticsParams>(
          "textDocument/publishDiagnostics")) {}

void Documents::set_text(const protocol::URIForFile& uri, std::string text, int64_t version) {
  std::shared_ptr<const CheckedFile> file;
  Findings errors;
  try {
    file = std::make_shared<CheckedFile>(uri.file().str(), text);
    errors = as_findings(*file, file->errors);
  } catch (const InputError& error) {
    errors = {finding_at({}, Severity::kError, error.diagnostics().front().message)};
  }
  const std::scoped_lock lock(mutex_);
  Document& document = open_[uri];
  Findings kept =
      errors.empty() ? on_unchanged_lines(document.findings[kLint], document.now.text, text) : Findings();
  document = {{uri, std::move(text), version, ++checks_}, {{kErrors, errors}, {kLint, std::move(kept)}}};
  publish(document);
  if (!errors.empty()) return;
  linter_.async([this, file, about = document.now] {
    if (is_current(about)) show(about, kLint, lint(*file));
  });
}

void Documents::close(const protocol::URIForFile& uri) {
  const std::scoped_lock lock(mutex_);
  if (const auto closed = open_.extract(uri)) publish({closed.mapped().now});
}

void Documents::check_all_but(const protocol::URIForFile& saved) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [uri, document] : open_) {
    if (uri != saved) set_text(uri, document.now.text, document.now.version);
  }
}

Documents::Snapshot Documents::snapshot(const protocol::URIForFile& uri) {
  const std::scoped_lock lock(mutex_);
  const auto found = open_.find(uri);
  if (found == open_.end()) throw InputError(fmt::format("{} is not open", uri.file().str()));
  return found->second.now;
}

bool Documents::is_current(const Snapshot& snapshot) {
  const std::scoped_lock lock(mutex_);
  const auto found = open_.find(snapshot.uri);
  return found != open_.end() && found->second.now.serial == snapshot.serial;
}

void Documents::show(const Snapshot& about, const std::string& source, Findings findings) {
  const std::scoped_lock lock(mutex_);
  if (!is_current(about)) return;
  Document& document = open_.at(about.uri);
  document.findings[source] = std::move(findings);
  publish(document);
}

void Documents::publish(const Document& document) {
  protocol::PublishDiagnosticsParams message(document.now.uri, document.now.version);
  for (const auto& [source, findings] : document.findings)
    std::ranges::copy(findings, std::back_inserter(message.diagnostics));
  notify_(message);
}

}  // namespace remir::lsp
