#include "dsl/target/opcode_choice.h"

#include <algorithm>
#include <functional>
#include <string>

namespace remir::describe {
namespace {

using Condition = std::function<bool(const OpcodeModel&)>;

Condition condition_of(const Script& script, const Node& term) {
  const std::string& name = head(term);
  if (name == "pseudo") return &OpcodeModel::is_pseudo;
  if (name == "commutable") return &OpcodeModel::is_commutable;
  if (name == "loads" || name == "stores") {
    return [flag = name == "loads" ? kMayLoad : kMayStore](const OpcodeModel& opcode) {
      return (opcode.flags & flag) != 0;
    };
  }
  if (name == "tsflag") {
    const int64_t bit = script.number(script.arguments_of(1, term)[0]);
    if (bit < 0 || bit > 63) script.fail(term, "the bits are numbered 0 to 63");
    return [bit](const OpcodeModel& opcode) { return (opcode.target_flags >> bit & 1) != 0; };
  }
  if (name != "has") script.fail(term, "unknown condition '" + name + "'");
  const Node* operand = script.arguments_of(1, term).data();
  return [operand](const OpcodeModel& opcode) { return opcode.operand_index(operand->text) >= 0; };
}

}  // namespace

Negatable::Negatable(const Script& script, const Node& whole)
    : wanted(head(whole) != "not"), term(wanted ? whole : script.arguments_of(1, whole)[0]) {}

OpcodeChoice::OpcodeChoice(const Script& script, const NameList& opcodes, const Statement& statement)
    : script_(script) {
  const Terms terms = statement.after_keyword();
  const auto keyword = std::ranges::find(terms, "if", &Node::text);
  named_ = opcodes.select({terms.begin(), keyword});
  if (keyword != terms.end()) conditions_ = {keyword + 1, terms.end()};
}

bool OpcodeChoice::needs_formats() const {
  return std::ranges::any_of(conditions_,
                             [&](const Node& each) { return head(Negatable(script_, each).term) == "has"; });
}

std::vector<uint32_t> OpcodeChoice::chosen(const TargetModel& model) const {
  std::vector<uint32_t> ids = named_;
  for (const Node& each : conditions_) {
    const Negatable negatable(script_, each);
    const Condition holds = condition_of(script_, negatable.term);
    std::erase_if(ids, [&](uint32_t id) { return holds(model.opcodes[id]) != negatable.wanted; });
  }
  return ids;
}

}  // namespace remir::describe
