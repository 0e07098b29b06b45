#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "dsl/prove/symbolic/calls.h"
#include "dsl/prove/symbolic/side.h"
#include "engine/mir/instr.h"

namespace remir::prove {
namespace {

constexpr unsigned kPieceBits = 128;

bool mentions(const Expr& expr, uint32_t slot) {
  return (expr.kind == Expr::kVariable && expr.slot == slot) ||
         std::ranges::any_of(expr.arguments, [&](const Expr& argument) { return mentions(argument, slot); });
}

// Whether a quoted meaning says what this flag does to the cell or the register that an operand is.
bool is_explained(Scene& s, Line& line, const OperandInfo& flag) {
  return std::ranges::any_of(line.slots, [&](const auto& slot) {
    const OperandInfo* info = s.operand_info(line, slot.first);
    const Datum* datum = slot.second.datum;
    if (info == nullptr || datum == nullptr || (datum->cell == nullptr && datum->reg == 0)) return false;
    const std::string_view holder =
        datum->cell != nullptr ? "cell" : s.description().registers[datum->reg].name.view();
    return s.catalog.has_convention(
        fmt::format("flag.{}.{}.{}", flag.name.view(), info->name.view(), holder));
  });
}

}  // namespace

bool depends_on(const Meaning& meaning, int operand) {
  return std::ranges::any_of(meaning.inputs, [&](const Meaning::Input& input) {
    const auto needs_it = [&](const Expr& expr) { return mentions(expr, input.slot); };
    return input.port.operand == operand && std::ranges::any_of(meaning.steps, [&](const MeaningStep& step) {
             return step.kind != MeaningStep::kRefuse &&
                    (std::ranges::any_of(step.values, needs_it) || (step.guard && needs_it(*step.guard)));
           });
  });
}

const Meaning* Side::meaning_of(Line& line, std::string_view intrinsic) {
  // A cell's flags are constants, and choose what is done with it.
  const bool is_uninterpreted = intrinsic.starts_with("any.") && !intrinsic.starts_with("any.relative.");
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
  // Of the opcodes that compute, only G_SELECT takes a scalar that is wider than a piece.
  if (split == Meaning::kElements && bits == 0)
    return std::min(s_.ask_type(datum, &RegisterType::element_bits).element_bits(), kPieceBits);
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
    case Port::kElements:
      return Value::integer(s_.ask_type(datum_at(line, port), &RegisterType::elements).elements);
    case Port::kAddressSpace:
      return Value::integer(s_.ask_type(datum_at(line, port), &RegisterType::address_space).address_space);
    case Port::kMemoryBits: return Value::integer(std::min(s_.memory_bits(line), kPieceBits));
    case Port::kWord: return g_.word(datum_at(line, port).word)->constant;
    case Port::kExploring:
      // A new generic instruction may give poison, or any of the results that it allows. A new encoding that
      // chooses as the old one does needs no solver.
      return Value::boolean(role_ != kAfter || s_.layout(line).is(kGeneric) ||
                            (line.edited != nullptr && !line.keeps_opcode));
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
  // An intrinsic with another number of results than its meaning has is not well-formed.
  if (s_.layout(at.line).is(kVariadicResults) && port.reg == 0 &&
      (!datum.word.empty() || port.operand < s_.results(at.line)))
    throw PathEnds();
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
  const unsigned whole =
      is_generic || at.part != 0 ? part_size(at.line, port.operand, Meaning::kWhole) : port.width;
  const unsigned size = at.part == 0 ? whole : part_size(at.line, port.operand, at.meaning->split);
  const bool is_narrow = is_generic && (datum.kinds & Datum::kRegister) != 0 && whole < port.width;
  return g_.extract(read(datum, size < whole ? at.part * size : 0, is_narrow ? whole : port.width), 0,
                    port.width);
}

Access Side::access(const Application& at, Term space, Term address, Term guard) {
  return {.line = at.line.edited != nullptr ? at.line.edited : &at.line,
          .is_new = at.line.is_draft && at.line.edited == nullptr,
          .space = std::string(word_of(s_.settled(space))),
          .address_bits = address->shape.kind == Value::kBits ? address->shape.width : 64,
          .address = g_.extract(address, 0, 64),
          .guard = guard};
}

Term Side::load(const Line& line, Access access, unsigned bits) {
  if (earlier_stores_ != 0) throw Undecided("a load follows a store");
  access.value = g_.function(fmt::format("{} loads from {}", line.name, access.space), (bits + 7) / 8 * 8,
                             {access.address});
  return g_.extract(loads.emplace_back(std::move(access)).value, 0, bits);
}

void Side::store(Access access, Term bits) {
  stores.emplace_back(std::move(access)).value = bits;
  if (effects.empty() || effects.back().what != "stores") effects.push_back({"stores", g_.truth(true)});
}

Term Side::host_call(const Application& at, const Expr& call, const std::vector<Term>& arguments) {
  switch (static_cast<MeaningCall>(call.slot)) {
    case MeaningCall::kLane: return lane();
    case MeaningCall::kAnyBits: return choice(at.line, count_of(arguments[0]));
    case MeaningCall::kLoad: {
      const std::string_view space = arguments[0]->is_constant() ? word_of(arguments[0]) : "";
      if (at.answer == nullptr || (space != "function_fact" && space != "object_fact"))
        return load(at.line, access(at, arguments[0], arguments[1], at.runs), count_of(arguments[2]));
      const std::string owner = space == "object_fact" ? s_.operand(at.line, 1).name : "the function";
      return g_.variable(fmt::format("{} of {}", word_of(arguments[1]), owner), count_of(arguments[2]));
    }
    case MeaningCall::kReadAt:
      return read_at(at.line, s_.operand(at.line, count_of(arguments[0])), arguments[1],
                     count_of(arguments[2]));
    case MeaningCall::kReadLane: break;
  }
  return read_lane(s_.operand(at.line, count_of(arguments[0])), arguments[1],
                   at.meaning->split == Meaning::kPieces ? at.part * kPieceBits : 0, count_of(arguments[2]));
}

unsigned Side::count_parts(const Application& at) {
  unsigned parts = 1;
  for (int index = 0; at.meaning->split != Meaning::kWhole && index < s_.operand_count(at.line); ++index) {
    const OperandInfo* info = s_.operand_info(at.line, index);
    const bool is_setting =
        info != nullptr && info->kind >= OperandKind::kImmediate && info->kind <= OperandKind::kEnum;
    if (is_setting) continue;
    const unsigned part = part_size(at.line, index, at.meaning->split);
    parts = std::max(parts, (part_size(at.line, index, Meaning::kWhole) + part - 1) / part);
  }
  return parts;
}

// An event or a hint of a quoted meaning.
void Side::note(const Application& at, std::string_view word, Term guard, std::span<const Term> values) {
  if (word == "given") {
    if (role_ != kAfter) s_.assumptions.add(g_.either(g_.negation(guard), values[0]));
  } else if (!guard->is(true)) {
    throw Undecided(fmt::format("whether an instruction has .{} depends on a value", word));
  } else if (at.views != nullptr) {
    (*at.views)[word].assign(values.begin(), values.end());
  } else {
    marks.insert(word);
  }
}

void Side::take_step(const Application& at, const MeaningStep& step, Term guard,
                     const std::vector<Term>& values, Writes& writes) {
  Line& line = at.line;
  const std::string_view opcode = s_.layout(line).name.view();
  if (step.kind == MeaningStep::kRefuse) {
    gaps.emplace_back(guard, fmt::format("{}: {}", opcode, word_of(values[0])));
  } else if (step.kind == MeaningStep::kStore) {
    Term bits = g_.apply("bits", {values[2]});
    // The rest of the last byte is unspecified.
    if (const unsigned rest = bits->shape.width % 8; rest != 0)
      bits = g_.apply("concat", {choice(line, 8 - rest), bits});
    store(access(at, values[0], values[1], g_.both(at.runs, guard)), bits);
  } else if (step.kind == MeaningStep::kEvent || step.kind == MeaningStep::kHint) {
    if (at.answer != nullptr) return note(at, word_of(values[0]), guard, std::span(values).subspan(1));
    Effect event{.what = fmt::format("the event .{} of the {}", word_of(values[0]),
                                     at.meaning->is_scalar ? "wave" : "lane"),
                 .guard = g_.both(at.runs, guard),
                 .is_hint = step.kind == MeaningStep::kHint};
    for (const Term value : std::span(values).subspan(1))
      event.values.push_back(value->shape.kind == Value::kFloat ? g_.apply("bits", {value}) : value);
    effects.push_back(std::move(event));
    if (step.kind == MeaningStep::kHint) s_.doubt("a rewrite may change a hint");
  } else if (step.kind == MeaningStep::kJump) {
    effects.push_back({"the jump", guard, {read(datum_at(line, step.port), 0, 64)}});
  } else if (step.port.view == Port::kMode || !guard->is(true)) {
    throw Undecided(fmt::format("{} writes the mode, or only sometimes", opcode));
  } else if (step.kind == MeaningStep::kWriteLane) {
    writes.push_back({step.port, {with_one_lane(line, step, values)}});
  } else if (at.answer != nullptr) {
    *at.answer = values[0];
  } else {
    auto found = std::ranges::find(writes, step.port, &Writes::value_type::first);
    if (found == writes.end()) found = writes.insert(found, {step.port, {}});
    Term piece = step.port.view == Port::kLaneBit ? values[0] : g_.apply("bits", {values[0]});
    if (s_.layout(line).is(kGeneric) && step.port.reg == 0)
      piece = g_.extract(piece, 0, part_size(line, step.port.operand, at.meaning->split));
    found->second.push_back(piece->is_mixed ? s_.settled(piece) : piece);
  }
}

void Side::commit(const Application& at, Writes& writes) {
  Line& line = at.line;
  implicit_results.clear();
  for (auto& [port, pieces] : writes) {
    Datum* datum =
        port.reg == 0 ? &datum_at(line, port) : &s_.new_register(line.name + ".implicit", port.reg);
    if (port.reg != 0) datum->is_clobber = true, implicit_results.push_back(port.reg);
    for (const auto& [reg, defined] : line.implicit_defs) {
      if (port.reg != 0 && s_.description().overlap(reg, port.reg)) datum = defined;
    }
    if (port.view == Port::kLaneBit || (s_.layout(line).is(kGeneric) && s_.is_lane_mask(*datum))) {
      write_lane_bit(*datum, g_.apply("bit", {pieces[0], g_.integer(0)}));
    } else {
      const bool fills = !s_.layout(line).is(kGeneric) && pieces[0]->shape.width >= 32;
      if (s_.follows_any_lane && !at.meaning->is_scalar)
        keep_other_lanes(Scene::identity(*datum), at.runs, pieces);
      write(*datum, std::move(pieces), fills);
    }
  }
}

void Side::apply(Application at) {
  const Meaning& meaning = *at.meaning;
  at.runs = at.answer == nullptr ? runs_in_lane(meaning) : g_.truth(true);
  const unsigned parts = count_parts(at);
  if (meaning.reach != Meaning::kActiveLanes) ask_for_more_lanes(at);
  has_lanes |= !meaning.is_scalar;
  if (meaning.is_scalar && at.answer == nullptr) scalar_lines.insert(&at.line);
  // No step sees another's write.
  Writes writes;
  for (at.part = 0; at.part < parts; ++at.part) {
    std::vector<Term> slots(meaning.slot_count);
    for (const Meaning::Input& each : meaning.inputs)
      slots[each.slot] = s_.assumptions.resolved(input(at, each.port));
    const auto evaluate = [&](const Expr& expr) {
      return g_.evaluate(expr, slots, [&](const Expr& call, const std::vector<Term>& given) {
        return host_call(at, call, given);
      });
    };
    const bool is_whole_instruction = at.raw_result == nullptr && at.answer == nullptr;
    for (const MeaningStep& step : meaning.steps) {
      if (step.kind == MeaningStep::kRefuse && !is_whole_instruction) continue;
      const Term guard = step.guard ? evaluate(*step.guard) : g_.truth(true);
      if (guard->is(false)) continue;
      std::vector<Term> values(step.values.size());
      std::ranges::transform(step.values, values.begin(), evaluate);
      if (step.kind == MeaningStep::kLet) {
        slots[step.slot] = values[0];
      } else {
        take_step(at, step, guard, values, writes);
      }
    }
  }
  if (at.answer == nullptr) commit(at, writes);
}

Term Side::by_convention(const std::string& name, const std::string& caller,
                         const std::vector<Datum*>& operands) {
  Line line{.name = caller,
            .opcodes = &s_.catalog.only(*s_.description().find_opcode("G_INTRINSIC")),
            .has_layout = true,
            .results = 1,
            .count = static_cast<int>(operands.size()) + 1,
            .is_draft = true};
  for (size_t i = 0; i < operands.size(); ++i) line.slots[static_cast<int>(i) + 1].datum = operands[i];
  Term answer = g_.undefined();
  apply({.line = line, .meaning = meaning_of(line, name), .answer = &answer});
  for (Access& load : loads) load.line = load.line == &line ? &s_.root() : load.line;
  return answer;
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
    } else if (info->kind == OperandKind::kFlag && std::ranges::count(asked_, index) == 0 &&
               !is_explained(s_, line, *info)) {
      gaps.emplace_back(g_.apply("ne", {datum.number, g_.integer(info->neutral)}), why);
    }
  }
}

void Side::assume(Line& line, const std::string& convention) {
  Views none;
  if (!line.is_draft && s_.catalog.has_convention(convention))
    look(line, *meaning_of(line, convention), none);
}

// "any.opcode.NAME" is for the prover alone, and goes further than the emulator can.
const Meaning* Side::own_meaning(Line& line) {
  const OpcodeInfo& opcode = s_.layout(line);
  const bool is_intrinsic = opcode.is(kVariadicResults) && opcode.name.view().starts_with("G_INTRINSIC");
  const std::string intrinsic = is_intrinsic ? s_.operand(line, s_.results(line)).word : "";
  const std::string name(is_intrinsic ? intrinsic : opcode.name.view());
  assume(line, "any.given." + name);
  asked_.clear();
  return meaning_of(line, s_.catalog.has_convention("any.opcode." + name) ? "any.opcode." + name : intrinsic);
}

bool Side::run_meaning(Line& line) {
  const Meaning* meaning = own_meaning(line);
  if (meaning == nullptr) return false;
  note_unread_flags(line);
  apply({line, meaning});
  return true;
}

}  // namespace remir::prove
