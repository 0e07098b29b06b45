#include "dsl/prove/obligation.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <unordered_map>

#include "dsl/prove/side.h"
#include "engine/mir/target_hooks.h"

namespace remir::prove {
namespace {

class Builder {
 public:
  explicit Builder(Scene& scene) : s_(scene), g_(scene.graph) {}

  Obligation build() {
    for (Line& line : s_.lines) s_.layout(line);
    run_drafts();
    tie_inputs();
    before_.run(s_.root());
    observe_results();
    observe_effects();
    if (result_.observations.empty()) throw Undecided("it computes no value");
    if (before_.has_lanes || after_.has_lanes || kept_.has_lanes) assume_active_lane();
    for (Datum& datum : s_.data) {
      const Content* content =
          before_.written(datum) != nullptr ? before_.written(datum) : kept_.written(datum);
      if (datum.same_as == nullptr && content != nullptr)
        result_.computed.emplace_back(&datum, content->pieces[0]);
    }
    Claim& claim = result_.claim;
    claim.given = s_.assumptions.all();
    claim.agrees = s_.assumptions.resolved(agrees_);
    claim.choices = before_.choices;
    for (const Observation& each : result_.observations) {
      if (each.after->shape.kind == Value::kBits) claim.hints.push_back(s_.assumptions.resolved(each.after));
    }
    for (const Side* side : {&before_, &after_, &kept_}) {
      for (const auto& [guard, why] : side->gaps)
        result_.gaps.emplace_back(s_.assumptions.resolved(guard), why);
    }
    return std::move(result_);
  }

 private:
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
      after_.run(*draft);
      if (place(draft) != &s_.root() && !after_.effects.empty())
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

  // Whatever replaces poison is right.
  void require_equal(Observation observation, Term guard) {
    const Term is_poison = g_.negation(g_.known(observation.before));
    const Term is_equal = g_.holds(g_.equal(observation.before, observation.after));
    if (observation.before != observation.after) {
      agrees_ = g_.both(agrees_, g_.either(g_.either(g_.negation(guard), is_poison), is_equal));
    }
    result_.observations.push_back(std::move(observation));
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
    const unsigned piece = before->lanes != nullptr ? before->bits : 64;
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
        const Datum* whole = s_.operand(*draft, index).whole;
        if (is_it(s_.operand(*draft, index)) || whole == &result) return true;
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
    if (!std::ranges::equal(before_.effects, after_.effects, {}, &Effect::what, &Effect::what)) {
      throw Undecided("the two sides do not store or jump alike");
    }
    for (size_t i = 0; i < before_.effects.size(); ++i) {
      const Effect& before = before_.effects[i];
      const Effect& after = after_.effects[i];
      require_equal({"whether there is " + before.what, nullptr, before.guard, after.guard}, g_.truth(true));
      for (size_t j = 0; j < before.values.size(); ++j) {
        if (before.values[j]->shape != after.values[j]->shape)
          throw Undecided("the two sides store different sizes");
        const bool is_address = j + 1 < before.values.size();
        require_equal(
            {(is_address ? "the address of " : "") + before.what, nullptr, before.values[j], after.values[j]},
            g_.holds(before.guard));
      }
    }
  }

  void assume_active_lane() {
    const PhysRegId mask = s_.catalog.target.hooks.lane_mask_register(s_.subtarget()).id;
    const auto is_mask = [&](const auto& use) { return s_.description().overlap(use.first, mask); };
    if (mask == 0 || std::ranges::none_of(s_.root().implicit_uses, is_mask)) return;
    s_.assumptions.add(
        g_.apply("bit", {s_.input(s_.implicit_use(s_.root(), mask), 0, s_.lanes()), before_.lane()}));
  }

  Scene& s_;
  TermGraph& g_;
  Side kept_{s_, Side::kKept, nullptr};
  Side before_{s_, Side::kBefore, &kept_};
  Side after_{s_, Side::kAfter, &kept_};
  Term agrees_ = g_.truth(true);
  Obligation result_;
};

}  // namespace

Obligation obligation_of(Scene& scene) { return Builder(scene).build(); }

}  // namespace remir::prove
