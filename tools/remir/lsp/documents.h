#pragma once

#include <llvm/Support/LSP/Transport.h>
#include <llvm/Support/ThreadPool.h>

#include <map>
#include <mutex>
#include <string>

#include "tools/remir/lsp/findings.h"

namespace remir::lsp {

// The files that the editor has open, and what it has been told is wrong with them. Errors are published at
// once. Lint takes longer, so it follows from another thread, unless the text has changed again by then.
class Documents {
 public:
  struct Snapshot {
    protocol::URIForFile uri;
    std::string text;
    int64_t version = 0;
    uint64_t serial = 0;  // of its check, since an import may change while the version does not
  };

  explicit Documents(protocol::MessageHandler& handler);

  void set_text(const protocol::URIForFile& uri, std::string text, int64_t version);
  void close(const protocol::URIForFile& uri);
  // Any of the others may import it.
  void check_all_but(const protocol::URIForFile& saved);
  // Throws InputError if it is not open.
  Snapshot snapshot(const protocol::URIForFile& uri);
  // Shows these too until the next edit, in place of earlier ones from the same `source`. Any thread may call
  // it.
  void show(const Snapshot& about, const std::string& source, Findings findings);
  void wait_for_lint() { linter_.wait(); }

 private:
  struct Document {
    Snapshot now;
    std::map<std::string, Findings> findings;  // by source
  };

  bool is_current(const Snapshot& snapshot);
  void publish(const Document& document);

  protocol::OutgoingNotification<protocol::PublishDiagnosticsParams> notify_;
  std::recursive_mutex mutex_;
  std::map<protocol::URIForFile, Document> open_;
  uint64_t checks_ = 0;
  llvm::StdThreadPool linter_{llvm::hardware_concurrency(1)};
};

}  // namespace remir::lsp
