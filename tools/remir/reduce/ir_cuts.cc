#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "tools/remir/reduce/cuts.h"
#include "tools/remir/reduce/header_keys.h"
#include "tools/remir/reduce/ir_items.h"
#include "tools/remir/reduce/references.h"

namespace remir::reduce {
namespace {

const Function* machine_function_of(const Dump& dump, const IrItem& item) {
  for (const auto& function : dump.functions) {
    if (function != nullptr && item.defines(function->name())) return function.get();
  }
  return nullptr;
}

// `bb.1.loop (%ir-block.4, align 16)` becomes `bb.1 (align 16)`.
std::string label_without_ir(const Block& block) {
  std::string_view attributes = block.label.substr(0, block.label.rfind(')'));
  take_until(attributes, '(');
  std::string kept;
  while (!attributes.empty()) {
    const std::string_view attribute = trim(take_until(attributes, ','));
    if (!attribute.starts_with("%ir-block.")) kept.append(kept.empty() ? " (" : ", ").append(attribute);
  }
  return fmt::format("bb.{}{}{}", block.number, kept, kept.empty() ? "" : ")");
}

// The pointer of a memory operand. Its offset bears on the alignment, so that stays.
TextEdit without_pointer(std::string_view pointer, std::string_view source) {
  const std::string_view after(pointer.end(), source.end());
  if (after.starts_with(" + ") || after.starts_with(" - ")) return {pointer, "unknown-address"};
  const std::string_view before = trim({source.begin(), pointer.begin()});
  return {{before.begin() + before.rfind(' '), pointer.end()}};
}

// Adds the edits after which it names no value or block of its IR.
void detach_from_ir(const Function& function, Edits& edits) {
  for (const Block* block : function.blocks()) edits.push_back({block->label, label_without_ir(*block)});
  for_each_reference(function.source(), [&](std::string_view reference) {
    if (reference.starts_with("%ir.")) edits.push_back(without_pointer(reference, function.source()));
    if (reference.starts_with("%bb.") || reference.starts_with("%stack."))
      edits.push_back({{without_suffix(reference).end(), reference.end()}});
  });
  const std::optional<YamlNode> stack = document_of(function).find("stack");
  if (!stack) return;
  for (YamlChildren objects(*stack); objects.next();) {
    if (const std::optional<YamlNode> name = objects.value.find("name"); name && !name->scalar().empty())
      edits.push_back({name->scalar(), "''"});
  }
}

bool takes_block_address(std::string_view text) {
  return text.find("blockaddress(") != std::string_view::npos ||
         text.find("ir-block-address-taken") != std::string_view::npos;
}

// Without them, llc and remir would have to be told the machine.
bool names_machine(std::string_view attribute) {
  return attribute.starts_with("\"target-cpu\"") || attribute.starts_with("\"target-features\"");
}

// Tells which items the MIR needs, directly or not.
class IrUse {
 public:
  IrUse(const Dump& dump, std::span<const IrItem> items) : items_(items), is_used_(items.size()) {
    for (size_t index = 0; index < items.size(); ++index) {
      // A function's comdat has its name, unless it says otherwise.
      const std::string_view name = without_suffix(items[index].name);
      if (!name.empty()) by_name_.emplace(name.substr(1), index);
    }
    use_references({dump.module.prologue().end(), dump.text().end()});
    for (size_t index = 0; index < items.size(); ++index) {
      const IrItem& item = items[index];
      if (item.text.starts_with("target ") || machine_function_of(dump, item) != nullptr) use(index);
    }
  }

  bool is_used(size_t index) const { return is_used_[index]; }
  void use(size_t index) {
    if (is_used_[index]) return;
    is_used_[index] = true;
    use_references(items_[index].text);
  }

 private:
  void use_references(std::string_view text) {
    for (std::vector<std::string_view> pending{text}; !pending.empty();) {
      const std::string_view next = pending.back();
      pending.pop_back();
      for_each_reference(next, [&](std::string_view reference) {
        const auto [first, last] = by_name_.equal_range(without_suffix(reference).substr(1));
        for (auto each = first; each != last; ++each) {
          const IrItem& item = items_[each->second];
          const bool is_meant = item.name[0] == reference[0] || (item.name[0] == '$' && reference[0] == '@');
          if (!is_meant || is_used_[each->second]) continue;
          is_used_[each->second] = true;
          pending.push_back(item.text);
        }
      });
    }
  }

  std::span<const IrItem> items_;
  std::unordered_multimap<std::string_view, size_t> by_name_;  // without its sign
  std::vector<bool> is_used_;
};

}  // namespace

std::string drop_ir_bodies(const Dump& dump, Choice& choice) {
  Edits edits;
  if (dump.soundness == Soundness::kUnreadable) return std::string(dump.text());
  for (const IrItem& item : ir_items(dump.module.ir())) {
    if (!item.is_definition() || item.has_stub_body()) continue;
    const Function* function = machine_function_of(dump, item);
    if ((function != nullptr && takes_block_address(function->source())) || !choice.takes_next()) continue;
    const std::string_view margin(item.lines.begin(), item.text.begin());
    edits.push_back({item.body, fmt::format("{{\n{0}  unreachable\n{0}}}", margin)});
    if (function != nullptr) detach_from_ir(*function, edits);
  }
  return edited(dump.text(), edits);
}

std::string drop_ir_parameters(const Dump& dump, Choice& choice) {
  Edits edits;
  for (const IrItem& item : ir_items(dump.module.ir())) {
    if (!item.has_stub_body() || item.parameters == "()") continue;
    const Function* function = machine_function_of(dump, item);
    const bool may_be_named =
        function == nullptr || function->source().find("%ir.") != std::string_view::npos;
    if (!may_be_named && choice.takes_next()) edits.push_back({item.parameters, "()"});
  }
  return edited(dump.text(), edits);
}

// The likes of `!tbaa !7`, in IR and in memory operands; all of one kind go together.
std::string drop_metadata(const Dump& dump, Choice& choice) {
  Edits edits;
  const std::string_view text = dump.text();
  std::unordered_map<std::string_view, bool> kind_goes;
  for_each_reference(text, [&](std::string_view kind) {
    const std::string_view after(kind.end(), text.end());
    if (kind[0] != '!' || is_digit(kind[1]) || kind[1] == '"' || !after.starts_with(" !")) return;
    const std::string_view node = reference_at(after.substr(1));
    if (node.empty() || !is_digit(node[1])) return;
    if (!kind_goes.contains(kind)) kind_goes[kind] = choice.takes_next();
    std::string_view before = trim({text.begin(), kind.begin()});
    if (before.ends_with(',')) before.remove_suffix(1);
    if (kind_goes[kind]) edits.push_back({{before.end(), node.end()}});
  });
  return edited(text, edits);
}

std::string drop_unused_ir(const Dump& dump, Choice& choice) {
  if (dump.soundness == Soundness::kUnreadable) return std::string(dump.text());
  const std::vector<IrItem> items = ir_items(dump.module.ir());
  IrUse uses(dump, items);
  std::vector<size_t> spared;
  for (size_t index = 0; index < items.size(); ++index) {
    if (!uses.is_used(index) && !choice.takes_next()) spared.push_back(index);
  }
  for (const size_t index : spared) uses.use(index);
  Edits edits;
  for (size_t index = 0; index < items.size(); ++index) {
    if (!uses.is_used(index)) edits.push_back({items[index].lines});
  }
  return edited(dump.text(), edits);
}

std::string drop_attributes(const Dump& dump, Choice& choice) {
  Edits edits;
  for (const IrItem& item : ir_items(dump.module.ir())) {
    const size_t open = item.text.find('{'), close = item.text.rfind('}');
    if (!item.name.starts_with('#') || close == std::string_view::npos || open > close) continue;
    const std::string_view inside = item.text.substr(open + 1, close - open - 1);
    const std::vector<std::string_view> attributes = ir_words(inside);
    std::string kept;
    for (const std::string_view attribute : attributes) {
      const bool is_required = attribute == "noinline" && std::ranges::count(attributes, "optnone") != 0;
      if (names_machine(attribute) || is_required || !choice.takes_next()) kept.append(" ").append(attribute);
    }
    // llc takes no empty group.
    if (!kept.empty()) edits.push_back({inside, kept + ' '});
  }
  return edited(dump.text(), edits);
}

}  // namespace remir::reduce
