#include "tools/dev/mirror/forecast.h"

#include <algorithm>
#include <chrono>

#include "dsl/prove/smt/relevance.h"
#include "dsl/prove/symbolic/calls.h"
#include "dsl/prove/symbolic/obligation.h"
#include "engine/match/operands.h"
#include "tools/dev/mirror/binding.h"

namespace remir::prove {
namespace {

Deadline never() { return std::chrono::steady_clock::now() + std::chrono::hours(1); }

// The meanings narrow the path further, and may end it. What they cannot follow, the proof reads in another
// way.
void run_meanings(Scene& scene) {
  try {
    obligation_of(scene, [](Term) { return Assignment(); });
  } catch (const Undecided&) {
    return;
  }
}

// Its one value under `given`, if it has only one.
std::optional<Operand> number_of(Scene& scene, Solver& solver, Term number, Term given,
                                 const Assignment& example) {
  number = scene.assumptions.resolved(number);
  const Value value = value_of(number, example);
  if (!value.is_defined()) return std::nullopt;
  const Term differs = scene.graph.negation(scene.graph.equal(number, scene.graph.constant(value)));
  if (satisfy_under(given, differs, scene.graph, solver, never())) return std::nullopt;
  return Operand::immediate(static_cast<int64_t>(value.low()));
}

std::optional<Operand> register_of(Scene& scene, const Binding& binding, Datum& datum) {
  const auto found = binding.operands.find(&Scene::identity(datum.whole != nullptr ? *datum.whole : datum));
  if (found == binding.operands.end() || !found->second.is_virtual()) return std::nullopt;
  if (datum.whole == nullptr) return found->second;
  const std::optional<SubRegId> part = scene.description().subreg_at(datum.offset, datum.bits);
  return part && found->second.subreg == 0 ? std::optional(Operand::use(found->second.reg, *part))
                                           : std::nullopt;
}

// The engine may write a constant with or without its sign.
bool is_same_number(const OperandInfo* info, int64_t a, int64_t b) {
  if (info != nullptr && info->kind == OperandKind::kFlag) return (a != 0) == (b != 0);
  const unsigned bits = info == nullptr || info->type.bits() == 0 ? 64 : std::min(info->type.bits(), 64U);
  return Value::bits(bits, a).low() == Value::bits(bits, b).low();
}

}  // namespace

Forecast::Forecast(Catalog& catalog, Solver& solver, const Rule& rule, const Function& function,
                   std::span<const Instr* const> instrs) {
  TermGraph graph;
  Paths paths;
  const Vocabulary vocabulary(rule);
  do {
    try {
      Scene scene(catalog, graph, paths, rule, vocabulary);
      narrow(scene.cpus, function.subtarget().cpus);
      const Table<ModeInfo>& modes = function.description().modes;
      if (modes[scene.subtarget().mode].feature.id != modes[function.subtarget().mode].feature.id) continue;
      scene.new_line(catalog.only(*instrs[0]->info));
      scene.is_wanted = [&] {
        const Binding so_far(scene, function, instrs);
        has_uncovered_type |= so_far.has_uncovered_type;
        return so_far.fits;
      };
      if (!run_rule(scene)) continue;
      run_meanings(scene);
      const Binding binding(scene, function, instrs);
      const Term numbers = scene.assumptions.resolved(binding.numbers);
      const Term given = graph.both(scene.assumptions.all(), numbers);
      const std::optional<Assignment> example = binding.fits ? solver.satisfy(given, never()) : std::nullopt;
      if (!example) continue;
      std::vector<Emitted>& outcome = outcomes_.emplace_back();
      for (Line* draft : scene.placed) {
        // The engine forwards a copy, or makes a move of it.
        if (scene.layout(*draft).name == "COPY") continue;
        Emitted& emitted = outcome.emplace_back(Emitted{
            draft->keeps_opcode && draft->edited->opcodes->size() > 1 ? nullptr : &scene.layout(*draft)});
        for (const auto& [index, slot] : draft->slots) {
          const OperandInfo* info = scene.operand_info(*draft, index);
          if (slot.datum == nullptr ||
              (info != nullptr &&
               (info->is_part_of_value || (info->kind == OperandKind::kRegister && info->has_neutral))))
            continue;
          Datum& datum = Scene::identity(*slot.datum);
          const std::optional<Operand> operand = datum.number != nullptr
                                                     ? number_of(scene, solver, datum.number, given, *example)
                                                     : register_of(scene, binding, datum);
          if (operand) emitted.operands[index] = *operand;
        }
      }
    } catch (const PathEnds&) {
      continue;
    } catch (const Undecided&) {
      // The rule is proved, so nothing takes this path.
      continue;
    }
  } while (paths.advance());
}

bool Forecast::Emitted::is(const Function& function, const Instr& instr,
                           std::span<const Instr* const> inserted) const {
  const auto has_operands = [&](bool is_commuted) {
    return std::ranges::all_of(operands, [&](const auto& expected) {
      const int index = is_commuted ? commuted_index(*instr.info, expected.first) : expected.first;
      if (index < 0 || index >= instr.explicit_count) return false;
      const Operand actual = operand_of(function, instr, index);
      const bool is_repaired =
          actual.is_virtual() && std::ranges::any_of(inserted, [&](const Instr* other) {
            return other != &instr && other->is(kMove) && writes(function.description(), *other, actual.reg);
          });
      if (is_repaired || actual.is_symbol()) return true;
      if (expected.second.is_reg()) return actual.same_value(expected.second);
      return !actual.is_reg() &&
             is_same_number(operand_info(instr, index), actual.value, expected.second.value);
    });
  };
  const bool may_be_commuted =
      instr.info->commutes[0] >= 0 && (opcode == nullptr || opcode->commuted == instr.info->id);
  return ((opcode == nullptr || opcode == instr.info) && has_operands(false)) ||
         (may_be_commuted && has_operands(true));
}

bool Forecast::came_true(const Function& function, std::span<const Instr* const> inserted) const {
  return std::ranges::any_of(outcomes_, [&](const std::vector<Emitted>& outcome) {
    return std::ranges::all_of(outcome, [&](const Emitted& emitted) {
      return std::ranges::any_of(inserted,
                                 [&](const Instr* instr) { return emitted.is(function, *instr, inserted); });
    });
  });
}

}  // namespace remir::prove
