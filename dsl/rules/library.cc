#include "dsl/rules/library.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace remir {

const OperandInfo* Library::any_operand(std::string_view name) const {
  const auto* found = std::ranges::lower_bound(description.operands, name, {},
                                               [](const OperandInfo& each) { return each.name.view(); });
  return found != description.operands.end() && found->name == name ? found : nullptr;
}

std::vector<std::string_view> Library::operand_names() const {
  std::vector<std::string_view> names;
  names.reserve(description.operands.size());
  for (const OperandInfo& operand : description.operands) names.push_back(operand.name.view());
  return names;
}

std::string_view Library::class_or_bank(std::string_view name) const {
  std::string lower(name);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return description.is_bank(lower) || description.find_class(lower) != kNoClass ? lasting(lower) : "";
}

NamedLists Library::named_lists() const {
  return [this](const Node& name) {
    const auto found = lists.find(name.text);
    return found == lists.end() ? nullptr : &(*found->second.node)[1];
  };
}

const OpcodeInfo& Library::opcode(const Place& name) const {
  const std::string text = name.node.is(Syntax::kString) ? unquoted(name.node) : name.node.text;
  if (const OpcodeInfo* found = description.find_opcode(text)) return *found;
  std::vector<std::string_view> known;
  for (const OpcodeInfo& info : description.opcodes) {
    if (info.cpus == 0) continue;
    // The commonest slip is to leave out the encoding.
    if (info.name == text + "_e64")
      name.fail(fmt::format("unknown opcode '{}'; did you mean '{}'?", text, info.name.view()));
    known.push_back(info.name.view());
  }
  name.fail(fmt::format("unknown opcode '{}'{}", text, did_you_mean(text, known)));
}

}  // namespace remir
