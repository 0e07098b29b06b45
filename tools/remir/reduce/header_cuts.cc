#include <algorithm>
#include <array>
#include <utility>

#include "tools/remir/reduce/cuts.h"
#include "tools/remir/reduce/header_keys.h"
#include "tools/remir/reduce/references.h"

namespace remir::reduce {
namespace {

// The lists whose items are named elsewhere, and how.
constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kNumberedLists{
    {{"stack", "%stack."}, {"fixedStack", "%fixed-stack."}, {"constants", "%const."}}};

// `$sgpr4_sgpr5` has two.
References register_parts_in(std::string_view text) {
  References parts;
  for_each_reference(text, [&](std::string_view reference) {
    if (!reference.starts_with('$')) return;
    for (reference.remove_prefix(1); !reference.empty();) parts.insert(take_until(reference, '_'));
  });
  return parts;
}

References registers_with_class_in(std::string_view body) {
  References registers;
  for_each_reference(body, [&](std::string_view reference) {
    if (*reference.end() == ':') registers.insert(without_suffix(reference));
  });
  return registers;
}

struct Uses {
  std::string_view body;
  References in_document, register_parts, with_class;
};

// Whether llc may refuse the function without it, where remir would not.
bool is_needed(std::string_view path, const YamlNode& value, const Uses& uses) {
  const std::string_view body = uses.body;
  if (path == "name" || path == "body") return true;
  if (path == "jumpTable") return body.find("%jump-table.") != std::string_view::npos;
  if (path == "machineMetadataNodes") return body.find('!') != std::string_view::npos;
  if (path == "liveins") return false;
  if (path == "registers") {
    if (value.shape() == YamlNode::kFlowList) return value.text().find('{') != std::string_view::npos;
    const std::string name = "%" + item_field(value, "id");
    return uses.in_document.contains(name) && !uses.with_class.contains(name);
  }
  for (const auto& [list, prefix] : kNumberedLists) {
    if (path != list) continue;
    return value.shape() == YamlNode::kFlowList
               ? body.find(prefix) != std::string_view::npos
               : uses.in_document.contains(std::string(prefix) + item_field(value, "id"));
  }
  if (value.scalar() == "true") return !path.starts_with("machineFunctionInfo.mode.");
  // The key may be what reserves a register, which the body then reads without writing it.
  return std::ranges::any_of(register_parts_in(value.text()),
                             [&](std::string_view part) { return uses.register_parts.contains(part); });
}

}  // namespace

std::string drop_keys(const Dump& dump, Choice& choice) {
  Edits edits;
  for (const auto& function : dump.functions) {
    if (function == nullptr) continue;
    const std::optional<YamlNode> body = document_of(*function).find("body");
    const std::string_view text = body ? body->text() : "";
    const Uses uses{text, references_in(function->source()), register_parts_in(text),
                    registers_with_class_in(text)};
    const auto goes = [&](std::string_view path, const YamlNode& value) {
      return !is_needed(path, value, uses) && choice.takes_next();
    };
    drop_keys_if(*function, goes, edits);
  }
  return edited(dump.text(), edits);
}

}  // namespace remir::reduce
