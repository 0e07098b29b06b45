#include "dsl/prove/symbolic/counterexample.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

namespace remir::prove {
namespace {

std::string show(const Value& value, ValueType type) {
  if (!value.is_defined()) return "poison";
  if (value.kind() != Value::kBits) return to_string(value);
  if (type.kind == ValueType::kFloat && type.elements == 1) {
    return fmt::format("{:#x} ({})", value.raw(),
                       to_string(ops::float_(Value::bits(type.bits(), value.raw()))));
  }
  return value.as_signed() < 0 && value.as_signed() > -4096 && value.width() > 8
             ? fmt::format("{:#x} ({})", value.raw(), value.as_signed())
             : to_string(value);
}

}  // namespace

Value input_of(Scene& s, Datum& datum, const Assignment& values, unsigned most) {
  if (datum.number != nullptr) return value_of(datum.number, values);
  if (datum.whole != nullptr) {
    return value_of(s.input(Scene::identity(*datum.whole), datum.offset,
                            std::min(datum.bits == 0 ? 32 : datum.bits, most)),
                    values);
  }
  unsigned bits = 0;
  for (const Term piece : datum.input) bits += piece->shape.width;
  return bits == 0 ? Value::bits(32, 0) : value_of(s.slice(datum.input, 0, std::min(bits, most)), values);
}

std::string describe_values(Scene& s, const Obligation& obligation, const Assignment& values) {
  std::string text;
  std::map<const Datum*, std::pair<std::string_view, ValueType>> results;
  std::set<std::string_view> shown;
  for (const size_t slot : std::views::iota(size_t{0}, s.slots.size())) {
    const std::string_view name = s.rule.slot_names[slot];
    const Term term = s.slots[slot];
    if (name.empty() || term == nullptr || !shown.insert(name).second) continue;
    const Held* held = s.held(term);
    if (held == nullptr) {
      Line* line = s.line(term);
      if (line != nullptr && line->is_any)
        text += fmt::format("{} is {}\n", name, s.layout(*line).name.view());
      if (term->shape.kind != Value::kHandle)
        text += fmt::format("{} = {}\n", name, show(value_of(term, values), {}));
      continue;
    }
    if (held->datum->producer == &s.root()) results[held->datum] = {name, held->type};
    if (held->datum->producer == &s.root() || held->datum->is_fresh) continue;
    const auto computed =
        std::ranges::find(obligation.computed, held->datum, &std::pair<Datum*, Term>::first);
    const Value value = computed != obligation.computed.end() ? value_of(computed->second, values)
                                                              : input_of(s, *held->datum, values);
    text += fmt::format("{} = {}{}{}\n", name, show(value, held->type),
                        value_of(held->abs, values).is_true() ? ", under abs" : "",
                        value_of(held->neg, values).is_true() ? ", negated" : "");
  }
  // Of the bytes of a store, a few tell the story.
  int bytes_left = 4;
  for (const Observation& each : obligation.observations) {
    const Value before = value_of(each.before, values);
    const Value after = value_of(each.after, values);
    if (!before.is_defined() || ops::eq(before, after).is_true()) continue;
    if (each.what.starts_with("byte ") && bytes_left-- <= 0) continue;
    const auto [name, type] = results[each.datum];
    text += fmt::format("{} is {} before and {} after\n",
                        !name.empty()        ? name
                        : !each.what.empty() ? each.what
                                             : "a result",
                        show(before, type), show(after, type));
  }
  return text;
}

}  // namespace remir::prove
