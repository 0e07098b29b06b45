#include "dsl/prove/symbolic/calls.h"

#include <fmt/core.h>

#include <cctype>

#include "dsl/prove/symbolic/conventions.h"

namespace remir::prove {
namespace {

Term called(Scene& s, Arguments a, Term (*twin)(Scene&, Arguments)) { return twin(s, a); }

Term called(Scene& s, Arguments a, Term (*twin)(Scene&, Held, Arguments)) {
  return s.held(a[0]) == nullptr ? s.graph.undefined() : twin(s, *s.held(a[0]), a);
}

Term called(Scene& s, Arguments a, Term (*twin)(Scene&, Line&, Arguments)) {
  return s.line(a[0]) == nullptr ? s.graph.undefined() : twin(s, *s.line(a[0]), a);
}

Term called(Scene& s, Arguments a, Term (*twin)(Scene&, Line&, int, Arguments)) {
  const int index = s.line(a[0]) == nullptr ? -1 : s.index_of(*s.line(a[0]), a[1]->constant);
  return index < 0 ? s.graph.undefined() : twin(s, *s.line(a[0]), index, a);
}

Term call_twin(Scene& s, BuiltinId id, Arguments a) {
  switch (id) {
#define TWINNED(name, ...) \
  case BuiltinId::name: return called(s, a, twin::name);
#define BUILTIN(...)
#define OF_OPCODE(...)
#define OF_CPU(...)
#define DERIVED(...)
#include "engine/builtins/builtins.inc"
    default: {
      const Builtin& builtin = builtin_of(id);
      throw Undecided(fmt::format("the prover does not follow {}()",
                                  builtin.form.empty() ? builtin.name : builtin.spelling()));
    }
  }
}

// For the engine's own code.
Value concrete(Arguments a, size_t index) {
  if (index >= a.size()) return {};
  if (is_number(a[index]->shape.kind)) count_of(a[index]);
  return word_of(a[index]), a[index]->constant;
}

Term of_opcode(Scene& s, const Builtin& builtin, Arguments a) {
  const Value first = concrete(a, 1);
  const Value second = concrete(a, 2);
  const auto answer = [&](const OpcodeInfo& opcode) {
    return to_string(builtin.of_opcode(opcode, first, second));
  };
  Line* line = s.line(a[0]);
  const OpcodeInfo* opcode =
      line == nullptr
          ? s.description().find_opcode(word_of(a[0]))
          : &s.ask(*line, fmt::format("{} {} {}", builtin.name, to_string(first), to_string(second)), answer);
  return opcode == nullptr ? s.graph.undefined()
                           : s.graph.constant(builtin.of_opcode(*opcode, first, second));
}

Term of_cpu(Scene& s, const Builtin& builtin, Arguments a) {
  Subtarget machine = s.subtarget();
  const auto answer = [&](CpuMask cpus) {
    return machine.cpus = cpus, builtin.of_cpu(machine, concrete(a, 0), concrete(a, 1));
  };
  // Unknown or false may only mean that the CPUs differ.
  const Term of_all = s.graph.constant(answer(s.cpus));
  if (!of_all->is_undefined() && !of_all->is(false)) return of_all;
  s.split_cpus([&](int cpu) { return to_string(answer(CpuMask{1} << cpu)); });
  return s.graph.constant(answer(s.cpus));
}

// It may hold anything.
Term undefined_operand(Scene& s, Term value) {
  const Held* held = s.held(value);
  if (held == nullptr) return s.graph.undefined();
  const unsigned bits = s.storage(*held->datum);
  Datum& datum = s.new_datum(fmt::format("undef{}", s.data.size()));
  datum.kinds = Datum::kRegister;
  datum.bits = bits;
  datum.is_read_only = true;
  return s.hold(datum);
}

Term some_answer(Scene& s, char type, const std::string& name) {
  if (type == 'w') return perhaps(s, name, some_word(s, name));
  return perhaps(
      s, name,
      type == 'b' ? s.graph.variable(name, 0) : s.graph.apply("signed", {s.graph.variable(name, 64)}));
}

}  // namespace

Term call_builtin(Scene& s, BuiltinId id, std::span<Term> a) {
  const Builtin& builtin = builtin_of(id);
  for (size_t index = 0; index < a.size(); ++index) {
    a[index] = s.assumptions.resolved(a[index]);
    const bool stays_open = builtin.view == Builtin::kDerived || std::isupper(builtin.signature[index]) != 0;
    if (a[index]->is_mixed && !stays_open) a[index] = s.settled(a[index]);
  }
  if (const std::optional<Term> answer = call_by_convention(s, id, a)) return *answer;
  if (id == BuiltinId::as_undef) return undefined_operand(s, a[0]);
  switch (builtin.view) {
    case Builtin::kOfOpcode: return of_opcode(s, builtin, a);
    case Builtin::kOfCpu: return of_cpu(s, builtin, a);
    case Builtin::kDerived:
    case Builtin::kFirstArgument: return a[0];
    case Builtin::kFree: return s.graph.variable(question(s, builtin.name, a), 0);
    case Builtin::kFreeOrUnknown:
      return some_answer(s, builtin.signature.back(), question(s, builtin.name, a));
    case Builtin::kDoubtful: return doubtful_number(s, builtin.name, a);
    case Builtin::kNamedOperand:
      return word_of(a[0]).empty() ? s.graph.undefined() : s.hold(s.new_word(word_of(a[0])));
    default: return call_twin(s, id, a);
  }
}

std::string_view word_of(Term term) {
  const std::string_view word = term->constant.kind() == Value::kWord ? term->constant.as_word() : "";
  if (!term->is_constant() || word == kOtherWord)
    throw Undecided("a name depends on a value or on the function");
  return word;
}

int count_of(Term term) {
  if (!term->is_constant()) throw Undecided("a count or an index depends on a value");
  return to_count(term->constant);
}

std::string question(Scene& s, std::string_view call, Arguments a) {
  std::string name(call);
  for (const Term argument : a) {
    const Held* value = s.held(argument);
    const Line* line = s.line(argument) != nullptr ? s.line(argument) : s.line(argument, Scene::kMemory);
    const std::string own = value != nullptr ? value->datum->name : line != nullptr ? line->name : "";
    name += " " + (own.empty() ? std::to_string(argument->id) : own);
  }
  return name;
}

Term perhaps(Scene& s, const std::string& name, Term answer) {
  return s.graph.choose(s.graph.variable(name + " is unknown", 0), s.graph.undefined(), answer);
}

// The rule can only tell its own words from each other, and from all the rest.
Term some_word(Scene& s, const std::string& name) {
  const Term which = s.graph.variable(name, 16);
  Term word = s.graph.word(kOtherWord);
  int index = 0;
  for (const std::string_view each : s.vocabulary.words)
    word = s.graph.choose(s.graph.equal(which, s.graph.integer(++index)), s.graph.word(each), word);
  return word;
}

Term doubtful_number(Scene& s, std::string_view call, Arguments a) {
  s.doubt(fmt::format("the prover does not follow {}()", call));
  return some_answer(s, 'n', question(s, call, a));
}

}  // namespace remir::prove
