#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <string>
#include <utility>

#include "dsl/prove/symbolic/calls.h"
#include "dsl/prove/symbolic/side.h"
#include "engine/mir/instr.h"

namespace remir::prove {
namespace {

// A name for the unknown answer to a call.
std::string question(Scene& s, std::string_view call, Arguments a) {
  std::string name(call);
  for (const Term argument : a) {
    const Line* line = s.line(argument) != nullptr ? s.line(argument) : s.line(argument, Scene::kMemory);
    if (const Held* value = s.held(argument)) {
      name +=
          fmt::format(" {}", value->datum->name.empty() ? std::to_string(argument->id) : value->datum->name);
    } else {
      name += fmt::format(" {}", line != nullptr ? line->name : std::to_string(argument->id));
    }
  }
  return name;
}

// The engine may have no answer.
Term perhaps(Scene& s, const std::string& name, Term answer) {
  return s.graph.choose(s.graph.variable(name + " is unknown", 0), s.graph.undefined(), answer);
}

// A fact about the function that says nothing of values.
Call free_truth(std::string_view call) {
  return [call](Scene& s, Arguments a) {
    const std::string name = question(s, call, a);
    return call.starts_with("live_") ? perhaps(s, name, s.graph.variable(name, 0))
                                     : s.graph.variable(name, 0);
  };
}

Call free_number(std::string_view call, bool bears_on_values) {
  return [call, bears_on_values](Scene& s, Arguments a) {
    if (bears_on_values) s.doubt(fmt::format("the prover does not follow {}()", call));
    const std::string name = question(s, call, a);
    return perhaps(s, name, s.graph.apply("signed", {s.graph.variable(name, 64)}));
  };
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

Call free_word(std::string_view call) {
  return [call](Scene& s, Arguments a) {
    const std::string name = question(s, call, a);
    return perhaps(s, name, some_word(s, name));
  };
}

Term header_field(Scene& s, Arguments a) {
  const std::string name = question(s, "field", a);
  const Term word = some_word(s, name);
  s.header_fields[word] = word_of(a[0]);
  return perhaps(s, name, word);
}

Term opcode_of(Scene& s, Line& line, Arguments /*arguments*/) {
  if (!s.vocabulary.only_compares_opcodes) return s.graph.word(s.opcode(line).name.view());
  const auto as_seen = [&](const OpcodeInfo& opcode) {
    return std::string(std::ranges::count(s.vocabulary.words, opcode.name.view()) != 0 ? opcode.name.view()
                                                                                       : kOtherWord);
  };
  return s.graph.word(as_seen(s.ask(line, "among" + s.vocabulary.listing, as_seen)));
}

// An analysis is known by the meaning "extern.NAME", which says what its answer is if it has one.
Term external(Scene& s, Arguments a) {
  const std::string name = fmt::format("extern.{}", word_of(a[0]));
  if (!s.catalog.has_convention(name))
    throw Undecided(fmt::format("the extern {} has no meaning", word_of(a[0])));
  const std::vector<Term> arguments = *s.list(a[1]);
  std::vector<Datum*> operands;
  for (const Term argument : arguments) {
    if (argument->is_undefined()) throw Undecided("an extern is given an unknown value");
    operands.push_back(s.held(argument) != nullptr ? s.held(argument)->datum : &s.new_number(argument));
  }
  const std::string call = question(s, name, arguments);
  return perhaps(s, call, Side(s, Side::kKept, nullptr).by_convention(name, call, operands));
}

// What `address` is a multiple of.
Term alignment_of(Scene& s, Datum& address, const std::string& name) {
  const Term alignment = s.graph.apply("shl", {s.graph.integer(1), s.graph.variable(name + " alignment", 5)});
  const Term low_bits = s.graph.apply("sub", {alignment, s.graph.integer(1)});
  s.assumptions.add(
      s.graph.equal(s.graph.apply("bit_and", {s.input(address, 0, 32), low_bits}), s.graph.integer(0)));
  return alignment;
}

Term attribute_term(Scene& s, const Attribute* attribute) {
  if (attribute == nullptr) return s.graph.undefined();
  return attribute->word.empty() ? s.graph.integer(attribute->number) : s.graph.word(attribute->word.view());
}

// `answer` for an instruction or for the name of an opcode.
Call on_opcode(std::string_view call, Term (*answer)(Scene&, const OpcodeInfo&, Arguments)) {
  return [call, answer](Scene& s, Arguments a) {
    Line* line = s.line(a[0]);
    const OpcodeInfo* info =
        line == nullptr
            ? s.description().find_opcode(word_of(a[0]))
            : &s.ask(*line, fmt::format("{} {}", call, to_string(a[1]->constant)),
                     [&](const OpcodeInfo& opcode) { return to_string(answer(s, opcode, a)->constant); });
    return info == nullptr ? s.graph.undefined() : answer(s, *info, a);
  };
}

Term mode_field(Scene& s, Arguments a) {
  const int index = s.description().find_mode_field(word_of(a[0]));
  if (index < 0) return s.graph.undefined();
  const std::string field(s.description().mode_fields[index].name.view());
  const Term value = s.mode(field);
  return value->is_constant() ? value : perhaps(s, "mode." + field, value);
}

Term cpu_attribute(Scene& s, Arguments a) {
  const std::string_view name = word_of(a[0]);
  if (const Attribute* attribute = s.subtarget().attribute(name)) return attribute_term(s, attribute);
  s.split_cpus_by(name);
  return attribute_term(s, s.subtarget().attribute(name));
}

Term join(Scene& s, Arguments a) {
  std::string text;
  for (const Term argument : a) {
    const Term part = s.settled(argument);
    if (part->is_undefined()) return part;
    if (s.held(part) != nullptr) return some_word(s, question(s, "word", a));
    text += part->shape.kind == Value::kInt && part->is_constant() ? to_string(part->constant)
                                                                   : std::string(word_of(part));
    if (part->shape.kind != Value::kInt && part->shape.kind != Value::kWord)
      throw Undecided("a name depends on a value");
  }
  return s.graph.word(text);
}

Term has_flags(Scene& s, Line& line, Arguments a) {
  Term all = s.graph.truth(true);
  for (const std::string_view name : kValueFlags) {
    if ((a[1]->constant.low() & instr_flag_named(name)) != 0) all = s.graph.both(all, s.flag(line, name));
  }
  return all;
}

void add_memory_calls(Calls& calls) {
  calls["mem"] = on_line([](Scene& s, Line& line, Arguments) { return s.handle(Scene::kMemory, line); });
  calls["memory_size"] = [](Scene& s, Arguments a) {
    Line* line = s.line(a[0], Scene::kMemory);
    if (line == nullptr) throw Undecided("the rule asks about a slice of a memory operand");
    return s.graph.integer(s.memory_bits(*line) / 8);
  };
  calls["memory_address_space"] = [](Scene& s, Arguments a) {
    Line* line = s.line(a[0], Scene::kMemory);
    if (line == nullptr || type_letters(s.layout(*line).name.view()) != "ap")
      return free_number("address_space", true)(s, a);
    return s.graph.integer(s.ask_type(s.operand(*line, 1), &RegisterType::address_space).address_space);
  };
  calls["memory_slice"] = [](Scene& s, Arguments) { return s.new_list(); };
  calls["memory_align"] = [](Scene& s, Arguments a) {
    Line* line = s.line(a[0], Scene::kMemory);
    if (line == nullptr || type_letters(s.layout(*line).name.view()) != "ap")
      return free_number("align", true)(s, a);
    return alignment_of(s, s.operand(*line, 1), line->name);
  };
  for (const std::string_view name :
       {"memory_is_volatile", "memory_is_atomic", "memory_is_invariant", "memory_is_nontemporal"}) {
    calls[name] = free_truth(name);
  }
}

}  // namespace

void add_query_calls(Calls& calls) {
  for (const std::string_view name : {"one_user", "live_after", "live_before", "is_dead", "same_block",
                                      "is_allocated", "unused", "has_feature"}) {
    calls[name] = free_truth(name);
  }
  calls["is_undef"] = [](Scene& s, Arguments a) {
    const Held* value = s.held(a[0]);
    if (value == nullptr || value->datum->producer != nullptr) return free_truth("is_undef")(s, a);
    Datum& datum = *value->datum;
    if (datum.is_undef == nullptr) datum.is_undef = s.graph.variable(datum.name + " is undef", 0);
    return datum.is_undef;
  };
  calls["user_count"] = free_number("user_count", false);
  for (const std::string_view name :
       {"stack_index", "stack_offset", "stack_local_offset", "stack_size", "register_number"}) {
    calls[name] = free_number(name, true);
  }
  calls["stack_align"] = on_value([](Scene& s, Held value, Arguments) {
    if (!s.is_kind(*value.datum, Datum::kFrameIndex)) return s.graph.undefined();
    return perhaps(s, value.datum->name + " alignment", alignment_of(s, *value.datum, value.datum->name));
  });
  calls["function_field"] = header_field;
  calls["external"] = external;
  for (const std::string_view name : {"calling_convention", "operating_system", "function_attribute"})
    calls[name] = free_word(name);
  add_memory_calls(calls);

  calls["opcode"] = on_line(opcode_of);
  calls["opcode_attribute"] = on_opcode("attribute", [](Scene& s, const OpcodeInfo& info, Arguments a) {
    return attribute_term(s, find_attribute(info.attributes, word_of(a[1])));
  });
  calls["has_operand"] = on_opcode("has", [](Scene& s, const OpcodeInfo& info, Arguments a) {
    return s.graph.truth(info.operand_index(word_of(a[1])) >= 0);
  });
  calls["operand_name"] = on_opcode("name", [](Scene& s, const OpcodeInfo& info, Arguments a) {
    const auto index = static_cast<size_t>(count_of(a[1]));
    return s.graph.word(index < info.operands.size() ? info.operands[index].name.view() : "");
  });
  calls["has_property"] = on_opcode("property", [](Scene& s, const OpcodeInfo& info, Arguments a) {
    return s.graph.truth(info.is(a[1]->constant.low()));
  });
  calls["has_flag"] = on_line([](Scene& s, Line& line, Arguments a) { return s.flag(line, word_of(a[1])); });
  calls["has_flags"] = on_line(has_flags);

  calls["mode_field"] = mode_field;
  calls["cpu_attribute"] = cpu_attribute;
  calls["has_opcode"] = [](Scene& s, Arguments a) {
    const OpcodeInfo* info = s.description().find_opcode(word_of(a[0]));
    return s.graph.truth(info != nullptr && s.is_on(info->cpus));
  };

  calls["join"] = join;
  calls["known"] = [](Scene& s, Arguments a) { return s.graph.known(a[0]); };
  calls["empty_list"] = [](Scene& s, Arguments) { return s.new_list(); };
  calls["push"] = [](Scene& s, Arguments a) { return s.list(a[0])->push_back(a[1]), a[0]; };
  calls["count"] = [](Scene& s, Arguments a) {
    return s.list(a[0]) == nullptr ? s.graph.undefined() : s.graph.integer(s.list(a[0])->size());
  };
  calls["item"] = [](Scene& s, Arguments a) {
    const std::vector<Term>* items = s.list(a[0]);
    if (items == nullptr) return s.graph.undefined();
    std::vector<unsigned> indices(items->size());
    std::iota(indices.begin(), indices.end(), 0);
    const std::optional<unsigned> index = s.one_of(a[1], indices);
    return index ? (*items)[*index] : s.graph.undefined();
  };
}

}  // namespace remir::prove
