#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <deque>
#include <fstream>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>

#include "engine/base/text.h"
#include "tools/remir/testing/sandbox.h"

namespace remir {
namespace {

using Message = nlohmann::json;
using Labels = std::vector<std::string>;

const std::string kShift = R"(target gcn
import "common.rules"

/// Shifts are cheaper.
rule shift {
  match mul: %d = V_MUL_LO_U32_e64 { src0: %x, src1: const k }
  where power_of_two: is_pow2(k) && small(k)
  emit  %d = V_LSHLREV_B32_e64 { src0: log2(k), src1: %x }
}

test "eight" on gfx900 {
  given { %1:vgpr_32 = V_MUL_LO_U32_e64 $vgpr0, 8, implicit $exec }
  expect { %1:vgpr_32 = V_LSHLREV_B32_e64 3, $vgpr0, implicit $exec }
}

test "six" on gfx900 {
  given { %1:vgpr_32 = V_MUL_LO_U32_e64 $vgpr0, 6, implicit $exec }
  stops at shift.power_of_two
}
)";
constexpr std::string_view kCommon =
    "target gcn\n/// Below 256.\nfn small(k) = k < 256\nlist sums = [V_ADD_F32_e64]\n";

std::string replaced(std::string text, std::string_view old, std::string_view with) {
  return text.replace(text.find(old), old.size(), with);
}

// Plays the editor to a `remir lsp` of its own, with `my rules.rules` as the document.
class Editor : public Sandbox {
 public:
  Editor() {
    write("common.rules", kCommon);
    std::array<int, 2> down{}, up{};
    REQUIRE((pipe(down.data()) == 0 && pipe(up.data()) == 0));
    server_ = fork();
    if (server_ == 0) {
      dup2(down[0], STDIN_FILENO);
      dup2(up[1], STDOUT_FILENO);
      close(down[1]);
      setenv("TMPDIR", path("").c_str(), 1);
      _exit(execl("./remir", "remir", "lsp", nullptr));
    }
    close(down[0]);
    close(up[1]);
    to_server_ = fdopen(down[1], "w");
    from_server_ = fdopen(up[0], "r");
    capabilities = ask("initialize", {{"capabilities", Message::object()}})["result"]["capabilities"];
    tell("initialized", Message::object());
  }
  Editor(const Editor&) = delete;
  Editor& operator=(const Editor&) = delete;
  ~Editor() { hang_up(); }

  // Returns the server's exit code.
  int hang_up() {
    if (to_server_ == nullptr) return 0;
    std::fclose(std::exchange(to_server_, nullptr));
    int status = 0;
    waitpid(server_, &status, 0);
    std::fclose(from_server_);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

  void send(const std::string& text) const {
    std::fprintf(to_server_, "Content-Length: %zu\r\n\r\n%s", text.size(), text.c_str());
    std::fflush(to_server_);
  }
  void tell(std::string_view method, const Message& params) const {
    send(Message{{"jsonrpc", "2.0"}, {"method", method}, {"params", params}}.dump());
  }
  Message ask(std::string_view method, const Message& params) {
    send(Message{{"jsonrpc", "2.0"}, {"id", ++last_id_}, {"method", method}, {"params", params}}.dump());
    while (true) {
      Message message = receive();
      if (message.contains("id")) return message;
      notices_.push_back(message);
    }
  }
  Message await(std::string_view method) {
    while (true) {
      if (notices_.empty()) notices_.push_back(receive());
      Message notice = notices_.front();
      notices_.pop_front();
      if (notice["method"] == method && notice["params"].value("version", version_) == version_)
        return notice["params"];
    }
  }
  Message findings() { return await("textDocument/publishDiagnostics")["diagnostics"]; }

  std::string uri(std::string_view name = "my%20rules.rules") const {
    return "file://" + path(name).native();
  }
  Message document() const { return {{"textDocument", {{"uri", uri()}}}}; }
  void open(const std::string& text) {
    tell("textDocument/didOpen",
         {{"textDocument",
           {{"uri", uri()}, {"languageId", "remir"}, {"version", ++version_}, {"text", text}}}});
  }
  void change(const Message& change) {
    tell("textDocument/didChange", {{"textDocument", {{"uri", uri()}, {"version", ++version_}}},
                                    {"contentChanges", Message::array({change})}});
  }

  // Opens the text, which has a `@` for the cursor, and asks there.
  Message ask_at(std::string_view method, std::string text) {
    const size_t at = text.find('@');
    open(text.erase(at, 1));
    Message params = document();
    params["position"] = {{"line", std::count(text.begin(), text.begin() + at, '\n')},
                          {"character", at - (text.substr(0, at).rfind('\n') + 1)}};
    params["range"] = {{"start", params["position"]}, {"end", params["position"]}};
    params["context"] = {{"diagnostics", Message::array()}};
    return ask(method, params).at("result");
  }
  Message execute(const Message& command) { return ask("workspace/executeCommand", command); }

  Message capabilities;

 private:
  Message receive() const {
    std::array<char, 64> line{};
    REQUIRE(std::fgets(line.data(), line.size(), from_server_) != nullptr);
    std::string_view header = line.data();
    take_until(header, ':');
    std::string text(*parse_number<size_t>(trim(header)) + 2, ' ');
    REQUIRE(std::fread(text.data(), 1, text.size(), from_server_) == text.size());
    return Message::parse(text);
  }

  pid_t server_ = 0;
  std::FILE *to_server_ = nullptr, *from_server_ = nullptr;
  int last_id_ = 0, version_ = 0;
  std::deque<Message> notices_;
};

Message range(int line, int start, int end) {
  return {{"start", {{"line", line}, {"character", start}}}, {"end", {{"line", line}, {"character", end}}}};
}

bool says(const Message& message, std::string_view part) { return contains(message.dump(), part); }

}  // namespace

TEST_CASE("errors come with each edit, at columns of UTF-16") {
  Editor editor;
  editor.open("target gcn\r\nfn f() = word(\"é😀\") == 1 +\r\n");
  CHECK(says(editor.findings(), "expected"));
  editor.change({{"range", range(1, 21, 27)}, {"text", "== `"}});
  CHECK(editor.findings()[0]["range"] == range(1, 24, 25));

  editor.change({{"text", replaced(kShift, "V_MUL_LO_U32_e64", "V_MUL_LO_U33_e64")}});
  const Message found = editor.findings();
  REQUIRE(found.size() == 1);
  CHECK(found[0]["range"] == range(5, 18, 34));
  CHECK(found[0]["severity"] == 1);
  CHECK(says(found, "did you mean 'V_MUL_LO_U32_e64'?"));
  editor.change({{"range", range(5, 29, 30)}, {"text", "2"}});
  CHECK(editor.findings().empty());
}

TEST_CASE("lint follows, stays through an edit elsewhere, and goes with the document") {
  Editor editor;
  editor.open(replaced(kShift, "src1: %x }", "src1: 1 }"));
  CHECK(editor.findings().empty());
  const Message found = editor.findings();
  REQUIRE(found.size() == 1);
  CHECK(found[0]["severity"] == 2);
  CHECK(found[0]["range"] == range(5, 43, 45));
  CHECK(says(found, "[unused]"));
  editor.change({{"range", range(3, 4, 4)}, {"text", "x"}});
  CHECK(editor.findings() == found);
  CHECK(editor.findings() == found);
  editor.tell("textDocument/didClose", editor.document());
  CHECK(editor.findings().empty());
}

TEST_CASE("an error in an import stands at that line until the import is saved") {
  Editor editor;
  editor.write("common.rules", "target gcn\nfn small(k) = k < \xff\n");
  editor.open(kShift);
  const Message found = editor.findings();
  CHECK(found[0]["range"] == range(1, 0, 21));
  CHECK(says(found[0], "common.rules:2:19: expected"));
  editor.write("common.rules", kCommon);
  editor.tell("textDocument/didSave", {{"textDocument", {{"uri", editor.uri("common.rules")}}}});
  CHECK(editor.findings().empty());
}

TEST_CASE("completion knows its place in unfinished text") {
  Editor editor;
  const auto labels = [&](const std::string& text) {
    Labels all;
    const Message list = editor.ask_at("textDocument/completion", kShift + text);
    for (const Message& item : list["items"]) all.push_back(item["label"]);
    return all;
  };
  const auto offers = [&](const std::string& text, const std::string& label) {
    CHECK_MESSAGE(std::ranges::count(labels(text), label) == 1, text, " lacks ", label);
  };
  const std::string rule = "rule r {\n  match def: %x = V_RCP_F32_e64 { src0: %a }\n        ";
  CHECK(labels(rule + "%d = v_mul_lo_u32@") == Labels{"V_MUL_LO_U32_e64", "V_MUL_LO_U32_e64_dpp"});
  CHECK(labels(rule + "%d = V_MUL_LO_U32_e64 { @") == Labels{"src0", "src1"});
  CHECK(labels(rule + "%d = V_MUL_LO_U32_e64 { src0: f(1, 2), s@ }") == Labels{"src1"});
  CHECK(labels(rule + "%d = V_ADD_F32_e64 { omod: .m@") == Labels{"mul2", "mul4"});
  CHECK(labels(rule + "%d = sums { s@") == Labels{"src0_modifiers", "src0", "src1_modifiers", "src1"});
  CHECK(labels(rule + "%d = V_RCP_${T}_e64 { om@") == Labels{"omod"});
  CHECK(labels(rule + "emit def with { s@") == Labels{"src0_modifiers", "src0"});
  CHECK(labels(rule + "where a: one_user(%@") == Labels{"%x", "%a"});
  CHECK(labels(rule + "where a: nsz(de@")[0] == "def");
  CHECK(labels(rule + "// V_@").empty());
  offers(rule + "%d = any { cl@", "clamp");
  offers(rule + "where a: one_@", "one_user");
  offers(rule + "where a: is_p@", "is_pow2");
  offers(rule + "where a: sm@", "small");
  offers(rule + "where a: cpu.@", "generation");
  offers(rule + "where a: mode.d@", "denormals");
  offers(rule + "where a: mem(def).@", "align");
  offers(rule + "emit if a { V_MOV_B32_e@", "V_MOV_B32_e32");
  offers(rule + "emit %t:vg@", "vgpr_32");
  offers(rule + "emit $sc@", "scc");
  offers("ru@", "rule");
  offers("import \"@", "common.rules");
  offers("import \"gcn/peephole/cl@\"", "gcn/peephole/clamp.rules");
  offers("pass p {\n  fixpoint other, @", "shift");
  offers("pass p {\n  run gcn-fold-c@", "gcn-fold-clamp");
  offers("test \"t\" on tahiti, gfx9@", "gfx900");
  offers("test \"t\" {\n  given { S_ENDP@", "S_ENDPGM");
  CHECK(labels("test \"t\" {\n  given { }\n  stops at shift.@") == Labels{"power_of_two", "match", "legal"});

  const Message many = editor.ask_at("textDocument/completion", "target gcn\nrule r { match V_@");
  CHECK(many["isIncomplete"] == true);
  CHECK(many["items"][0]["textEdit"]["range"] == range(1, 15, 17));
  CHECK(editor.ask_at("textDocument/completion", "target r@")["items"][0]["label"] == "r600");
}

TEST_CASE("hover says what describe does, in a file with errors too") {
  Editor editor;
  const auto hover = [&](std::string_view old, std::string_view with) {
    const Message result = editor.ask_at("textDocument/hover", replaced(kShift, old, with) + "rule broken {");
    return result.is_null() ? "" : result["contents"]["value"].get<std::string>();
  };
  const auto described = [&](const std::string& name) {
    return "```text\n" + editor.run("remir describe --target gcn " + name).out + "```\n";
  };
  CHECK(hover("V_MUL", "V_@MUL") == described("V_MUL_LO_U32_e64"));
  CHECK(hover("is_pow2", "@is_pow2") == described("is_pow2"));
  CHECK(hover("vgpr_32", "vgpr_32@") == described("vgpr_32"));
  CHECK(hover("small(k)", "cpu.gener@ation") == described("cpu.generation"));
  CHECK(contains(hover("src1", "sr@c1"), "src1 of V_MUL_LO_U32_e64"));
  CHECK(hover("small", "sm@all") == "```remir\nfn small(k) = k < 256\n```\nBelow 256.");
  CHECK(contains(hover("at shift", "at sh@ift"), "Shifts are cheaper."));
  CHECK(contains(hover("gfx900", "gfx900 run gcn-fold-cl@amp"), "Moves a clamp"));
  CHECK(hover("small(k)", "wid@th") == "");
  CHECK(hover("Shifts", "is_po@w2(k)") == "");
}

TEST_CASE("a definition is found across imports, in a file with errors too") {
  Editor editor;
  const auto origin = [&](std::string_view old, std::string_view with) {
    return editor.ask_at("textDocument/definition", replaced(kShift, old, with) + "rule broken {");
  };
  const auto at = [](const std::string& uri, const Message& where) {
    return Message{{"uri", uri}, {"range", where}};
  };
  CHECK(origin("small", "sma@ll") == at(editor.uri("common.rules"), range(2, 3, 8)));
  CHECK(origin("V_MUL_LO_U32_e64", "su@ms") == at(editor.uri("common.rules"), range(3, 5, 9)));
  CHECK(origin("common", "com@mon") == at(editor.uri("common.rules"), range(0, 0, 0)));
  CHECK(origin("at shift", "at @shift") == at(editor.uri(), range(4, 5, 10)));
  CHECK(origin(".power", ".po@wer") == at(editor.uri(), range(6, 8, 20)));
  CHECK(origin("src1: %x }", "src1: %@x }") == at(editor.uri(), range(5, 43, 45)));
  CHECK(origin("log2(k)", "log2(@k)") == at(editor.uri(), range(5, 59, 60)));
  CHECK(origin("small(k)", "nsz(m@ul)") == at(editor.uri(), range(5, 8, 11)));
  CHECK(origin("is_pow2", "is_p@ow2").is_null());
  CHECK(origin("where", "wh@ere").is_null());

  const auto line_of = [](const Message& location) {
    std::ifstream file(location["uri"].get<std::string>().substr(std::string_view("file://").size()));
    std::string line;
    for (int left = location["range"]["start"]["line"]; left >= 0; --left) std::getline(file, line);
    return line;
  };
  const std::string shipped = "import \"gcn/peephole/clamp.rules\"\npass p { once fold_cl@amp }\n///";
  CHECK(line_of(origin("///", shipped)).starts_with("rule fold_clamp"));
  CHECK(line_of(origin("gfx900", "gfx900 run gcn-fold-om@od")).starts_with("pass gcn-fold-omod"));
  editor.hang_up();
  CHECK(editor.run("ls").out == "common.rules\n");
}

TEST_CASE("a rule's tests and proof run on request, on the unsaved text") {
  Editor editor;
  const Message actions = editor.ask_at("textDocument/codeAction", replaced(kShift, "where", "@where"));
  REQUIRE(actions.size() == 2);
  CHECK(editor.execute(actions[0])["result"] == "shift: 2 passed, 0 failed");
  CHECK(editor.await("window/showMessage") == Message{{"type", 3}, {"message", "shift: 2 passed, 0 failed"}});
  CHECK(editor.execute(actions[1])["result"] == "shift: proved");
  const Message lenses = editor.ask("textDocument/codeLens", editor.document())["result"];
  REQUIRE(lenses.size() == 4);
  CHECK(lenses[0] == Message{{"range", range(4, 5, 10)}, {"command", actions[0]}});
  CHECK(editor.execute(lenses[3]["command"])["result"] == "\"six\": 1 passed, 0 failed");

  editor.open(replaced(kShift, "log2(k)", "log2(k) + 1"));
  editor.findings(), editor.findings();
  CHECK(editor.execute(actions[0])["result"] == "shift: 1 passed, 1 failed");
  const Message failed = editor.findings();
  CHECK(failed[0]["range"] == range(10, 0, 22));
  CHECK(says(failed[0], "wrong result on gfx900"));
  CHECK(says(failed[0], "+%1:vgpr_32 = V_LSHLREV_B32_e64 4"));
  CHECK(says(editor.execute(actions[1])["result"], "shift: refuted"));
  const Message refuted = editor.findings();
  REQUIRE(refuted.size() == 2);
  CHECK(says(refuted[0], "given {"));

  editor.open(replaced(kShift, "small(k)", "!small(k)"));
  CHECK(editor.execute(actions[0])["result"] == "shift: 1 passed, 1 failed");
  editor.open(kShift + "rule broken {");
  CHECK(says(editor.execute(actions[1])["error"], "my rules.rules:20:14: error"));
}

TEST_CASE("a document is outlined with its broken items, and formatted only without them") {
  Editor editor;
  editor.open("target gcn\nrule broken {\nfn f(a) = a\n");
  const Message symbols = editor.ask("textDocument/documentSymbol", editor.document())["result"];
  REQUIRE(symbols.size() == 2);
  CHECK(symbols[0]["name"] == "broken");
  CHECK(symbols[1]["selectionRange"] == range(2, 3, 4));
  CHECK(editor.ask("textDocument/formatting", editor.document()).contains("error"));
  editor.open("target gcn\nfn f(a)=a\n");
  const Message edits = editor.ask("textDocument/formatting", editor.document())["result"];
  REQUIRE(edits.size() == 1);
  CHECK(edits[0]["newText"] == "fn f(a) = a\n");
  CHECK(edits[0]["range"]["start"] == range(1, 0, 0)["start"]);
  CHECK(edits[0]["range"]["end"] == range(2, 0, 0)["end"]);
}

TEST_CASE("every place of a text that is being typed gets an answer") {
  Editor editor;
  const std::string text =
      "\xef\xbb\xbf" + kShift.substr(0, kShift.find("test \"six\"")) + "pattern p(%x) = [A, B] { }]) | $";
  for (size_t at = 3; at <= text.size(); at += 3) {
    for (const char* method : {"textDocument/completion", "textDocument/hover", "textDocument/definition"})
      CHECK_NOTHROW(editor.ask_at(method, text.substr(0, at) + '@'));
  }
  CHECK(editor.hang_up() == 1);
}

TEST_CASE("the server outlives bad requests, and ends as the protocol says") {
  Editor editor;
  CHECK(editor.capabilities["executeCommandProvider"]["commands"].size() == 3);
  editor.send("{ not json");
  editor.change({{"text", "never opened"}});
  CHECK(editor.ask("textDocument/rename", editor.document())["error"]["code"] == -32601);
  CHECK(editor.ask("textDocument/hover", editor.document())["error"]["code"] == -32602);
  CHECK(says(editor.ask("textDocument/codeLens", editor.document())["error"], "is not open"));
  editor.open(kShift);
  CHECK(says(editor.execute({{"command", "other"}, {"arguments", {editor.uri(), "shift"}}})["error"],
             "no command"));
  CHECK(says(editor.execute({{"command", "remir.proveRule"}, {"arguments", {editor.uri(), "x"}}})["error"],
             "no rule 'x'"));
  CHECK(editor.ask("shutdown", nullptr)["result"].is_null());
  editor.tell("exit", nullptr);
  CHECK(editor.hang_up() == 0);
}

TEST_CASE("the VS Code extension names files that it has") {
  const std::string folder = "tools/editors/vscode/";
  Message manifest = Message::parse(std::ifstream(folder + "package.json"));
  Message grammar = manifest["contributes"]["grammars"][0];
  CHECK(Message::parse(std::ifstream(folder + grammar["path"].get<std::string>()))["scopeName"] ==
        grammar["scopeName"]);
  CHECK(Message::accept(
      std::ifstream(folder + manifest["contributes"]["languages"][0]["configuration"].get<std::string>())));
  CHECK(std::ifstream(folder + manifest["main"].get<std::string>()).good());
}

}  // namespace remir
