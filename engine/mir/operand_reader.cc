// The members of InstrReader that read one operand.
#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>

#include "engine/mir/declarations.h"
#include "engine/mir/float_literal.h"
#include "engine/mir/instr_reader.h"
#include "engine/mir/keywords.h"
#include "engine/mir/limits.h"

namespace remir {
namespace {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool is_annotation(std::string_view word) {
  return is_one_of(word, {"debug-location", "debug-instr-number", "pre-instr-symbol", "post-instr-symbol",
                          "heap-alloc-marker", "pcsections", "mmra", "cfi-type", "deactivation-symbol"});
}

bool give_class(VirtualRegister& entry, const RegisterKind& kind, const Operand& mention) {
  if (entry.kind.name != 0 && entry.kind.name != kind.name) return false;
  entry.kind.name = kind.name;
  entry.kind.reg_class = kind.reg_class;
  entry.has_class_on_use |= !mention.is_def();
  return true;
}

}  // namespace

uint16_t InstrReader::register_flags() {
  uint16_t flags = 0;
  while (*in_.at >= 'a' && *in_.at <= 'z') {
    const char* start = in_.at;
    const uint32_t flag = flags_named(kOperandFlagWords, in_.word());
    if (flag == 0) {
      in_.at = start;
      break;
    }
    flags |= flag;
    in_.skip_space();
  }
  return flags;
}

uint32_t InstrReader::unknown_name(UnknownNames& unknown, std::string_view name) {
  if (name.empty()) in_.expected("a name");
  met_unknown_name_ = true;
  const NameId id = function_.intern(name);
  const auto [found, is_new] = unknown.indexes.try_emplace(id, unknown.names.size());
  if (is_new) unknown.names.push_back(id);
  if (unknown.names.size() > limits::kUnknownNamesPerFunction)
    in_.too_many(name, limits::kUnknownNamesPerFunction, "unknown registers");
  return found->second;
}

Reg InstrReader::physical_register() {
  if (!in_.take('$')) in_.expected("a physical register");
  const std::string_view name = in_.register_name();
  if (name == "noreg") return {};
  if (description_ == nullptr) return {1 + unknown_name(state_.unknown_registers, name)};
  if (const auto id = description_->find_register(name)) return {*id};
  return {description_->registers.count + unknown_name(state_.unknown_registers, name)};
}

SubRegId InstrReader::subregister() {
  const std::string_view name = in_.word();
  if (description_ == nullptr) return 1 + unknown_name(state_.unknown_subregs, name);
  if (const auto id = description_->find_subreg(name); id && *id != 0) return *id;
  return std::max(description_->subregs.count, 1U) + unknown_name(state_.unknown_subregs, name);
}

Reg InstrReader::add_register() {
  if (state_.registers.size() == limits::kRegistersPerFunction)
    in_.too_many({in_.at, in_.at}, limits::kRegistersPerFunction, "virtual registers");
  return state_.add_register();
}

Reg InstrReader::named_register() {
  const NameId name = function_.intern(in_.register_name());
  if (name == 0) in_.expected("a register's number or name");
  Reg& reg = state_.other_registers[uint64_t{name} << 32];
  if (!reg.is_virtual()) state_[reg = add_register()].name = name;
  return reg;
}

Reg InstrReader::numbered_register() {
  const uint32_t number = in_.small_number();
  const std::span<Reg> dense = state_.registers_by_number;
  Reg& reg = number < dense.size() ? dense[number] : state_.other_registers[number];
  if (reg.is_virtual()) return reg;
  state_[reg = add_register()].number = number;
  state_.next_register_number = std::max(state_.next_register_number, uint64_t{number} + 1);
  return reg;
}

bool InstrReader::read_number(Operand& operand, ClassId reg_class) {
  VirtualRegister& entry = state_[operand.reg = numbered_register()];
  if (reg_class != kNoClass) return give_class(entry, function_.kind_of_class(reg_class), operand);
  entry.has_def_without_class |= operand.is_def();
  return true;
}

void InstrReader::read_tie_or_type(Operand& operand) {
  const std::string_view inside = in_.brackets();
  if (inside.starts_with("tied-def")) {
    operand.tied_to = parse_number<int16_t>(trim(inside.substr(8))).value_or(-1);
    if (operand.tied_to < 0) in_.fail(inside, "expected 'tied-def' and an operand's number");
    return;
  }
  const LowLevelType type = function_.type_named(inside);
  if (type.text == 0) in_.fail(inside, "expected a type such as s32, p1 or <2 x s16>");
  if (!operand.reg.is_virtual()) in_.fail(inside, "only a virtual register has a type");
  LowLevelType& known = state_[operand.reg].kind.type;
  if (known.text != 0 && known.text != type.text) {
    in_.fail(inside, fmt::format("this register has the type {} elsewhere", function_.text(known.text)));
  }
  known = type;
}

void InstrReader::read_register(Operand& operand, uint16_t flags) {
  operand.flags = flags;
  operand.kind = Operand::kRegister;
  if (in_.take('%')) {
    operand.reg = is_digit(*in_.at) ? numbered_register() : named_register();
    if (in_.take('.')) operand.subreg = subregister();
    VirtualRegister& entry = state_[operand.reg];
    in_.skip_space();
    if (*in_.at == ':' && in_.at[1] != ':') {
      ++in_.at;
      in_.skip_space();
      const std::string_view name = in_.word();
      if (name.empty()) in_.expected("a register class or bank");
      RegisterKind& kind = recent_classes_[quick_hash(name) % recent_classes_.size()];
      if (!same_text(function_.text(kind.name), name)) kind = kind_named(function_, name);
      if (!give_class(entry, kind, operand))
        in_.fail(name, fmt::format("this register is a '{}' elsewhere", function_.text(entry.kind.name)));
    } else {
      entry.has_def_without_class |= operand.is_def();
    }
  } else if (!at_register()) {
    in_.expected("a register");
  } else if (!in_.take('_')) {
    operand.reg = physical_register();
  }
  for (in_.skip_space(); *in_.at == '('; in_.skip_space()) read_tie_or_type(operand);
}

void InstrReader::read_immediate(Operand& operand) {
  operand.value = in_.integer();
  const char* after = in_.at;
  in_.skip_space();
  if (in_.at - after > 1) operand.name = function_.intern(trim({after, in_.at}));
}

// Ends an operand that is kept as written from `start` on, and takes a symbol's offset.
void InstrReader::set_named(Operand& operand, Operand::Kind kind, const char* start) {
  operand.kind = kind;
  operand.name = function_.intern(in_.since(start));
  in_.skip_space();
  const char sign = *in_.at;
  if (!operand.is_symbol() || (sign != '+' && sign != '-')) return;
  ++in_.at;
  in_.skip_space();
  const auto offset = static_cast<uint64_t>(in_.integer());
  operand.value = static_cast<int64_t>(sign == '-' ? -offset : offset);
}

// What starts with `%` and is no register.
bool InstrReader::read_reference(Operand& operand) {
  const char* start = in_.at;
  if (in_.take("%subreg.")) {
    operand.kind = Operand::kSubRegIndex;
    operand.subreg = subregister();
  } else if (in_.take("%bb.") || in_.take("%stack.") || in_.take("%fixed-stack.")) {
    operand.kind = start[1] == 'b' ? Operand::kBlock : Operand::kFrameIndex;
    met_block_ |= operand.kind == Operand::kBlock;
    operand.value = in_.small_number();
    if (start[1] == 'f') operand.value = -1 - operand.value;
    if (*in_.at == '.') in_.word();
  } else if (in_.take("%const.") || in_.take("%jump-table.")) {
    in_.small_number();
    set_named(operand, start[1] == 'c' ? Operand::kConstantPool : Operand::kOther, start);
  }
  return in_.at != start;
}

void InstrReader::read_call_form(Operand& operand, std::string_view word) {
  std::string_view inside = in_.brackets();
  if (word == "target-flags") {
    if (operand.target_flags != 0) in_.fail(word, "the operand has target flags already");
    operand.target_flags = function_.intern(inside);
    if (inside.empty()) in_.fail(word, "expected a target flag in the brackets");
    in_.skip_space();
    if (!read_operand(operand)) in_.expected("an operand");
  } else if (is_one_of(word, {"intrinsic", "intpred", "floatpred"})) {
    operand.kind = word == "intrinsic" ? Operand::kIntrinsic
                   : word == "intpred" ? Operand::kIntPredicate
                                       : Operand::kFloatPredicate;
    if (inside.starts_with('@')) inside.remove_prefix(1);
    operand.name = function_.intern(inside);
  } else {
    set_named(operand,
              word == "blockaddress"    ? Operand::kBlockAddress
              : word == "target-index"  ? Operand::kTargetIndex
              : word == "CustomRegMask" ? Operand::kRegisterMask
                                        : Operand::kOther,
              word.begin());
  }
}

void InstrReader::read_typed_constant(Operand& operand, std::string_view type) {
  const std::string_view text = in_.balanced(false);
  if (text.empty()) in_.expected("a number");
  if (type == "bfloat" && text.starts_with("0xR")) {
    // Its name keeps the spelling, which the bits alone would give as a half.
    const std::optional<uint16_t> pattern = parse_number<uint16_t>(text.substr(3), 16);
    set_named(operand, pattern ? Operand::kTypedFloat : Operand::kOther, type.begin());
    operand.bits = pattern ? 16 : 0;
    operand.value = pattern.value_or(0);
    return;
  }
  const unsigned float_bits = type == "half" ? 16 : type == "float" ? 32 : type == "double" ? 64 : 0;
  const unsigned int_bits = type[0] == 'i' ? parse_number<unsigned>(type.substr(1)).value_or(0) : 0;
  std::optional<uint64_t> value;
  if (float_bits != 0) {
    value = parse_float_literal(text, float_bits);
  } else if (int_bits != 0 && int_bits <= 64) {
    value = text == "true" ? 1 : text == "false" ? 0 : parse_number<int64_t>(text);
    if (!value) value = parse_number<uint64_t>(text);
    if (!value) in_.fail(text, "expected an integer");
    value = static_cast<int64_t>(*value << (64 - int_bits)) >> (64 - int_bits);
  }
  if (!value) return set_named(operand, Operand::kOther, type.begin());
  operand.kind = float_bits != 0 ? Operand::kTypedFloat : Operand::kTypedInteger;
  operand.bits = float_bits + int_bits;
  operand.value = static_cast<int64_t>(*value);
}

bool InstrReader::read_keyword(Operand& operand) {
  const char* start = in_.at;
  const std::string_view word = in_.word();
  if (word.empty()) in_.expected("an operand");
  in_.skip_space();
  const bool is_sized = word.size() > 1 && (word[0] == 'i' || word[0] == 's' || word[0] == 'p') &&
                        std::ranges::all_of(word.substr(1), is_digit);
  if (*in_.at == '(') {
    read_call_form(operand, word);
  } else if (is_annotation(word)) {
    in_.at = start;
    return false;
  } else if (is_sized ||
             is_one_of(word, {"half", "bfloat", "float", "double", "x86_fp80", "fp128", "ppc_fp128"})) {
    read_typed_constant(operand, word);
  } else if (word == "distinct") {
    in_.balanced(false);
    set_named(operand, Operand::kOther, start);
  } else {
    // A target's own spelling of an immediate starts with a dot.
    set_named(operand, word[0] == '.' ? Operand::kOther : Operand::kRegisterMask, start);
  }
  return true;
}

bool InstrReader::read_operand(Operand& operand) {
  const char* start = in_.at;
  const char first = *start;
  if (is_digit(first) || first == '-') {
    read_immediate(operand);
  } else if (first == '%') {
    if (is_digit(start[1]) || !read_reference(operand)) read_register(operand, 0);
  } else if (const uint16_t flags = register_flags(); flags != 0 || at_register()) {
    read_register(operand, flags);
  } else if (in_.take('@') || in_.take('&')) {
    in_.name();
    set_named(operand, first == '@' ? Operand::kGlobal : Operand::kExternalSymbol, start);
  } else if (first == '<') {
    set_named(operand, in_.brackets().starts_with("mcsymbol") ? Operand::kMcSymbol : Operand::kOther, start);
  } else if (first == '!' || first == '"') {
    in_.balanced(false);
    set_named(operand, Operand::kOther, start);
  } else {
    return read_keyword(operand);
  }
  return true;
}

// After version 22, LLVM spells the flags of inline assembly as words: `sideeffect attdialect`,
// `regdef:GR32`.
bool InstrReader::read_assembly_flags() {
  Scanner ahead = in_;
  if (!is_one_of(ahead.word(),
                 {"sideeffect", "mayload", "maystore", "isconvergent", "alignstack", "unwind", "attdialect",
                  "inteldialect", "regdef", "regdef-ec", "reguse", "clobber", "imm", "mem"}))
    return false;
  add_operand() = {.kind = Operand::kOther, .name = function_.intern(in_.balanced(true))};
  return true;
}

}  // namespace remir
