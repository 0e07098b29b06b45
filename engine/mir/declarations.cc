#include "engine/mir/declarations.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <utility>

#include "engine/base/diagnostic.h"
#include "engine/base/text_builder.h"
#include "engine/mir/limits.h"
#include "engine/mir/scanner.h"

namespace remir {
namespace {

using State = Function::State;

template <class Visit>
void for_each_item(const Header& header, std::string_view key, Visit visit) {
  const std::optional<YamlNode> list = header.find(key);
  if (!list) return;
  for (YamlChildren items(*list); items.next();) visit(items.value);
}

template <class Number>
Number number_in(const YamlNode& node) {
  std::string storage;
  const auto number = parse_number<Number>(unquote(node.scalar(), storage));
  if (!number) node.fail(node.scalar(), "expected a number in range");
  return *number;
}

YamlNode required(const YamlNode& item, std::string_view key) {
  const std::optional<YamlNode> value = item.find(key);
  if (!value) item.fail(item.scalar(), fmt::format("this entry has no '{}'", key));
  return *value;
}

// What stands between `start`, with which `text` begins, and a comma, if it is all such letters.
template <class IsLetter>
std::optional<std::string_view> plain_value(std::string_view text, std::string_view start,
                                            IsLetter is_letter) {
  if (!text.starts_with(start)) return std::nullopt;
  text.remove_prefix(start.size());
  const std::string_view value(text.begin(), std::ranges::find_if_not(text, is_letter));
  return !value.empty() && text.substr(value.size()).starts_with(',') ? std::optional(value) : std::nullopt;
}

// Hundreds of items are read for their id alone, which llc writes first, and as a plain number.
std::optional<std::string_view> leading_id(const YamlNode& item) {
  return plain_value(item.text(), " { id: ", is_digit);
}

Reg declared_register(const State& state, const YamlNode& item) {
  if (const std::optional<std::string_view> id = leading_id(item)) return state.register_spelled(*id);
  std::string storage;
  return state.register_spelled(unquote(required(item, "id").scalar(), storage));
}

// The same for the class that follows it.
std::optional<std::string_view> leading_class(const YamlNode& item) {
  const std::optional<std::string_view> id = leading_id(item);
  return id ? plain_value({id->end(), item.text().end()}, ", class: ", is_word_letter) : std::nullopt;
}

uint32_t declared_number(const YamlNode& item) {
  const std::optional<uint32_t> number = parse_number<uint32_t>(leading_id(item).value_or(""));
  return number ? *number : number_in<uint32_t>(required(item, "id"));
}

StackObject read_stack_object(State& state, const YamlNode& item, bool is_fixed) {
  const int64_t id = number_in<uint32_t>(required(item, "id"));
  StackObject object{.index = is_fixed ? -1 - id : id, .type = "default", .stack_id = "default"};
  for (YamlChildren field(item); field.next();) {
    if (field.key == "name") object.name = state.keep_unquoted(field.value.scalar());
    if (field.key == "type") object.type = state.keep_unquoted(field.value.scalar());
    if (field.key == "stack-id") object.stack_id = state.keep_unquoted(field.value.scalar());
    if (field.key == "offset") object.offset = number_in<int64_t>(field.value);
    if (field.key == "size") object.size = number_in<uint64_t>(field.value);
    if (field.key == "alignment") object.alignment = std::max<uint64_t>(number_in<uint64_t>(field.value), 1);
    if (field.key == "debug-info-variable")
      object.holds_debug_variable = !state.keep_unquoted(field.value.scalar()).empty();
    if (field.key == "local-offset") object.local_offset = number_in<int64_t>(field.value);
  }
  return object;
}

std::vector<std::pair<std::string_view, std::string>> fields_of(const StackObject& object) {
  std::string name = "'";
  for (const char letter : object.name) name.append(letter == '\'' ? 2 : 1, letter);
  const auto or_default = [](std::string_view word) { return std::string(word.empty() ? "default" : word); };
  return {{"name", object.index < 0 ? "" : name + "'"},
          {"type", or_default(object.type)},
          {"offset", std::to_string(object.offset)},
          {"size", object.type == "variable-sized" ? "" : std::to_string(object.size)},
          {"alignment", std::to_string(object.alignment)},
          {"stack-id", or_default(object.stack_id)},
          {"local-offset", object.local_offset ? std::to_string(*object.local_offset) : ""}};
}

void update_stack(const Function& function, Header& header, bool is_fixed) {
  const std::string_view key = is_fixed ? "fixedStack" : "stack";
  const std::span<const StackObject> objects = function.stack();
  std::vector<bool> is_listed(objects.size());
  std::vector<TextEdit> edits;
  for_each_item(header, key, [&](const YamlNode& item) {
    const StackObject old = read_stack_object(function.state(), item, is_fixed);
    const StackObject* now = function.stack_object(old.index);
    if (now == nullptr) return;
    is_listed[now - objects.data()] = true;
    if (*now == old) return;
    const auto before = fields_of(old), after = fields_of(*now);
    for (size_t i = 0; i < after.size(); ++i) {
      if (after[i] == before[i]) continue;
      edits.push_back(
          header.edit_to_set(item, after[i].first, after[i].second.empty() ? "<none>" : after[i].second));
    }
  });
  std::vector<std::string> added;
  for (const StackObject& object : objects) {
    if (is_listed[&object - objects.data()] || (object.index < 0) != is_fixed) continue;
    std::string item = fmt::format("{{ id: {}", is_fixed ? -1 - object.index : object.index);
    for (const auto& [name, value] : fields_of(object)) {
      if (!value.empty()) item += fmt::format(", {}: {}", name, value);
    }
    added.push_back(item + " }");
  }
  header.edit_list(key, std::move(edits), added);
}

// Those that the header names, as `liveins:` does, and that no instruction is left to give a class.
std::vector<Reg> orphans(const State& state) {
  std::vector<Reg> found;
  for (std::string_view rest : state.header.texts()) {
    for (take_until(rest, '%'); !rest.empty(); take_until(rest, '%')) {
      const Reg reg =
          state.register_spelled({rest.begin(), std::ranges::find_if_not(rest, is_register_letter)});
      if (reg.is_virtual() && !state[reg].is_mentioned() && state[reg].name == 0) found.push_back(reg);
    }
  }
  return found;
}

void update_registers(const Function& function, Header& header) {
  const State& state = function.state();
  const bool has_list = header.find("registers").has_value();
  std::vector<Reg> to_add = orphans(state);
  bool has_changed_class = false;
  for (uint32_t i = 0; has_list && i < state.registers.size(); ++i) {
    const VirtualRegister& entry = *state.registers[i];
    if (entry.is_new && entry.is_mentioned()) to_add.push_back(Reg::of_virtual(i));
    has_changed_class |= !entry.is_new && entry.kind.name != entry.kind_as_read.name;
  }
  if (to_add.empty() && !has_changed_class) return;

  read_declarations(function);
  const auto class_of = [&](Reg reg) {
    return state[reg].kind.name == 0 ? "_" : function.text(state[reg].kind.name);
  };
  std::vector<TextEdit> edits;
  const std::vector<Declaration>& declarations = state.declarations;
  if (has_changed_class) edits.reserve(declarations.size() + 2);
  for (const auto& [item, reg] : declarations) {
    if (!reg.is_virtual() || state[reg].kind.name == state[reg].kind_as_read.name) continue;
    const std::optional<std::string_view> old = leading_class(item);
    edits.push_back(old ? TextEdit{*old, std::string(class_of(reg))}
                        : header.edit_to_set(item, "class", class_of(reg)));
  }
  const YamlNode* last = declarations.empty() ? nullptr : &declarations.back().item;
  std::string tail;
  if (last != nullptr && last->find("preferred-register")) tail += ", preferred-register: ''";
  if (last != nullptr && last->find("flags")) tail += ", flags: [  ]";
  std::ranges::sort(to_add, {}, [&](Reg reg) { return state[reg].number; });
  to_add.erase(std::unique(to_add.begin(), to_add.end()), to_add.end());
  std::vector<std::string> added;
  for (const Reg reg : to_add) {
    if (state[reg].is_declared) continue;
    TextBuilder item;
    item << "{ id: " << state[reg].number << ", class: " << class_of(reg) << tail << " }";
    added.emplace_back(item.view());
  }
  header.edit_list("registers", std::move(edits), added);
}

}  // namespace

RegisterKind kind_named(Function& function, std::string_view name) {
  const Subtarget& subtarget = function.subtarget();
  const ClassId reg_class =
      subtarget.target == nullptr ? kNoClass : subtarget.description().find_class(name, subtarget.mode);
  return reg_class == kNoClass ? RegisterKind{.name = function.intern(name)}
                               : function.kind_of_class(reg_class);
}

void read_declarations(const Function& function) {
  State& state = function.state();
  if (std::exchange(state.has_read_declarations, true)) return;
  state.declarations.clear();
  state.declarations.reserve(state.registers.size());
  for_each_item(state.header, "registers", [&](const YamlNode& item) {
    const uint32_t number = declared_number(item);
    const Reg reg = state.declarations.emplace_back(item, state.register_numbered(number)).reg;
    state.next_register_number = std::max(state.next_register_number, uint64_t{number} + 1);
    if (reg.is_virtual()) state[reg].is_declared = true;
  });
}

void read_declared_classes(Function& function) {
  State& state = function.state();
  for_each_item(state.header, "registers", [&](const YamlNode& item) {
    const Reg reg = declared_register(state, item);
    if (!reg.is_virtual() || state[reg].kind.name != 0) return;
    const std::string_view name = state.keep_unquoted(required(item, "class").scalar());
    if (!std::ranges::all_of(name, is_word_letter)) item.fail(name, "expected a register class or bank");
    const RegisterKind kind = kind_named(function, name);
    state[reg].kind = {kind.reg_class, kind.name, state[reg].kind.type};
  });
}

std::vector<StackObject> read_stack(State& state) {
  std::vector<StackObject> objects;
  for (const bool is_fixed : {true, false}) {
    for_each_item(state.header, is_fixed ? "fixedStack" : "stack", [&](const YamlNode& item) {
      if (objects.size() == limits::kStackObjectsPerFunction) {
        item.fail(item.scalar(), fmt::format("a function may have at most {} stack objects", objects.size()));
      }
      objects.push_back(read_stack_object(state, item, is_fixed));
    });
  }
  std::ranges::sort(objects, {}, &StackObject::index);
  return objects;
}

void update_declarations(const Function& function, Header& header) {
  update_registers(function, header);
  if (!function.state().has_changed_stack) return;
  update_stack(function, header, true);
  update_stack(function, header, false);
}

}  // namespace remir
