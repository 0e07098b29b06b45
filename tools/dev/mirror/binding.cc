#include "tools/dev/mirror/binding.h"

#include <algorithm>

#include "engine/emulate/machine.h"
#include "engine/match/operands.h"

namespace remir::prove {
namespace {

bool is_number(const Operand& operand) {
  return operand.is_imm() || operand.kind == Operand::kTypedInteger || operand.kind == Operand::kTypedFloat;
}

uint8_t kind_of(const Operand& operand) {
  if (operand.is_reg()) return operand.is_virtual() ? Datum::kVirtual : Datum::kPhysical;
  if (is_number(operand)) return Datum::kImmediate;
  return operand.kind == Operand::kFrameIndex ? Datum::kFrameIndex : Datum::kSymbol;
}

}  // namespace

Operand operand_of(const Function& function, const Instr& instr, int index) {
  const OperandInfo* info = operand_info(instr, index);
  const bool is_source =
      instr.operands[index].is_physical() && info != nullptr && info->kind == OperandKind::kSource;
  return is_source ? function.subtarget().target->hooks.read_source(instr, index) : instr.operands[index];
}

Binding::Binding(Scene& scene, const Function& function, std::span<const Instr* const> instrs)
    : numbers(scene.graph.truth(true)), s_(scene), function_(function), instrs_(instrs) {
  bind(scene.root(), *instrs[0]);
  // Both sides have the lines in the order in which the rule met them.
  for (size_t index = 1; index < std::min(instrs.size(), scene.lines.size()); ++index) {
    if (scene.lines[index].is_peer) bind(scene.lines[index], *instrs[index]);
  }
}

void Binding::bind(Line& line, const Instr& instr) {
  if (!fits || std::ranges::count(bound_, &line) != 0) return;
  bound_.push_back(&line);
  fits = std::ranges::count(*line.opcodes, instr.info) != 0 &&
         (line.results < 0 || line.results == instr.results) &&
         (line.count < 0 || line.count == instr.explicit_count) &&
         (line.memory_bits == 0 || instr.memory.empty() ||
          line.memory_bits == (instr.memory[0].bits + 7) / 8 * 8);
  for (const auto& [index, slot] : line.slots) {
    if (slot.datum == nullptr) continue;
    fits = fits && index < instr.explicit_count;
    if (!fits) return;
    Operand operand = operand_of(function_, instr, index);
    const OperandInfo* info = operand_info(instr, index);
    if (info != nullptr && info->kind == OperandKind::kFlag) operand.value = operand.value != 0 ? 1 : 0;
    bind(*slot.datum, operand, instr);
  }
  for (const auto& [reg, datum] : line.implicit_uses) {
    if (fits && Scene::identity(*datum).producer != nullptr) bind(*datum, Operand::use({reg}), instr);
  }
}

void Binding::bind(Datum& named, const Operand& operand, const Instr& reader) {
  Datum& datum = Scene::identity(named);
  if (!datum.word.empty()) {
    const bool is_part = operand.kind == Operand::kSubRegIndex;
    fits = datum.word ==
           (is_part ? s_.description().subregs[operand.subreg].name.view() : function_.text(operand.name));
    return;
  }
  const Operand& earlier = operands.emplace(&datum, operand).first->second;
  fits = (datum.kinds & kind_of(operand)) != 0 && earlier.same_value(operand);
  if (fits && operand.is_reg()) bind_register(datum, operand, reader);
  if (fits && is_number(operand)) bind_bits(datum, operand.value);
}

void Binding::bind_bits(Datum& datum, int64_t value) {
  TermGraph& graph = s_.graph;
  if (datum.number != nullptr) numbers = graph.both(numbers, graph.equal(datum.number, graph.integer(value)));
  unsigned low = 0;
  for (const Term piece : datum.input) {
    numbers =
        graph.both(numbers, graph.equal(piece, graph.extract(graph.integer(value), low, piece->shape.width)));
    low += piece->shape.width;
  }
}

bool Binding::has_type(const Datum& datum, const Operand& operand) {
  const Machine* machine = s_.catalog.target.machine;
  RegisterType actual{.bits = function_.bits(operand)};
  if (operand.is_virtual() && operand.subreg == 0) {
    const LowLevelType& type = function_.kind(operand.reg).type;
    if (type.text != 0) actual.text = function_.text(type.text);
    actual.is_lane_mask = machine != nullptr && machine->holds_lane_mask(function_, operand.reg);
  }
  if (datum.types == nullptr)
    return datum.bits == 0 || actual.bits == 0 || datum.bits == s_.storage(actual) || actual.is_lane_mask;
  const auto found = std::ranges::find_if(s_.catalog.types, [&](const RegisterType& each) {
    return each.text == actual.text && each.bits == actual.bits && each.is_lane_mask == actual.is_lane_mask;
  });
  // A physical register takes its own size once the rule names it.
  if (found == s_.catalog.types.end() && operand.is_physical()) return true;
  has_uncovered_type |= found == s_.catalog.types.end();
  return found != s_.catalog.types.end() && (*datum.types >> (found - s_.catalog.types.begin()) & 1) != 0;
}

void Binding::bind_register(Datum& datum, const Operand& operand, const Instr& reader) {
  fits = (datum.reg == 0 || datum.reg == operand.reg.id) && has_type(datum, operand);
  if (datum.selector != nullptr)
    numbers = s_.graph.both(numbers, s_.graph.equal(datum.selector, s_.graph.integer(operand.value)));
  if (operand.is_virtual() && function_.kind(operand.reg).reg_class == kNoClass) {
    const std::string_view bank = function_.text(function_.kind(operand.reg).name);
    fits = fits && (bank == s_.catalog.mask_bank || (datum.banks & s_.catalog.bank_bit(bank)) != 0);
  }
  if (const auto answer = datum.answers.find("is constant"); answer != datum.answers.end()) {
    const std::optional<int64_t> value = constant(operand);
    fits = fits && (answer->second || !value);
    if (value) bind_bits(datum, *value);
  }
  if (fits && datum.whole != nullptr) {
    fits = operand.subreg != 0 && s_.description().subregs[operand.subreg].offset == datum.offset;
    if (fits) bind(*datum.whole, Operand::use(operand.reg), reader);
  }
  if (!fits || datum.producer == nullptr || datum.producer == &s_.root()) return;
  const Instr* producer = definition(operand, reader);
  fits = producer != nullptr;
  if (fits) bind(*datum.producer, *producer);
}

// Several lines may write one physical register, and the last before the reader counts.
const Instr* Binding::definition(const Operand& operand, const Instr& reader) const {
  const auto is_writer = [&](const Instr* instr) { return writes(s_.description(), *instr, operand.reg); };
  for (const Instr* above = reader.previous; above != nullptr; above = above->previous) {
    if (std::ranges::count(instrs_, above) != 0 && is_writer(above)) return above;
  }
  const auto found = std::ranges::find_if(instrs_.subspan(1), is_writer);
  return found == instrs_.end() ? nullptr : *found;
}

// Only the plainest cases, which the engine is sure to see too.
std::optional<int64_t> Binding::constant(const Operand& operand) const {
  const Instr* def = operand.is_virtual() && operand.subreg == 0 ? function_.only_def(operand.reg) : nullptr;
  if (def == nullptr || def->info == nullptr || function_.bits(operand) > 64) return std::nullopt;
  const int from = def->opcode.ends_with("CONSTANT") ? 1 : move_source(*def);
  if (from < 0) return std::nullopt;
  const Operand source = operand_of(function_, *def, from);
  if (is_number(source)) return source.value;
  return source.is_reg() && function_.bits(source) == function_.bits(operand) ? constant(source)
                                                                              : std::nullopt;
}

}  // namespace remir::prove
