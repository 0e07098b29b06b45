#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "tools/remir/commands/command.h"
#include "tools/remir/io/console.h"
#include "tools/remir/reports/descriptions.h"

namespace remir {
namespace {

bool holds(std::string_view name, std::string_view part) {
  const auto upper = [](unsigned char letter) { return std::toupper(letter); };
  return !std::ranges::search(name, part, {}, upper, upper).empty();
}

class DescribeCommand : public Command {
 public:
  std::vector<Flag> flags() override {
    Flag target{"--target", "NAME", &target_, "Look only in this target"};
    for (const Target* each : built_in().targets) target.choices.emplace_back(each->name());
    return {{"NAME", "", &names_, "Opcodes, built-ins, register classes, banks or targets", true},
            target,
            {"-s,--search", "", &searches_,
             "List the opcodes, built-ins and classes whose name holds this text, in either case"}};
  }

  Exit run() override {
    std::string text;
    for (const std::string& name : names_) {
      const std::string part = searches_ ? search(name) : describe(name);
      text.append(text.empty() || part.empty() ? "" : "\n").append(part);
    }
    print_result(text);
    return text.empty() ? Exit::kCheckFailed : Exit::kDone;
  }

 private:
  std::vector<std::string_view> known_names(std::string_view part) const {
    std::vector<std::string_view> names = described_names(target_);
    std::erase_if(names, [&](std::string_view name) { return !part.empty() && !holds(name, part); });
    return names;
  }

  std::string search(std::string_view part) const {
    std::string text;
    for (const std::string_view name : known_names(part)) text += fmt::format("{}\n", name);
    return text;
  }

  std::string describe(const std::string& name) const {
    if (std::string text = describe_name(name, target_); !text.empty()) return text;
    constexpr size_t kMostNamed = 8;
    const std::vector<std::string_view> longer = known_names(name);
    std::string list;
    for (size_t index = 0; index < std::min(longer.size(), kMostNamed); ++index)
      list.append(index == 0 ? "" : ", ").append(longer[index]);
    const std::string hint = list.empty()
                                 ? did_you_mean(name, known_names(""))
                                 : fmt::format("; did you mean {}{}?", list,
                                               longer.size() > kMostNamed ? ", … (--search lists all)" : "");
    throw InputError(fmt::format("unknown opcode, built-in or class '{}'{}", name, hint));
  }

  std::vector<std::string> names_;
  std::string target_;
  bool searches_ = false;
};

}  // namespace

const Usage kDescribeCommand{
    "describe", "Show an opcode's operands, a built-in, a register class or a target",
    "remir describe V_ADD_F32_e64\nremir describe one_user sreg_32\nremir describe --search "
    "min3\nremir describe gcn",
    make_command<DescribeCommand>};

}  // namespace remir
