// The operands of generic opcodes, copies and sequences: their kinds and types.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "engine/match/operands.h"
#include "engine/mir/printer.h"
#include "engine/validate/faults.h"

namespace remir {
namespace {

LowLevelType type_of(const Function& function, const Operand& operand) {
  return operand.is_virtual() && operand.subreg == 0 ? function.kind(operand.reg).type : LowLevelType();
}

// Operands with one type index have one type. Returns whether all have a type that need one.
bool check_type_indexes(Faults& faults, const Instr& instr) {
  const Function& function = faults.function;
  const std::span<const OperandInfo> infos = operand_infos(instr);
  std::array<const Operand*, 8> first_of{};
  for (size_t index = 0; index < instr.explicit_count; ++index) {
    const Operand& operand = instr.operands[index];
    const int type_index = index < infos.size() ? infos[index].type_index : -1;
    const LowLevelType type = type_of(function, operand);
    if (type.text == 0 && (type_index >= 0 || operand.is_physical())) {
      faults.add(instr, operand,
                 fmt::format("{} takes a virtual register with a type here, not {}", instr.opcode,
                             print_operand(function, operand)));
      return false;
    }
    if (type_index < 0) continue;
    const Operand*& first = first_of.at(type_index);
    if (first == nullptr) first = &operand;
    if (type.text == type_of(function, *first).text) continue;
    faults.add(instr, operand,
               fmt::format("{} is {}, but {} needs the type of {}, {}", function.register_name(operand.reg),
                           function.text(type.text), instr.opcode, function.register_name(first->reg),
                           function.text(type_of(function, *first).text)));
  }
  return true;
}

bool all_have(const Function& function, std::span<const Operand> operands, LowLevelType type) {
  return std::ranges::all_of(operands, [&](const Operand& operand) {
    return operand.kind == Operand::kBlock || type_of(function, operand).text == type.text;
  });
}

// What the description's `type_relation` asks for, if the instruction does not give it.
std::string_view unmet_need(const Function& function, const Instr& instr, std::string_view relation) {
  const std::span<const Operand> operands = instr.explicit_operands();
  const LowLevelType first = type_of(function, operands[0]);
  const LowLevelType last = type_of(function, operands.back());
  const auto unless = [](bool holds, std::string_view need) { return holds ? std::string_view() : need; };
  if (relation == "merges") return unless(all_have(function, operands, first), "inputs of its result's type");
  if (relation == "constant") {
    // Wider integers and other formats are kept as text.
    return unless(
        operands[1].kind == Operand::kOther || (operands[1].bits != 0 && operands[1].bits == first.bits()),
        "a typed constant as wide as its result");
  }
  if (relation == "accesses")
    return unless(type_of(function, operands[1]).address_space >= 0, "a pointer as its address");
  if (relation == "compares") {
    const bool has_predicate =
        operands[1].kind == Operand::kIntPredicate || operands[1].kind == Operand::kFloatPredicate;
    return unless(has_predicate && first.elements == last.elements,
                  "a predicate, and a result for each element");
  }
  // A scalable vector's size is not known.
  if (first.bits() == 0 || last.bits() == 0) return {};
  if (relation == "widens")
    return unless(first.elements == last.elements && first.bits() > last.bits(),
                  "a result wider than its source");
  if (relation == "narrows")
    return unless(first.elements == last.elements && first.bits() < last.bits(),
                  "a result narrower than its source");
  if (relation == "keeps_size") return unless(first.bits() == last.bits(), "a result as wide as its source");
  const size_t parts = operands.size() - 1;
  if (relation == "joins")
    return unless(all_have(function, operands.subspan(1), last) && first.bits() == parts * last.bits(),
                  "sources of one type that fill its result");
  return unless(all_have(function, operands.first(parts), first) && last.bits() == parts * first.bits(),
                "results of one type that fill its source");
}

void check_copy(Faults& faults, const Instr& instr) {
  const Function& function = faults.function;
  if (instr.explicit_count != 2 || !instr.operands[0].is_virtual()) return;
  const NameId result = type_of(function, instr.operands[0]).text;
  const NameId source = result == 0 ? 0 : type_of(function, instr.operands[1]).text;
  if (source == 0 || source == result || !instr.is(Common::kCopy)) return;
  faults.add(instr, instr.operands[1],
             fmt::format("a COPY cannot make {} of {}", function.text(result), function.text(source)));
}

void check_sequence(Faults& faults, const Instr& instr) {
  bool has_pairs = instr.explicit_count % 2 == 1;
  for (size_t index = 1; has_pairs && index < instr.explicit_count; index += 2)
    has_pairs = instr.operands[index].is_reg() && !instr.operands[index + 1].is_reg();
  if (!has_pairs)
    faults.add(instr.source, "a REG_SEQUENCE takes pairs of a register and a subregister index");
}

}  // namespace

void check_generic_operands(Faults& faults, const Instr& instr) {
  if (instr.is(Common::kRegSequence)) return check_sequence(faults, instr);
  if (!instr.is(kGeneric)) return check_copy(faults, instr);
  const Attribute* relation = find_attribute(instr.info->attributes, "type_relation");
  if ((relation != nullptr && relation->word == "unchecked") || !check_type_indexes(faults, instr) ||
      relation == nullptr)
    return;
  const std::string_view need = unmet_need(faults.function, instr, relation->word.view());
  if (!need.empty()) faults.add(instr.source, fmt::format("{} needs {}", instr.opcode, need));
}

}  // namespace remir
