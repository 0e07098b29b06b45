#include "dsl/prove/symbolic/witness_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

namespace remir::prove {
namespace {

// At most 64 bits, with their sign extended.
int64_t field_of(const WitnessText::Words& words, unsigned low, unsigned bits) {
  const auto word = [&](size_t index) { return UInt128{index < words.size() ? words[index] : 0}; };
  const UInt128 window = word(low / 32) | word((low / 32) + 1) << 32 | word((low / 32) + 2) << 64;
  return static_cast<int64_t>(Value::bits(bits, window >> (low % 32)).as_signed());
}

}  // namespace

std::string neutral_text(const Description& description, const OperandInfo& info) {
  if (info.kind != OperandKind::kRegister) return std::to_string(info.neutral);
  return fmt::format(
      "${}", info.neutral_register == 0 ? "noreg" : description.registers[info.neutral_register].name.view());
}

void WitnessText::put(const std::string& instr) {
  lines_.push_back(instr);
  ++instr_count_;
}

void WitnessText::start_block(int number) { lines_.push_back(fmt::format("bb.{}:", number)); }

std::string WitnessText::text() const {
  std::string header = stack_object_count_ == 0 ? "" : "stack:\n";
  for (size_t id = 0; id < stack_object_count_; ++id)
    header += fmt::format("  - {{ id: {}, size: 4096, alignment: 16 }}\n", id);
  for (const auto& [outer, keys] : fields_) {
    header += outer + ":\n";
    for (const auto& [key, value] : keys) header += fmt::format("  {}: '{}'\n", key, value);
  }
  std::string body = header.empty() ? "" : lines_[0].starts_with("bb.") ? "body: |\n" : "body: |\n  bb.0:\n";
  const bool has_labels = !header.empty() || lines_[0].starts_with("bb.");
  for (const std::string& line : lines_) {
    const size_t indent = (header.empty() ? 0 : 2) + (has_labels && !line.starts_with("bb.") ? 2 : 0);
    body += std::string(indent, ' ') + line + "\n";
  }
  return header + body;
}

void WitnessText::set_field(const std::string& path, ClassId reg_class) {
  const size_t dot = path.find('.');
  std::string& value = fields_[path.substr(0, dot)][path.substr(dot + 1)];
  if (value.empty()) value = new_physical(reg_class);
}

std::string WitnessText::new_register() { return fmt::format("%{}", register_count_++); }
std::string WitnessText::new_stack_object() { return fmt::format("%stack.{}", stack_object_count_++); }

std::string WitnessText::name_of(PhysRegId reg) const {
  return fmt::format("${}", description_.registers[reg].name.view());
}

std::string WitnessText::new_physical(ClassId reg_class) {
  if (reg_class == kNoClass) throw PathEnds();
  // The first few tend to have a role, as the stack's descriptor has.
  const Table<PhysRegId>& members = description_.classes[reg_class].members;
  for (size_t index = members.size() > 16 ? 4 : 0; index < members.size(); ++index) {
    const PhysRegId reg = members[index];
    const auto overlaps = [&](PhysRegId other) { return description_.overlap(reg, other); };
    if (description_.registers[reg].is_reserved || std::ranges::any_of(physical_, overlaps)) continue;
    physical_.push_back(reg);
    return name_of(reg);
  }
  throw PathEnds();
}

ClassId WitnessText::class_for(unsigned bits, std::string_view bank, ClassId within) {
  const auto rank = [&](ClassId of) {
    return std::pair(s_.catalog.target.hooks.move_into(s_.subtarget(), of) != nullptr,
                     description_.classes[of].members.size());
  };
  ClassId best = kNoClass;
  for (size_t id = 0; id < description_.classes.size(); ++id) {
    const ClassInfo& each = description_.classes[id];
    const bool suits = each.is_allocatable && each.bits == bits &&
                       (description_.banks.empty() || !each.bank.empty()) &&
                       (bank.empty() || each.bank == bank) &&
                       (within == kNoClass || description_.classes[within].contains_class(id));
    if (suits && (best == kNoClass || rank(id) > rank(best))) best = id;
  }
  return best;
}

void WitnessText::write_source(const OpcodeInfo& opcode, std::vector<std::string>& operands, int index,
                               const Operand& value) const {
  std::vector<Operand> spread;
  for (const OperandInfo& info : opcode.operands) spread.push_back(Operand::immediate(info.neutral));
  const std::vector<Operand> neutral = spread;
  spread[index] = value;
  s_.catalog.target.hooks.write_source(opcode, spread, index, value);
  for (size_t at = 0; at < spread.size(); ++at) {
    if (spread[at].is_reg()) {
      operands[at] = name_of(spread[at].reg.id);
    } else if (spread[at].value != neutral[at].value || std::cmp_equal(at, index)) {
      operands[at] = std::to_string(spread[at].value);
    }
  }
}

std::string WitnessText::instruction(const OpcodeInfo& opcode, std::span<const std::string> operands) {
  std::string text;
  for (const std::string& operand : operands) text += ", " + operand;
  for (const PhysRegId reg : opcode.implicit_defs) text += ", implicit-def " + name_of(reg);
  for (const PhysRegId reg : opcode.implicit_uses) text += ", implicit " + name_of(reg);
  return std::string(opcode.name.view()) + (text.empty() ? "" : text.substr(1));
}

std::string WitnessText::move(const OpcodeInfo& opcode, int64_t number) {
  std::vector<std::string> operands;
  for (const OperandInfo& info : opcode.operands) operands.push_back(neutral_text(description_, info));
  for (int index = opcode.results; std::cmp_less(index, operands.size()); ++index) {
    const OperandInfo& info = opcode.operands[index];
    if (!info.has_neutral && !info.is_part_of_value)
      write_source(opcode, operands, index, Operand::immediate(number));
  }
  return instruction(opcode, std::span(operands).subspan(opcode.results));
}

std::string WitnessText::constant(ClassId reg_class, const Words& words) {
  if (reg_class == kNoClass) throw PathEnds();
  const ClassInfo& info = description_.classes[reg_class];
  const OpcodeInfo* opcode = s_.catalog.target.hooks.move_into(s_.subtarget(), reg_class);
  if (opcode != nullptr && info.bits <= 64) return move(*opcode, field_of(words, 0, info.bits));
  const ClassId word_class = class_for(32, info.bank.view());
  if (word_class == reg_class) throw PathEnds();
  if (info.bits <= 32) return "COPY " + holding(word_class, words);
  std::string pieces;
  for (unsigned low = 0; low < info.bits; low += 32) {
    const std::optional<SubRegId> part = description_.subreg_at(low, 32);
    if (!part) throw PathEnds();
    pieces += fmt::format(", {}, %subreg.{}",
                          holding(word_class, {static_cast<uint32_t>(field_of(words, low, 32))}),
                          description_.subregs[*part].name.view());
  }
  return "REG_SEQUENCE" + pieces.substr(1);
}

std::string WitnessText::constant(const RegisterType& type, std::string_view bank, const Words& words) {
  if (type.elements == 1 && type.bits <= 64)
    return fmt::format("G_CONSTANT i{} {}", type.bits, field_of(words, 0, type.bits));
  const unsigned bits = type.elements == 1 ? 32 : type.element_bits();
  std::string pieces;
  for (unsigned low = 0; low < type.bits; low += bits) {
    const std::string piece = new_register();
    put(fmt::format("{}:{}(s{}) = G_CONSTANT i{} {}", piece, bank, bits, bits, field_of(words, low, bits)));
    pieces += ", " + piece;
  }
  return (type.elements == 1 ? "G_MERGE_VALUES" : "G_BUILD_VECTOR") + pieces.substr(1);
}

std::string WitnessText::holding(ClassId reg_class, const Words& words) {
  const std::string source = constant(reg_class, words);
  std::string name = new_register();
  put(fmt::format("{}:{} = {}", name, description_.classes[reg_class].name.view(), source));
  return name;
}

void WitnessText::put_return(const std::vector<std::string>& registers) {
  const auto fuss = [&](const OpcodeInfo* opcode) {
    const bool suits = opcode->is(kReturn) && !opcode->is(kCall) && s_.subtarget().on_all(opcode->cpus);
    return std::tuple(!suits, opcode->operands.size(), opcode->name.view().size());
  };
  const OpcodeInfo& opcode = *std::ranges::min(s_.catalog.all_opcodes(), {}, fuss);
  if (!opcode.is(kReturn)) throw PathEnds();
  std::vector<std::string> operands;
  for (const OperandInfo& info : opcode.operands) {
    const ClassId reg_class = info.classes[s_.subtarget().mode];
    operands.push_back(reg_class == kNoClass ? "0" : new_physical(reg_class));
  }
  std::string text = instruction(opcode, operands);
  for (const std::string& name : registers)
    text += (text == opcode.name.view() ? " implicit " : ", implicit ") + name;
  put(text);
}

}  // namespace remir::prove
