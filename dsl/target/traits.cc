#include "dsl/target/traits.h"

#include <cctype>

namespace remir::describe {
namespace {

std::string camel_case(const std::string& word) {
  std::string name;
  for (size_t i = 0; i < word.size(); ++i) {
    const auto letter = static_cast<unsigned char>(word[i]);
    if (std::isalnum(letter) != 0)
      name += static_cast<char>(i == 0 || word[i - 1] == '_' ? std::toupper(letter) : letter);
  }
  return name;
}

}  // namespace

void describe_traits(const Script& script, TargetModel& model) {
  std::map<std::string, std::set<std::string>> words;  // by trait
  for (const Statement& statement : script.all("traits")) {
    for (const Node& name : statement.after_keyword()) {
      if (name.text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos)
        script.fail(name, "a trait's name has only small letters, digits and '_'");
      words[name.text] = {};
    }
  }
  if (words.empty()) return;
  std::map<std::string, uint16_t> numbers = {{"", 0}};
  std::string rows = "    {},\n";
  for (OpcodeModel& opcode : model.opcodes) {
    std::string row;
    for (const auto& [name, value] : opcode.attributes) {
      const auto trait = words.find(name);
      if (trait == words.end()) continue;
      if (!value.word.empty()) trait->second.insert(value.word);
      row += "." + name + " = " +
             (value.word.empty() ? std::to_string(value.number)
                                 : camel_case(name) + "::k" + camel_case(value.word)) +
             ", ";
    }
    const auto [known, is_new] = numbers.try_emplace(row, numbers.size());
    if (is_new) rows += "    {" + row + "},\n";
    opcode.traits = known->second;
  }
  std::string members;
  for (const auto& [name, values] : words) {
    members += "  " + (values.empty() ? "uint8_t" : camel_case(name)) + " " + name + "{};\n";
    if (values.empty()) continue;
    model.traits += "enum class " + camel_case(name) + " : uint8_t { kNone";
    for (const std::string& word : values) model.traits += word == "none" ? "" : ", k" + camel_case(word);
    model.traits += " };\n";
  }
  model.traits +=
      "struct Traits {\n" + members + "};\ninline constexpr Traits kTraits[] = {\n" + rows + "};\n";
}

}  // namespace remir::describe
