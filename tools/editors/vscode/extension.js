const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const server = { command: vscode.workspace.getConfiguration("remir").get("path"), args: ["lsp"] };
  client = new LanguageClient("remir", "remir", server, { documentSelector: [{ scheme: "file", language: "remir" }] });
  return client.start();
};

exports.deactivate = () => client?.stop();
