#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "dsl/meaning/meanings.h"
#include "dsl/prove/symbolic/calls.h"
#include "dsl/prove/symbolic/side.h"

// An operation may have many encodings, which differ in how they form its address, pick its sources and place
// its result. Quoted meanings say what it then sees, and it is some function of that and of its other
// operands.
namespace remir::prove {
namespace {

struct Operation {
  std::string name;
  std::string address_view;  // empty if it has none
};

// A word of the name that "any.address.FIRST.WORD" explains is no part of the operation.
Operation operation_of(Catalog& catalog, const OpcodeInfo& opcode) {
  std::string name = meanings_of(catalog.target).stem(opcode.name.view());
  const std::string family = "any.address." + name.substr(0, name.find('_'));
  for (size_t start = name.find('_'); start != std::string::npos; start = name.find('_', start + 1)) {
    const size_t length = std::min(name.find('_', start + 1), name.size()) - start;
    std::string view = family + "." + name.substr(start + 1, length - 1);
    if (catalog.has_convention(view)) return {name.erase(start, length), std::move(view)};
  }
  return {name, catalog.has_convention(family) ? family : ""};
}

bool is_setting(const OperandInfo& info) {
  return info.kind >= OperandKind::kImmediate && info.kind <= OperandKind::kEnum;
}

}  // namespace

void Side::look(Line& line, const Meaning& view, Views& views) {
  Term no_result = nullptr;
  apply({.line = line, .meaning = &view, .answer = &no_result, .views = &views});
}

// The matched opcode says how wide the sources and the result are.
Side::Encoding Side::encoding_of(Line& line, const OpcodeInfo& matched) {
  const OpcodeInfo& opcode = s_.opcode(line);
  const auto view_named = [&](const std::string& name) {
    return !name.empty() && s_.catalog.has_convention(name) ? meaning_of(line, name) : nullptr;
  };
  Encoding encoding;
  const auto cover = [&](const Meaning& view, const auto& may_cover) {
    for (int index = opcode.results; std::cmp_less(index, opcode.operands.size()); ++index) {
      const OperandInfo& info = opcode.operands[index];
      if (depends_on(view, index) && may_cover(info)) encoding.covered.insert(info.name.view());
    }
  };
  const auto add = [&](const Meaning* view) {
    if (view != nullptr) cover(*encoding.views.emplace_back(view), [](const OperandInfo&) { return true; });
    return view != nullptr;
  };
  add(view_named(operation_of(s_.catalog, opcode).address_view));
  for (const OperandInfo& info : matched.operands) {
    if (info.kind != OperandKind::kSource && info.kind != OperandKind::kRegister) continue;
    if (info.type.kind == ValueType::kLaneMask || opcode.operand_index(info.name.view()) < opcode.results)
      continue;
    if (add(view_named(fmt::format("any.source.{}.{}", info.name.view(), info.type.bits()))))
      encoding.covered.insert(info.name.view());
  }
  if (matched.results == 0 || matched.operands[0].type.kind == ValueType::kLaneMask ||
      opcode.operand_index(matched.operands[0].name.view()) != 0)
    return encoding;
  encoding.result = view_named(
      fmt::format("any.result.{}.{}", matched.operands[0].name.view(), matched.operands[0].type.bits()));
  if (encoding.result != nullptr) {
    cover(*encoding.result, [&](const OperandInfo& info) {
      return is_setting(info) ? info.owner < 0 : matched.operand_index(info.name.view()) < 0;
    });
  }
  return encoding;
}

// Whether the edit takes the commuted operation, with the matched first source as its second.
bool Side::is_turned(Line& matched, Line& edit) {
  const OpcodeInfo& old = s_.opcode(matched);
  if (old.commutes[0] < 0 || edit.keeps_opcode) return false;
  const int second = s_.opcode(edit).operand_index(old.operands[old.commutes[1]].name.view());
  return second >= 0 && &s_.operand(edit, second) == &s_.operand(matched, old.commutes[0]) &&
         operation_of(s_.catalog, s_.description().opcodes[old.commuted]).name ==
             operation_of(s_.catalog, s_.opcode(edit)).name;
}

bool Side::run_viewed(Line& line) {
  Line& matched = line.edited != nullptr ? *line.edited : line;
  const auto found = std::ranges::find(s_.placed, &matched, &Line::edited);
  if (found == s_.placed.end()) return false;
  Line& edit = **found;
  const OpcodeInfo& old = s_.opcode(matched);
  const OpcodeInfo& now = s_.opcode(edit);
  const bool turns = is_turned(matched, edit);
  const bool is_root = &matched == &s_.root();
  if ((!turns && operation_of(s_.catalog, old).name != operation_of(s_.catalog, now).name) ||
      !keeps_implicit_operands(matched, edit) || (!is_root && old.is(kMayLoad | kMayStore | kHasSideEffects)))
    return false;
  const Encoding before = encoding_of(matched, old);
  const Encoding after = encoding_of(edit, old);
  const auto is_seen = [](const OpcodeInfo& opcode, const Encoding& encoding, std::string_view name) {
    return opcode.operand_index(name) < 0 || encoding.covered.contains(name);
  };
  std::set<std::string_view> covered = before.covered;
  covered.insert(after.covered.begin(), after.covered.end());
  if (before.views.empty() || (before.result == nullptr) != (after.result == nullptr) ||
      !std::ranges::all_of(covered, [&](std::string_view name) {
        return is_seen(old, before, name) && is_seen(now, after, name);
      }))
    return false;

  require_same_surroundings(line);
  const Encoding& own = &line == &matched ? before : after;
  Views views;
  for (const Meaning* view : own.views) look(line, *view, views);
  if (turns && &line == &edit) {
    const auto source = [&](int which) { return views.find(old.operands[old.commutes[which]].name.view()); };
    if (source(0) == views.end() || source(1) == views.end())
      throw Undecided("a commuted source has no view");
    std::swap(source(0)->second, source(1)->second);
  }
  std::vector<Term> arguments = operation_arguments(line, matched, edit, covered);
  std::string name = matched.name;
  for (const auto& [what, values] : views) {
    for (const Term value : values) name += fmt::format(" {} {}", what, value->shape.width);
    arguments.insert(arguments.end(), values.begin(), values.end());
  }
  if (own.result != nullptr) {
    apply({.line = line,
           .meaning = own.result,
           .raw_result = g_.function(name + " raw", old.operands[0].type.bits(), arguments)});
  }
  finish_operation(line, edit, name, arguments, own.result != nullptr ? 1 : 0);
  return true;
}

}  // namespace remir::prove
