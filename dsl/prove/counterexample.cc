#include "dsl/prove/counterexample.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>
#include <ranges>
#include <set>

#include "dsl/prove/calls.h"
#include "engine/expr/ops.h"
#include "engine/mir/target_hooks.h"
#include "engine/run/mode.h"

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

Value input_of(Scene& s, Datum& datum, const Assignment& values, unsigned most = 128) {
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

std::string_view first_cpu(const Scene& s) {
  const CpuInfo& cpu = s.description().cpus[std::countr_zero(s.cpus)];
  return (cpu.aliases.empty() ? cpu.name : cpu.aliases[0]).view();
}

// The fields of the mode that the path or a meaning looked at.
std::string mode_of(const Assignment& values) {
  std::string text;
  for (const ModeField& field : kModeFields) {
    const std::string name = fmt::format("mode.{}", field.name);
    std::string key(field.name);
    if (key.starts_with('f'))
      key = key.starts_with("f32") ? "fp32" + key.substr(3) : "fp64-fp16" + key.substr(7);
    std::ranges::replace(key, '_', '-');
    const auto found =
        std::ranges::find_if(values, [&](const auto& each) { return each.first->name == name; });
    if (found != values.end())
      text += fmt::format("{}{}: {}", text.empty() ? "" : ", ", key, to_string(found->second));
  }
  return text;
}

// Prints the matched instructions as MIR. An input becomes a constant, so that `remir run` shows the fault.
class Listing {
 public:
  Listing(Scene& scene, const Assignment& values) : s_(scene), values_(values) {}

  std::string text() {
    add(s_.root());
    std::string uses;
    for (int index = 0; index < s_.results(s_.root()); ++index)
      uses += (index == 0 ? " " : ", ") + name_of(s_.operand(s_.root(), index));
    if (!uses.empty()) put("FAKE_USE" + uses);
    return text_;
  }

 private:
  void put(const std::string& line) { text_ += "    " + line + "\n"; }

  std::string name_of(Datum& datum) {
    if (datum.reg != 0) return fmt::format("${}", s_.description().registers[datum.reg].name.view());
    return fmt::format("%{}", numbers_.try_emplace(&datum, numbers_.size()).first->second);
  }

  RegisterType type_of(const Datum& datum) const {
    return datum.types == nullptr ? RegisterType{.bits = datum.bits}
                                  : s_.catalog.types[std::countr_zero(*datum.types)];
  }

  std::string_view bank_of(const Datum& datum) const {
    const Table<Text>& banks = s_.description().banks;
    if (type_of(datum).is_lane_mask) return s_.catalog.mask_bank;
    uint32_t allowed = datum.banks;
    if (datum.is_per_lane != nullptr)
      allowed &= value_of(datum.is_per_lane, values_).is_true() ? s_.catalog.per_lane_banks
                                                                : s_.catalog.uniform_banks;
    const auto index = static_cast<size_t>(std::countr_zero(allowed));
    return (std::has_single_bit(allowed) || datum.is_per_lane != nullptr) && index < banks.size()
               ? banks[index].view()
               : "";
  }

  // The largest that suits the operand and what the rule asked.
  ClassId class_of(const Datum& datum, const OperandInfo* info) {
    const Description& description = s_.description();
    ClassId within = info == nullptr ? kNoClass : info->classes[s_.subtarget().mode];
    for (const auto& [question, answer] : datum.answers) {
      if (answer && question.starts_with("is in "))
        within = description.find_class(question.substr(6), s_.subtarget().mode);
    }
    ClassId best = kNoClass;
    for (size_t id = 0; id < description.classes.size(); ++id) {
      const ClassInfo& each = description.classes[id];
      const bool suits = each.is_allocatable && each.bits == type_of(datum).bits &&
                         (description.banks.empty() || !each.bank.empty()) &&
                         (bank_of(datum).empty() || each.bank == bank_of(datum)) &&
                         (within == kNoClass || description.classes[within].contains_class(id));
      const auto rank = [&](ClassId of) {
        return std::pair(s_.catalog.target.hooks.move_into(s_.subtarget(), of) != nullptr,
                         description.classes[of].members.size());
      };
      if (suits && (best == kNoClass || rank(id) > rank(best))) best = id;
    }
    return best;
  }

  std::string definition(Datum& datum, const OperandInfo* info) {
    const RegisterType type = type_of(datum);
    if (datum.reg != 0) return name_of(datum);
    if (type.is_generic())
      return fmt::format("{}:{}({})", name_of(datum), bank_of(datum).empty() ? "_" : bank_of(datum),
                         type.text);
    const ClassId reg_class = class_of(datum, info);
    return name_of(datum) +
           (reg_class == kNoClass ? "" : fmt::format(":{}", s_.description().classes[reg_class].name.view()));
  }

  std::string implicit_operands(const OpcodeInfo& opcode) {
    std::string text;
    const int mode = s_.subtarget().mode;
    for (const PhysRegId reg : opcode.implicit_defs[mode])
      text += fmt::format(", implicit-def ${}", s_.description().registers[reg].name.view());
    for (const PhysRegId reg : opcode.implicit_uses[mode])
      text += fmt::format(", implicit ${}", s_.description().registers[reg].name.view());
    return text;
  }

  void add_input(Datum& datum, const OperandInfo* info) {
    const RegisterType type = type_of(datum);
    const Int128 number = input_of(s_, datum, values_, std::min(type.bits, 64U)).as_signed();
    const ClassId reg_class = class_of(datum, info);
    const OpcodeInfo* move =
        reg_class == kNoClass ? nullptr : s_.catalog.target.hooks.move_into(s_.subtarget(), reg_class);
    std::string source = type.is_generic() ? "G_IMPLICIT_DEF" : "IMPLICIT_DEF";
    if (type.is_generic() && type.elements == 1 && type.bits <= 64) {
      source = fmt::format("G_CONSTANT i{} {}", type.bits, number);
    } else if (!type.is_generic() && move != nullptr && move->operands.size() == 2) {
      source = fmt::format("{} {}{}", move->name.view(), number, implicit_operands(*move));
    }
    put(definition(datum, info) + " = " + source);
  }

  std::string use(Line& line, int index) {
    const OperandInfo* info = s_.operand_info(line, index);
    const std::string_view opcode = s_.layout(line).name.view();
    if (info != nullptr && info->has_neutral &&
        (!line.slots.contains(index) || line.slots[index].datum == nullptr)) {
      if (info->kind != OperandKind::kRegister) return std::to_string(info->neutral);
      return fmt::format("${}", s_.description().registers[info->neutral_register].name.view());
    }
    Datum& datum = s_.operand(line, index);
    if (datum.word.starts_with("llvm.")) return fmt::format("intrinsic(@{})", datum.word);
    if (opcode.ends_with("CMP") && !datum.word.empty())
      return fmt::format("{}pred({})", opcode == "G_ICMP" ? "int" : "float", datum.word);
    if (!datum.word.empty()) return "%subreg." + datum.word;
    if ((datum.kinds & Datum::kRegister) == 0) {
      const Value value = input_of(s_, datum, values_, 64);
      if (opcode == "G_FCONSTANT") {
        const Value number = ops::f64(ops::float_(value));
        if (value.width() == 16) return fmt::format("half 0xH{:04X}", value.low());
        return fmt::format("{} 0x{:016X}", value.width() == 32 ? "float" : "double", number.low());
      }
      return fmt::format("{}{}", opcode == "G_CONSTANT" ? fmt::format("i{} ", type_of(datum).bits) : "",
                         value.as_signed());
    }
    Datum& whole = datum.whole != nullptr ? Scene::identity(*datum.whole) : datum;
    if (whole.producer != nullptr) {
      add(*whole.producer);
    } else if (whole.reg == 0 && !numbers_.contains(&whole)) {
      add_input(whole, &whole == &datum ? info : nullptr);
    }
    const std::optional<SubRegId> part = s_.description().subreg_at(datum.offset, type_of(datum).bits);
    return name_of(whole) +
           (&whole != &datum && part ? fmt::format(".{}", s_.description().subregs[*part].name.view()) : "");
  }

  void add(Line& line) {
    if (!added_.insert(&line).second) return;
    const OpcodeInfo& opcode = s_.layout(line);
    std::string operands;
    for (int index = s_.results(line); index < s_.operand_count(line); ++index)
      operands += ", " + use(line, index);
    for (const auto& [reg, datum] : line.implicit_uses) {
      if (Line* producer = Scene::identity(*datum).producer) add(*producer);
    }
    operands += implicit_operands(opcode);
    std::string text;
    for (int index = 0; index < s_.results(line); ++index) {
      text += definition(s_.operand(line, index), s_.operand_info(line, index)) +
              (index + 1 < s_.results(line) ? ", " : " = ");
    }
    for (const auto& [name, is_set] : line.flags)
      text += value_of(is_set, values_).is_true() ? name + " " : "";
    if (opcode.is(kMayRaiseFpException) && !line.flags.contains("nofpexcept")) text += "nofpexcept ";
    put(fmt::format("{}{}{}{}", text, opcode.name.view(), operands.empty() ? "" : operands.substr(1),
                    memory_operand(line)));
  }

  std::string memory_operand(Line& line) {
    const OpcodeInfo& opcode = s_.layout(line);
    if (line.memory_bits == 0 || !type_letters(opcode.name.view()).starts_with("ap")) return "";
    const auto alignment = std::ranges::find_if(
        values_, [&](const auto& each) { return each.first->name == line.name + " alignment"; });
    return fmt::format(" :: ({}{}(s{}), align {}, addrspace {})", opcode.is(kMayLoad) ? "load " : "",
                       opcode.is(kMayStore) ? "store " : "", line.memory_bits,
                       alignment == values_.end() ? 1 : uint64_t{1} << alignment->second.low(),
                       type_of(s_.operand(line, 1)).address_space);
  }

  Scene& s_;
  const Assignment& values_;
  std::string text_;
  std::map<const Datum*, size_t> numbers_;
  std::set<const Line*> added_;
};

}  // namespace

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

std::string as_test(Scene& s, const Assignment& values) {
  const std::string given = Listing(s, values).text();
  std::string head = fmt::format("test \"a counterexample to {}\" on {}", s.rule.name, first_cpu(s));
  if (const std::string mode = mode_of(values); !mode.empty())
    head += fmt::format(" with mode {{ {} }}", mode);
  if (const int mode = s.subtarget().mode;
      mode != s.description().cpus[std::countr_zero(s.cpus)].default_mode) {
    head += fmt::format(" with features \"+{}\"", s.description().modes[mode].feature.view());
  }
  return fmt::format("{} {{\n  given {{\n{}  }}\n  unchanged\n}}\n", head, given);
}

}  // namespace remir::prove
