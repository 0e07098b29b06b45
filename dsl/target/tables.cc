#include "dsl/target/tables.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <map>
#include <memory>
#include <new>
#include <ranges>
#include <set>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/base/diagnostic.h"

namespace remir::describe {
namespace {

// Only the pages that are written take memory.
constexpr size_t kMaxBytes = size_t{256} << 20;

// Zeroed memory in which nothing moves. Equal arrays are stored once.
class Layout {
 public:
  Layout() : bytes_(static_cast<char*>(std::calloc(kMaxBytes, 1)), std::free) {
    if (bytes_ == nullptr) throw std::bad_alloc();
  }

  std::string_view used() const { return {bytes_.get(), size_}; }

  template <class T>
  T* allocate(size_t count) {
    const size_t start = (size_ + alignof(T) - 1) / alignof(T) * alignof(T);
    size_ = start + count * sizeof(T);
    if (size_ > kMaxBytes) throw InputError("the target's tables are larger than the limit of 256 MiB");
    return reinterpret_cast<T*>(bytes_.get() + start);
  }

  // For elements that hold no table and no padding.
  template <class T>
  void copy(Table<T>& table, const auto& values) {
    std::string key(1, static_cast<char>(alignof(T)));
    key.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
    share(table, std::move(key), values, [](T& to, const T& from) { to = from; });
  }

  // `fill` makes one element from one of `models`.
  template <class T>
  void build(Table<T>& table, const auto& models, auto fill) {
    if (models.empty()) return;
    T* element = allocate<T>(models.size());
    point(table, element, models.size());
    for (const auto& model : models) fill(*element++, model);
  }

  // The same, unless a table with this key has been built.
  template <class T>
  void share(Table<T>& table, std::string key, const auto& models, auto fill) {
    if (models.empty()) return;
    const void*& known = shared_[std::move(key)];
    if (known != nullptr) return point(table, known, models.size());
    build(table, models, fill);
    known = table.begin();
  }

 private:
  template <class T>
  static void point(Table<T>& table, const void* first, size_t count) {
    table.distance =
        static_cast<int32_t>(static_cast<const char*>(first) - reinterpret_cast<const char*>(&table));
    table.count = static_cast<uint32_t>(count);
  }

  std::unique_ptr<char, void (*)(void*)> bytes_;
  size_t size_ = 0;
  std::unordered_map<std::string, const void*> shared_;
};

void append(std::string& key, const auto&... values) {
  (key.append(reinterpret_cast<const char*>(&values), sizeof(values)), ...);
}

std::string key_of(const Attributes& attributes) {
  std::string key = "attributes";
  for (const auto& [name, value] : attributes) {
    key.append(name).append(1, '=').append(value.word).append(1, ';');
    append(key, value.number, value.feature, value.cpus);
  }
  return key;
}

std::string key_of(const std::vector<OperandModel>& operands) {
  std::string key = "operands";
  for (const OperandModel& each : operands) {
    key.append(each.name).append(1, ';');
    static_assert(std::has_unique_object_representations_v<OperandFacts>);
    append(key, static_cast<const OperandFacts&>(each), each.values.size(), each.limits.size());
    for (const auto& [name, value] : each.values) append(key.append(name).append(1, ';'), value);
    for (const LimitModel& limit : each.limits) {
      append(key.append(limit.condition).append(1, ';'), limit.cpus, limit.wanted, limit.ranges.size());
      for (const ValueRange& range : limit.ranges) append(key, range);
    }
  }
  return key;
}

std::vector<OperandModel> operands_by_name(const TargetModel& model) {
  std::map<std::string_view, const OperandModel*> first;
  for (const OpcodeModel& opcode : model.opcodes) {
    if ((opcode.flags & kNamedOperands) == 0) continue;
    for (const OperandModel& operand : opcode.operands) {
      const OperandModel*& known = first[operand.name];
      if (known == nullptr || known->kind == OperandKind::kAny) known = &operand;
    }
  }
  std::vector<OperandModel> operands;
  operands.reserve(first.size());
  for (const auto& entry : first) operands.push_back(*entry.second);
  return operands;
}

class TableWriter {
 public:
  std::string write(const TargetModel& model) {
    Description& out = *layout_.allocate<Description>(1);
    put(out.name, model.name);
    put(out.architectures, model.architectures);
    put(out.cpus, model.cpus);
    put(out.modes, model.modes);
    out.unnamed_cpus = model.unnamed_cpus;
    put(out.families, model.families);
    put(out.llvm_cpus, model.cpu_names);
    put(out.features, model.features);
    put(out.mode_fields, model.mode_fields);
    put(out.class_aliases, model.class_aliases);
    put(out.banks, model.banks);
    put(out.subregs, model.subregs);
    put(out.classes, model.classes);
    put(out.opcodes, model.opcodes);
    put(out.registers, model.registers);
    std::set<std::string> attribute_names;
    for (const OpcodeModel& opcode : model.opcodes) {
      for (const auto& attribute : opcode.attributes) attribute_names.insert(attribute.first);
    }
    put(out.attribute_names, attribute_names);
    put(out.operands, operands_by_name(model));
    out.unit_count = model.unit_count;
    index(out.opcode_index, model.opcodes);
    index(out.register_index, model.registers);
    index(out.subreg_index, model.subregs);
    index(out.class_index, model.classes);
    index(out.feature_index, model.features);
    index(out.cpu_attribute_index, out.cpus[0].attributes);
    for (const auto& [name, common] : std::views::reverse(common_opcodes())) {
      if (const OpcodeInfo* opcode = out.find_opcode(name))
        out.common_ids[static_cast<size_t>(common)] = opcode->id;
    }
    return std::string(layout_.used());
  }

 private:
  struct Putter {
    TableWriter& writer;
    void operator()(auto& out, const auto& model) const { writer.put(out, model); }
  };

  template <class T, class Models>
  void put(Table<T>& out, const Models& models) {
    layout_.build(out, models, Putter{*this});
  }

  void put(Text& out, const std::string& text) {
    layout_.copy(out, text);
    out.id = Name(text).id;
  }

  void put(Table<Attribute>& out, const Attributes& attributes) {
    layout_.share(out, key_of(attributes), attributes, Putter{*this});
  }

  void put(Attribute& out, const Attributes::value_type& attribute) {
    put(out.name, attribute.first);
    put(out.word, attribute.second.word);
    out.number = attribute.second.number;
    out.feature = attribute.second.feature;
    out.cpus = attribute.second.cpus;
  }

  void put(CpuInfo& out, const CpuModel& cpu) {
    put(out.name, cpu.name);
    put(out.aliases, cpu.aliases);
    put(out.architecture, cpu.architecture);
    put(out.attributes, cpu.attributes);
    out.default_mode = cpu.default_mode;
    out.modes = cpu.modes;
  }

  void put(FeatureInfo& out, const FeatureModel& feature) {
    put(out.name, feature.name);
    out.cpus = feature.cpus;
    layout_.copy(out.implies, feature.implies);
    out.support = feature.support;
    out.modes = feature.modes;
  }

  void put(FamilyInfo& out, const FamilyModel& family) {
    put(out.prefix, family.prefix);
    out.cpus = family.cpus;
  }

  void put(ModeInfo& out, const ModeModel& mode) {
    put(out.name, mode.name);
    put(out.feature, mode.feature);
    put(out.attributes, mode.attributes);
  }

  void put(ModeField& out, const ModeFieldModel& field) {
    put(out.name, field.name);
    put(out.aliases, field.aliases);
    put(out.key, field.key);
    put(out.attributes, field.attributes);
    out.is_of_input = field.is_of_input;
    out.stated_on = field.stated_on;
    out.true_on = field.true_on;
    out.false_on = field.false_on;
  }

  void put(ClassAlias& out, const ClassAliasModel& alias) {
    put(out.name, alias.name);
    out.classes = alias.classes;
  }

  void put(SubRegInfo& out, const SubRegModel& subreg) {
    put(out.name, subreg.name);
    out.offset = subreg.offset;
    out.bits = subreg.bits;
  }

  void put(ClassInfo& out, const ClassModel& each) {
    put(out.name, each.name);
    put(out.bank, each.bank);
    out.bits = each.bits;
    out.is_allocatable = each.is_allocatable;
    layout_.copy(out.members, each.members);
    layout_.copy(out.member_bits, each.member_bits);
    layout_.copy(out.subclass_bits, each.subclass_bits);
    layout_.copy(out.parts, each.parts);
  }

  void put(RegisterInfo& out, const RegisterModel& reg) {
    put(out.name, reg.name);
    layout_.copy(out.units, reg.units);
    layout_.copy(out.parts, reg.parts);
    out.cpus = reg.cpus;
    out.smallest_class = reg.smallest_class;
    out.bits = reg.bits;
    out.encoding = reg.encoding;
    out.is_reserved = reg.is_reserved;
    out.is_constant = reg.is_constant;
  }

  void put(EnumValue& out, const std::pair<std::string, int64_t>& value) {
    put(out.name, value.first);
    out.value = value.second;
  }

  void put(OperandLimit& out, const LimitModel& limit) {
    out.cpus = limit.cpus;
    layout_.copy(out.ranges, limit.ranges);
    put(out.condition, limit.condition);
    out.wanted = limit.wanted;
  }

  void put(OperandInfo& out, const OperandModel& operand) {
    put(out.name, operand.name);
    static_cast<OperandFacts&>(out) = operand;
    put(out.values, operand.values);
    put(out.limits, operand.limits);
  }

  void put(OpcodeInfo& out, const OpcodeModel& opcode) {
    put(out.name, opcode.name);
    out.id = next_opcode_++;
    out.flags = opcode.flags;
    out.cpus = opcode.cpus;
    layout_.copy(out.features, opcode.features);
    out.cpus_but_for_features = opcode.cpus_but_for_features;
    out.results = opcode.results;
    out.traits = opcode.traits;
    out.common = common_opcode(opcode.name);
    layout_.share(out.operands, key_of(opcode.operands), opcode.operands, Putter{*this});
    layout_.copy(out.implicit_defs, opcode.implicit_defs);
    layout_.copy(out.implicit_uses, opcode.implicit_uses);
    layout_.copy(out.hidden_defs, opcode.hidden_defs);
    layout_.copy(out.hidden_uses, opcode.hidden_uses);
    out.commutes = opcode.commutes;
    out.commuted = opcode.commuted;
    put(out.attributes, opcode.attributes);
  }

  void index(NameIndex& out, const auto& entries) {
    std::vector<uint32_t> slots(std::bit_ceil(2 * entries.size() + 1), NameIndex::kEmptySlot);
    const size_t mask = slots.size() - 1;
    for (uint32_t number = 0; number < entries.size(); ++number) {
      if (entries[number].name.empty()) continue;
      size_t slot = NameIndex::first_slot(entries[number].name) & mask;
      while (slots[slot] != NameIndex::kEmptySlot) slot = (slot + 1) & mask;
      slots[slot] = number + 1;
    }
    layout_.copy(out.slots, slots);
  }

  Layout layout_;
  OpcodeId next_opcode_ = 0;
};

}  // namespace

std::string lay_out_tables(const TargetModel& model) { return TableWriter().write(model); }

}  // namespace remir::describe
