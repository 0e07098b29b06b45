#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "dsl/prove/symbolic/scene.h"
#include "engine/match/layouts.h"

// The instructions of a scene, and their operands as they are first needed.
namespace remir::prove {
namespace {

constexpr int kLongestList = 16;

constexpr std::array<std::string_view, 10> kIntPredicates = {"eq",  "ne",  "ugt", "uge", "ult",
                                                             "ule", "sgt", "sge", "slt", "sle"};
constexpr std::array<std::string_view, 16> kFloatPredicates = {"false", "oeq", "ogt", "oge", "olt", "ole",
                                                               "one",   "ord", "uno", "ueq", "ugt", "uge",
                                                               "ult",   "ule", "une", "true"};

// The words that the operand may be; none if it is no word.
std::vector<std::string_view> words_at(Scene& scene, Line& line, int index) {
  const std::string_view opcode = scene.layout(line).name.view();
  std::vector<std::string_view> words;
  const OperandInfo* info = scene.operand_info(line, index);
  if (opcode == "G_ICMP" && index == 1) return {kIntPredicates.begin(), kIntPredicates.end()};
  if (opcode == "G_FCMP" && index == 1) return {kFloatPredicates.begin(), kFloatPredicates.end()};
  if (opcode.starts_with("G_INTRINSIC") && scene.layout(line).is(kVariadic) && index == scene.results(line)) {
    std::ranges::copy_if(scene.vocabulary.words, std::back_inserter(words),
                         [](std::string_view word) { return word.starts_with("llvm."); });
    words.emplace_back("an intrinsic that the rule does not name");
  } else if ((opcode == "REG_SEQUENCE" && index > 0 && index % 2 == 0) ||
             (info != nullptr && info->name == "subidx")) {
    for (const SubRegInfo& part : scene.description().subregs) {
      if (part.bits != 0) words.push_back(part.name.view());
    }
  }
  return words;
}

}  // namespace

Line& Scene::new_line(const OpcodeSet& opcodes) {
  return lines.emplace_back(Line{.name = fmt::format("i{}", lines.size()), .opcodes = &opcodes});
}

const OpcodeInfo& Scene::ask(Line& line, const std::string& question, const Catalog::Answer& answer) {
  if (line.opcodes->size() > 1) {
    const std::deque<OpcodeSet>& groups = catalog.split(*line.opcodes, question, answer);
    line.opcodes = &groups[paths.choose(groups.size())];
  }
  CpuMask somewhere = 0;
  for (auto each = line.opcodes->begin(); each != line.opcodes->end() && (cpus & ~somewhere) != 0; ++each)
    somewhere |= (*each)->cpus;
  narrow(cpus, somewhere);
  return *line.opcodes->front();
}

const OpcodeInfo& Scene::layout(Line& line) {
  if (line.keeps_opcode) return layout(*line.edited);
  if (std::exchange(line.has_layout, true)) return *line.opcodes->front();
  ask(line, "layout", [&](const OpcodeInfo& opcode) { return catalog.layout_of(opcode); });
  if (const auto [datum, index] = line.awaited; datum != nullptr && index >= 0) {
    if (index >= results(line)) throw PathEnds();
    unify(operand(line, index), *datum);
  } else if (datum != nullptr) {
    identity(*datum).producer = &line;
    line.implicit_defs[identity(*datum).reg] = datum;
  }
  return *line.opcodes->front();
}

const OpcodeInfo& Scene::opcode(Line& line) {
  if (line.keeps_opcode) return opcode(*line.edited);
  line.opcodes = &catalog.only(*(*line.opcodes)[paths.choose(line.opcodes->size())]);
  return ask(line, "", {});
}

int Scene::results(Line& line) {
  const OpcodeInfo& info = layout(line);
  if (line.results >= 0) return line.results;
  const size_t most = info.name == "G_UNMERGE_VALUES" ? kLongestList : 3;
  return line.results = info.results + static_cast<int>(info.is(kVariadicResults) ? paths.choose(most) : 0);
}

int Scene::operand_count(Line& line) {
  if (line.count >= 0) return line.count;
  const OpcodeInfo& info = layout(line);
  int least = static_cast<int>(info.operands.size()) + results(line) - info.results;
  if (!line.slots.empty()) least = std::max(least, line.slots.rbegin()->first + 1);
  const bool is_open = info.is(kVariadic) && info.name != "G_UNMERGE_VALUES";
  return line.count = least + static_cast<int>(is_open ? paths.choose(kLongestList) : 0);
}

bool Scene::has_operand(Line& line, int index) {
  const OpcodeInfo& info = layout(line);
  return index >= 0 && (std::cmp_less(index, info.operands.size() + results(line) - info.results) ||
                        index < operand_count(line));
}

const OperandInfo* Scene::operand_info(Line& line, int index) {
  const OpcodeInfo& info = layout(line);
  return results(line) == info.results && std::cmp_less(index, info.operands.size()) ? &info.operands[index]
                                                                                     : nullptr;
}

int Scene::index_of(Line& line, const Value& key) {
  const OpcodeInfo& info = layout(line);
  int index = key.kind() == Value::kInt ? to_count(key) : -1;
  if (key.kind() == Value::kWord) {
    index = info.operand_index(key.as_word());
    if (index >= info.results) index += results(line) - info.results;
  }
  if (!has_operand(line, index)) return -1;
  return line.is_commuted ? commuted_index(info, index) : index;
}

unsigned Scene::class_bits(ClassId reg_class) {
  if (reg_class == kNoClass) return 0;
  return is_mask_class(reg_class) ? lanes() : description().classes[reg_class].bits;
}

bool Scene::is_mask_class(ClassId reg_class) const {
  const ClassInfo& info = description().classes[reg_class];
  return info.bits == 1 && (info.members.size() != 1 || info.bank == catalog.mask_bank);
}

unsigned Scene::class_bits(const OperandInfo* info) {
  if (info == nullptr) return 0;
  if (info->type.kind == ValueType::kLaneMask) return lanes();
  const bool has_modes = description().modes.size() > 1 && info->classes[0] != info->classes[1];
  return class_bits(info->classes[has_modes ? subtarget().mode : 0]);
}

void Scene::make_setting(Datum& datum, const OperandInfo& info) {
  datum.kinds = Datum::kImmediate;
  datum.bits = 64;
  if (info.kind == OperandKind::kFlag) {
    datum.number = graph.choose(graph.variable(datum.name, 0), graph.integer(1), graph.integer(0));
  } else if (info.kind == OperandKind::kEnum) {
    datum.number = graph.integer(info.values[0].value);
    for (size_t i = info.values.size() - 1; i > 0; --i) {
      const Term is_it = graph.variable(fmt::format("{} is {}", datum.name, i), 0);
      datum.number = graph.choose(is_it, graph.integer(info.values[i].value), datum.number);
    }
  } else {
    const unsigned width = std::max(bit_length(std::max(info.max, ~info.min)), 1U) + (info.min < 0 ? 1 : 0);
    // A field that is wide enough for an address may hold a symbol.
    if (width >= 32) datum.kinds |= Datum::kSymbol;
    datum.number = graph.apply(info.min < 0 ? "signed" : "unsigned", {graph.variable(datum.name, width)});
    const Int128 end = Int128{1} << (info.min < 0 ? width - 1 : width);
    if (info.min != 0 && info.min != -end)
      assumptions.add(graph.apply("ge", {datum.number, graph.integer(info.min)}));
    if (info.max != end - 1) assumptions.add(graph.apply("le", {datum.number, graph.integer(info.max)}));
  }
}

void Scene::give_generic_type(Datum& datum, Line& line, int index) {
  const std::string_view opcode = layout(line).name.view();
  const std::string_view letters = type_letters(opcode);
  const OperandInfo* info = operand_info(line, index);
  // LLVM's type indices are not to be trusted here: its verifier does not hold a target's own opcodes to
  // them.
  if (letters.empty()) {
    const bool is_source = index >= results(line);
    const bool may_be_number = is_source && (info == nullptr || info->type_index < 0);
    datum.kinds = (is_source && !may_be_number ? Datum::kRegister : Datum::kVirtual) |
                  (may_be_number ? Datum::kImmediate : 0);
    // A further result that nothing reads may have a class and no type.
    const bool may_lack_type =
        (datum.kinds & Datum::kPhysical) != 0 || (!is_source && index > 0 && !layout(line).is(kIntrinsic));
    datum.types = new_types(
        [&](const RegisterType& type) { return type.is_generic() || (may_lack_type && !type.is_lane_mask); });
    return;
  }
  const size_t place = opcode == "G_UNMERGE_VALUES" ? index / results(line) : index;
  const char letter = letters[std::min(place, letters.size() - 1)];
  if (letter == '-' && letters == "ii-") {
    datum.kinds = Datum::kImmediate;
    datum.bits = 64;
    datum.number = graph.integer(1 + paths.choose(type(operand(line, 0)).element_bits() - 1));
    return;
  }
  if (letter == '-') {
    datum.kinds =
        opcode == "G_GLOBAL_VALUE" || opcode.starts_with("G_BR") ? Datum::kSymbol : Datum::kImmediate;
    if (opcode == "G_FRAME_INDEX") datum.kinds = Datum::kFrameIndex;
    datum.types = opcode.ends_with("CONSTANT") ? operand(line, 0).types : nullptr;
    datum.bits = datum.types == nullptr ? 64 : 0;
    return;
  }
  // The datum that first had the letter knows the set, which may since have been merged with another.
  Datum*& first = line.typed[letter];
  datum.types = first != nullptr
                    ? identity(*first).types
                    : new_types([&](const RegisterType& type) { return suits_letter(letter, type); });
  if (first == nullptr) first = &datum;
  datum.kinds = Datum::kVirtual;
}

Datum& Scene::make_operand(Line& line, int index) {
  const OperandInfo* info = operand_info(line, index);
  if (const std::vector<std::string_view> words = words_at(*this, line, index); !words.empty()) {
    return new_word(words[paths.choose(words.size())]);
  }
  const bool is_named = info != nullptr && !info->name.empty();
  Datum& datum =
      new_datum(line.name + "." + (is_named ? std::string(info->name.view()) : std::to_string(index)));
  const OperandKind kind = info == nullptr ? OperandKind::kAny : info->kind;
  if (kind == OperandKind::kFlag || kind == OperandKind::kEnum || kind == OperandKind::kImmediate) {
    make_setting(datum, *info);
  } else if (layout(line).is(kGeneric)) {
    give_generic_type(datum, line, index);
  } else {
    datum.bits = class_bits(info);
    if (datum.bits == 0 && info != nullptr) datum.bits = (info->type.bits() + 31) / 32 * 32;
    if (datum.bits == 0) datum.types = new_types([](const RegisterType&) { return true; });
    if (kind == OperandKind::kRegister)
      datum.kinds = Datum::kRegister | (layout(line).is(kMayLoad | kMayStore) ? Datum::kFrameIndex : 0);
  }
  if (layout(line).name == "COPY") datum.kinds = Datum::kRegister;
  if (index < results(line)) {
    datum.producer = &line;
    datum.kinds &= Datum::kRegister;
  }
  return datum;
}

Datum& Scene::operand(Line& line, int index) {
  Datum* datum = line.slots.contains(index) ? line.slots[index].datum : nullptr;
  if (datum != nullptr) return identity(*datum);
  if (line.keeps_opcode) return operand(*line.edited, index);
  datum = &make_operand(line, index);
  return *(line.slots[index].datum = datum);
}

Datum& Scene::implicit_use(Line& line, PhysRegId reg) {
  for (const auto& [used, datum] : line.implicit_uses) {
    if (description().overlap(used, reg)) return identity(*datum);
  }
  if (line.is_draft) {
    Datum& there = implicit_use(line.edited != nullptr ? *line.edited : root(), reg);
    const bool is_lost = there.producer != nullptr && !there.producer->is_draft && goes(*there.producer);
    return is_lost ? implicit_use(*there.producer, reg) : there;
  }
  // The engine keeps a match under one lane mask.
  const bool is_lane_mask =
      description().overlap(catalog.target.hooks.lane_mask_register(subtarget()).id, reg);
  if ((is_lane_mask || line.is_peer) && &line != &root()) {
    Datum& at_root = implicit_use(root(), reg);
    if (at_root.producer != &line) return at_root;
  }
  Datum& datum =
      new_register(fmt::format("{}.${}", line.name, description().registers[reg].name.view()), reg);
  return *(line.implicit_uses[reg] = &datum);
}

std::vector<Datum*> Scene::taken_over(Line& line) {
  std::vector<Datum*> taken;
  if (&line == &root() || line.is_draft || std::ranges::count(placed, &line, &Line::edited) != 0)
    return taken;
  for (Line* draft : placed) {
    if (draft->edited != nullptr && draft->edited != &root()) continue;
    for (int index = 0; index < draft->results; ++index) {
      if (Datum& result = operand(*draft, index); result.producer == &line) taken.push_back(&result);
    }
  }
  return taken;
}

bool Scene::goes(Line& line) {
  if (!taken_over(line).empty()) return true;
  if (!line.is_peer || results(line) != 0 || std::ranges::count(placed, &line, &Line::edited) != 0)
    return false;
  const auto is = [&](Line& each, bool branches) {
    const auto answer = [](const OpcodeInfo& info) {
      return info.is(kBranch) ? "branch" : info.is(kMayStore) ? "store" : "";
    };
    return ask(each.keeps_opcode ? *each.edited : each, "kind", answer).is(branches ? kBranch : kMayStore);
  };
  const bool branches = is(line, true);
  return is(line, branches) && std::ranges::any_of(placed, [&](Line* draft) {
           return (draft->edited == nullptr || draft->edited == &root()) && is(*draft, branches);
         });
}

Term Scene::flag(Line& line, std::string_view name) {
  const std::string key(name);
  return line.flags.try_emplace(key, graph.variable(line.name + " is " + key, 0)).first->second;
}

unsigned Scene::memory_bits(Line& line) {
  if (line.is_draft) return memory_bits(line.edited != nullptr ? *line.edited : root());
  if (line.memory_bits != 0) return line.memory_bits;
  const std::string_view name = layout(line).name.view();
  const unsigned whole = layout(line).is(kGeneric) ? std::max(size(operand(line, 0)), 8U) : 512;
  std::vector<unsigned> sizes;
  for (const unsigned bits : {8, 16, 32, 64, 96, 128, 256, 512}) {
    const bool is_extended = bits < whole && (whole <= 64 || !layout(line).is(kGeneric));
    if (is_extended || (bits == whole && !name.ends_with("EXTLOAD"))) sizes.push_back(bits);
  }
  // A target's own opcode may fill three of four halves.
  if (whole == 64 && type_letters(name).empty()) sizes.push_back(48);
  return line.memory_bits = sizes[paths.choose(sizes.size())];
}

Term Scene::modifier_bits(Line& line, ModifierBits bits) {
  if (!bits.exists()) return graph.integer(0);
  const Term number = operand(line, bits.operand).number;
  if (operand_info(line, bits.operand)->kind != OperandKind::kFlag)
    return graph.apply("bit_and", {number, graph.integer(bits.mask)});
  return graph.choose(graph.equal(number, graph.integer(0)), graph.integer(0), graph.integer(bits.mask));
}

Term Scene::has_only_signs(Line& line, int source) {
  const Table<OperandInfo>& operands = layout(line).operands;
  Term all = graph.truth(true);
  for (int index = 0; std::cmp_less(index, operands.size()); ++index) {
    if (operands[index].owner != source || operands[index].is_part_of_value) continue;
    const int64_t signs = sign_bits(layout(line), index);
    if (signs != 0 && operands[index].kind == OperandKind::kFlag) continue;
    const Term rest = graph.apply("bit_and", {operand(line, index).number, graph.integer(~signs)});
    all = graph.both(all, graph.equal(rest, graph.integer(operands[index].neutral & ~signs)));
  }
  return all;
}

}  // namespace remir::prove
