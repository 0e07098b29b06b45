#include "tools/remir/reports/descriptions.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <set>
#include <utility>

#include "engine/builtins/builtins.h"
#include "engine/match/layouts.h"
#include "tools/library/remir.h"
#include "tools/remir/io/console.h"
#include "tools/remir/reports/built_in_help.h"

namespace remir {
namespace {

using Columns = std::vector<std::string>;

// Those that no built-in asks for.
constexpr std::array<std::pair<uint32_t, std::string_view>, 3> kOtherProperties{
    {{kMayRaiseFpException, "may raise an FP exception"},
     {kVariadic, "takes more operands"},
     {kVariadicResults, "has any number of results"}}};

void append(std::string& list, std::string_view item, std::string_view separator = ", ") {
  if (!item.empty()) list.append(list.empty() ? "" : separator).append(item);
}

std::string table_of(const std::vector<Columns>& rows) {
  std::vector<size_t> widths;
  for (const Columns& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  std::string text;
  for (const Columns& row : rows) {
    std::string line;
    for (size_t column = 0; column < row.size(); ++column)
      line += fmt::format("  {:{}}", row[column], widths[column]);
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

// Runs of neighbours are written as "FIRST to LAST".
std::string cpu_list(const Description& description, CpuMask mask) {
  const auto name = [&](size_t index) {
    const CpuInfo& cpu = description.cpus[index];
    return cpu.aliases.empty() ? std::string(cpu.name.view())
                               : fmt::format("{} ({})", cpu.name.view(), cpu.aliases[0].view());
  };
  const size_t count = description.cpus.size();
  std::string list;
  for (size_t first = 0, end = 0; first < count; first = end + 1) {
    for (end = first; end < count && (mask >> end & 1) != 0;) ++end;
    if (end - first == count)
      return count == 1 ? "all" : fmt::format("all: {} to {}", name(0), name(count - 1));
    if (end > first) append(list, name(first));
    if (end > first + 1) append(list, name(end - 1), end > first + 2 ? " to " : ", ");
  }
  return list.empty() ? "none that is supported" : list;
}

// Several modes may have one feature.
std::vector<Columns> without_repeats(std::vector<Columns> rows) {
  std::set<Columns> seen;
  std::erase_if(rows, [&](const Columns& row) { return !seen.insert(row).second; });
  return rows;
}

std::string value_of(const Attribute& attribute) {
  return attribute.word.empty() ? std::to_string(attribute.number)
                                : fmt::format(".{}", attribute.word.view());
}

// What may stand there.
std::string range_of(const Description& description, const OpcodeInfo& opcode, const OperandInfo& operand) {
  std::string range;
  unsigned modes = 0;
  for (size_t cpu = 0; cpu < description.cpus.size(); ++cpu)
    modes |= (opcode.cpus >> cpu & 1) != 0 ? description.cpus[cpu].modes : 0;
  std::set<ClassId> seen = {kNoClass};
  for (size_t mode = 0; mode < description.modes.size(); ++mode) {
    if ((modes == 0 || (modes >> mode & 1) != 0) && seen.insert(operand.classes[mode]).second)
      append(range, description.classes[operand.classes[mode]].name.view(), " or ");
  }
  for (const EnumValue& value : operand.values) append(range, fmt::format(".{}", value.name.view()), " ");
  const bool is_bounded = operand.min > INT64_MIN && operand.max < INT64_MAX;
  if (operand.kind == OperandKind::kImmediate && is_bounded)
    append(range, fmt::format("{} to {}", operand.min, operand.max));
  if (operand.type_index >= 0) append(range, fmt::format("type {}", operand.type_index));
  return range;
}

std::string neutral_of(const Description& description, const OperandInfo& operand) {
  if (operand.kind == OperandKind::kFlag) return operand.neutral != 0 ? "true" : "false";
  if (operand.kind == OperandKind::kRegister || operand.neutral_register != 0)
    return fmt::format("${}", operand.neutral_register == 0
                                  ? "noreg"
                                  : description.registers[operand.neutral_register].name.view());
  const auto named = std::ranges::find(operand.values, operand.neutral, &EnumValue::value);
  return named == operand.values.end() ? std::to_string(operand.neutral)
                                       : fmt::format(".{}", named->name.view());
}

std::string remarks_on(const Description& description, const OpcodeInfo& opcode, size_t index) {
  const OperandInfo& operand = opcode.operands[index];
  std::string remarks = index < opcode.results ? "result" : "";
  if (operand.is_early_clobber) append(remarks, "early clobber");
  if (operand.tied_to >= 0)
    append(remarks, fmt::format("tied to {}", opcode.operands[operand.tied_to].name.view()));
  if (operand.owner >= 0) append(remarks, fmt::format("of {}", opcode.operands[operand.owner].name.view()));
  if (operand.neg.exists()) append(remarks, "takes -x");
  if (operand.abs.exists()) append(remarks, "takes |x|");
  if (operand.has_neutral) append(remarks, "neutral: " + neutral_of(description, operand));
  if (operand.has_neutral && (opcode.cpus & ~operand.settable) != 0)
    append(remarks, "can be set on " + cpu_list(description, opcode.cpus & operand.settable), "; ");
  return remarks;
}

std::string registers_of(const Description& description, const Table<PhysRegId>& listed,
                         const Table<PhysRegId>& hidden) {
  std::string list;
  for (const PhysRegId reg : listed) append(list, fmt::format("${}", description.registers[reg].name.view()));
  for (const PhysRegId reg : hidden)
    append(list, fmt::format("${} (not listed in MIR)", description.registers[reg].name.view()));
  return list;
}

Columns row_of(const Description& description, const OpcodeInfo& opcode, size_t index) {
  const OperandInfo& operand = opcode.operands[index];
  return {std::to_string(index), std::string(operand.name.empty() ? "(by position)" : operand.name.view()),
          kind_of(operand), range_of(description, opcode, operand), remarks_on(description, opcode, index)};
}

std::string describe_opcode(const Description& description, const OpcodeInfo& opcode) {
  std::vector<Columns> operands;
  operands.reserve(opcode.operands.size());
  for (size_t index = 0; index < opcode.operands.size(); ++index)
    operands.push_back(row_of(description, opcode, index));
  std::string properties, attributes, commutes;
  for (const Builtin& each : all_builtins()) {
    const bool is_property = each.view == Builtin::kOfOpcode && each.signature == "ib";
    if (is_property && each.of_opcode(opcode, {}, {}).is_true()) append(properties, each.name);
  }
  for (const auto& [flag, name] : kOtherProperties) append(properties, opcode.is(flag) ? name : "");
  for (const Attribute& each : opcode.attributes)
    append(attributes, fmt::format("{} = {}", each.name.view(), value_of(each)));
  if (opcode.commutes[0] >= 0) {
    commutes = fmt::format("{} and {}", opcode.operands[opcode.commutes[0]].name.view(),
                           opcode.operands[opcode.commutes[1]].name.view());
    if (opcode.commuted != opcode.id)
      commutes += fmt::format(", as {}", description.opcodes[opcode.commuted].name.view());
  }
  std::vector<Columns> facts{{"reads", registers_of(description, opcode.implicit_uses, opcode.hidden_uses)},
                             {"writes", registers_of(description, opcode.implicit_defs, opcode.hidden_defs)},
                             {"commutes", commutes},
                             {"properties", properties},
                             {"attributes", attributes},
                             {"CPUs", cpu_list(description, opcode.cpus)}};
  std::erase_if(facts, [](const Columns& row) { return row[1].empty(); });
  return fmt::format("{} ({})\n{}\n{}", paint(Stream::kResults, Colour::kBold, opcode.name.view()),
                     description.name.view(), table_of(operands), table_of(facts));
}

// For each attribute of the CPUs, its values and where each holds.
std::vector<Columns> cpu_attributes(const Description& description) {
  std::vector<Columns> rows;
  for (const Attribute& named : description.cpus[0].attributes) {
    std::map<std::pair<int64_t, std::string>, CpuMask> by_value;
    for (size_t cpu = 0; cpu < description.cpus.size(); ++cpu) {
      if (const Attribute* own = find_attribute(description.cpus[cpu].attributes, named.name.view()))
        by_value[{own->number, value_of(*own)}] |= CpuMask{1} << cpu;
    }
    std::string name = fmt::format("cpu.{}", named.name.view());
    for (const auto& [value, cpus] : by_value)
      rows.push_back({std::exchange(name, ""), value.second, cpu_list(description, cpus)});
  }
  for (const ModeInfo& mode : description.modes) {
    for (const Attribute& each : mode.attributes)
      rows.push_back({fmt::format("cpu.{}", each.name.view()), value_of(each),
                      fmt::format("with +{}", mode.feature.view())});
  }
  return without_repeats(rows);
}

std::string describe_target(const Description& description) {
  std::string cpus, attributes, banks;
  for (const CpuInfo& cpu : description.cpus) append(cpus, cpu.name.view(), " ");
  for (const Text& name : description.attribute_names) append(attributes, name.view());
  for (const Text& name : description.banks) append(banks, name.view());
  return fmt::format("{}\n{}\n{}", paint(Stream::kResults, Colour::kBold, description.name.view()),
                     table_of({{"CPUs", cpus}, {"banks", banks}, {"opcode attributes", attributes}}),
                     table_of(cpu_attributes(description)));
}

std::string titled(const Description& description, std::string_view name, std::string_view kind,
                   std::vector<Columns> rows) {
  std::erase_if(rows, [](const Columns& row) { return row[1].empty(); });
  return fmt::format("{} ({} of {})\n{}", paint(Stream::kResults, Colour::kBold, name), kind,
                     description.name.view(), table_of(rows));
}

// The first few and the last.
std::string abridged(const std::vector<std::string>& items) {
  constexpr size_t kMostShown = 8;
  std::string list;
  for (size_t index = 0; index < std::min(items.size(), kMostShown); ++index) append(list, items[index]);
  if (items.size() <= kMostShown) return list;
  return fmt::format("{}, …, {} ({} in all)", list, items.back(), items.size());
}

template <class Test>
std::string classes_that(const Description& description, Test test) {
  std::vector<std::string> names;
  for (size_t id = 0; id < description.classes.size(); ++id) {
    if (is_declared(description.classes[id]) && test(id))
      names.emplace_back(description.classes[id].name.view());
  }
  return abridged(names);
}

std::string describe_class(const Description& description, ClassId id) {
  const ClassInfo& info = description.classes[id];
  std::vector<std::string> members;
  for (const PhysRegId reg : info.members)
    members.push_back(fmt::format("${}", description.registers[reg].name.view()));
  const auto is_inside = [&](ClassId other) { return other != id && info.contains_class(other); };
  const auto is_around = [&](ClassId other) {
    return other != id && description.classes[other].contains_class(id);
  };
  return titled(description, info.name.view(), "register class",
                {{"bits", std::to_string(info.bits)},
                 {"bank", std::string(info.bank.view())},
                 {"allocatable", info.is_allocatable ? "yes" : "no"},
                 {"members", abridged(members)},
                 {"holds", classes_that(description, is_inside)},
                 {"is within", classes_that(description, is_around)}});
}

// A class, a name for one in each mode, or a bank.
std::string describe_registers(const Description& description, std::string_view name) {
  if (std::ranges::count(description.banks, name, &Text::view) != 0) {
    const auto is_in_bank = [&](ClassId id) { return description.classes[id].bank == name; };
    return titled(description, name, "register bank", {{"classes", classes_that(description, is_in_bank)}});
  }
  const ClassId id = description.find_class(name);
  if (id == kNoClass) return "";
  if (description.classes[id].name == name) return describe_class(description, id);
  std::vector<Columns> rows;
  for (size_t mode = 0; mode < description.modes.size(); ++mode) {
    const std::string_view feature = description.modes[mode].feature.view();
    rows.push_back({feature.empty() ? "is" : fmt::format("with +{}", feature),
                    std::string(description.classes[description.find_class(name, mode)].name.view())});
  }
  return titled(description, name, "register class", without_repeats(rows));
}

// `cpu.generation`, or `e32` as in `e32(i)`.
std::string describe_attribute(const Description& description, std::string_view name) {
  std::vector<Columns> rows;
  std::string_view named;
  for (const Columns& row : name.starts_with("cpu.") ? cpu_attributes(description) : std::vector<Columns>()) {
    if (row[0] == name || (row[0].empty() && named == name)) rows.push_back({row[1], row[2]});
    if (!row[0].empty()) named = row[0] == name ? name : "";
  }
  if (!rows.empty()) return titled(description, name, "CPU attribute", rows);
  if (std::ranges::count(description.attribute_names, name, &Text::view) == 0) return "";
  std::vector<std::string> values;
  for (const OpcodeInfo& opcode : description.opcodes) {
    if (const Attribute* own = opcode.cpus == 0 ? nullptr : find_attribute(opcode.attributes, name))
      values.push_back(fmt::format("{} = {}", opcode.name.view(), value_of(*own)));
  }
  return titled(description, name, "opcode attribute", {{fmt::format("{}(i)", name), abridged(values)}});
}

bool is_searched(const Target& target, std::string_view only) {
  return only.empty() || target.name() == only;
}

// An opcode that all targets share is that of `generic`, unless another is asked for.
bool is_asked_for(const Target& target, std::string_view opcode, std::string_view only) {
  const Target& generic = *built_in().targets.back();
  return only.empty() ? &target == &generic || generic.description.find_opcode(opcode) == nullptr
                      : target.name() == only;
}

}  // namespace

std::string kind_of(const OperandInfo& operand) {
  constexpr std::array<std::string_view, 6> kKinds{"register", "source", "immediate", "flag", "enum", "any"};
  std::string kind(kKinds[static_cast<size_t>(operand.kind)]);
  if (operand.type.kind == ValueType::kLaneMask) return kind + " lane mask";
  if (operand.type.element_bits == 0) return kind;
  return fmt::format("{} {}", kind, type_name(operand.type).text);
}

bool is_declared(const ClassInfo& info) {
  const std::string_view name = info.name.view();
  return name.find("_with_") == std::string_view::npos && name.find("_and_") == std::string_view::npos;
}

std::string describe_name(std::string_view name, std::string_view only_target) {
  std::string text = describe_built_in(name);
  for (const Target* target : built_in().targets) {
    if (target->name() == name) return describe_target(target->description);
    if (is_searched(*target, only_target)) {
      append(text, describe_registers(target->description, name), "\n");
      append(text, describe_attribute(target->description, name), "\n");
    }
    const OpcodeInfo* opcode = target->description.find_opcode(name);
    if (opcode != nullptr && is_asked_for(*target, name, only_target))
      append(text, describe_opcode(target->description, *opcode), "\n");
  }
  return text;
}

std::string describe_operand(const Description& description, const OpcodeInfo& opcode, size_t index) {
  return fmt::format("{} of {}\n{}", opcode.operands[index].name.view(), opcode.name.view(),
                     table_of({row_of(description, opcode, index)}));
}

std::vector<std::string_view> described_names(std::string_view only_target) {
  std::vector<std::string_view> names;
  for (const Target* target : built_in().targets) {
    for (const OpcodeInfo& opcode : target->description.opcodes) {
      if (opcode.cpus != 0 && is_asked_for(*target, opcode.name.view(), only_target))
        names.push_back(opcode.name.view());
    }
  }
  std::ranges::copy(built_in_names(), std::back_inserter(names));
  for (const Target* target : built_in().targets) {
    for (const ClassInfo& info : target->description.classes) {
      if (is_declared(info) && is_searched(*target, only_target)) names.push_back(info.name.view());
    }
  }
  return names;
}

}  // namespace remir
