#include "dsl/prove/symbolic/obligation.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <ranges>
#include <unordered_map>

#include "dsl/prove/smt/guesses.h"
#include "dsl/prove/symbolic/conventions.h"
#include "dsl/prove/symbolic/side.h"
#include "dsl/prove/symbolic/whole_masks.h"
#include "engine/mir/target_hooks.h"

namespace remir::prove {
namespace {

class Builder {
 public:
  Builder(Scene& scene, const Oracle& oracle) : s_(scene), g_(scene.graph), oracle_(oracle) {}

  Obligation build() {
    for (Line& line : s_.lines) s_.layout(line);
    run_peers(after_, false);
    run_drafts();
    tie_inputs();
    run_peers(before_, true);
    for (Line& line : s_.lines) {
      if (!s_.taken_over(line).empty()) before_.run(line);
    }
    before_.run(s_.root());
    observe_results();
    observe_effects();
    note_overwrites();
    for (Datum& datum : s_.data) {
      const Content* content =
          before_.written(datum) != nullptr ? before_.written(datum) : kept_.written(datum);
      if (datum.same_as == nullptr && content != nullptr)
        result_.computed.emplace_back(&datum, content->pieces[0]);
    }
    if (!s_.follows_any_lane && (before_.has_lanes || after_.has_lanes || kept_.has_lanes)) consider_lanes();
    assume_valid_pointer();
    for (const Side* side : {&before_, &after_, &kept_})
      result_.gaps.insert(result_.gaps.end(), side->gaps.begin(), side->gaps.end());
    std::vector<Access> matched_loads = kept_.loads;
    matched_loads.insert(matched_loads.end(), before_.loads.begin(), before_.loads.end());
    Memory memory(s_, oracle_, std::move(matched_loads), after_.loads, before_.stores, after_.stores);
    observe(memory);
    state_claim(memory);
    return std::move(result_);
  }

 private:
  void state_claim(Memory& memory) {
    Claim& claim = result_.claim;
    claim.given = memory.resolved(s_.assumptions.all());
    claim.agrees = g_.truth(true);
    std::unordered_map<Term, Term> lemmas;
    for (size_t i = 0; i < guards_.size(); ++i) {
      Observation& each = result_.observations[i];
      each.before = memory.resolved(each.before);
      each.after = memory.resolved(each.after);
      std::unordered_map<Term, Term> done = lemmas;
      const Term after = lemmas.empty() ? each.after : g_.substitute(each.after, done);
      if (each.before == after) continue;
      const Term is_equal = g_.holds(g_.equal(each.before, after));
      // Whatever replaces poison is right.
      const Term agrees = g_.either(
          g_.either(g_.negation(memory.resolved(guards_[i])), g_.negation(g_.known(each.before))), is_equal);
      // Proved alone, each element of a vector is the same question, and a flag of a result needs no second
      // proof.
      if (guards_.size() > 1 && holds_alone(agrees)) {
        if (each.before->is_total && guards_[i]->is(true) && !after->is_constant())
          lemmas[after] = each.before;
        continue;
      }
      claim.agrees = g_.both(claim.agrees, agrees);
      // Where the drafts do what the root did, the root can choose as they do.
      if (!after_.choices.empty())
        guess_choices(each.before, before_.choices, after, after_.choices, claim.guesses);
      if (after->shape.kind == Value::kBits) claim.hints.push_back(after);
    }
    for (auto* conditions : {&result_.gaps, &result_.risks}) {
      for (auto& [condition, why] : *conditions) condition = memory.resolved(condition);
    }
    for (auto& [datum, value] : result_.computed) value = memory.resolved(value);
    if (!claim.agrees->is(true)) state_choices();
  }

  bool holds_alone(Term condition) {
    const std::vector<Term> terms = terms_below({&condition, 1});
    if (std::ranges::find_first_of(terms, before_.choices) != terms.end()) return false;
    try {
      return !oracle_(g_.negation(condition));
    } catch (const Undecided&) {
      return false;
    }
  }

  void state_choices() {
    Claim& claim = result_.claim;
    claim.choices = before_.choices;
    const std::vector<Term> assumed = terms_below({&claim.given, 1});
    if (std::erase_if(claim.choices, [&](Term choice) { return std::ranges::count(assumed, choice) != 0; }) !=
        0)
      s_.doubt("it depends on bits that the matched instructions leave open");
  }

  // A generic access is undefined if its pointer is poison, or if it runs past the end of the address space.
  void assume_valid_pointer() {
    for (const std::vector<Access>* accesses : {&before_.loads, &before_.stores}) {
      const auto is_roots = [&](const Access& access) { return access.line == &s_.root() && !access.is_new; };
      const auto first = std::ranges::find_if(*accesses, is_roots);
      if (first == accesses->end() || !s_.layout(s_.root()).is(kGeneric)) continue;
      s_.assumptions.add(g_.known(first->address));
      unsigned bytes = 0;
      for (const Access& access : *accesses) bytes += is_roots(access) ? access.value->shape.width / 8 : 0;
      if (first->address_bits < 64)
        s_.assumptions.add(
            g_.apply("le", {first->address, g_.integer((Int128{1} << first->address_bits) - bytes)}));
    }
  }

  void observe(Memory& memory) {
    if (before_.stores.empty() && after_.stores.empty() && after_.loads.empty()) return;
    for (const Memory::Byte& byte : memory.stored_bytes())
      require_equal({byte.name, nullptr, byte.before, byte.after}, g_.truth(true));
    result_.risks.emplace_back(memory.reads_too_much(),
                               "it reads memory that the matched instructions come nowhere near");
    result_.risks.emplace_back(memory.writes_too_much(), "it writes memory that another lane may be writing");
    // These only help to read a counterexample.
    for (const auto accesses : {&Side::loads, &Side::stores}) {
      if ((before_.*accesses).empty() || (after_.*accesses).empty()) continue;
      result_.observations.push_back(
          {accesses == &Side::loads ? "the address of the load" : "the address of the store", nullptr,
           memory.resolved((before_.*accesses)[0].address), memory.resolved((after_.*accesses)[0].address)});
    }
  }

  bool is_root_result(const Datum& datum) {
    for (int index = 0; datum.reg != 0 && index < s_.results(s_.root()); ++index) {
      if (s_.operand(s_.root(), index).reg == datum.reg) return true;
    }
    return datum.producer == &s_.root() || (datum.producer != nullptr && s_.goes(*datum.producer));
  }

  // What is put into a queue has to be taken out, once.
  bool is_left_empty(PhysRegId reg) {
    std::array<int, 2> uses{};
    for (Line* draft : s_.placed) {
      for (const auto& [index, slot] : draft->slots)
        uses[index < draft->results ? 0 : 1] += slot.datum != nullptr && slot.datum->reg == reg ? 1 : 0;
    }
    return uses == std::array{1, 1};
  }

  // A cell is compared as memory. A register without a name may be any other, so it must never change.
  bool is_harmless_to_overwrite(Datum& datum) {
    if (datum.cell != nullptr) return true;
    if (datum.reg == 0) return s_.overwritten.size() == 1 && holds_alone(after_.is_restored(datum));
    const RegisterInfo& info = s_.description().registers[datum.reg];
    if (s_.catalog.has_convention(fmt::format("queue.{}", info.name.view())))
      return may_clobber(s_, datum.reg) && is_left_empty(datum.reg);
    return info.is_constant || may_clobber(s_, datum.reg) || holds_alone(after_.is_restored(datum));
  }

  // The engine leaves it to the proof that a register which the emit marks `overwrite` may be written.
  void note_overwrites() {
    for (Datum* each : s_.overwritten) {
      Datum& datum = Scene::identity(each->whole != nullptr ? *each->whole : *each);
      const auto is_it = [&](PhysRegId reg) {
        return datum.reg != 0 && s_.description().overlap(reg, datum.reg);
      };
      if (is_root_result(datum) || std::ranges::any_of(before_.implicit_results, is_it)) continue;
      if (each->whole == nullptr && is_harmless_to_overwrite(datum)) continue;
      result_.risks.emplace_back(
          g_.truth(true),
          fmt::format("it holds unless the old value of {} is needed, which it overwrites", datum.name));
    }
  }

  // Those that are there for their effects. The pattern has the last first.
  void run_peers(Side& side, bool also_those_that_go) {
    for (Line& line : std::views::reverse(s_.lines)) {
      if (!line.is_peer || s_.results(line) != 0) continue;
      const auto edit = std::ranges::find(s_.placed, &line, &Line::edited);
      if (edit != s_.placed.end() && !(*edit)->slots.empty())
        throw Undecided("an edited peer stores or jumps");
      if (also_those_that_go || (edit == s_.placed.end() && !s_.goes(line))) side.run(line);
    }
  }

  // An edit of a producer stands before the root's place.
  void run_drafts() {
    std::vector<Line*> drafts;
    const auto place = [&](const Line* draft) {
      return draft->edited == nullptr ? &s_.root() : draft->edited;
    };
    for (const bool is_at_root : {false, true}) {
      std::ranges::copy_if(s_.placed, std::back_inserter(drafts),
                           [&](const Line* draft) { return (place(draft) == &s_.root()) == is_at_root; });
    }
    for (Line* draft : drafts) {
      const size_t effects = after_.effects.size();
      after_.run(*draft);
      if (place(draft) != &s_.root() && !place(draft)->is_peer && after_.effects.size() != effects)
        throw Undecided("an edited producer stores or jumps");
    }
  }

  // The rule may have looked at a value as a constant before it was known to be computed, or to be another.
  void tie_inputs() {
    for (size_t i = 0; i < s_.data.size(); ++i) {
      Datum& datum = s_.data[i];
      if (datum.same_as == nullptr && datum.producer == nullptr && datum.whole == nullptr) continue;
      unsigned low = 0;
      for (const Term piece : std::vector(datum.input)) {
        const Term actual = kept_.read(datum, low, piece->shape.width);
        s_.assumptions.add(g_.either(g_.negation(g_.known(actual)), g_.equal(piece, actual)));
        low += piece->shape.width;
      }
    }
  }

  void require_equal(Observation observation, Term guard) {
    result_.observations.push_back(std::move(observation));
    guards_.push_back(guard);
  }

  // `contract` on all the matched arithmetic lets a product and a sum be rounded once.
  bool may_contract() {
    int count = 0;
    for (Line& line : s_.lines) {
      const OpcodeInfo& opcode = s_.layout(line);
      const std::string_view name = opcode.name.view();
      if (line.is_draft ||
          !(opcode.is(kMayRaiseFpException) || name == "G_FMUL" || name == "G_FADD" || name == "G_FSUB"))
        continue;
      if (!line.flags.contains("contract") || !s_.assumptions.resolved(line.flags["contract"])->is(true))
        return false;
      ++count;
    }
    return count > 1;
  }

  // With each fused operation that the source lacks written as its two steps.
  Term uncontracted(Term after, Term before) {
    const std::vector<Term> own = terms_below({&before, 1});
    std::unordered_map<Term, Term> steps;
    for (const Term term : terms_below({&after, 1})) {
      if (!term->applies("fma") || std::ranges::count(own, term) != 0) continue;
      const auto operand = [&](int index) { return g_.substitute(term->arguments[index], steps); };
      const std::string type = term->shape.width == 32 ? "f32" : "f64_f16";
      const Term keeps = g_.both(s_.mode(type + "_input_denormals"), s_.mode(type + "_output_denormals"));
      const Term product = g_.apply("mul", {operand(0), operand(1)});
      const Term sum =
          g_.apply("add", {g_.choose(keeps, product, g_.apply("flush_denormal", {product})), operand(2)});
      steps[term] = sum;
    }
    return g_.substitute(after, steps);
  }

  void compare(const Content* before, const Content* after, const std::string& what, Datum* datum) {
    if (before == nullptr || after == nullptr)
      throw Undecided("a meaning does not write one of its instruction's results");
    const std::string_view opcode = s_.layout(s_.root()).name.view();
    if (before->pieces[0]->is_undefined() && !opcode.ends_with("IMPLICIT_DEF")) {
      // The meaning does not take these types, so no well-formed instruction has them.
      if (opcode.starts_with("G_") && type_letters(opcode).empty()) throw PathEnds();
      throw Undecided("the matched instructions give no defined value");
    }
    if (before->own_bit != nullptr && after->own_bit != nullptr &&
        (after->clears_inactive_lanes || !before->clears_inactive_lanes))
      return require_equal({what, datum, g_.extract(before->own_bit, 0, 1), g_.extract(after->own_bit, 0, 1)},
                           g_.truth(true));
    const auto has_dwords = [](const RegisterType& type) {
      return type.elements > 1 && type.element_bits() == 32;
    };
    unsigned piece = before->bits;
    if (before->lanes == nullptr)
      piece = datum != nullptr && !before_.choices.empty() && has_dwords(s_.ask_type(*datum, has_dwords))
                  ? 32
                  : 64;
    for (unsigned low = 0; low < before->bits; low += piece) {
      const auto bits_of = [&](const Content* content) {
        const Term bits = s_.slice(content->pieces, low, std::min(before->bits - low, piece));
        return before->lanes == nullptr ? bits : g_.apply("bit_and", {bits, before->lanes});
      };
      const Term old_bits = bits_of(before);
      require_equal(
          {what, datum, old_bits, may_contract() ? uncontracted(bits_of(after), old_bits) : bits_of(after)},
          g_.truth(true));
    }
  }

  // The engine refuses the rewrite if a result that the emit does not state is live.
  bool is_stated(Datum& result) {
    return std::ranges::any_of(s_.placed, [&](Line* draft) {
      const auto is_it = [&](Datum& datum) {
        const Datum& own = Scene::identity(datum);
        return &own == &result ||
               (own.reg != 0 && result.reg != 0 && s_.description().overlap(own.reg, result.reg));
      };
      for (int index = 0; index < draft->results; ++index) {
        Datum& written = s_.operand(*draft, index);
        if (is_it(written.whole != nullptr ? *written.whole : written)) return true;
      }
      return std::ranges::any_of(draft->implicit_defs, [&](const auto& def) { return is_it(*def.second); });
    });
  }

  void observe_results() {
    Line& root = s_.root();
    for (int index = 0; index < s_.results(root); ++index) {
      Datum& result = s_.operand(root, index);
      if (is_stated(result)) compare(before_.written(result), after_.written(result), "", &result);
    }
    for (Line& line : s_.lines) {
      for (Datum* result : s_.taken_over(line))
        compare(before_.written(*result), after_.written(*result), "", result);
    }
    const bool keeps_all = std::ranges::any_of(
        s_.placed, [&](const Line* draft) { return draft->edited == &root && draft->keeps_opcode; });
    for (const PhysRegId reg : before_.implicit_results) {
      const RegisterInfo& info = s_.description().registers[reg];
      if (keeps_all || info.is_reserved || is_stated(s_.new_register("", reg))) {
        compare(before_.written(reg), after_.written(reg), fmt::format("${}", info.name.view()), nullptr);
      }
    }
  }

  void observe_effects() {
    if (std::ranges::none_of(before_.effects, &Effect::is_hint))
      std::erase_if(after_.effects, [](const Effect& effect) { return effect.is_hint; });
    // A jump that is never taken may go.
    if (after_.effects.empty() && before_.effects.size() == 1 && before_.effects[0].what == "the jump" &&
        !before_.effects[0].guard->is(true))
      after_.effects.push_back({"the jump", g_.truth(false), before_.effects[0].values});
    if (!std::ranges::equal(before_.effects, after_.effects, {}, &Effect::what, &Effect::what)) {
      throw Undecided("the two sides do not store or jump alike");
    }
    for (size_t i = 0; i < before_.effects.size(); ++i) {
      const Effect& before = before_.effects[i];
      const Effect& after = after_.effects[i];
      require_equal({"whether there is " + before.what, nullptr, before.guard, after.guard}, g_.truth(true));
      if (!std::ranges::equal(before.values, after.values, {}, &TermNode::shape, &TermNode::shape))
        throw Undecided(fmt::format("the two sides have different operands for {}", before.what));
      for (size_t j = 0; j < before.values.size(); ++j)
        require_equal({before.what, nullptr, before.values[j], after.values[j]}, g_.holds(before.guard));
    }
  }

  void consider_lanes() {
    const bool has_scalar_lines =
        !before_.scalar_lines.empty() || !after_.scalar_lines.empty() || !kept_.scalar_lines.empty();
    const auto is_whole = [&](const Observation& each) {
      return each.before != each.after && sees_other_lanes(s_, std::array{each.before, each.after});
    };
    if (!has_scalar_lines || std::ranges::none_of(result_.observations, is_whole))
      return assume_active_lane();
    const bool is_uniform = before_.scalar_lines.contains(&s_.root()) && !s_.layout(s_.root()).is(kGeneric) &&
                            std::ranges::none_of(s_.data, &Datum::is_reclassed);
    if (is_uniform && !s_.either()) return assume_no_active_lane();
    assume_active_lane();
    replace_terms(equal_masks(s_, oracle_));
    for (size_t i = 0; is_uniform && i < guards_.size(); ++i) {
      const Observation& each = result_.observations[i];
      if (each.before->shape == ValueShape{Value::kBits, s_.lanes()} && guards_[i]->is(true) &&
          is_whole(each))
        compare_by_lane(each, guards_[i]);
    }
    relate_masks(s_, oracle_, before_.choices);
  }

  // A word of the whole wave is right if this lane's bit of it is, and those of the inactive lanes.
  void compare_by_lane(const Observation& word, Term& guard) {
    const Term own = g_.apply("shl", {g_.constant(Value::bits(s_.lanes(), 1)), s_.lane()});
    const Term lanes = g_.apply("bit_or", {own, g_.apply("bit_not", {s_.active_lanes()})});
    const Term agrees = g_.holds(
        g_.equal(g_.apply("bit_and", {word.before, lanes}), g_.apply("bit_and", {word.after, lanes})));
    guard = g_.negation(agrees);
    // For what is computed from all of it, such as a flag.
    if (holds_alone(agrees)) s_.assumptions.add(g_.equal(word.before, word.after));
  }

  // A scalar instruction runs even then.
  void assume_no_active_lane() {
    s_.assumptions.add(g_.equal(s_.active_lanes(), g_.integer(0)));
    std::unordered_map<Term, Term> idle;
    for (const WaveMask& mask : s_.masks) {
      if (mask.written != nullptr)
        idle[mask.written] = mask.clears_inactive_lanes ? g_.constant(Value::bits(s_.lanes(), 0)) : mask.word;
    }
    replace_terms(std::move(idle));
  }

  void replace_terms(std::unordered_map<Term, Term> replacements) {
    for (size_t i = 0; i < guards_.size(); ++i) {
      Observation& each = result_.observations[i];
      for (Term* term : {&each.before, &each.after, &guards_[i]}) *term = g_.substitute(*term, replacements);
    }
    for (auto& [datum, value] : result_.computed) value = g_.substitute(value, replacements);
  }

  void assume_active_lane() {
    const PhysRegId mask = s_.catalog.target.hooks.lane_mask_register(s_.subtarget()).id;
    const auto is_mask = [&](const auto& use) { return s_.description().overlap(use.first, mask); };
    if (mask == 0 || std::ranges::none_of(s_.root().implicit_uses, is_mask)) return;
    s_.assumptions.add(g_.apply("bit", {s_.active_lanes(), s_.lane()}));
  }

  Scene& s_;
  TermGraph& g_;
  const Oracle& oracle_;
  Side kept_{s_, Side::kKept, nullptr};
  Side before_{s_, Side::kBefore, &kept_};
  Side after_{s_, Side::kAfter, &kept_};
  std::vector<Term> guards_;  // when each of the first observations has to agree
  Obligation result_;
};

}  // namespace

Obligation obligation_of(Scene& scene, const Oracle& oracle) {
  try {
    return Builder(scene, oracle).build();
  } catch (const NeedsAnyLane&) {
    if (std::ranges::count(scene.lines, false, &Line::is_draft) > 1)
      throw Undecided("several matched instructions involve inactive lanes");
  }
  scene.follows_any_lane = true;
  scene.masks.clear();
  return Builder(scene, oracle).build();
}

}  // namespace remir::prove
