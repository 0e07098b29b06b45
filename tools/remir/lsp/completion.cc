#include "tools/remir/lsp/completion.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "tools/library/remir.h"
#include "tools/remir/lsp/surroundings.h"
#include "tools/remir/reports/built_in_help.h"
#include "tools/remir/reports/descriptions.h"

namespace remir::lsp {
namespace {

using Kind = protocol::CompletionItemKind;
using Names = std::initializer_list<std::string_view>;

// Past that, the editor is told to ask again as the word grows.
constexpr size_t kMostCompletions = 400;

class Completer {
 public:
  Completer(const CheckedFile& file, const char* place)
      : file_(file),
        program_(*file.program),
        around_(file.text(), place),
        typed_(around_.focus().begin(), place) {}

  protocol::CompletionList run() && {
    if (around_.is_in_comment()) return {};
    if (typed_.starts_with('"')) {
      if (around_.before() == "import") offer_files();
    } else if (around_.starts_item()) {
      for (const std::string_view keyword : kItemKeywords) offer(keyword, Kind::Keyword);
    } else if (around_.before() == "target") {
      for (const Target* target : built_in().targets) offer(target->name(), Kind::Module);
    } else if (file_.description() != nullptr) {
      around_.keyword() == "pass"                           ? offer_in_pass()
      : around_.keyword() == "test" && !around_.is_in_mir() ? offer_in_test()
                                                            : offer_in_code();
    }
    return std::move(list_);
  }

 private:
  // It takes the place of what has been typed. Returns null if it does not fit that, or was offered before.
  protocol::CompletionItem* offer(std::string_view name, Kind kind, std::string_view detail = "") {
    if (!llvm::StringRef(name).starts_with_insensitive(typed_) || !offered_.emplace(name).second)
      return nullptr;
    list_.isIncomplete = list_.items.size() == kMostCompletions;
    if (list_.isIncomplete) return nullptr;
    protocol::CompletionItem& item =
        list_.items.emplace_back(as_utf8(name), kind, fmt::format("{:03}", list_.items.size()));
    item.detail = as_utf8(detail);
    item.textEdit = {file_.positions.range_of(typed_), item.label};
    return &item;
  }

  void offer_keywords(Names keywords) {
    for (const std::string_view keyword : keywords) offer(keyword, Kind::Keyword);
  }

  void offer_items(Names keywords, Kind kind) {
    for (const NamedItem& item : program_.items) {
      if (std::ranges::count(keywords, item.keyword) == 0) continue;
      if (protocol::CompletionItem* added = offer(item.name, kind, heading_of(item)))
        added->documentation = {.value = as_utf8(doc_of(item))};
    }
  }

  void offer_files() {
    typed_.remove_prefix(1);
    const std::filesystem::path own = file_.source().path();
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(own.parent_path(), ignored)) {
      if (entry.path().extension() == ".rules" && entry.path() != own)
        offer(entry.path().filename().native(), Kind::File);
    }
    for (const ShippedFile& shipped : built_in().files) offer(shipped.path, Kind::File, "shipped");
  }

  void offer_passes() {
    offer_items({"pass"}, Kind::Module);
    for (const auto& [name, pass] : built_in().passes) {
      if (pass.is_for(*program_.target)) offer(name, Kind::Module, pass.doc.substr(0, pass.doc.find('\n')));
    }
  }

  void offer_in_pass() {
    const Names strategies{"once", "bottom_up", "fixpoint", "spread"};
    const std::string_view head = around_.list_head();
    if (head == "run") return offer_passes();
    if (head == "with") return offer_keywords({"commute", "repair"});
    if (head == "if") return offer_keywords({"ssa", "allocated"});
    if (std::ranges::count(strategies, head) == 0) {
      offer_keywords(strategies);
      return offer_keywords({"run", "finish_selection", "with", "if"});
    }
    offer_items({"rule"}, Kind::Class);
    for (const auto& rule : program_.rules) offer(rule->group, Kind::Module, "group");
  }

  void offer_stops(std::string_view name) {
    typed_.remove_prefix(1);
    for (const auto& rule : program_.rules) {
      for (const Clause& clause : rule->clauses) {
        if (rule->name == name && clause.is_where) offer(clause.label, Kind::Field, clause.source);
      }
    }
    offer_keywords({"match", "legal"});
  }

  void offer_in_test() {
    const Description& description = *file_.description();
    if (typed_.starts_with('.')) return around_.before(2) == "at" ? offer_stops(around_.qualifier()) : void();
    if (around_.before() == "at") return offer_items({"rule"}, Kind::Class);
    if (around_.before() == "run") return offer_passes();
    if (around_.before() == "with") return offer_keywords({"mode", "features"});
    if (around_.list_head() == "on") {
      for (const CpuInfo& cpu : description.cpus) offer(cpu.name.view(), Kind::Constant);
    } else if (around_.before(2) == "mode") {
      for (const ModeField& field : description.mode_fields) offer(field.name.view(), Kind::Field);
    } else {
      offer_keywords({"given", "expect", "unchanged", "stops at", "fails with", "on", "with", "run"});
    }
  }

  void offer_in_code() {
    if (typed_.starts_with('%')) return offer_locals();
    if (typed_.starts_with('$')) return offer_registers();
    if (typed_.starts_with('.')) return offer_after_dot();
    if (around_.qualifier() == ":" && around_.before(2).starts_with('%')) return offer_classes();
    if (around_.is_key()) return offer_operands();
    if (!around_.is_in_mir()) {
      for (const std::string_view label : around_.labels()) offer(label, Kind::Variable, "label");
      for (const std::string_view keyword : kRuleKeywords) offer(keyword, Kind::Keyword);
      offer_items({"fn", "table", "pattern", "macro", "extern", "cells"}, Kind::Function);
      offer_items({"list"}, Kind::Constant);
      offer_locals();
      offer_built_ins("");
    }
    for (const OpcodeInfo& opcode : file_.description()->opcodes) {
      if (opcode.cpus != 0 && !list_.isIncomplete) offer_opcode(opcode);
    }
  }

  void offer_opcode(const OpcodeInfo& opcode) {
    protocol::CompletionItem* item = offer(opcode.name.view(), Kind::Constructor);
    for (size_t index = opcode.results; item != nullptr && index < opcode.operands.size(); ++index) {
      const OperandInfo& operand = opcode.operands[index];
      if (operand.owner < 0 && !operand.name.empty())
        item->detail.append(item->detail.empty() ? "" : ", ").append(operand.name.view());
    }
  }

  void offer_locals() {
    for (const std::string_view name : around_.local_names()) {
      if (file_.description()->find_opcode(name) == nullptr) offer(name, Kind::Variable);
    }
  }

  // `qualifier` is what their forms start with: nothing, `mode.` or `m.`.
  void offer_built_ins(std::string_view qualifier) {
    for (BuiltInForm form : built_in_forms()) {
      if (!form.call.starts_with(qualifier)) continue;
      const std::string_view name =
          form.call.substr(qualifier.size(), form.call.find('(') - qualifier.size());
      if (name.find('.') != std::string_view::npos) continue;
      if (protocol::CompletionItem* item = offer(name, Kind::Function, form.call))
        item->documentation = {protocol::MarkupKind::Markdown, std::string(form.meaning)};
    }
    if (!qualifier.empty()) return;
    for (const Text& name : file_.description()->attribute_names)
      offer(name.view(), Kind::Function, "opcode attribute");
  }

  void offer_registers() {
    typed_.remove_prefix(1);
    for (const RegisterInfo& info : file_.description()->registers) {
      if (!info.name.empty() && !list_.isIncomplete) offer(info.name.view(), Kind::Constant);
    }
  }

  void offer_classes() {
    const Description& description = *file_.description();
    for (const Text& bank : description.banks) offer(bank.view(), Kind::Class, "bank");
    for (const ClassAlias& alias : description.class_aliases) offer(alias.name.view(), Kind::Class);
    for (const ClassInfo& info : description.classes) {
      if (is_declared(info)) offer(info.name.view(), Kind::Class, fmt::format("{} bits", info.bits));
    }
  }

  // Those of the opcodes before the braces or, if these are not known, of any.
  std::vector<const OperandInfo*> operands() const {
    std::vector<const OperandInfo*> all;
    for (const OpcodeInfo* opcode : around_.opcodes(file_)) {
      for (size_t index = opcode->results; index < opcode->operands.size(); ++index)
        all.push_back(&opcode->operands[index]);
    }
    if (!all.empty()) return all;
    for (const OperandInfo& operand : file_.description()->operands) all.push_back(&operand);
    return all;
  }

  void offer_operands() {
    for (const std::string_view key : around_.given_keys()) offered_.emplace(key);
    for (const OperandInfo* operand : operands()) {
      if (!operand->name.empty()) offer(operand->name.view(), Kind::Field, kind_of(*operand));
    }
  }

  void offer_after_dot() {
    const Description& description = *file_.description();
    const std::string_view qualifier = around_.qualifier();
    typed_.remove_prefix(1);
    if (qualifier == "cpu") {
      for (const Attribute& each : description.cpus[0].attributes) offer(each.name.view(), Kind::Property);
      for (const Attribute& each : description.modes[0].attributes) offer(each.name.view(), Kind::Property);
    } else if (qualifier == "mode") {
      for (const ModeField& field : description.mode_fields) offer(field.name.view(), Kind::Property);
      offer_built_ins("mode.");
    } else if (qualifier.starts_with('%')) {
      for (size_t id = 1; id < description.subregs.size(); ++id)
        offer(description.subregs[id].name.view(), Kind::Field);
    } else if (qualifier == ")") {
      offer_built_ins("m.");
    } else {
      const std::string_view key = around_.current_key();
      for (const OperandInfo* operand : operands()) {
        if (operand->name.view() != key) continue;
        for (const EnumValue& value : operand->values) offer(value.name.view(), Kind::EnumMember);
      }
    }
  }

  const CheckedFile& file_;
  const Program& program_;
  Surroundings around_;
  std::string_view typed_;
  std::set<std::string, std::less<>> offered_;
  protocol::CompletionList list_;
};

}  // namespace

protocol::CompletionList complete(const CheckedFile& file, const char* place) {
  return Completer(file, place).run();
}

}  // namespace remir::lsp
