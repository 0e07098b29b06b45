#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "dsl/meaning/meanings.h"
#include "dsl/prove/symbolic/calls.h"
#include "dsl/prove/symbolic/side.h"

// Opcodes that differ only in the target's `suffixes` are one operation. Where that has no meaning, it is
// some function of the operands by their names, and an operand that an encoding lacks is neutral.
namespace remir::prove {
namespace {

using Implicits = std::map<PhysRegId, Datum*>;

bool holds(const Implicits& operands, Datum& datum) {
  return std::ranges::any_of(operands,
                             [&](const auto& each) { return &Scene::identity(*each.second) == &datum; });
}

// Whether each implicit operand of the new opcode is one of the old, or stands for an explicit one, and none
// is lost.
bool keeps_implicits(const Table<PhysRegId>& old, const Table<PhysRegId>& now, const Implicits& carried) {
  return std::ranges::all_of(old, [&](PhysRegId reg) { return std::ranges::count(now, reg) != 0; }) &&
         std::ranges::all_of(
             now, [&](PhysRegId reg) { return std::ranges::count(old, reg) != 0 || carried.contains(reg); });
}

}  // namespace

std::vector<Term> Side::operation_arguments(Line& line, Line& matched, Line& edit,
                                            const std::set<std::string_view>& left_out) {
  const OpcodeInfo& old = s_.layout(matched);
  const OpcodeInfo& now = s_.layout(edit);
  std::vector<Term> arguments;
  const auto add = [&](const OperandInfo& info, Datum* carried) {
    if (left_out.contains(info.name.view())) return;
    const int index = s_.layout(line).operand_index(info.name.view());
    const bool is_setting = info.kind >= OperandKind::kImmediate && info.kind <= OperandKind::kEnum;
    if (index < 0 && carried == nullptr && !(is_setting && info.has_neutral))
      throw Undecided(fmt::format("{} lacks {}", s_.layout(line).name.view(), info.name.view()));
    if (index < 0 && carried == nullptr)
      return arguments.push_back(g_.extract(g_.integer(info.neutral), 0, 64));
    Datum& datum = index < 0 ? *carried : s_.operand(line, index);
    const unsigned bits = is_setting || s_.class_bits(&info) == 0 ? 64 : s_.class_bits(&info);
    for (const Term piece : read_all(datum, 0, bits)) arguments.push_back(piece);
    // Unless a modifier picks another part, only the low bits of a narrow source count.
    if (index >= 0 && !is_setting && info.type.bits() != 0 && info.type.bits() < bits && bits <= 128) {
      arguments.back() = g_.choose(s_.has_only_signs(line, index),
                                   g_.extract(read(datum, 0, info.type.bits()), 0, bits), arguments.back());
    }
  };
  for (int index = old.results; std::cmp_less(index, old.operands.size()); ++index) {
    Datum& datum = s_.operand(matched, index);
    add(old.operands[index], holds(edit.implicit_uses, datum) ? &datum : nullptr);
  }
  for (int index = now.results; std::cmp_less(index, now.operands.size()); ++index) {
    if (old.operand_index(now.operands[index].name.view()) < 0) add(now.operands[index], nullptr);
  }
  return arguments;
}

bool Side::keeps_implicit_operands(Line& matched, Line& edit) {
  const OpcodeInfo& old = s_.opcode(matched);
  const OpcodeInfo& now = s_.opcode(edit);
  const auto is_defined = [&](PhysRegId reg) { return std::ranges::count(now.implicit_defs, reg) != 0; };
  return old.is(kNamedOperands) && now.is(kNamedOperands) &&
         keeps_implicits(old.implicit_uses, now.implicit_uses, edit.implicit_uses) &&
         std::ranges::all_of(old.implicit_defs, is_defined);
}

void Side::finish_operation(Line& line, Line& edit, const std::string& name,
                            const std::vector<Term>& arguments, int first_result) {
  Line& matched = *edit.edited;
  const OpcodeInfo& old = s_.opcode(matched);
  for (int index = first_result; index < old.results; ++index) {
    const std::string_view result_name = old.operands[index].name.view();
    Datum& result = s_.operand(matched, index);
    const int place = s_.layout(line).operand_index(result_name);
    if (place >= 0 || holds(edit.implicit_defs, result))
      write_unknown(place >= 0 ? s_.operand(line, place) : result, fmt::format("{} {}", name, result_name),
                    arguments);
  }
  implicit_results.clear();
  if (&matched != &s_.root()) return;
  has_unknown_root_ |= &line == &edit;
  effects.push_back({"what the instruction does", g_.truth(true), {g_.function(name, 32, arguments)}});
}

bool Side::run_reencoded(Line& line) {
  Line& matched = s_.root();
  if (s_.placed.size() != 1 || s_.placed[0]->edited != &matched ||
      (&line != &matched && &line != s_.placed[0]))
    return false;
  Line& edit = *s_.placed[0];
  const Meanings& meanings = meanings_of(s_.catalog.target);
  if (meanings.stem(s_.opcode(matched).name.view()) != meanings.stem(s_.opcode(edit).name.view()) ||
      !keeps_implicit_operands(matched, edit))
    return false;
  require_same_surroundings(line);
  finish_operation(line, edit, "operation", operation_arguments(line, matched, edit, {}), 0);
  return true;
}

}  // namespace remir::prove
