#include "dsl/prove/symbolic/scene.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "engine/emulate/machine.h"
#include "engine/mir/target_hooks.h"

namespace remir::prove {
namespace {

// The members of a set of bits that give one of the answers.
template <class Answer>
uint64_t pick_group(Paths& paths, uint64_t members, const Answer& answer) {
  std::vector<std::pair<decltype(answer(0)), uint64_t>> groups;
  for (; members != 0; members &= members - 1) {
    const int member = std::countr_zero(members);
    const auto key = answer(member);
    auto group = std::ranges::find_if(groups, [&](const auto& each) { return each.first == key; });
    if (group == groups.end()) group = groups.insert(group, {key, 0});
    group->second |= uint64_t{1} << member;
  }
  return groups[paths.choose(groups.size())].second;
}

std::optional<size_t> index_in(Term term, Scene::HandleKind kind) {
  const Value& value = term->constant;
  return value.kind() == Value::kHandle && value.low() % 4 == kind ? std::optional(value.low() / 4)
                                                                   : std::nullopt;
}

}  // namespace

Scene::Scene(Catalog& catalog, TermGraph& graph, Paths& paths, const Rule& rule, const Vocabulary& vocabulary)
    : catalog(catalog),
      graph(graph),
      paths(paths),
      rule(rule),
      vocabulary(vocabulary),
      assumptions(graph),
      cpus(rule.cpus & (~CpuMask{0} >> (64 - description().cpus.size()))),
      slots(rule.slot_names.size()) {}

bool Scene::answer(Datum& datum, const std::string& question) {
  std::map<std::string, bool>& answers = identity(datum).answers;
  if (!answers.contains(question)) answers[question] = either();
  return answers[question];
}

Term Scene::settled(Term term) {
  for (term = assumptions.resolved(term); term->kind == TermNode::kIf;) {
    const Term condition = term->arguments[0];
    const std::optional<bool> known = assumptions.truth_of(condition);
    const size_t arm = known ? static_cast<size_t>(!*known) : paths.choose(condition->is_total ? 2 : 3);
    if (arm == 2) {
      assumptions.add(graph.known(condition), false);
      return graph.undefined();
    }
    assumptions.add(condition, arm == 0);
    term = assumptions.resolved(term->arguments[arm + 1]);
  }
  return term;
}

std::optional<unsigned> Scene::one_of(Term number, const std::vector<unsigned>& candidates) {
  number = assumptions.resolved(number);
  if (number->is_constant()) {
    const auto found = std::ranges::find(candidates, static_cast<unsigned>(to_count(number->constant)));
    return found == candidates.end() ? std::nullopt : std::optional(*found);
  }
  const auto is = [&](unsigned candidate) { return graph.equal(number, graph.integer(candidate)); };
  if (const size_t taken = paths.choose(candidates.size() + 1); taken < candidates.size()) {
    assumptions.add(is(candidates[taken]));
    return candidates[taken];
  }
  for (const unsigned candidate : candidates) assumptions.add(graph.holds(is(candidate)), false);
  return std::nullopt;
}

void Scene::doubt(std::string cause) {
  if (doubt_cause.empty()) doubt_cause = std::move(cause);
}

// Modes that one feature selects differ in no more than their classes, so they share a path.
Subtarget Scene::subtarget() {
  const Table<ModeInfo>& modes = description().modes;
  const auto alike = [&](size_t mode) {
    unsigned found = 0;
    for (size_t other = 0; other < modes.size(); ++other)
      found |= modes[other].feature.id == modes[mode].feature.id ? 1U << other : 0;
    return found;
  };
  if (modes_ == 0) {
    modes_ = pick_group(paths, (1U << modes.size()) - 1, alike);
    for (size_t cpu = 0; cpu < description().cpus.size(); ++cpu) {
      if ((description().cpus[cpu].modes & modes_) == 0) cpus &= ~(CpuMask{1} << cpu);
    }
  }
  if (cpus == 0) throw PathEnds();
  const int mode = std::countr_zero(description().cpus[std::countr_zero(cpus)].modes & modes_);
  return {.target = &catalog.target, .cpus = cpus, .mode = static_cast<uint8_t>(mode)};
}

Term Scene::mode(std::string_view field) {
  const ModeField& info = description().mode_fields[description().find_mode_field(field)];
  if (info.true_on != 0 && is_on(info.true_on)) return graph.truth(true);
  if (info.false_on != 0 && is_on(info.false_on)) return graph.truth(false);
  return graph.variable("mode." + std::string(field), 0);
}

unsigned Scene::lanes() {
  const Machine* machine = catalog.target.machine;
  return machine == nullptr ? 1 : machine->lanes(subtarget());
}

Term Scene::lane() {
  if (lanes() == 1) return graph.integer(0);
  return graph.apply("unsigned", {graph.variable("lane", std::bit_width(lanes() - 1))});
}

Term Scene::active_lanes() {
  return input(implicit_use(root(), catalog.target.hooks.lane_mask_register(subtarget()).id), 0, lanes());
}

void Scene::split_cpus(const std::function<std::string(int cpu)>& answer) {
  cpus = pick_group(paths, cpus, answer);
}

void Scene::split_cpus_by(std::string_view attribute) {
  split_cpus([&](int cpu) {
    const Attribute* found = find_attribute(description().cpus[cpu].attributes, attribute);
    return found == nullptr ? "" : std::string(found->word.view()) + std::to_string(found->number);
  });
}

bool Scene::is_on(CpuMask mask) {
  cpus = pick_group(paths, cpus, [&](int cpu) { return mask >> cpu & 1; });
  return (cpus & mask) != 0;
}

Datum& Scene::new_datum(std::string name) { return data.emplace_back(Datum{.name = std::move(name)}); }

Datum& Scene::new_number(Term number) {
  return data.emplace_back(Datum{.kinds = Datum::kImmediate, .bits = 64, .number = number});
}

Datum& Scene::new_word(std::string_view word) {
  return data.emplace_back(Datum{.kinds = Datum::kSymbol, .bits = 64, .word = std::string(word)});
}

Datum& Scene::new_register(std::string name, PhysRegId reg) {
  return data.emplace_back(Datum{.name = std::move(name),
                                 .kinds = Datum::kPhysical,
                                 .bits = description().registers[reg].bits,
                                 .reg = reg,
                                 .convention = catalog.convention_of(reg)});
}

Datum& Scene::identity(Datum& datum) { return datum.same_as == nullptr ? datum : identity(*datum.same_as); }

void Scene::unify(Datum& a, Datum& b) {
  Datum* kept = &identity(a);
  Datum* gone = &identity(b);
  if (kept == gone) return;
  const auto is_computed = [](const Datum* datum) {
    return datum->producer != nullptr || datum->whole != nullptr || datum->number != nullptr;
  };
  if (is_computed(gone) && is_computed(kept)) {
    // Both stay, so that the proof only lacks the fact that they are one.
    doubt("two patterns match one value");
    return;
  }
  if (is_computed(gone)) std::swap(kept, gone);
  keep_kinds(*kept, gone->kinds);
  narrow(kept->banks, gone->banks);
  if (kept->reg != 0 && gone->reg != 0 && kept->reg != gone->reg) throw PathEnds();
  kept->reg = std::max(kept->reg, gone->reg);
  if (kept->convention.empty()) kept->convention = gone->convention;
  for (const auto fact : {&Datum::selector, &Datum::is_per_lane}) {
    if (kept->*fact == nullptr) kept->*fact = gone->*fact;
    if (gone->*fact != nullptr) assumptions.add(graph.equal(kept->*fact, gone->*fact));
  }
  kept->is_type_stated |= gone->is_type_stated;
  kept->answers.merge(gone->answers);
  if (kept->types == nullptr && gone->types != nullptr) {
    kept->types = gone->types;
    if (kept->bits != 0) keep_storage(*gone, std::exchange(kept->bits, 0));
  } else if (TypeSet* const other = gone->types) {
    narrow(*kept->types, *other);
    for (Datum& datum : data) datum.types = datum.types == other ? kept->types : datum.types;
  } else if (kept->reg != 0) {
    kept->types = nullptr;
    kept->bits = description().registers[kept->reg].bits;
  } else if (kept->bits == 0) {
    keep_storage(*kept, gone->bits);
  } else if (gone->bits != 0 && gone->bits != kept->bits && kept->producer != nullptr && kept->reg == 0) {
    // No register is of two classes of different sizes.
    throw PathEnds();
  }
  gone->same_as = kept;
}

bool Scene::is_kind(Datum& datum, uint8_t kinds) {
  uint8_t& open = identity(datum).kinds;
  const bool is_it = (open & kinds) != 0 && ((open & ~kinds) == 0 || either());
  open &= is_it ? kinds : ~kinds;
  return is_it;
}

void Scene::keep_kinds(Datum& datum, uint8_t kinds) { narrow(identity(datum).kinds, kinds); }

TypeSet* Scene::new_types(const TypeTest& test) {
  return &type_sets_.emplace_back(those_that((TypeSet{1} << catalog.types.size()) - 1, test));
}

TypeSet Scene::those_that(TypeSet types, const TypeTest& test) const {
  for (TypeSet left = types; left != 0; left &= left - 1) {
    if (!test(catalog.types[std::countr_zero(left)])) types &= ~(left & -left);
  }
  return types;
}

void Scene::keep_types(Datum& datum, const TypeTest& test) {
  Datum& own = identity(datum);
  if (own.types != nullptr) return narrow(*own.types, those_that(*own.types, test));
  if (!test({.bits = own.bits})) throw PathEnds();
}

RegisterType Scene::ask_type(Datum& datum, const std::function<int64_t(const RegisterType&)>& answer) {
  Datum& own = identity(datum);
  if (own.types == nullptr) return {.bits = own.bits};
  if (!std::has_single_bit(*own.types))
    *own.types = pick_group(paths, *own.types, [&](int index) { return answer(catalog.types[index]); });
  return catalog.types[std::countr_zero(*own.types)];
}

RegisterType Scene::type(Datum& datum) {
  return ask_type(datum, [&](const RegisterType& type) { return &type - catalog.types.data(); });
}

unsigned Scene::size(Datum& datum) { return ask_type(datum, &RegisterType::bits).bits; }
bool Scene::is_lane_mask(Datum& datum) { return ask_type(datum, &RegisterType::is_lane_mask).is_lane_mask; }

unsigned Scene::storage(const RegisterType& type) {
  if (type.is_lane_mask) return lanes();
  return type.is_generic() ? (type.bits + 31) / 32 * 32 : type.bits;
}

unsigned Scene::storage(Datum& datum) {
  return storage(ask_type(datum, [&](const RegisterType& type) { return storage(type); }));
}

void Scene::keep_storage(Datum& datum, unsigned bits) {
  if (bits != 0) keep_types(datum, [&](const RegisterType& type) { return storage(type) == bits; });
}

Term Scene::per_lane(Datum& datum) {
  Datum& own = identity(datum.whole != nullptr ? *datum.whole : datum);
  if (const ClassId reg_class = own.reg == 0 ? kNoClass : description().registers[own.reg].smallest_class;
      reg_class != kNoClass && !description().classes[reg_class].bank.empty())
    return graph.truth(
        (catalog.bank_bit(description().classes[reg_class].bank.view()) & catalog.per_lane_banks) != 0);
  const bool is_open = (own.banks & catalog.per_lane_banks) != 0 && (own.banks & catalog.uniform_banks) != 0;
  if (own.is_per_lane == nullptr) own.is_per_lane = graph.variable(own.name + " is per lane", 0);
  if ((own.kinds & Datum::kRegister) == 0) return graph.truth(false);
  const bool is_banked = (own.banks & ~(catalog.per_lane_banks | catalog.uniform_banks)) == 0;
  if (is_banked && !is_open && !is_lane_mask(own))
    assumptions.add(own.is_per_lane, (own.banks & catalog.per_lane_banks) != 0);
  return assumptions.resolved(own.is_per_lane);
}

Term Scene::selector(Datum& datum) {
  Datum& own = identity(datum);
  if (own.selector == nullptr)
    own.selector = graph.apply("signed", {graph.variable(own.name + " selector", 32)});
  return own.selector;
}

Term Scene::input(Datum& datum, unsigned low, unsigned width) {
  unsigned end = 0;
  for (const Term piece : datum.input) end += piece->shape.width;
  while (end < low + width && !datum.has_given_value) {
    const unsigned next = end == 0 && low == 0 && (width == 16 || width == 64) ? width : 32 - (end % 32);
    datum.input.push_back(graph.variable(datum.name + ":" + std::to_string(end), next));
    end += next;
  }
  return slice(datum.input, low, width);
}

Term Scene::float_pattern(Term number, ValueType::Kind kind, unsigned width) {
  const bool is_brain = kind == ValueType::kBrainFloat;
  const Term pattern =
      graph.apply("bits", {graph.apply("to_float", {number, graph.integer(is_brain ? 32 : width)})});
  if (!is_brain) return pattern;
  const Term to_even = graph.extract(graph.extract(pattern, 16, 1), 0, 32);
  return graph.extract(graph.apply("add", {graph.apply("add", {pattern, graph.integer(0x7fff)}), to_even}),
                       16, 16);
}

// Past the end there are zeros.
Term Scene::slice(const std::vector<Term>& pieces, unsigned low, unsigned width) {
  Term result = nullptr;
  unsigned start = 0;
  for (const Term piece : pieces) {
    if (piece->is_undefined()) return piece;
    const unsigned from = std::max(low, start);
    const unsigned to = std::min(low + width, start + piece->shape.width);
    if (from < to) {
      const Term part = graph.extract(piece, from - start, to - from);
      result = result == nullptr ? part : graph.apply("concat", {part, result});
    }
    start += piece->shape.width;
  }
  return graph.extract(result == nullptr ? graph.integer(0) : result, 0, width);
}

Term Scene::hold(Held value) {
  if (value.neg == nullptr) value.neg = value.abs = graph.truth(false);
  held_.push_back(value);
  return graph.constant(Value::handle(((held_.size() - 1) * 4) + kHeld));
}

Term Scene::handle(HandleKind kind, const Line& line) {
  const auto found = std::ranges::find_if(lines, [&](const Line& each) { return &each == &line; });
  return graph.constant(Value::handle(((found - lines.begin()) * 4) + kind));
}

Term Scene::new_list(std::vector<Term> items) {
  lists_.push_back(std::move(items));
  return graph.constant(Value::handle(((lists_.size() - 1) * 4) + kList));
}

Held* Scene::held(Term term) {
  const std::optional<size_t> index = index_in(term, kHeld);
  if (!index) return nullptr;
  Held& value = held_[*index];
  value.datum = &identity(*value.datum);
  return &value;
}

Line* Scene::line(Term term, HandleKind kind) {
  const std::optional<size_t> index = index_in(term, kind);
  return index ? &lines[*index] : nullptr;
}

std::vector<Term>* Scene::list(Term term) {
  const std::optional<size_t> index = index_in(term, kList);
  return index ? &lists_[*index] : nullptr;
}

}  // namespace remir::prove
