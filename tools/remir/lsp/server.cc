#include "tools/remir/lsp/server.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdio>

#include "dsl/authoring/format/format.h"
#include "engine/base/text.h"
#include "tools/remir/io/diff.h"
#include "tools/remir/lsp/actions.h"
#include "tools/remir/lsp/completion.h"
#include "tools/remir/lsp/definition.h"
#include "tools/remir/lsp/documents.h"
#include "tools/remir/lsp/hover.h"
#include "tools/remir/lsp/shipped_copies.h"

namespace remir::lsp {
namespace {

namespace json = llvm::json;
using Reply = protocol::Callback<json::Value>;
// Of any request that needs only its document.
using DocumentParams = protocol::DocumentSymbolParams;

// Its arguments are a document and the name of an item.
struct CommandParams {
  std::string command, name;
  protocol::URIForFile uri;
};

// NOLINTNEXTLINE(readability-identifier-naming): the library finds it by this name.
bool fromJSON(const json::Value& value, CommandParams& params, json::Path path) {
  json::ObjectMapper mapper(value, path);
  std::vector<std::string> arguments;
  if (!mapper || !mapper.map("command", params.command) || !mapper.map("arguments", arguments)) return false;
  if (arguments.size() != 2) return path.report("expected a document and a name as arguments"), false;
  params.name = arguments[1];
  return fromJSON(json::Value(arguments[0]), params.uri, path);
}

// No exception may pass through the library.
template <class Answer>
void reply_with(Reply& reply, Answer answer) {
  try {
    reply(answer());
  } catch (const std::exception& error) {
    reply(llvm::make_error<protocol::LSPError>(as_utf8(trim(error.what())),
                                               protocol::ErrorCode::RequestFailed));
  }
}

json::Value command_of(const Action& action, const protocol::URIForFile& uri, const OutlineItem& item) {
  return json::Object{{"title", std::string(action.title)},
                      {"command", std::string(action.command)},
                      {"arguments", json::Array{uri, item.name}}};
}

class Server {
 public:
  Server(protocol::JSONTransport& transport, std::string_view version)
      : handler_(transport), version_(version) {
    answer<&Server::initialize, protocol::NoParams>("initialize");
    answer<&Server::shut_down, protocol::NoParams>("shutdown");
    answer<&Server::completions, protocol::TextDocumentPositionParams>("textDocument/completion");
    answer<&Server::hover_text, protocol::TextDocumentPositionParams>("textDocument/hover");
    answer<&Server::definition, protocol::TextDocumentPositionParams>("textDocument/definition");
    answer<&Server::symbols, DocumentParams>("textDocument/documentSymbol");
    answer<&Server::lenses, DocumentParams>("textDocument/codeLens");
    answer<&Server::actions, protocol::CodeActionParams>("textDocument/codeAction");
    answer<&Server::formatting, DocumentParams>("textDocument/formatting");
    handler_.method("workspace/executeCommand", this, &Server::execute);
    handler_.notification("textDocument/didOpen", this, &Server::opened);
    handler_.notification("textDocument/didChange", this, &Server::changed);
    handler_.notification("textDocument/didSave", this, &Server::saved);
    handler_.notification("textDocument/didClose", this, &Server::closed);
  }

  Exit run(protocol::JSONTransport& transport) {
    // The end of the input is one too.
    llvm::consumeError(transport.run(handler_));
    return is_shut_down_ ? Exit::kDone : Exit::kCheckFailed;
  }

 private:
  template <auto kAnswer, class Params>
  void answer(llvm::StringLiteral method) {
    handler_.method(method, this, &Server::guarded<kAnswer, Params>);
  }

  template <auto kAnswer, class Params>
  void guarded(const Params& params, Reply reply) {
    reply_with(reply, [&] { return (this->*kAnswer)(params); });
  }

  json::Value initialize(const protocol::NoParams& /*params*/) {
    json::Array commands;
    for (const Action& action : kActions) commands.push_back(std::string(action.command));
    const auto incremental = static_cast<int>(protocol::TextDocumentSyncKind::Incremental);
    return json::Object{
        {"serverInfo", json::Object{{"name", "remir"}, {"version", version_}}},
        {"capabilities",
         json::Object{
             {"textDocumentSync", json::Object{{"openClose", true}, {"change", incremental}, {"save", true}}},
             {"completionProvider", json::Object{{"triggerCharacters", json::Array{".", "%", "$", "\""}}}},
             {"hoverProvider", true},
             {"definitionProvider", true},
             {"documentSymbolProvider", true},
             {"codeLensProvider", json::Object{{"resolveProvider", false}}},
             {"codeActionProvider", true},
             {"documentFormattingProvider", true},
             {"executeCommandProvider", json::Object{{"commands", std::move(commands)}}}}}};
  }

  json::Value shut_down(const protocol::NoParams& /*params*/) {
    documents_.wait_for_lint();
    runner_.wait();
    is_shut_down_ = true;
    return nullptr;
  }

  void opened(const protocol::DidOpenTextDocumentParams& params) {
    documents_.set_text(params.textDocument.uri, params.textDocument.text, params.textDocument.version);
  }

  // The library's own `applyTo` takes columns for bytes.
  void changed(const protocol::DidChangeTextDocumentParams& params) try {
    std::string text = documents_.snapshot(params.textDocument.uri).text;
    for (const protocol::TextDocumentContentChangeEvent& change : params.contentChanges) {
      const Positions positions(text);
      const char* begin = change.range ? positions.place_of(change.range->start) : text.data();
      const char* end = change.range ? positions.place_of(change.range->end) : text.data() + text.size();
      text.replace(begin - text.data(), std::max(begin, end) - begin, change.text);
    }
    documents_.set_text(params.textDocument.uri, std::move(text), params.textDocument.version);
  } catch (const InputError& error) {
    protocol::Logger::error("{0}", error.what());
  }

  void saved(const DocumentParams& params) { documents_.check_all_but(params.textDocument.uri); }
  void closed(const DocumentParams& params) { documents_.close(params.textDocument.uri); }

  std::string text_of(const protocol::TextDocumentIdentifier& document) {
    return documents_.snapshot(document.uri).text;
  }
  CheckedFile checked(const protocol::TextDocumentIdentifier& document) {
    return {document.uri.file().str(), text_of(document)};
  }

  json::Value completions(const protocol::TextDocumentPositionParams& params) {
    const CheckedFile file = checked(params.textDocument);
    return complete(file, file.positions.place_of(params.position));
  }

  json::Value hover_text(const protocol::TextDocumentPositionParams& params) {
    const CheckedFile file = checked(params.textDocument);
    return hover(file, file.positions.place_of(params.position));
  }

  json::Value definition(const protocol::TextDocumentPositionParams& params) {
    const CheckedFile file = checked(params.textDocument);
    const std::optional<Origin> origin =
        find_origin(file, Surroundings(file.text(), file.positions.place_of(params.position)));
    if (!origin) return nullptr;
    llvm::Expected<protocol::URIForFile> uri =
        protocol::URIForFile::fromFile(shipped_.path_on_disk(origin->path));
    if (!uri) throw InputError(llvm::toString(uri.takeError()));
    // The JSON of a `Location` would only point into its URI.
    return json::Object{{"uri", uri->uri().str()}, {"range", Positions(origin->text).range_of(origin->name)}};
  }

  json::Value symbols(const DocumentParams& params) {
    json::Array all;
    for (const OutlineItem& item : outline_of(text_of(params.textDocument)))
      all.push_back(toJSON(as_symbol(item)));
    return all;
  }

  json::Value lenses(const DocumentParams& params) {
    json::Array all;
    for (const OutlineItem& item : outline_of(text_of(params.textDocument))) {
      for (const Action& action : kActions) {
        if (action.is_for(item))
          all.push_back(json::Object{{"range", item.name_range},
                                     {"command", command_of(action, params.textDocument.uri, item)}});
      }
    }
    return all;
  }

  json::Value actions(const protocol::CodeActionParams& params) {
    json::Array all;
    for (const OutlineItem& item : outline_of(text_of(params.textDocument))) {
      const bool is_there = item.range.start <= params.range.start && params.range.start <= item.range.end;
      for (const Action& action : kActions) {
        if (is_there && params.context.only.empty() && action.is_for(item))
          all.push_back(command_of(action, params.textDocument.uri, item));
      }
    }
    return all;
  }

  json::Value formatting(const DocumentParams& params) {
    const SourceFile file(params.textDocument.uri.file().str(), text_of(params.textDocument));
    const Positions positions(file.text());
    json::Array edits;
    for (const LineEdit& edit : line_edits(file.text(), format_rules(file)))
      edits.push_back(protocol::TextEdit{positions.range_of(edit.removed), edit.added});
    return edits;
  }

  // A proof may take a while, and the editor is answered meanwhile.
  void execute(const CommandParams& params, Reply reply) {
    std::optional<Documents::Snapshot> snapshot;
    try {
      snapshot = documents_.snapshot(params.uri);
    } catch (const InputError& error) {
      return reply(llvm::make_error<protocol::LSPError>(error.what(), protocol::ErrorCode::InvalidParams));
    }
    runner_.async([this, params, snapshot, shared = std::make_shared<Reply>(std::move(reply))] {
      reply_with(*shared, [&] { return run_action(params, *snapshot); });
    });
  }

  json::Value run_action(const CommandParams& params, const Documents::Snapshot& snapshot) {
    const auto* action = std::ranges::find(kActions, params.command, &Action::command);
    if (action == kActions.end()) throw InputError(fmt::format("there is no command '{}'", params.command));
    const CheckedFile file(params.uri.file().str(), snapshot.text);
    if (!file.errors.empty()) throw InputError(file.errors);
    Report report = action->run(file, params.name);
    documents_.show(snapshot, report.source, std::move(report.findings));
    using enum protocol::MessageType;
    tell_({std::array{Info, Warning, Error}[static_cast<size_t>(report.severity)], as_utf8(report.summary)});
    return as_utf8(report.summary);
  }

  protocol::MessageHandler handler_;
  protocol::OutgoingNotification<protocol::ShowMessageParams> tell_ =
      handler_.outgoingNotification<protocol::ShowMessageParams>("window/showMessage");
  std::string version_;
  Documents documents_{handler_};
  ShippedCopies shipped_;
  bool is_shut_down_ = false;
  llvm::StdThreadPool runner_{llvm::hardware_concurrency(1)};
};

}  // namespace

Exit serve(std::string_view version) {
  protocol::JSONTransport transport(stdin, llvm::outs());
  return Server(transport, version).run(transport);
}

}  // namespace remir::lsp
