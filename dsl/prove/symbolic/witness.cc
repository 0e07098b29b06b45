#include "dsl/prove/symbolic/witness.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "dsl/prove/symbolic/counterexample.h"
#include "dsl/prove/symbolic/witness_text.h"
#include "engine/mir/target_hooks.h"

namespace remir::prove {
namespace {

const Value* value_named(const Assignment& values, std::string_view name) {
  const auto found = std::ranges::find_if(values, [&](const auto& each) { return each.first->name == name; });
  return found == values.end() ? nullptr : &found->second;
}

// The fields of the mode that the path or a meaning looked at.
std::vector<std::pair<std::string, std::string>> mode_of(const Description& description,
                                                         const Assignment& values) {
  std::vector<std::pair<std::string, std::string>> mode;
  for (const ModeField& field : description.mode_fields) {
    if (const Value* value = value_named(values, fmt::format("mode.{}", field.name.view())))
      mode.emplace_back(field.key.view(), to_string(*value));
  }
  return mode;
}

// Prints the matched instructions, each after what it reads.
class Listing {
 public:
  Listing(Scene& scene, const Obligation& obligation, const Assignment& values, Inputs inputs)
      : s_(scene),
        owed_(obligation),
        values_(values),
        inputs_(inputs),
        mir_(scene),
        relevant_(terms_below({&obligation.claim.agrees, 1})),
        lane_mask_(scene.catalog.target.hooks.lane_mask_register(scene.subtarget()).id) {}

  void list(Witness& witness) {
    Line& root = s_.root();
    const bool jumps = s_.layout(root).is(kBranch);
    if (jumps) mir_.start_block(0);
    for (const Datum& datum : s_.data) {
      if (!datum.convention.starts_with("field.") || datum.same_as != nullptr) continue;
      mir_.set_field(datum.convention.substr(6), mir_.class_for(type_of(datum).bits, uniform_bank()));
    }
    for (const auto& [reg, datum] : root.implicit_uses) {
      if (s_.description().overlap(reg, lane_mask_)) set_physical(Scene::identity(*datum));
    }
    for (Line& line : std::views::reverse(s_.lines)) {
      if (!line.is_draft && (s_.goes(line) || line.is_peer || reuses_registers_)) add_inputs(line);
    }
    if (std::ranges::any_of(s_.lines, &Line::is_peer)) add_inputs(root);
    for (Line& line : std::views::reverse(s_.lines)) {
      if (!line.is_draft && (line.is_peer || reuses_registers_)) add(line);
    }
    add(root);
    witness.root = mir_.instr_count() - 1;
    std::vector<std::string> results = observed_results();
    if (!jumps) mir_.put_return(results);
    // Each way on returns its own number.
    for (uint32_t block = 1; jumps && block <= 2; ++block) {
      mir_.start_block(static_cast<int>(block));
      results.push_back(mir_.holding(mir_.class_for(32, uniform_bank()), {block}));
      mir_.put_return(results);
      results.pop_back();
    }
    witness.given = mir_.text();
  }

 private:
  // The engine would refuse the rewrite if any other were read.
  std::vector<std::string> observed_results() {
    std::vector<std::string> names;
    for (const Observation& each : owed_.observations) {
      if (each.datum == nullptr && !each.what.starts_with('$')) continue;
      const std::string name = each.datum == nullptr ? each.what : name_of(*each.datum, nullptr);
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
    return names;
  }

  // All are, once some register holds two values.
  bool is_physical(const Datum& datum) const {
    return datum.reg != 0 || (datum.kinds & Datum::kVirtual) == 0 || reuses_registers_;
  }

  // Sets the sources that no line computes, so that nothing comes between the lines.
  void add_inputs(Line& line) {
    for (const auto& [index, slot] : std::map(line.slots)) {
      if (slot.datum != nullptr && index >= s_.results(line) &&
          Scene::identity(*slot.datum).producer == nullptr)
        use(line, index);
    }
  }

  std::string name_of(Datum& datum, const OperandInfo* info) {
    if (datum.reg != 0) return mir_.name_of(datum.reg);
    if (datum.in_register_of != nullptr) return name_of(Scene::identity(*datum.in_register_of), info);
    std::string& name = names_[&datum];
    if (name.empty())
      name = is_physical(datum) ? mir_.new_physical(class_of(datum, info)) : mir_.new_register();
    return name;
  }

  RegisterType type_of(const Datum& datum) const {
    return datum.types == nullptr ? RegisterType{.bits = datum.bits}
                                  : s_.catalog.types[std::countr_zero(*datum.types)];
  }

  std::string_view bank_among(uint32_t banks) const {
    const auto index = static_cast<size_t>(std::countr_zero(banks));
    return index < s_.description().banks.size() ? s_.description().banks[index].view() : "";
  }
  std::string_view uniform_bank() const { return bank_among(s_.catalog.uniform_banks); }

  // Empty if the path leaves it open.
  std::string_view bank_of(const Datum& datum) const {
    if (type_of(datum).is_lane_mask) return s_.catalog.mask_bank;
    if (datum.is_per_lane == nullptr) return std::has_single_bit(datum.banks) ? bank_among(datum.banks) : "";
    return bank_among(datum.banks &
                      (value_of(datum.is_per_lane, values_).is_true() ? s_.catalog.per_lane_banks
                                                                      : s_.catalog.uniform_banks));
  }

  // An open one is like the root's result, as far as it may be, since the engine wants what is legal.
  std::string_view likely_bank_of(const Datum& datum) const {
    if (!bank_of(datum).empty()) return bank_of(datum);
    const bool is_uniform = s_.results(s_.root()) != 0 && bank_of(s_.operand(s_.root(), 0)) == uniform_bank();
    const uint32_t liked = datum.banks & (is_uniform ? s_.catalog.uniform_banks : s_.catalog.per_lane_banks);
    return bank_among(liked != 0 ? liked
                                 : datum.banks & (s_.catalog.uniform_banks | s_.catalog.per_lane_banks));
  }

  std::string_view generic_bank_of(const Datum& datum) const {
    const auto selects = [&](Line* draft) {
      return !s_.layout(*draft).is(kGeneric) && s_.layout(*draft).name != "COPY";
    };
    const bool has_banks =
        std::ranges::any_of(s_.placed, selects) ||
        std::ranges::any_of(s_.data, [&](const Datum& each) { return !bank_of(each).empty(); });
    return has_banks && !likely_bank_of(datum).empty() ? likely_bank_of(datum) : "_";
  }

  // The largest that suits the operand and what the rule asked.
  ClassId class_of(const Datum& datum, const OperandInfo* info) {
    const int mode = s_.subtarget().mode;
    ClassId within = info == nullptr ? kNoClass : info->classes[mode];
    for (const auto& [question, answer] : datum.answers) {
      if (answer && question.starts_with("is in "))
        within = s_.description().find_class(question.substr(6), mode);
    }
    const unsigned bits = type_of(datum).bits;
    if (bits != 1 && info != nullptr && info->type.kind == ValueType::kLaneMask &&
        datum.is_per_lane == nullptr)
      return mir_.class_for(bits, uniform_bank(),
                            s_.class_bits(within) == bits && !s_.is_mask_class(within) ? within : kNoClass);
    // The last is for an operand that only the rule makes legal.
    for (const auto& [bank, outer] : {std::pair(likely_bank_of(datum), within),
                                      {bank_of(datum), within},
                                      {likely_bank_of(datum), kNoClass}}) {
      if (const ClassId found = mir_.class_for(bits, bank, outer); found != kNoClass) return found;
    }
    return kNoClass;
  }

  std::string definition(Datum& datum, const OperandInfo* info) {
    const RegisterType type = type_of(datum);
    std::string name = name_of(datum, info);
    if (is_physical(datum)) return name;
    if (type.is_generic()) return fmt::format("{}:{}({})", name, generic_bank_of(datum), type.text);
    const ClassId reg_class = class_of(datum, info);
    if (reg_class == kNoClass) throw PathEnds();
    return fmt::format("{}:{}", name, s_.description().classes[reg_class].name.view());
  }

  WitnessText::Words words_of(Datum& datum, unsigned bits) {
    WitnessText::Words words;
    for (unsigned low = 0; low < bits; low += 32)
      words.push_back(value_of(s_.slice(datum.input, low, 32), values_).low());
    return words;
  }

  static bool must_be_constant(const Datum& datum) {
    const auto answer = datum.answers.find("is constant");
    return answer != datum.answers.end() && answer->second;
  }
  bool gets_constant(const Datum& datum) const {
    return inputs_ == Inputs::kConstants || must_be_constant(datum);
  }

  // One that has no bearing on the fault keeps what the emulator draws.
  void set_physical(Datum& datum, const OperandInfo* info = nullptr) {
    if (!defined_.insert(&datum).second || !gets_constant(datum) || !datum.convention.empty()) return;
    const Description& description = s_.description();
    const bool is_lane_mask = datum.reg != 0 && description.overlap(datum.reg, lane_mask_);
    // The emulator draws no wave without an active lane.
    const bool is_idle = is_lane_mask && !datum.input.empty() && values_.contains(datum.input[0]) &&
                         value_of(s_.active_lanes(), values_).raw() == 0;
    if (!is_idle && std::ranges::find_first_of(datum.input, relevant_) == datum.input.end()) return;
    const unsigned bits = is_lane_mask ? s_.lanes() : type_of(datum).bits;
    const ClassId own =
        datum.reg == 0 ? class_of(datum, info) : description.registers[datum.reg].smallest_class;
    const bool is_per_lane = own != kNoClass && (s_.catalog.bank_bit(description.classes[own].bank.view()) &
                                                 s_.catalog.per_lane_banks) != 0;
    const ClassId reg_class = mir_.class_for(
        std::max(bits, 32U), is_per_lane ? description.classes[own].bank.view() : uniform_bank());
    WitnessText::Words words = words_of(datum, bits);
    if (bits == 1) words[0] &= 1;
    const std::string value = mir_.holding(reg_class, words);
    mir_.put(
        fmt::format("{} = COPY {}", is_lane_mask ? mir_.name_of(lane_mask_) : name_of(datum, info), value));
  }

  std::string input_source(Datum& datum, const OperandInfo* info) {
    const RegisterType type = type_of(datum);
    if (!gets_constant(datum)) {
      const std::string_view bank = type.is_lane_mask ? uniform_bank() : likely_bank_of(datum);
      const bool has_class = !type.is_generic() && !type.is_lane_mask;
      return "COPY " +
             mir_.new_physical(has_class ? class_of(datum, info) : mir_.class_for(s_.storage(type), bank));
    }
    WitnessText::Words words = words_of(datum, s_.storage(type));
    if (type.is_lane_mask && !type.is_generic())
      return "COPY " + mir_.holding(mir_.class_for(s_.lanes(), uniform_bank()), words);
    // `const` sees through a copy, but not through the building of a vector.
    if (type.elements > 1 && must_be_constant(datum))
      return "COPY " + mir_.holding(mir_.class_for(type.bits, likely_bank_of(datum)), words);
    if (type.is_lane_mask) {
      const uint64_t lane = value_of(s_.lane(), values_).low();
      words = {words[lane / 32] >> (lane % 32)};
    }
    return type.is_generic() ? mir_.constant(type, generic_bank_of(datum), words)
                             : mir_.constant(class_of(datum, info), words);
  }

  void make_available(Datum& datum, const OperandInfo* info) {
    if (datum.producer != nullptr) return add(*datum.producer);
    if (is_physical(datum)) return set_physical(datum, info);
    if (!defined_.insert(&datum).second) return;
    const std::string source = input_source(datum, info);
    mir_.put(definition(datum, info) + " = " + source);
  }

  std::string number(std::string_view opcode, Datum& datum) {
    const Value value = input_of(s_, datum, values_, 64);
    if (opcode == "G_CONSTANT") return fmt::format("i{} {}", type_of(datum).bits, value.as_signed());
    if (opcode != "G_FCONSTANT") return fmt::format("{}", value.as_signed());
    if (value.width() == 16) return fmt::format("half 0xH{:04X}", value.low());
    return fmt::format("{} 0x{:016X}", value.width() == 32 ? "float" : "double",
                       ops::f64(ops::float_(value)).low());
  }

  std::string use(Line& line, int index) {
    const OperandInfo* info = s_.operand_info(line, index);
    const OpcodeInfo& layout = s_.layout(line);
    const std::string_view opcode = layout.name.view();
    if (info != nullptr && (info->has_neutral || info->is_part_of_value) &&
        (!line.slots.contains(index) || line.slots[index].datum == nullptr))
      return neutral_text(s_.description(), *info);
    Datum& datum = s_.operand(line, index);
    if (datum.word.starts_with("llvm.")) return fmt::format("intrinsic(@{})", datum.word);
    if (opcode.ends_with("CMP") && !datum.word.empty())
      return fmt::format("{}pred({})", opcode == "G_ICMP" ? "int" : "float", datum.word);
    if (!datum.word.empty()) return "%subreg." + datum.word;
    if (layout.is(kBranch) && index + 1 == s_.operand_count(line)) return "%bb.2";
    if (datum.kinds == Datum::kSymbol) return "@symbol";
    if (datum.kinds == Datum::kFrameIndex) return mir_.new_stack_object();
    const bool is_number = (datum.kinds & Datum::kImmediate) != 0 && datum.producer == nullptr &&
                           info != nullptr && info->kind == OperandKind::kAny && !layout.is(kGeneric);
    if ((datum.kinds & Datum::kRegister) == 0 || is_number) return number(opcode, datum);
    if (datum.reg == 0 && datum.name.ends_with(".neutral")) return "$noreg";
    Datum& whole = datum.whole != nullptr ? Scene::identity(*datum.whole) : datum;
    const OperandInfo* whole_info = &whole == &datum ? info : nullptr;
    make_available(whole, whole_info);
    const std::optional<SubRegId> part = s_.description().subreg_at(datum.offset, type_of(datum).bits);
    return name_of(whole, whole_info) +
           (&whole != &datum && part ? fmt::format(".{}", s_.description().subregs[*part].name.view()) : "");
  }

  // A machine may keep a source's constant or selector in other operands.
  void spread_sources(Line& line, std::vector<std::string>& operands) {
    const OpcodeInfo& opcode = s_.layout(line);
    if (std::ranges::none_of(opcode.operands, &OperandInfo::is_part_of_value)) return;
    for (int index = opcode.results; std::cmp_less(index, opcode.operands.size()); ++index) {
      if (opcode.operands[index].kind != OperandKind::kSource) continue;
      Datum& datum = s_.operand(line, index);
      Operand value = Operand::use({datum.reg});
      if (datum.kinds == Datum::kImmediate) {
        value = Operand::immediate(static_cast<int64_t>(input_of(s_, datum, values_, 64).as_signed()));
      } else if (datum.reg != 0 && datum.selector != nullptr) {
        value.value = static_cast<int64_t>(value_of(datum.selector, values_).as_signed());
      } else {
        continue;
      }
      mir_.write_source(opcode, operands, index, value);
    }
  }

  void add(Line& line) {
    if (!added_.insert(&line).second) return;
    const OpcodeInfo& opcode = s_.layout(line);
    std::vector<std::string> operands(s_.results(line));
    for (int index = s_.results(line); index < s_.operand_count(line); ++index)
      operands.push_back(use(line, index));
    spread_sources(line, operands);
    for (const auto& [reg, datum] : line.implicit_uses) make_available(Scene::identity(*datum), nullptr);
    std::string text;
    for (int index = 0; index < s_.results(line); ++index) {
      text += definition(s_.operand(line, index), s_.operand_info(line, index)) +
              (index + 1 < s_.results(line) ? ", " : " = ");
    }
    for (const auto& [name, is_set] : line.flags)
      text += value_of(is_set, values_).is_true() ? name + " " : "";
    if (opcode.is(kMayRaiseFpException) && !line.flags.contains("nofpexcept")) text += "nofpexcept ";
    mir_.put(text + mir_.instruction(opcode, std::span(operands).subspan(s_.results(line))) +
             memory_operand(line));
  }

  std::string memory_operand(Line& line) {
    const OpcodeInfo& opcode = s_.layout(line);
    const bool has_pointer = opcode.is(kGeneric) && type_letters(opcode.name.view()).starts_with("ap");
    if (!opcode.is(kMayLoad | kMayStore) || (line.memory_bits == 0 && !has_pointer)) return "";
    const auto is = [&](std::string_view property) {
      const Value* value = value_named(values_, fmt::format("memory_is_{} {}", property, line.name));
      return value != nullptr && value->is_true();
    };
    const Value* alignment = value_named(values_, line.name + " alignment");
    const bool is_update = opcode.is(kMayLoad) && opcode.is(kMayStore);
    return fmt::format(
        " :: ({}{}{}{}{}{}(s{}), align {}{})", is("volatile") ? "volatile " : "",
        is("nontemporal") ? "non-temporal " : "", is("invariant") ? "invariant " : "",
        opcode.is(kMayLoad) ? "load " : "", opcode.is(kMayStore) ? "store " : "",
        is("atomic") || is_update ? "monotonic " : "",
        line.memory_bits != 0 ? line.memory_bits : type_of(s_.operand(line, 0)).bits,
        alignment == nullptr ? 1 : uint64_t{1} << alignment->low(),
        has_pointer ? fmt::format(", addrspace {}", type_of(s_.operand(line, 1)).address_space) : "");
  }

  Scene& s_;
  const Obligation& owed_;
  const Assignment& values_;
  Inputs inputs_;
  WitnessText mir_;
  std::vector<Term> relevant_;  // to the claim
  PhysRegId lane_mask_;
  bool reuses_registers_ =
      std::ranges::any_of(s_.data, [](const Datum& each) { return each.in_register_of != nullptr; });
  std::map<const Datum*, std::string> names_;
  std::set<const Datum*> defined_;
  std::set<const Line*> added_;
};

}  // namespace

Witness witness_of(Scene& s, const Obligation& obligation, const Assignment& values, Inputs inputs) {
  Witness witness{.mode = mode_of(s.description(), values)};
  Listing(s, obligation, values, inputs).list(witness);
  const CpuInfo& cpu = s.description().cpus[std::countr_zero(s.cpus)];
  witness.cpu = (cpu.aliases.empty() ? cpu.name : cpu.aliases[0]).view();
  if (const int mode = s.subtarget().mode; mode != cpu.default_mode)
    witness.features = fmt::format("+{}", s.description().modes[mode].feature.view());
  return witness;
}

}  // namespace remir::prove
