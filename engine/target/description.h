#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "engine/target/common_opcodes.h"
#include "engine/target/table.h"

// What a `.target` file and LLVM MC say about a machine, as plain tables made at build time.
namespace remir {

using OpcodeId = uint32_t;   // MC's number; the generic opcodes have the same one on every target
using PhysRegId = uint16_t;  // MC's number; 0 is $noreg
using ClassId = uint16_t;
using SubRegId = uint16_t;  // 0 is the whole register
using CpuMask = uint64_t;   // bit i stands for Description::cpus[i]
using FeatureId = uint16_t;

inline constexpr ClassId kNoClass = 0xffff;
inline constexpr FeatureId kNoFeature = 0xffff;
inline constexpr int kMaxModes = 4;  // such as wave sizes; mode 0 comes first in the description
inline constexpr int kMaxModeFields = 8;

// A named fact about an opcode or a CPU: a word (`clamp_kind = f32`) or, if `word` is empty, a number.
struct Attribute {
  Text name;
  Text word;
  int64_t number;
  FeatureId feature;  // the one that a CPU's attribute follows when it is switched, or kNoFeature
  CpuMask cpus;       // for a CPU's attribute, all that have this value
};

inline const Attribute* find_attribute(const Table<Attribute>& attributes, Name name) {
  for (const Attribute& attribute : attributes) {
    if (attribute.name == name) return &attribute;
  }
  return nullptr;
}

enum class OperandKind : uint8_t {
  kRegister,   // a register; a memory address may also be a frame index
  kSource,     // a register, or in its place a constant, a symbol or a frame index
  kImmediate,  // a number in [min, max], or a symbol
  kFlag,       // any number but 0 is set
  kEnum,       // one of `values`
  kAny,        // a block, a predicate, an intrinsic, an operand of COPY or of a generic opcode
};

// How an instruction reads or writes an operand's bits.
struct ValueType {
  enum Kind : uint8_t { kUntyped, kInt, kFloat, kBrainFloat, kLaneMask };
  Kind kind = kUntyped;
  uint8_t elements = 1;
  uint16_t element_bits = 0;  // 0 if only the register knows, as for COPY or a lane mask

  unsigned bits() const { return elements * element_bits; }
};

// The bits of another operand that negate a source or take its magnitude.
struct ModifierBits {
  int8_t operand = -1;
  uint8_t mask = 0;

  bool exists() const { return operand >= 0; }
};

struct EnumValue {
  Text name;
  int64_t value;
};

struct ValueRange {
  int64_t min, max, step;

  bool holds(int64_t value) const {
    return value >= min && value <= max && (step == 1 || (value - min) % step == 0);
  }
  bool operator==(const ValueRange&) const = default;
};

// The numbers that an operand may be on some CPUs.
struct OperandLimit {
  CpuMask cpus;
  Table<ValueRange> ranges;
  Text condition;  // if not empty, it holds only where this attribute of the CPU is as `wanted`
  bool wanted;
};

// What is no table, so that the generator can hold and copy it as it is.
struct OperandFacts {
  OperandKind kind = OperandKind::kAny;
  int8_t tied_to = -1;     // for a use, the result that shares its register
  int8_t owner = -1;       // for `src0_modifiers` or `src0_sel`, the index of `src0`
  int8_t type_index = -1;  // operands of a generic opcode with the same one have the same type
  ValueType type;
  // By mode; kNoClass takes any register.
  std::array<ClassId, kMaxModes> classes = {kNoClass, kNoClass, kNoClass, kNoClass};
  ModifierBits neg, abs;
  bool is_early_clobber = false;
  bool is_part_of_value = false;   // TargetHooks::read_source accounts for it, so a pattern need not name it
  bool has_neutral = false;        // a rule may leave it out
  bool is_unchecked = false;       // llc lets values through that are out of its range or class
  PhysRegId neutral_register = 0;  // the neutral value of a register operand
  std::array<uint16_t, 3> padding = {};
  int64_t neutral = 0;
  int64_t min = INT64_MIN, max = INT64_MAX;  // over all CPUs; `limits` narrow them
  int64_t hints = 0;                         // bits that only the compiler reads, and the encoder drops
  CpuMask settable = 0;                      // where a value other than the neutral one reaches the encoding
};

struct OperandInfo : OperandFacts {
  Text name;  // LLVM's name; empty if the description does not name this opcode's operands
  Table<EnumValue> values;
  Table<OperandLimit> limits;
};

enum OpcodeFlag : uint32_t {
  kVariadic = 1U << 0,
  kMayLoad = 1U << 1,
  kMayStore = 1U << 2,
  kHasSideEffects = 1U << 3,
  kMayRaiseFpException = 1U << 4,
  kTerminator = 1U << 5,
  kBranch = 1U << 6,
  kBarrier = 1U << 7,
  kCall = 1U << 8,
  kReturn = 1U << 9,
  kConvergent = 1U << 10,     // reads or writes other lanes than its own
  kDebug = 1U << 11,          // DBG_VALUE and its kin
  kGeneric = 1U << 12,        // a G_ opcode
  kMove = 1U << 13,           // its one result is exactly its one source: COPY and plain moves
  kNamedOperands = 1U << 14,  // the description names its operands
  kPhi = 1U << 15,
  kVariadicResults = 1U << 16,  // as G_UNMERGE_VALUES
  kFloatArithmetic = 1U << 17,  // it computes with floats, so fast-math flags bear on it
  kIntrinsic = 1U << 18,        // an operand says what it does
  kHasLimits = 1U << 19,        // some operand has
  kUnchecked = 1U << 20,        // llc writes it even for a CPU that lacks it
};

struct OpcodeInfo {
  Text name;
  OpcodeId id;
  uint32_t flags;
  uint8_t results;
  Common common;
  uint16_t traits;              // its row in the target's generated `kTraits`
  Table<OperandInfo> operands;  // results first
  CpuMask cpus;
  // The features that it needs, and the CPUs that would have it if they had those.
  Table<FeatureId> features;
  CpuMask cpus_but_for_features;
  // The operands that every instance lists as `implicit-def` and `implicit`.
  Table<PhysRegId> implicit_defs, implicit_uses;
  // Effects that MIR does not list.
  Table<PhysRegId> hidden_defs, hidden_uses;
  // Swapping these two sources, each with the operands it owns, and taking opcode `commuted` keeps the
  // meaning. -1 if there is no such form. A commutative opcode is its own `commuted`.
  std::array<int8_t, 2> commutes;
  OpcodeId commuted;
  Table<Attribute> attributes;

  bool is(uint32_t any_of) const { return (flags & any_of) != 0; }
  // -1 if it has none of that name.
  int operand_index(Name operand_name) const {
    for (const OperandInfo& operand : operands) {
      if (operand.name == operand_name) return static_cast<int>(&operand - operands.begin());
    }
    return -1;
  }
};

struct SubRegister {
  SubRegId index;
  PhysRegId reg;
};

struct RegisterInfo {
  Text name;              // as MIR spells it, without the `$`
  Table<uint16_t> units;  // sorted; two registers alias if they share one
  Table<SubRegister> parts;
  CpuMask cpus;
  ClassId smallest_class;  // kNoClass if it is in none
  uint16_t bits;
  uint16_t encoding;
  bool is_reserved;  // never allocated, and live everywhere
  bool is_constant;
};

struct SubRegInfo {
  Text name;
  uint16_t offset, bits;
};

struct ClassPart {
  SubRegId index;
  ClassId part_class;
};

struct ClassInfo {
  Text name;  // as MIR spells it
  Text bank;  // the generic register bank of its members; empty if they are of several
  uint16_t bits;
  bool is_allocatable;
  Table<PhysRegId> members;      // in allocation order
  Table<uint8_t> member_bits;    // bit r is set for register r
  Table<uint8_t> subclass_bits;  // bit c is set if every member of class c is one of this class
  Table<ClassPart> parts;        // the subregisters that all its members have

  bool contains(PhysRegId reg) const { return has_bit(member_bits, reg); }
  bool contains_class(ClassId other) const { return has_bit(subclass_bits, other); }
};

// A name such as `lane_mask` for a class that depends on the mode.
struct ClassAlias {
  Text name;
  std::array<ClassId, kMaxModes> classes;
};

struct CpuInfo {
  Text name;
  Table<Text> aliases;
  Text architecture;            // the first part of a triple that names this CPU; empty if none does
  Table<Attribute> attributes;  // every CPU of a target has the same names; rules read them as `cpu.NAME`
  uint8_t default_mode;
  uint8_t modes;  // bit m is set if it has mode m
};

// The CPUs whose names start so.
struct FamilyInfo {
  Text prefix;
  CpuMask cpus;
};

// One of LLVM's subtarget features.
struct FeatureInfo {
  Text name;                 // as `-mattr` spells it
  CpuMask cpus;              // where it is on unless it is switched off
  Table<FeatureId> implies;  // directly or not
  FeatureId support;         // if not kNoFeature, it is on wherever that one is, unless it is switched off
  uint8_t modes;             // bit m is set if it selects mode m
};

struct ModeInfo {
  Text name;
  Text feature;                 // the `-mattr` feature that selects it, of the modes that a CPU has
  Table<Attribute> attributes;  // read like a CPU's
};

// A bit of the floating-point mode. On a CPU that is in none of its masks it is unknown.
struct ModeField {
  Text name;
  Table<Text> aliases;
  Text key;  // in `machineFunctionInfo.mode`
  // Of the IR function, as "OUTPUT,INPUT". The first that it has may leave the field to its caller.
  Table<Text> attributes;
  bool is_of_input;
  CpuMask stated_on, true_on, false_on;
};

// Open addressing over the names of one of the tables below.
struct NameIndex {
  static constexpr uint32_t kEmptySlot = 0;

  Table<uint32_t> slots;  // a power of two many; each holds an entry's number plus one

  static size_t first_slot(Name name) { return name.id >> 32; }
};

struct Description {
  Text name;
  Table<Text> architectures;  // the first parts of its triples
  Table<CpuInfo> cpus;        // one, named "generic", if the description tells none apart
  Table<ModeInfo> modes;      // at least one
  CpuMask unnamed_cpus;       // what a function is for if it names no CPU
  Table<FamilyInfo> families;
  Table<Text> llvm_cpus;  // all that LLVM knows for this target, described or not
  Table<FeatureInfo> features;
  Table<ModeField> mode_fields;
  Table<OpcodeInfo> opcodes;
  Table<RegisterInfo> registers;
  Table<SubRegInfo> subregs;
  Table<ClassInfo> classes;
  Table<ClassAlias> class_aliases;
  Table<Text> banks;
  Table<Text> attribute_names;  // of all opcodes
  Table<OperandInfo> operands;  // for each name, the first that has a kind; sorted
  uint32_t unit_count;
  NameIndex opcode_index, register_index, subreg_index, class_index, feature_index, cpu_attribute_index;
  std::array<OpcodeId, kCommonCount> common_ids;  // the first opcode of each

  const OpcodeInfo& opcode(Common common) const { return opcodes[common_ids[static_cast<size_t>(common)]]; }
  bool is_bank(Name bank_name) const;
  const OpcodeInfo* find_opcode(Name opcode_name) const;
  std::optional<PhysRegId> find_register(Name register_name) const;
  std::optional<SubRegId> find_subreg(Name subreg_name) const;
  // kNoClass if there is none. Takes aliases too.
  ClassId find_class(Name class_name, int mode = 0) const;
  // -1 if there is none.
  int find_cpu(Name cpu_name) const;
  // kNoFeature if there is none.
  FeatureId find_feature(Name feature_name) const;
  const Attribute* find_cpu_attribute(size_t cpu, Name attribute_name) const;
  // -1 if there is none. Takes aliases too.
  int find_mode_field(Name field_name) const;

  bool overlap(PhysRegId first, PhysRegId second) const;
  bool covers(PhysRegId whole, PhysRegId part) const;
  // 0 if `reg` has no such part.
  PhysRegId part_of(PhysRegId reg, SubRegId index) const;
  std::optional<SubRegId> subreg_at(unsigned offset, unsigned bits) const;
  // `inner` of `outer`; either may be 0.
  std::optional<SubRegId> compose(SubRegId outer, SubRegId inner) const;
  // The largest allocatable class inside both, or kNoClass.
  ClassId common_subclass(ClassId first, ClassId second) const;
  // The smallest class that holds part `index` of every member of `whole`, or kNoClass if one lacks it.
  ClassId class_of_part(ClassId whole, SubRegId index) const;
};

}  // namespace remir
