#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "dsl/prove/symbolic/calls.h"
#include "dsl/prove/symbolic/side.h"

// An instruction that stays uninterpreted is some function of the operands that its edit changes. Only its
// modifiers are understood: neg and abs on the way in, and what the meaning "any.TYPE" does on the way out.
namespace remir::prove {

std::vector<Term> Side::source_arguments(Line& line, int index) {
  Datum& datum = s_.operand(line, index);
  const OperandInfo* info = s_.operand_info(line, index);
  if (!datum.word.empty()) throw Undecided("the rule changes a name in an uninterpreted instruction");
  if (info != nullptr && info->kind >= OperandKind::kImmediate && info->kind <= OperandKind::kEnum) {
    return {g_.extract(datum.number, 0, 64)};
  }
  Datum& old = s_.operand(line.edited != nullptr ? *line.edited : line, index);
  unsigned whole = s_.class_bits(info);
  if (whole == 0) whole = s_.is_lane_mask(old) ? s_.lanes() : s_.size(old);
  std::vector<Term> arguments = read_all(datum, 0, whole);
  if (info == nullptr || info->type.bits() == 0 || info->type.bits() > whole || arguments.size() > 1)
    return arguments;

  // The target may say what such a source is to the operation, whatever its modifiers.
  if (const Meaning* meaning =
          info->type.elements == 1
              ? nullptr
              : meaning_of(line, fmt::format("any.{}.{}", info->name.view(), type_name(info->type).text))) {
    Term seen = nullptr;
    apply({.line = line, .meaning = meaning, .answer = &seen});
    if (seen != nullptr) return {seen};
  }

  // With any other modifier, such as one that picks a half, nothing is known of how the source is read.
  const ValueType type = info->type;
  const bool has_sign =
      type.kind == ValueType::kFloat || type.kind == ValueType::kBrainFloat ||
      (info->neg.exists() && s_.operand_info(line, info->neg.operand)->kind == OperandKind::kFlag);
  Term is_plain = s_.has_only_signs(line, index);
  if (!has_sign) {
    const Term signs =
        g_.apply("bit_or", {s_.modifier_bits(line, info->neg), s_.modifier_bits(line, info->abs)});
    is_plain = g_.both(is_plain, g_.equal(signs, g_.integer(0)));
  }
  for (int other = 0; std::cmp_less(other, s_.layout(line).operands.size()); ++other) {
    const OperandInfo& owned = s_.layout(line).operands[other];
    if (owned.owner == index && !owned.is_part_of_value)
      arguments.push_back(g_.extract(s_.operand(line, other).number, 0, 16));
  }
  std::vector<Term> elements;
  for (unsigned element = 0; element < type.elements; ++element) {
    const Term negs = s_.modifier_bits(line, info->neg);
    const Term neg = type.elements > 1 ? g_.apply("bit", {negs, g_.integer(element)})
                                       : g_.apply("ne", {negs, g_.integer(0)});
    const Term has_abs = g_.apply("ne", {s_.modifier_bits(line, info->abs), g_.integer(0)});
    const unsigned top = ((element + 1) * type.element_bits) - 1;
    const Term sign = g_.both(g_.negation(has_abs), g_.apply("bit", {arguments[0], g_.integer(top)}));
    elements.push_back(g_.extract(arguments[0], element * type.element_bits, type.element_bits - 1));
    elements.push_back(g_.extract(g_.apply("bit_xor", {sign, neg}), 0, 1));
  }
  for (Term& argument : arguments) {
    const Term plain =
        &argument == arguments.data() ? s_.slice(elements, 0, whole) : g_.constant(Value::bits(16, 0));
    argument = g_.choose(is_plain, plain, argument);
  }
  arguments.push_back(is_plain);
  return arguments;
}

void Side::write_unknown(Datum& datum, const std::string& name, const std::vector<Term>& arguments) {
  if (s_.is_lane_mask(datum))
    return write_lane_bit(datum, g_.apply("bit", {g_.function(name, 1, arguments), g_.integer(0)}));
  std::vector<Term> pieces;
  for (unsigned done = 0; done < s_.size(datum); done += 128)
    pieces.push_back(
        g_.function(fmt::format("{} {}", name, done), std::min(s_.size(datum) - done, 128U), arguments));
  write(datum, std::move(pieces));
}

// An unknown instruction may read any named register, and in any lane.
void Side::require_same_surroundings(Line& line) {
  if (s_.follows_any_lane) throw Undecided("an unknown instruction stands beside a write of inactive lanes");
  if (line.edited != &s_.root()) return;
  for (const auto& [reg, content] : std::vector(registers_)) {
    const RegisterInfo& info = s_.description().registers[reg];
    if (content.is_clobber || info.is_constant) continue;
    const std::string name = fmt::format("${}", info.name.view());
    gaps.emplace_back(g_.negation(is_restored(s_.new_register(name, reg))),
                      fmt::format("the root may read {}, which the emit has changed", name));
  }
}

void Side::run_uninterpreted(Line& line) {
  require_same_surroundings(line);
  Line& matched = line.edited != nullptr ? *line.edited : line;
  const OpcodeInfo& opcode = s_.layout(line);
  const auto edit = std::ranges::find(s_.placed, &matched, &Line::edited);
  std::set<int> changed;
  bool changes_setting = false;
  for (int index = s_.results(line); edit != s_.placed.end() && index < (*edit)->count; ++index) {
    const OperandInfo* info = s_.operand_info(line, index);
    if ((*edit)->slots[index].datum == nullptr) continue;
    changed.insert(info != nullptr && info->owner >= 0 ? info->owner : index);
    changes_setting |= info != nullptr && info->owner < 0 && info->has_neutral;
  }
  // A source that an edited producer feeds changes too.
  for (const auto& [index, slot] : matched.slots) {
    const Line* producer = slot.datum == nullptr ? nullptr : Scene::identity(*slot.datum).producer;
    if (index >= s_.results(line) && producer != nullptr &&
        std::ranges::count(s_.placed, producer, &Line::edited) != 0)
      changed.insert(index);
  }
  const bool has_output =
      changes_setting && s_.results(line) > 0 && opcode.operands[0].type.kind == ValueType::kFloat;
  const Meaning* output =
      has_output ? meaning_of(line, fmt::format("any.{}", type_name(opcode.operands[0].type).text)) : nullptr;
  std::vector<Term> all;
  std::vector<Term> inner;
  for (const int index : changed) {
    const std::vector<Term> arguments = source_arguments(line, index);
    all.insert(all.end(), arguments.begin(), arguments.end());
    const bool is_interpreted =
        output != nullptr && s_.operand_info(line, index)->has_neutral && depends_on(*output, index);
    if (!is_interpreted) inner.insert(inner.end(), arguments.begin(), arguments.end());
  }
  for (int index = 0; index < s_.results(line); ++index) {
    if (index == 0 && output != nullptr) {
      apply({.line = line,
             .meaning = output,
             .raw_result = g_.function(matched.name + " raw", opcode.operands[0].type.bits(), inner)});
    } else {
      write_unknown(s_.operand(line, index), fmt::format("{} {}", matched.name, index), all);
    }
  }
  for (const auto& [reg, datum] : matched.implicit_defs)
    write_unknown(*datum, fmt::format("{} ${}", matched.name, reg), all);
  implicit_results.clear();
  has_unknown_root_ |= line.edited == &s_.root();
  // This stands for its stores and its implicit results.
  if (&matched == &s_.root())
    effects.push_back(
        {"what the instruction does", g_.truth(true), {g_.function(matched.name + " effect", 32, all)}});
}

}  // namespace remir::prove
