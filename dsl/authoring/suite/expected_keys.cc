#include "dsl/authoring/suite/expected_keys.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "dsl/authoring/suite/expectation.h"
#include "engine/mir/printer.h"

namespace remir {
namespace {

using MaybeNode = std::optional<YamlNode>;

constexpr std::string_view kAbsent = "(no such key)";
constexpr size_t kIndent = 2;

struct ItemKey {
  std::string_view key, unlisted_value;
  bool is_layout = false;  // compared even if the expected item leaves it out
};

// What a stack object or a declared register has for a key that it leaves out.
constexpr std::array<ItemKey, 15> kItemKeys{{
    {"offset", "0", true},
    {"size", "0", true},
    {"alignment", "1", true},
    {"local-offset", "<none>", true},
    {"name", ""},
    {"type", "default"},
    {"stack-id", "default"},
    {"isImmutable", "false"},
    {"isAliased", "false"},
    {"callee-saved-register", ""},
    {"callee-saved-restored", "true"},
    {"debug-info-variable", ""},
    {"debug-info-expression", ""},
    {"debug-info-location", ""},
    {"preferred-register", ""},
}};

std::string value_of(const YamlNode& node) {
  std::string storage;
  return std::string(unquote(node.scalar(), storage));
}

std::string value_at(const MaybeNode& map, std::string_view key, std::string_view otherwise) {
  const MaybeNode node = map ? map->find(key) : std::nullopt;
  return node ? value_of(*node) : std::string(otherwise);
}

bool is_list(const YamlNode& node) {
  return node.shape() == YamlNode::kBlockList || node.shape() == YamlNode::kFlowList;
}

std::vector<YamlNode> items_of(const MaybeNode& list) {
  std::vector<YamlNode> items;
  if (!list || !is_list(*list)) return items;
  for (YamlChildren item(*list); item.next();) items.push_back(item.value);
  return items;
}

std::map<std::string, YamlNode> items_by_id(const MaybeNode& list) {
  std::map<std::string, YamlNode> items;
  for (const YamlNode& item : items_of(list)) items.emplace(value_at(item, "id", ""), item);
  return items;
}

MaybeNode item_with(const std::map<std::string, YamlNode>& items, const std::string& id) {
  const auto found = items.find(id);
  return found == items.end() ? std::nullopt : std::optional(found->second);
}

// As they first appear, which is what pairs the registers of two bodies.
std::vector<Reg> virtual_registers(const Function& function) {
  std::vector<Reg> registers;
  std::set<uint32_t> seen;
  for (const Block* block : function.blocks()) {
    for (const Instr* instr = block->first; instr != nullptr; instr = instr->next) {
      for (const Operand& operand : instr->operands) {
        if (operand.is_virtual() && seen.insert(operand.reg.id).second) registers.push_back(operand.reg);
      }
    }
  }
  return registers;
}

std::string printed(const Function& function) {
  std::string text;
  print_function(function, false, text);
  return text;
}

// Each `compare` says whether edits of single values are enough to make the two agree.
class Comparer {
 public:
  Comparer(const Function& expected, const Function& actual, std::string_view newline)
      : expected_(expected), actual_(actual), document_("<result>", printed(actual)), newline_(newline) {
    const std::vector<Reg> own = virtual_registers(expected), others = virtual_registers(actual);
    for (size_t index = 0; index < std::min(own.size(), others.size()); ++index)
      counterparts_.emplace(expected.register_name(own[index]), others[index]);
  }

  KeyComparison run() {
    const YamlNode actual = keys_of_document(document_, document_.text());
    for (YamlChildren key(keys_of_document(expected_.file(), expected_.source())); key.next();) {
      // A snippet makes up the keys that its text leaves out.
      if (key.key != "body" && !written(key.key).empty()) compare_key("", key, actual.find(key.key));
    }
    return std::move(result_);
  }

 private:
  std::string_view written(std::string_view text) const { return expected_.file().original(text).where; }

  bool note(std::string_view path, std::string_view expected, std::string_view actual) {
    result_.expected += fmt::format("{}: {}\n", path, expected);
    result_.actual += fmt::format("{}: {}\n", path, actual);
    return expected == actual;
  }

  std::string renamed(const std::string& value) const {
    const auto found = counterparts_.find(value);
    return found == counterparts_.end() ? value : actual_.register_name(found->second);
  }

  bool compare_key(const std::string& parent, const YamlChildren& key, const MaybeNode& actual) {
    const std::string path = fmt::format("{}{}{}", parent, parent.empty() ? "" : ".", key.key);
    const bool is_blank = key.value.shape() == YamlNode::kScalar && key.value.scalar().empty();
    if (!is_list(key.value) && !(is_blank && actual && is_list(*actual)))
      return compare(path, key.value, actual);
    const size_t edits = result_.edits.size();
    const bool has_ids = path == "stack" || path == "fixedStack";
    if (path == "registers" ? compare_registers(key.value, actual)
                            : compare_list(path, key.value, actual, has_ids))
      return true;
    result_.edits.resize(edits);
    replace_list(key, actual);
    return true;
  }

  bool compare(const std::string& path, const YamlNode& expected, const MaybeNode& actual) {
    if (is_list(expected)) return compare_list(path, expected, actual, false);
    if (expected.shape() == YamlNode::kScalar) return compare_scalar(path, expected, actual);
    bool is_mended = true;
    for (YamlChildren key(expected); key.next();)
      is_mended &= compare_key(path, key, actual ? actual->find(key.key) : std::nullopt);
    return is_mended;
  }

  bool compare_scalar(const std::string& path, const YamlNode& expected, const MaybeNode& actual) {
    const bool is_scalar = actual && actual->shape() == YamlNode::kScalar;
    // Such as `frameInfo:` with nothing below it.
    if (expected.scalar().empty() && !is_scalar) return true;
    const std::string value = value_of(expected);
    if (!is_scalar) return note(path, value, kAbsent);
    note(path, renamed(value), value_of(*actual));
    // The body is given the result's names, so these must follow.
    if (value != value_of(*actual)) {
      result_.edits.push_back({written(expected.scalar()),
                               fmt::format("{}{}", expected.scalar().empty() ? " " : "", actual->scalar())});
    }
    return true;
  }

  bool compare_list(const std::string& path, const YamlNode& expected, const MaybeNode& actual,
                    bool has_ids) {
    const std::vector<YamlNode> own = items_of(expected), others = items_of(actual);
    const std::map<std::string, YamlNode> by_id = items_by_id(has_ids ? actual : std::nullopt);
    bool is_mended = note(path + " items", std::to_string(own.size()), std::to_string(others.size()));
    for (size_t index = 0; index < own.size(); ++index) {
      if (has_ids) {
        const std::string id = value_at(own[index], "id", "");
        is_mended &= compare_object(fmt::format("{} {}", path, id), own[index], item_with(by_id, id));
      } else {
        is_mended &= compare(fmt::format("{}[{}]", path, index), own[index],
                             index < others.size() ? std::optional(others[index]) : std::nullopt);
      }
    }
    return is_mended;
  }

  bool compare_object(const std::string& path, const YamlNode& expected, const MaybeNode& actual) {
    if (!actual) return note(path, "listed", kAbsent);
    bool is_mended = true;
    for (YamlChildren key(expected); key.next();) is_mended &= compare_item_key(path, key, actual);
    for (const auto& [key, unlisted_value, is_layout] : kItemKeys) {
      if (is_layout && !expected.find(key))
        is_mended &=
            note(fmt::format("{}.{}", path, key), unlisted_value, value_at(actual, key, unlisted_value));
    }
    return is_mended;
  }

  bool compare_item_key(const std::string& path, const YamlChildren& key, const MaybeNode& item) {
    const MaybeNode actual = item ? item->find(key.key) : std::nullopt;
    const auto* known = std::ranges::find(kItemKeys, key.key, &ItemKey::key);
    if (actual || known == kItemKeys.end()) return compare_key(path, key, actual);
    return note(fmt::format("{}.{}", path, key.key), value_of(key.value), known->unlisted_value);
  }

  // The result need not declare a register whose class its body spells.
  bool compare_registers(const YamlNode& expected, const MaybeNode& actual) {
    const std::map<std::string, YamlNode> declared = items_by_id(actual);
    bool is_mended = true;
    for (const YamlNode& item : items_of(expected)) {
      const std::string name = "%" + value_at(item, "id", "");
      const std::string path = "registers " + name;
      const MaybeNode declaration = item_with(declared, renamed(name).substr(1));
      const auto counterpart = counterparts_.find(name);
      const bool is_in_body = counterpart != counterparts_.end();
      is_mended &= renamed(name) == name;
      for (YamlChildren key(item); key.next();) {
        if (key.key == "class" && is_in_body) {
          const NameId found = actual_.kind(counterpart->second).name;
          is_mended &= note(path + ".class", value_of(key.value), found == 0 ? "_" : actual_.text(found));
        } else if (key.key != "id") {
          is_mended &= compare_item_key(path, key, declaration);
        }
      }
    }
    return is_mended;
  }

  // The comments among the old items go above the new ones.
  void replace_list(const YamlChildren& key, const MaybeNode& actual) {
    const std::string_view from = written(key.key);
    const std::string_view content =
        key.value.content().empty() ? key.value.text().substr(0, 0) : key.value.content();
    const std::string_view old(from.begin(), written(content.substr(content.size())).begin());
    const SourceFile& file = *expected_.file().original(key.key).file;
    const std::string_view line = file.line_at(from.begin());
    std::string margin(line.begin(), from.begin());
    std::ranges::replace_if(margin, [](char letter) { return letter != '\t'; }, ' ');
    margin = fmt::format("{}{}{:{}}", newline_, margin, "", kIndent);

    std::string text = fmt::format("{}:", key.key);
    bool is_on_own_line = actual && actual->shape() == YamlNode::kBlockList;
    for (std::string_view rest = old; !rest.empty();) {
      const std::string_view comment = split_comment(take_until(rest, '\n'), '#').comment;
      if (!comment.empty()) (text += margin) += comment;
      is_on_own_line |= !comment.empty();
    }
    const bool has_items = actual && is_list(*actual);
    std::string_view items = has_items ? actual->content() : "[]";
    text += fmt::format("{}{}", is_on_own_line ? margin : " ", take_until(items, '\n'));
    while (!items.empty()) {
      std::string_view next = take_until(items, '\n');
      next.remove_prefix(std::min({actual->column(), next.find_first_not_of(' '), next.size()}));
      (text += margin) += next;
    }
    result_.edits.push_back({old, std::move(text)});
  }

  const Function& expected_;
  const Function& actual_;
  const SourceFile document_;
  std::string_view newline_;
  std::map<std::string, Reg> counterparts_;  // by the name in `expect`
  KeyComparison result_;
};

}  // namespace

KeyComparison compare_keys(const Snippet& expected, const Snippet& actual, std::string_view newline) {
  return Comparer(expected.function(), actual.function(), newline).run();
}

YamlNode keys_of_document(const SourceFile& file, std::string_view document) {
  const size_t marker = document.starts_with("---") ? 3 : 0;
  return {file, document.substr(marker), marker};
}

}  // namespace remir
