#include "passes/gcn/frame/debug_values.h"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>
#include <vector>

#include "engine/base/text.h"

namespace remir::gcn {
namespace {

constexpr std::string_view kOpening = "!DIExpression(";
constexpr std::string_view kStackValue = "DW_OP_stack_value";
constexpr std::string_view kFragment = "DW_OP_LLVM_fragment";

using Expression = std::vector<std::string>;

// Empty if it is not spelt out in place.
std::optional<Expression> read_expression(std::string_view text) {
  if (!text.starts_with(kOpening) || !text.ends_with(')')) return std::nullopt;
  text = trim(text.substr(kOpening.size(), text.size() - kOpening.size() - 1));
  Expression words;
  while (!text.empty()) words.emplace_back(trim(take_until(text, ',')));
  return words;
}

std::string print_expression(const Expression& words) {
  std::string text;
  for (const std::string& word : words) {
    if (!word.empty()) (text += text.empty() ? "" : ", ") += word;
  }
  return fmt::format("{}{})", kOpening, text);
}

// A DBG_VALUE means by a frame index what a register with the same expression would not, in two cases.
void prepend(std::vector<Operand>& operands, Expression& words, const std::string& steps, uint64_t size) {
  const bool is_indirect = operands[1].is_imm();
  if (is_indirect && std::ranges::count(words, kStackValue) != 0) {
    words.insert(words.begin(), fmt::format("DW_OP_deref_size, {}", size));
    operands[1] = Operand::use({});
  } else if (!is_indirect && (words.empty() || words[0] == kFragment)) {
    words.emplace(words.begin(), kStackValue);
  }
  words.insert(words.begin(), steps);
}

void append_to_argument(Expression& words, size_t argument, const std::string& steps) {
  for (size_t at = 0; at + 1 < words.size(); ++at) {
    if (words[at] == "DW_OP_LLVM_arg" && words[at + 1] == std::to_string(argument))
      words.insert(words.begin() + static_cast<ptrdiff_t>(at) + 2, steps);
  }
}

}  // namespace

std::string plus_offset(int64_t bytes) {
  if (bytes == 0) return "";
  return bytes > 0 ? fmt::format("DW_OP_plus_uconst, {}", bytes)
                   : fmt::format("DW_OP_constu, {}, DW_OP_minus", -bytes);
}

void move_debug_values(Function& function,
                       const std::function<std::optional<DebugAddress>(const StackObject&)>& address_of) {
  for (const Block* block : function.blocks()) {
    for (Instr *instr = block->first, *next = nullptr; instr != nullptr; instr = next) {
      next = instr->next;
      const bool is_list = instr->opcode == "DBG_VALUE_LIST";
      // The list's operands are a variable, an expression and the values; the other has its value first.
      const size_t expression = is_list ? 1 : 3;
      if ((!is_list && instr->opcode != "DBG_VALUE") || instr->operands.size() <= expression) continue;
      std::vector<Operand> operands(instr->operands.begin(), instr->operands.end());
      std::optional<Expression> words = read_expression(function.text(operands[expression].name));
      bool is_changed = false;
      for (size_t index = 0; index < operands.size(); ++index) {
        const StackObject* object = operands[index].kind == Operand::kFrameIndex
                                        ? function.stack_object(operands[index].value)
                                        : nullptr;
        const std::optional<DebugAddress> address = object == nullptr ? std::nullopt : address_of(*object);
        if (!address) continue;
        is_changed = true;
        operands[index] = words ? address->base : Operand::use({});
        if (!words || operands[index].same_value(Operand::use({}))) continue;
        is_list ? append_to_argument(*words, index - 2, address->steps)
                : prepend(operands, *words, address->steps, object->size);
        operands[expression].name = function.intern(print_expression(*words));
      }
      if (is_changed) function.replace(*instr, function.make(*instr, operands));
    }
  }
}

}  // namespace remir::gcn
