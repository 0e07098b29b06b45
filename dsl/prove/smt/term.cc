#include "dsl/prove/smt/term.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "engine/emulate/meaning.h"

namespace remir::prove {
namespace {

constexpr uint32_t kMostCases = 32;

size_t mixed(size_t hash, uint64_t more) { return std::rotl((hash ^ more) * 0x9e3779b97f4a7c15, 29); }

bool ends_with_width(const Primitive& primitive) {
  return is_one_of(primitive.name, {"extract", "zext", "sext", "trunc", "to_float", "to_float_toward_zero",
                                    "to_signed", "to_unsigned", "fits_signed", "fits_unsigned"});
}

Value sample(Term term, unsigned pattern) {
  if (term->is_constant()) return term->constant;
  switch (term->shape.kind) {
    case Value::kBool: return Value::boolean(pattern != 0);
    case Value::kInt: return Value::integer(pattern);
    case Value::kBits: return Value::bits(term->shape.width, pattern);
    default: return Value::float_bits(term->shape.width, pattern);
  }
}

// The shape of a result depends only on the shapes of the arguments, and on widths.
Value sample_result(const Primitive& primitive, const std::vector<Term>& arguments) {
  std::array<Value, 3> values;
  for (unsigned patterns = 0; patterns < 1U << arguments.size(); ++patterns) {
    for (size_t i = 0; i < arguments.size(); ++i) values[i] = sample(arguments[i], patterns >> i & 1);
    if (const Value result = primitive.apply(values.data()); result.is_defined()) return result;
  }
  return {};
}

unsigned signed_bits_of(Term term) {
  if (term->is_undefined()) return 1;
  return term->shape.kind == Value::kInt ? term->signed_bits : term->shape.width + 1;
}

// How many bits the exact result of an integer primitive needs; more than 128 if that is not known, or if it
// has none for some arguments.
unsigned signed_bits_of_result(const TermNode& node) {
  constexpr unsigned kUnknown = 129;
  const std::string_view name = node.primitive->spelling;
  const Term first = node.arguments[0];
  const Term last = node.arguments.back();
  const unsigned widest = std::max(signed_bits_of(first), signed_bits_of(last));
  if (is_one_of(name, {"add", "sub", "neg", "abs"})) return widest + 1;
  if (is_one_of(name, {"bit_and", "bit_or", "bit_xor", "bit_not", "min", "max"})) return widest;
  if (name == "mul") return signed_bits_of(first) + signed_bits_of(last);
  if (name == "signed") return std::min(widest, 128U);
  if (is_one_of(name, {"div", "rem"}))
    return last->is_constant() && last->constant.as_signed() > 0 ? widest : kUnknown;
  if (first->shape.kind == Value::kInt) return kUnknown;
  if (name == "unsigned") return widest;
  return is_one_of(name, {"popcount", "leading_zeros", "trailing_zeros"}) ? 9 : kUnknown;
}

// Whether some defined arguments of these shapes may give an undefined result.
bool may_fail(const TermNode& node) {
  const std::string_view name = node.primitive->spelling;
  if (node.shape.kind == Value::kFloat) return false;
  if (node.shape.kind == Value::kInt) return signed_bits_of_result(node) > 128;
  if (is_one_of(name, {"div", "rem", "log2"})) return true;
  if (is_one_of(name, {"shl", "shr", "ashr", "extract", "bit", "insert"})) {
    const Term count = node.arguments[1];
    if (count->shape.kind == Value::kInt && !count->is_constant() && !count->applies("unsigned")) return true;
  }
  return false;
}

}  // namespace

TermGraph::TermGraph() {
  for (const Primitive& each : all_primitives()) primitives_[each.spelling] = &each;
  undefined_ = constant({});
  truths_ = {constant(Value::boolean(false)), constant(Value::boolean(true))};
}

size_t TermGraph::Hash::operator()(Term term) const {
  size_t hash = term->name.empty() ? std::hash<const Primitive*>()(term->primitive)
                                   : std::hash<std::string>()(term->name);
  hash = mixed(mixed(hash, term->constant.low()), (term->shape.width * 16) + term->shape.kind);
  for (const Term argument : term->arguments) hash = mixed(hash, argument->id);
  return hash;
}

size_t TermGraph::KeyHash::operator()(const Key& key) const {
  size_t hash = std::hash<const Primitive*>()(key.primitive);
  for (const uint32_t id : key.arguments) hash = mixed(hash, id);
  return hash;
}

bool TermGraph::Same::operator()(Term a, Term b) const {
  return a->kind == b->kind && a->shape == b->shape && a->constant.raw() == b->constant.raw() &&
         a->primitive == b->primitive && a->name == b->name && a->arguments == b->arguments;
}

Term TermGraph::intern(TermNode node) {
  if (const auto found = index_.find(&node); found != index_.end()) return *found;
  node.id = nodes_.size();
  if (node.kind != TermNode::kKnown) {
    node.is_total = node.is_total && std::ranges::all_of(node.arguments, &TermNode::is_total);
  }
  return *index_.insert(&nodes_.emplace_back(std::move(node))).first;
}

Term TermGraph::constant(Value value) {
  if (value.kind() != Value::kWord) {
    const unsigned bits = bit_length(value.as_signed() < 0 ? ~value.raw() : value.raw()) + 1;
    return intern({.is_total = value.is_defined(),
                   .cases = 1,
                   .signed_bits = bits,
                   .shape = type_of(value),
                   .constant = value});
  }
  if (const auto found = by_word_.find(value.as_word()); found != by_word_.end()) return found->second;
  value = Value::word(*words_.emplace(value.as_word()).first);
  return by_word_[value.as_word()] = intern({.cases = 1, .shape = type_of(value), .constant = value});
}

Term TermGraph::integer(Int128 value) {
  if (static_cast<UInt128>(value) >= small_integers_.size()) return constant(Value::integer(value));
  Term& small = small_integers_[static_cast<size_t>(value)];
  return small != nullptr ? small : small = constant(Value::integer(value));
}

Term TermGraph::variable(std::string name, unsigned width) {
  const ValueShape shape = width == 0 ? ValueShape{Value::kBool, 1} : ValueShape{Value::kBits, width};
  return intern({.kind = TermNode::kVariable, .shape = shape, .name = std::move(name)});
}

Term TermGraph::function(std::string name, unsigned width, std::vector<Term> arguments) {
  if (arguments.empty()) return variable(std::move(name), width);
  if (std::ranges::any_of(arguments, &TermNode::is_undefined)) return undefined();
  return intern({.kind = TermNode::kFunction,
                 .shape = {Value::kBits, width},
                 .name = std::move(name),
                 .arguments = std::move(arguments)});
}

Term TermGraph::apply(std::string_view primitive, std::vector<Term> arguments) {
  return apply(*primitives_.at(primitive), std::move(arguments));
}

Term TermGraph::apply(const Primitive& primitive, std::vector<Term> arguments) {
  Key key{&primitive, {}};
  std::ranges::transform(arguments, key.arguments.begin(), &TermNode::id);
  if (const auto found = folded_.find(key); found != folded_.end()) return found->second;
  return folded_[key] = fold(primitive, std::move(arguments));
}

Term TermGraph::fold(const Primitive& primitive, std::vector<Term> arguments) {
  // Settings such as modifiers have few values, and much folds away once each is taken by itself.
  uint64_t cases = 1;
  for (const Term argument : arguments) cases *= argument->cases;
  for (Term& argument : arguments) {
    const bool is_setting = argument->cases > 1 && cases != 0 && cases <= kMostCases;
    const bool is_open_width =
        &argument == &arguments.back() && !argument->is_constant() && ends_with_width(primitive);
    if (is_open_width && argument->kind != TermNode::kIf) throw Undecided("a width is not a constant");
    if (!argument->is_mixed && !is_open_width && !is_setting) continue;
    const Term choice = argument;
    argument = choice->arguments[1];
    const Term if_true = apply(primitive, arguments);
    argument = choice->arguments[2];
    return choose(choice->arguments[0], if_true, apply(primitive, arguments));
  }
  const Value result = sample_result(primitive, arguments);
  const bool is_fixed =
      primitive.name != "approximate" && std::ranges::all_of(arguments, &TermNode::is_constant);
  if (is_fixed || !result.is_defined()) return constant(result);
  if (primitive.name == "width") return choose(known(arguments[0]), constant(result), undefined());
  if (const Term simpler = simplified(primitive, arguments)) return simpler;
  TermNode node{.kind = TermNode::kPrimitive,
                .shape = type_of(result),
                .primitive = &primitive,
                .arguments = std::move(arguments)};
  node.is_total = !may_fail(node);
  if (node.shape.kind == Value::kInt) node.signed_bits = std::min(signed_bits_of_result(node), 128U);
  return intern(std::move(node));
}

Term TermGraph::choose(Term condition, Term if_true, Term if_false) {
  if (condition == truths_[0] || condition == truths_[1]) return condition == truths_[1] ? if_true : if_false;
  const Key key{nullptr, {condition->id, if_true->id, if_false->id}};
  if (const auto found = folded_.find(key); found != folded_.end()) return found->second;
  return folded_[key] = fold_choice(condition, if_true, if_false);
}

Term TermGraph::fold_choice(Term condition, Term if_true, Term if_false) {
  if (condition->is_mixed) {
    const std::vector<Term>& parts = condition->arguments;
    return choose(parts[0], choose(parts[1], if_true, if_false), choose(parts[2], if_true, if_false));
  }
  if (condition->shape.kind != Value::kBool) return undefined();
  const auto repeats = [&](Term arm) { return arm->kind == TermNode::kIf && arm->arguments[0] == condition; };
  if (repeats(if_true)) return choose(condition, if_true->arguments[1], if_false);
  if (repeats(if_false)) return choose(condition, if_true, if_false->arguments[2]);
  if (if_true == if_false && (condition->is_total || if_true->is_undefined())) return if_true;
  if (if_true->is(true) && if_false->is(false)) return condition;
  if (if_true->is(false) && if_false->is(true)) return negation(condition);
  const ValueShape shape = (if_true->is_undefined() ? if_false : if_true)->shape;
  const bool is_mixed = if_true->is_mixed || if_false->is_mixed ||
                        (if_false->shape != shape && !if_false->is_undefined()) || !is_number(shape.kind) ||
                        shape == ValueShape{Value::kFloat, 0};
  const uint32_t cases = if_true->cases + if_false->cases;
  const bool is_setting =
      shape.kind == Value::kInt && if_true->cases != 0 && if_false->cases != 0 && cases <= kMostCases;
  return intern({.kind = TermNode::kIf,
                 .is_mixed = is_mixed,
                 .cases = is_setting ? cases : 0,
                 .signed_bits = std::max(signed_bits_of(if_true), signed_bits_of(if_false)),
                 .shape = is_mixed ? ValueShape{} : shape,
                 .arguments = {condition, if_true, if_false}});
}

Term TermGraph::known(Term term) {
  if (term->is_total || term->is_constant()) return truth(term->is_total);
  if (term->is_mixed) {
    const std::vector<Term>& parts = term->arguments;
    return both(known(parts[0]), choose(parts[0], known(parts[1]), known(parts[2])));
  }
  return intern({.kind = TermNode::kKnown, .shape = {Value::kBool, 1}, .arguments = {term}});
}

Term TermGraph::evaluate(const Expr& expr, std::span<Term> slots, const HostCall& host) {
  const auto argument = [&](size_t i) { return evaluate(expr.arguments[i], slots, host); };
  switch (expr.kind) {
    case Expr::kConstant:
      return expr.constant.kind() == Value::kInt ? integer(expr.constant.as_signed())
                                                 : constant(expr.constant);
    case Expr::kVariable: return slots[expr.slot] != nullptr ? slots[expr.slot] : undefined();
    case Expr::kLet: slots[expr.slot] = argument(0); return argument(1);
    case Expr::kIf: {
      const Term condition = argument(0);
      if (condition->is(true) || condition->is(false)) return argument(condition->is(true) ? 1 : 2);
      if (condition->is_constant()) return undefined();
      const Term if_true = argument(1);
      return choose(condition, if_true, argument(2));
    }
    case Expr::kAnd:
    case Expr::kOr: {
      const bool neutral = expr.kind == Expr::kAnd;
      Term result = truth(neutral);
      for (size_t i = 0; i < expr.arguments.size() && (result->is(neutral) || !result->is_constant()); ++i) {
        const Term next = choose(argument(i), truth(true), truth(false));
        result = neutral ? both(result, next) : either(result, next);
      }
      return result;
    }
    default: {
      std::vector<Term> arguments(expr.arguments.size());
      for (size_t i = 0; i < arguments.size(); ++i) arguments[i] = argument(i);
      return expr.kind == Expr::kHostCall ? host(expr, std::move(arguments))
                                          : apply(*expr.primitive, std::move(arguments));
    }
  }
}

Term TermGraph::substitute(Term term, std::unordered_map<Term, Term>& done) {
  visit_new_terms(term, done, [&](Term each) {
    std::vector<Term> arguments = each->arguments;
    for (Term& argument : arguments) argument = done.at(argument);
    Term& result = done[each];
    if (arguments == each->arguments) {
      result = each;
    } else if (each->kind == TermNode::kIf) {
      result = choose(arguments[0], arguments[1], arguments[2]);
    } else if (each->kind == TermNode::kKnown) {
      result = known(arguments[0]);
    } else if (each->kind == TermNode::kFunction) {
      result = function(each->name, each->shape.width, std::move(arguments));
    } else {
      result = apply(*each->primitive, std::move(arguments));
    }
  });
  return done.at(term);
}

}  // namespace remir::prove
