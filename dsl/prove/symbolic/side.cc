#include "dsl/prove/symbolic/side.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <utility>

namespace remir::prove {

void Side::run(Line& line) {
  if (!done_.insert(&line).second) return;
  Line* const reader = std::exchange(running_, &line);
  run_once(line);
  if (!std::exchange(has_written_listed_, false) && !line.listed_defs.empty())
    throw Undecided("the rule emits an implicit result that is not a named register");
  earlier_stores_ = stores.size();
  running_ = reader;
}

void Side::run_once(Line& line) {
  const Line& matched = line.edited != nullptr ? *line.edited : line;
  s_.layout(line);
  const auto edit = std::ranges::find(s_.placed, &matched, &Line::edited);
  const bool is_edited = edit != s_.placed.end();
  const bool keeps_opcode = is_edited && (*edit)->keeps_opcode;
  const bool is_producer = !line.is_draft && &line != &s_.root() && !is_edited;
  const bool may_stay_unknown = keeps_opcode || is_producer;
  const auto is_address = [](const auto& slot) {
    return slot.second.datum != nullptr && slot.second.datum->has_given_value;
  };
  if (std::ranges::any_of(line.slots, is_address)) assume(line, "any.stack_access");
  if (s_.reading == Reading::kViews && is_edited) {
    s_.doubt("it does not hold of all that an operation might do with what it sees");
    if (!run_viewed(line)) throw Undecided("the two encodings have no common views");
    return;
  }
  if (may_stay_unknown && s_.reading != Reading::kEveryOpcode &&
      (matched.is_any || (keeps_opcode && s_.reading == Reading::kNoEdits))) {
    s_.doubt(fmt::format("it does not hold of all that an opcode like {} might compute",
                         s_.layout(line).name.view()));
    return run_uninterpreted(line);
  }
  const OpcodeInfo& opcode = s_.opcode(line);
  if (opcode.is(kGeneric) && !line.is_draft) check_types(line);
  if (s_.reading == Reading::kNoEdits && run_reencoded(line)) return s_.doubt("two encodings may differ");
  if (run_move(line)) {
    if (opcode.name == "IMPLICIT_DEF") return;
    if (s_.follows_any_lane) throw Undecided("a copy stands beside a write of inactive lanes");
    if (new_lane_mask() != nullptr && Scene::identity(s_.operand(line, 0)).bits != 1)
      gaps.emplace_back(s_.per_lane(s_.operand(line, 0)), "a copy runs in other lanes than the root");
    return;
  }
  if (run_meaning(line)) return;
  const bool is_intrinsic = opcode.is(kVariadicResults) && !s_.operand(line, s_.results(line)).word.empty();
  const std::string cause = fmt::format(
      "{} has no meaning", is_intrinsic ? s_.operand(line, s_.results(line)).word : opcode.name.view());
  if (!may_stay_unknown && run_reencoded(line)) return s_.doubt(cause);
  if (!may_stay_unknown) throw Undecided(cause);
  s_.doubt(cause);
  run_uninterpreted(line);
}

Term Side::read(Datum& datum, unsigned low, unsigned width) {
  Datum& own = Scene::identity(datum);
  if (own.number != nullptr) return g_.extract(own.number, low, width);
  if (own.cell != nullptr) return g_.extract(read_cell(own), low, width);
  if (own.whole != nullptr) {
    if (low >= s_.size(own)) throw Undecided("an operand is read past its end");
    // As in the emulator, zeros follow a part that is narrower than what a meaning reads.
    return g_.extract(read(*own.whole, own.offset + low, std::min(width, s_.size(own) - low)), 0, width);
  }
  if (own.producer != nullptr && !own.producer->is_draft && written(own) == nullptr) {
    if (role_ == kAfter || (kept_ != nullptr && kept_->done_.contains(own.producer)))
      return kept_->read(own, low, width);
    run(*own.producer);
  }
  if (const Content* content = written(own)) return s_.slice(content->pieces, low, width);
  if (!own.convention.empty()) {
    // What it leaves open is not for the source to choose.
    Side& reader = role_ == kBefore ? *kept_ : *this;
    const Term value = reader.by_convention(own.convention, own.name, {&s_.new_number(s_.selector(own))});
    return g_.extract(value, low, width);
  }
  if (is_wide_truth(own)) return g_.extract(g_.apply("signed", {s_.input(own, 0, 1)}), low, width);
  const Term bits = own.reg != 0 ? read_register(own, low, width) : s_.input(own, low, width);
  if (role_ != kBefore || own.is_undef == nullptr || !s_.assumptions.resolved(own.is_undef)->is(true))
    return bits;
  const Term is_other = g_.equal(choice(s_.root(), 1), g_.integer(1));
  return g_.choose(is_other, choice(s_.root(), width), bits);
}

bool Side::is_wide_truth(Datum& datum) {
  const auto is_truth = [](const RegisterType& type) { return type.text == "s1"; };
  return s_.catalog.has_wide_truth && is_truth(s_.ask_type(datum, is_truth));
}

Term Side::read_register(Datum& datum, unsigned low, unsigned width) {
  // A register that the emit names is read where the root stands.
  const bool is_named = datum.name.starts_with('$');
  if (const auto found = s_.catalog.constant_registers.find(datum.reg);
      found != s_.catalog.constant_registers.end()) {
    return g_.extract(g_.constant(found->second), low, width);
  }
  if (s_.description().registers[datum.reg].is_constant)
    s_.doubt("the prover does not know that constant register");
  if (!is_named) return s_.input(datum, low, width);
  Datum& at_root = s_.implicit_use(s_.root(), datum.reg);
  const Table<RegisterInfo>& registers = s_.description().registers;
  if (registers[at_root.reg].units[0] != registers[datum.reg].units[0])
    throw Undecided("two registers overlap in part");
  return read(at_root, low, width);
}

const Content* Side::written(Datum& datum) const {
  const Datum& own = Scene::identity(datum);
  const Content* in_register = role_ == kAfter && own.reg != 0 ? written(own.reg) : nullptr;
  const auto found = contents_.find(&own);
  return in_register != nullptr || found == contents_.end() ? in_register : &found->second;
}

const Content* Side::written(PhysRegId reg) const {
  const Table<RegisterInfo>& registers = s_.description().registers;
  for (const auto& [other, content] : registers_ | std::views::reverse) {
    if (!s_.description().overlap(reg, other)) continue;
    if (registers[reg].units[0] != registers[other].units[0])
      throw Undecided("two registers overlap in part");
    return &content;
  }
  return nullptr;
}

Term Side::is_restored(Datum& datum) {
  const Content* content = written(datum);
  if (content == nullptr) return g_.truth(true);
  const unsigned bits = s_.size(datum);
  if (content->bits != bits || bits > 128) return g_.truth(false);
  return g_.holds(g_.equal(s_.slice(content->pieces, 0, bits), kept_->read(datum, 0, bits)));
}

std::vector<Term> Side::read_all(Datum& datum, unsigned low, unsigned bits) {
  std::vector<Term> pieces;
  for (unsigned done = 0; done < bits; done += 128)
    pieces.push_back(read(datum, low + done, std::min(bits - done, 128U)));
  return pieces;
}

void Side::record(const Datum& datum, Content content) {
  content.is_clobber = datum.is_clobber;
  if (has_unknown_root_ && datum.reg != 0 && !datum.is_clobber)
    gaps.emplace_back(g_.truth(true), "a register is written that the root may have written");
  if (datum.reg != 0) registers_.emplace_back(datum.reg, content);
  contents_[&datum] = std::move(content);
}

void Side::write(Datum& datum, std::vector<Term> pieces, bool fills_storage) {
  Datum& own = Scene::identity(datum);
  if (own.cell != nullptr) return write_cell(own, s_.slice(pieces, 0, kCellBits));
  if (own.whole != nullptr) return write_part(own, pieces);
  const unsigned storage = s_.storage(own);
  const unsigned bits = is_wide_truth(own) || s_.is_lane_mask(own) ? storage : s_.size(own);
  // A generic instruction writes the one bit, and the target's has to fill the register.
  if (is_wide_truth(own) && pieces[0]->shape.width == 1)
    pieces = {g_.apply("sext", {pieces[0], g_.integer(storage)})};
  Content content{.bits = bits};
  for (unsigned done = 0; done < bits; done += 128)
    content.pieces.push_back(s_.slice(pieces, done, std::min(bits - done, 128U)));
  // Above a narrow generic value the machine's register holds anything.
  if (storage > bits && fills_storage) {
    content.pieces.push_back(s_.slice(pieces, bits, storage - bits));
  } else if (storage > bits) {
    content.pieces.push_back(
        g_.variable(fmt::format("{} above {}", own.name, static_cast<int>(role_)), storage - bits));
    if (role_ == kBefore) choices.push_back(content.pieces.back());
  }
  record(own, std::move(content));
}

// What no part has filled is unknown, since on some machines the write of a part clears the rest.
void Side::write_part(Datum& part, const std::vector<Term>& pieces) {
  constexpr unsigned kStep = 16;
  Datum& whole = Scene::identity(*part.whole);
  if (whole.cell != nullptr) throw Undecided("a part of a cell is written");
  const unsigned bits = s_.size(part);
  if (part.offset % kStep != 0 || bits % kStep != 0) throw Undecided("a few bits of a register are written");
  const Content* old = written(whole);
  const std::vector<bool> is_filled = old != nullptr ? old->filled_by_parts : std::vector<bool>();
  std::vector<bool> filled;
  std::vector<Term> all;
  for (unsigned low = 0; low < s_.storage(whole); low += kStep) {
    const bool is_new = low >= part.offset && low < part.offset + bits;
    filled.push_back(is_new || (low / kStep < is_filled.size() && is_filled[low / kStep]));
    if (!filled.back()) {
      all.push_back(choice(s_.root(), kStep));
    } else {
      all.push_back(is_new ? s_.slice(pieces, low - part.offset, kStep) : s_.slice(old->pieces, low, kStep));
    }
  }
  write(whole, std::move(all));
  contents_.at(&whole).filled_by_parts = filled;
  if (whole.reg != 0) registers_.back().second.filled_by_parts = filled;
}

Term Side::lane() {
  has_lanes = true;
  return s_.lane();
}

Term Side::lane_bit(Datum& datum) {
  const Term word = read(datum, 0, s_.lanes());
  const Term bit = g_.apply("bit", {word, lane()});
  const auto is_it = [&](const WaveMask& mask) { return mask.word == word || mask.written == word; };
  if (std::ranges::none_of(s_.masks, is_it)) s_.masks.push_back({word, bit});
  return bit;
}

void Side::write_lane_bit(Datum& datum, Term bit) {
  Datum& own = Scene::identity(datum);
  const unsigned width = s_.lanes();
  const bool is_mask = s_.is_lane_mask(own);
  if (s_.follows_any_lane) throw Undecided("a lane mask is computed beside a write of inactive lanes");
  if (!is_mask && s_.ask_type(own, &RegisterType::is_generic).is_generic() && s_.size(own) == 1) {
    s_.doubt("a lane mask is written to a register that is not one");
  }
  const Term word = g_.variable(fmt::format("{} in other lanes {}", own.name, s_.masks.size()), width);
  Term others = word;
  Term lanes = g_.apply("shl", {g_.constant(Value::bits(width, 1)), lane()});
  if (!is_mask) {
    others = g_.apply("bit_and", {others, s_.active_lanes()});
    lanes = g_.apply("bit_or", {lanes, g_.apply("bit_not", {s_.active_lanes()})});
  }
  const Content content{.pieces = {g_.apply("insert", {others, lane(), bit})},
                        .bits = width,
                        .lanes = lanes,
                        .own_bit = bit,
                        .clears_inactive_lanes = !is_mask};
  s_.masks.push_back({word, bit, content.pieces[0], !is_mask});
  record(own, content);
}

Term Side::choice(const Line& line, unsigned width) {
  choices.push_back(
      g_.variable(fmt::format("{} choice {} {}", line.name, static_cast<int>(role_), choices.size()), width));
  return choices.back();
}

Datum& Side::datum_at(Line& line, const Port& port) {
  if (port.reg != 0) return s_.implicit_use(line, port.reg);
  if (!s_.has_operand(line, port.operand)) {
    if (s_.layout(line).is(kVariadic)) throw PathEnds();
    throw Undecided(fmt::format("{} lacks an operand that its meaning reads", s_.layout(line).name.view()));
  }
  return s_.operand(line, port.operand);
}

}  // namespace remir::prove
