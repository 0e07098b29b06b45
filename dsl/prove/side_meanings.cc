#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "dsl/prove/calls.h"
#include "dsl/prove/side.h"
#include "engine/mir/instr.h"

namespace remir::prove {
namespace {

constexpr unsigned kPieceBits = 128;

}  // namespace

const Meaning* Side::meaning_of(Line& line, std::string_view intrinsic) {
  const bool is_uninterpreted = intrinsic.starts_with("any.");
  for (;;) {
    const Subtarget subtarget = s_.subtarget();
    try {
      return s_.catalog.meaning({subtarget, s_.layout(line), intrinsic},
                                [&](const Port& port) { return known(line, port, is_uninterpreted); });
    } catch (const Undecided& cause) {
      // It names the attribute on which the CPUs disagree.
      for (const Attribute& attribute : s_.description().cpus[0].attributes) {
        const std::string quoted = fmt::format("'{}'", attribute.name.view());
        if (std::string_view(cause.what()).find(quoted) != std::string_view::npos)
          s_.split_cpus_by(attribute.name.view());
      }
      if (s_.cpus == subtarget.cpus) throw;
    }
  }
}

unsigned Side::part_size(Line& line, int operand, Meaning::Split split) {
  Datum& datum = datum_at(line, {.operand = static_cast<int8_t>(operand)});
  const unsigned bits = s_.layout(line).is(kGeneric) ? 0 : s_.class_bits(s_.operand_info(line, operand));
  if (split == Meaning::kElements && bits == 0)
    return s_.ask_type(datum, &RegisterType::element_bits).element_bits();
  const unsigned size = bits != 0 ? bits : s_.size(datum);
  return split == Meaning::kPieces ? std::min(size, kPieceBits) : size;
}

std::optional<Value> Side::known(Line& line, const Port& port, bool is_uninterpreted) {
  const auto if_constant = [&](Term term) {
    term = s_.assumptions.resolved(term);
    return term->is_constant() && !is_uninterpreted ? std::optional(term->constant) : std::nullopt;
  };
  switch (port.view) {
    case Port::kSize:
      return Value::integer(part_size(line, port.operand, static_cast<Meaning::Split>(port.split)));
    case Port::kAddressSpace:
      return Value::integer(s_.ask_type(datum_at(line, port), &RegisterType::address_space).address_space);
    case Port::kMemoryBits: return Value::integer(std::min(s_.memory_bits(line), kPieceBits));
    case Port::kWord: return g_.word(datum_at(line, port).word)->constant;
    case Port::kExploring:
      return Value::boolean(role_ != kAfter || std::ranges::any_of(line.flags, [](const auto& flag) {
                              return (instr_flag_named(flag.first) & kFastMathFlags) == 0;
                            }));
    case Port::kFlag: {
      // What a draft's fast-math flags allow is the business of later passes.
      const bool counts = role_ != kAfter || (instr_flag_named(port.name) & kFastMathFlags) == 0;
      if (!counts || !line.flags.contains(std::string(port.name))) return Value::boolean(false);
      return if_constant(input({line}, port));
    }
    case Port::kNumber:
      asked_.push_back(port.operand);
      return is_uninterpreted ? std::nullopt : if_constant(input({line}, port));
    default: return std::nullopt;
  }
}

Term Side::input(const Application& at, const Port& port) {
  switch (port.view) {
    case Port::kFlag: return at.line.flags.at(std::string(port.name));
    case Port::kMode: return s_.mode(port.name);
    case Port::kPart: return g_.integer(at.part);
    default: break;
  }
  if (at.raw_result != nullptr && port.operand == 0) return g_.extract(at.raw_result, 0, port.width);
  Datum& datum = datum_at(at.line, port);
  if (port.view == Port::kIsRegister) return g_.truth(s_.is_kind(datum, Datum::kRegister));
  if (port.view == Port::kLaneBit) return lane_bit(datum);
  if (port.view == Port::kNumber) {
    s_.keep_kinds(datum, Datum::kAnything & ~Datum::kRegister);
    return datum.number != nullptr ? datum.number : g_.apply("signed", {read(datum, 0, 64)});
  }
  const bool is_generic = port.reg == 0 && s_.layout(at.line).is(kGeneric);
  if (is_generic && (datum.kinds & Datum::kRegister) != 0 && s_.is_lane_mask(datum)) {
    if (at.meaning->is_scalar) s_.doubt("it depends on the other lanes of a mask");
    return port.width == s_.lanes() ? read(datum, 0, port.width) : g_.extract(lane_bit(datum), 0, port.width);
  }
  if (port.reg != 0) return read(datum, 0, port.width);
  const unsigned whole = is_generic || at.part != 0 ? s_.size(datum) : port.width;
  const unsigned size = at.part == 0 ? whole : part_size(at.line, port.operand, at.meaning->split);
  const bool is_narrow = is_generic && (datum.kinds & Datum::kRegister) != 0 && whole < port.width;
  return g_.extract(read(datum, size < whole ? at.part * size : 0, is_narrow ? whole : port.width), 0,
                    port.width);
}

Term Side::host_call(const Application& at, const Expr& call, const std::vector<Term>& arguments) {
  switch (static_cast<MeaningCall>(call.slot)) {
    case MeaningCall::kLane: return lane();
    case MeaningCall::kAnyBits: return choice(at.line, count_of(arguments[0]));
    case MeaningCall::kLoad: {
      if (!effects.empty()) throw Undecided("a load follows a store");
      const std::string_view space = word_of(s_.settled(arguments[0]));
      const Term address = g_.extract(arguments[1], 0, 64);
      // Loads of different sizes are unrelated to the prover, so they cannot refute a rule.
      s_.doubt("the prover cannot show that both sides load the same");
      return g_.function(fmt::format("load {}", space), count_of(arguments[2]), {address});
    }
    case MeaningCall::kReadAt: throw Undecided("an instruction indexes a register");
    case MeaningCall::kReadLane: break;
  }
  Datum& datum = s_.operand(at.line, count_of(arguments[0]));
  const bool is_constant =
      datum.number != nullptr || (datum.answers.contains("is constant") && datum.answers["is constant"]);
  if (!is_constant) throw Undecided("an instruction reads another lane");
  return read(datum, 0, count_of(arguments[2]));
}

void Side::apply(Application at) {
  const Meaning& meaning = *at.meaning;
  Line& line = at.line;
  if (meaning.reach != Meaning::kActiveLanes) throw Undecided("an instruction involves inactive lanes");
  unsigned parts = 1;
  for (int index = 0; meaning.split != Meaning::kWhole && index < s_.operand_count(line); ++index) {
    const OperandInfo* info = s_.operand_info(line, index);
    const bool is_setting =
        info != nullptr && info->kind >= OperandKind::kImmediate && info->kind <= OperandKind::kEnum;
    if (!is_setting)
      parts = std::max(parts, s_.size(s_.operand(line, index)) / part_size(line, index, meaning.split));
  }
  has_lanes |= !meaning.is_scalar;
  // No step sees another's write.
  std::vector<std::pair<Port, std::vector<Term>>> writes;
  std::vector<Effect> caused;
  for (at.part = 0; at.part < parts; ++at.part) {
    std::vector<Term> slots(meaning.slot_count);
    for (const Meaning::Input& each : meaning.inputs)
      slots[each.slot] = s_.assumptions.resolved(input(at, each.port));
    const auto evaluate = [&](const Expr& expr) {
      return g_.evaluate(expr, slots, [&](const Expr& call, const std::vector<Term>& given) {
        return host_call(at, call, given);
      });
    };
    for (const MeaningStep& step : meaning.steps) {
      const Term guard = step.guard ? evaluate(*step.guard) : g_.truth(true);
      if (guard->is(false) || (step.kind == MeaningStep::kRefuse && at.raw_result != nullptr)) continue;
      std::vector<Term> values(step.values.size());
      std::ranges::transform(step.values, values.begin(), evaluate);
      if (step.kind == MeaningStep::kLet) {
        slots[step.slot] = values[0];
      } else if (step.kind == MeaningStep::kRefuse) {
        gaps.emplace_back(guard, fmt::format("{}: {}", s_.layout(line).name.view(), word_of(values[0])));
      } else if (step.kind == MeaningStep::kStore) {
        const std::string what = fmt::format("the store to .{}", word_of(s_.settled(values[0])));
        caused.push_back({what, guard, {g_.extract(values[1], 0, 64), g_.apply("bits", {values[2]})}});
      } else if (step.kind == MeaningStep::kEvent || step.kind == MeaningStep::kHint) {
        throw Undecided(fmt::format("{} causes an event", s_.layout(line).name.view()));
      } else if (step.kind == MeaningStep::kJump) {
        caused.push_back({"the jump", guard, {read(datum_at(line, step.port), 0, 64)}});
      } else if (step.kind != MeaningStep::kWrite || step.port.view == Port::kMode || !guard->is(true)) {
        throw Undecided(
            fmt::format("{} writes the mode, one lane, or only sometimes", s_.layout(line).name.view()));
      } else {
        auto found = std::ranges::find(writes, step.port, &decltype(writes)::value_type::first);
        if (found == writes.end()) found = writes.insert(found, {step.port, {}});
        found->second.push_back(step.port.view == Port::kLaneBit ? values[0] : g_.apply("bits", {values[0]}));
        if (s_.layout(line).is(kGeneric) && step.port.reg == 0) {
          found->second.back() =
              g_.extract(found->second.back(), 0, part_size(line, step.port.operand, meaning.split));
        }
        if (found->second.back()->is_mixed) found->second.back() = s_.settled(found->second.back());
      }
    }
  }
  effects.insert(effects.end(), caused.begin(), caused.end());
  implicit_results.clear();
  for (auto& [port, pieces] : writes) {
    Datum* datum =
        port.reg == 0 ? &datum_at(line, port) : &s_.new_register(line.name + ".implicit", port.reg);
    if (port.reg != 0) implicit_results.push_back(port.reg);
    for (const auto& [reg, defined] : line.implicit_defs) {
      if (port.reg != 0 && s_.description().overlap(reg, port.reg)) datum = defined;
    }
    if (port.view == Port::kLaneBit || (s_.layout(line).is(kGeneric) && s_.is_lane_mask(*datum))) {
      write_lane_bit(*datum, g_.apply("bit", {pieces[0], g_.integer(0)}));
    } else {
      write(*datum, std::move(pieces));
    }
  }
}

// A meaning may leave a flag to the emulator's extension, which the prover does not see.
void Side::note_unread_flags(Line& line) {
  for (const auto& [index, slot] : line.slots) {
    const OperandInfo* info = s_.operand_info(line, index);
    if (info == nullptr || slot.datum == nullptr || !info->has_neutral) continue;
    const std::string why =
        fmt::format("{}: no meaning with {} set", s_.layout(line).name.view(), info->name.view());
    const Datum& datum = Scene::identity(*slot.datum);
    if (info->kind == OperandKind::kRegister && datum.number == nullptr &&
        datum.reg != info->neutral_register) {
      gaps.emplace_back(g_.truth(true), why);
    } else if (info->kind == OperandKind::kFlag && std::ranges::count(asked_, index) == 0) {
      gaps.emplace_back(g_.apply("ne", {datum.number, g_.integer(info->neutral)}), why);
    }
  }
}

bool Side::run_meaning(Line& line) {
  const OpcodeInfo& opcode = s_.layout(line);
  const bool is_intrinsic = opcode.is(kVariadicResults) && opcode.name.view().starts_with("G_INTRINSIC");
  asked_.clear();
  const Meaning* meaning = meaning_of(line, is_intrinsic ? s_.operand(line, s_.results(line)).word : "");
  if (meaning == nullptr) return false;
  note_unread_flags(line);
  apply({line, meaning});
  return true;
}

}  // namespace remir::prove
