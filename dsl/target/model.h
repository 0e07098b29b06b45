#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "engine/target/description.h"

// A target while it is being described: the structs of engine/target/description.h, free to change. LLVM MC
// fills in what it knows, and the `.target` files do the rest.
namespace remir::describe {

using ModeClasses = std::array<ClassId, kMaxModes>;

struct AttributeValue {
  std::string word;
  int64_t number = 0;
  FeatureId feature = kNoFeature;
  CpuMask cpus = 0;

  bool operator==(const AttributeValue&) const = default;
};
using Attributes = std::map<std::string, AttributeValue>;

struct LimitModel {
  CpuMask cpus = 0;
  std::vector<ValueRange> ranges;
  std::string condition;
  bool wanted = true;
};

// MC gives its classes, its tie, its type index and whether it is an early clobber.
struct OperandModel : OperandFacts {
  uint8_t mc_type = 0;
  int16_t mc_name = -1;  // the number that operands of one name share, if LLVM has one
  std::string name;
  std::vector<std::pair<std::string, int64_t>> values;
  std::vector<LimitModel> limits;
};

struct OpcodeModel {
  // From MC.
  std::string name;
  uint32_t flags = 0;
  uint64_t target_flags = 0;
  bool is_pseudo = false;
  bool is_commutable = false;
  uint8_t results = 0;
  std::vector<OperandModel> operands;
  std::vector<PhysRegId> implicit_defs, implicit_uses;

  CpuMask cpus = 0;
  std::vector<FeatureId> features;
  CpuMask cpus_but_for_features = 0;
  std::vector<PhysRegId> hidden_defs, hidden_uses;
  std::array<int8_t, 2> commutes = {-1, -1};
  OpcodeId commuted = 0;
  uint16_t traits = 0;
  Attributes attributes;

  // -1 if it has none of that name.
  int8_t operand_index(std::string_view operand_name) const {
    for (size_t i = 0; i < operands.size(); ++i) {
      if (operands[i].name == operand_name) return static_cast<int8_t>(i);
    }
    return -1;
  }
};

struct RegisterModel {
  // From MC.
  std::string name;
  std::vector<uint16_t> units;
  std::vector<SubRegister> parts;  // each before its own parts, low ones first
  uint16_t encoding = 0;
  bool is_constant = false;

  CpuMask cpus = 0;
  ClassId smallest_class = kNoClass;
  uint16_t bits = 0;
  bool is_reserved = false;
};

struct SubRegModel {
  std::string name;
  uint16_t offset = 0, bits = 0;
};

struct ClassModel {
  // From MC.
  std::string name;
  uint16_t bits = 0;
  bool is_allocatable = false;
  std::vector<PhysRegId> members;

  std::string bank;
  std::vector<uint8_t> member_bits, subclass_bits;
  std::vector<ClassPart> parts;
};

struct ClassAliasModel {
  std::string name;
  ModeClasses classes;
};

struct CpuModel {
  std::string name;
  std::vector<std::string> aliases;
  std::string architecture;
  Attributes attributes;
  uint8_t default_mode = 0;
  uint8_t modes = 0;
};

struct FeatureModel {
  // From MC.
  std::string name;
  CpuMask cpus = 0;
  std::vector<FeatureId> implies;

  FeatureId support = kNoFeature;
  uint8_t modes = 0;
};

struct FamilyModel {
  std::string prefix;
  CpuMask cpus = 0;
};

struct ModeModel {
  std::string name;
  std::string feature;
  Attributes attributes;
};

struct ModeFieldModel {
  std::string name;
  std::vector<std::string> aliases, attributes;
  std::string key;
  bool is_of_input = false;
  CpuMask stated_on = 0, true_on = 0, false_on = 0;
};

struct TargetModel {
  std::string name;
  std::vector<std::string> architectures;
  std::vector<CpuModel> cpus;
  std::vector<ModeModel> modes;

  std::vector<FamilyModel> families;  // of CPUs that share their encodings
  CpuMask unnamed_cpus = 0;

  std::set<std::string> cpu_names;  // all that MC knows
  std::vector<FeatureModel> features;
  std::vector<OpcodeModel> opcodes;
  std::map<std::string, std::map<OpcodeId, OpcodeId>> relations;  // between opcodes, by name
  std::vector<RegisterModel> registers;
  std::vector<SubRegModel> subregs;
  std::vector<ClassModel> classes;
  uint32_t unit_count = 0;

  std::vector<ClassAliasModel> class_aliases;
  std::vector<std::string> banks;
  std::vector<ModeFieldModel> mode_fields;
  std::string traits;  // the C++ that declares `Traits` and `kTraits`

  CpuMask all_cpus() const { return ~CpuMask{0} >> (64 - cpus.size()); }
  // `holds` is asked only about those in `among`.
  template <class Predicate>
  CpuMask cpus_where(Predicate holds, CpuMask among = ~CpuMask{0}) const {
    CpuMask mask = 0;
    for (size_t cpu = 0; cpu < cpus.size(); ++cpu) {
      if ((among >> cpu & 1) != 0 && holds(cpu)) mask |= CpuMask{1} << cpu;
    }
    return mask;
  }
};

// What a description is checked against.
class MachineFacts {
 public:
  virtual ~MachineFacts() = default;

  // Fills in what is marked as MC's, given the architectures, the CPUs and the modes.
  virtual void read(TargetModel& model) = 0;
  // Whether that CPU can encode the opcode.
  virtual bool encodes(size_t cpu, OpcodeId opcode) = 0;
  // Whether the bytes change when the operand goes from `neutral` to `value`.
  virtual bool reaches_encoding(size_t cpu, OpcodeId opcode, size_t operand, int64_t value,
                                int64_t neutral) = 0;
};

}  // namespace remir::describe
