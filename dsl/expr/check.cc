#include "dsl/expr/check.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

namespace remir {
namespace {

constexpr unsigned kMaxDepth = 600;
constexpr size_t kMaxNodes = 200'000;

std::string_view operator_primitive(std::string_view spelling) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 16> kNames{{
      {"+", "add"},
      {"-", "sub"},
      {"*", "mul"},
      {"/", "div"},
      {"%", "rem"},
      {"<<", "shl"},
      {">>", "shr"},
      {"&", "bit_and"},
      {"|", "bit_or"},
      {"^", "bit_xor"},
      {"==", "eq"},
      {"!=", "ne"},
      {"<", "lt"},
      {"<=", "le"},
      {">", "gt"},
      {">=", "ge"},
  }};
  return std::ranges::find(kNames, spelling, &decltype(kNames)::value_type::first)->second;
}

Type signature_type(char letter) {
  return letter == 'b'   ? Type::kBool
         : letter == 'n' ? Type::kNumber
         : letter == 'w' ? Type::kWord
                         : Type::kAny;
}

bool is_constant(const Expr& expr) { return expr.kind == Expr::kConstant; }
bool is_known_bool(const Expr& expr) { return is_constant(expr) && expr.constant.kind() == Value::kBool; }

template <class... Parts>
Expr compound(Expr::Kind kind, Parts... parts) {
  Expr expr{.kind = kind};
  (expr.arguments.push_back(std::move(parts)), ...);
  return expr;
}

Expr apply(const Primitive& primitive, std::vector<Expr> arguments) {
  if (!std::ranges::all_of(arguments, is_constant)) {
    return {.kind = Expr::kPrimitive, .primitive = &primitive, .arguments = std::move(arguments)};
  }
  std::vector<Value> values;
  values.reserve(arguments.size());
  for (const Expr& argument : arguments) values.push_back(argument.constant);
  return {.constant = primitive.apply(values.data())};
}

Value number_value(const Place& place) {
  std::string digits = place.node.text;
  std::erase(digits, '_');
  const int base = digits.starts_with("0x") ? 16 : digits.starts_with("0b") ? 2 : 10;
  const char* end = digits.data() + digits.size();
  if (base == 10 && digits.find_first_of(".e") != std::string::npos) {
    double real = 0;
    const auto read = std::from_chars(digits.data(), end, real);
    if (read.ptr == end && read.ec == std::errc()) return Value::float_literal(real);
  } else {
    uint64_t whole = 0;
    const auto read = std::from_chars(digits.data() + (base == 10 ? 0 : 2), end, whole, base);
    if (read.ptr == end && read.ec == std::errc()) return Value::integer(whole);
  }
  place.fail(fmt::format("'{}' is not a number of at most 64 bits", place.node.text));
}

class Checker {
 public:
  Checker(const SourceFile& file, Scope& scope, const Functions& functions)
      : file_(&file), scope_(scope), functions_(functions) {}

  Typed check(const Node& node) {
    if (++depth_ > kMaxDepth || ++nodes_ > kMaxNodes) {
      at(node).fail(
          fmt::format("with its functions inlined, this expression passes the limit of {} levels or {} "
                      "parts; does a function call itself?",
                      kMaxDepth, kMaxNodes));
    }
    Typed typed = dispatch(node);
    --depth_;
    typed.expr.source = node.source;
    return typed;
  }

  Typed inlined(const FunctionDefinition& function, std::vector<Typed> given) {
    Lets lets;
    std::vector<Local> parameters;
    parameters.reserve(given.size());
    for (size_t i = 0; i < given.size(); ++i) {
      parameters.push_back({(*function.node)[1][i].text, shared(std::move(given[i]), lets)});
    }
    std::swap(locals_, parameters);
    const SourceFile* caller = std::exchange(file_, function.file);
    Typed body = check((*function.node)[2]);
    file_ = caller;
    std::swap(locals_, parameters);
    return under(std::move(lets), std::move(body));
  }

 private:
  struct Local {
    std::string_view name;
    Typed meaning;
  };
  using Lets = std::vector<std::pair<uint32_t, Expr>>;

  Place at(const Node& node) const { return {*file_, node}; }

  Typed check_as(const Node& node, Type wanted) {
    Typed typed = check(node);
    if (wanted == Type::kBool) scope_.to_condition(typed);
    require_type(at(node), typed, wanted);
    return typed;
  }

  Typed dispatch(const Node& node) {
    if (node.is(Syntax::kNumber)) return constant_expr(number_value(at(node)));
    if (node.is(Syntax::kWord) || node.is(Syntax::kSymbol))
      return constant_expr(Value::word(lasting(node.text.substr(1))));
    if (node.is(Syntax::kString)) return constant_expr(Value::word(lasting(unquoted(node))));
    if (node.is(Syntax::kName) || node.is(Syntax::kValue) || node.is(Syntax::kRegister))
      return variable(node, node.text);
    if (node.is(Syntax::kCall)) return call(node, node[0].text, arguments(node));
    if (node.is(Syntax::kMember)) return member(node);
    if (node.is(Syntax::kIndex)) return call(node, "part", arguments(node, {check(node[0])}));
    if (node.is(Syntax::kUnary)) return unary(node);
    if (node.is(Syntax::kBinary)) return binary(node);
    if (node.is(Syntax::kIf)) return conditional(node);
    if (node.is(Syntax::kLet)) return let(node);
    at(node).fail("a list may only follow `in`");
  }

  std::vector<Typed> arguments(const Node& call, std::vector<Typed> found = {}) {
    for (size_t i = 1; i < call.children.size(); ++i) found.push_back(check(call[i]));
    return found;
  }

  std::optional<Typed> find_variable(const Node& node, std::string_view name) {
    for (size_t i = locals_.size(); i-- > 0;) {
      if (locals_[i].name == name) return locals_[i].meaning;
    }
    if (name == "true" || name == "false") return constant_expr(Value::boolean(name == "true"));
    if (auto found = scope_.variable(at(node), name)) return found;
    const auto function = functions_.find(name);
    if (function != functions_.end() && (*function->second.node)[1].children.empty())
      return call(node, name, {});
    for (const std::string_view type : {"f16", "f32", "f64", "v2f16", "F16", "F32", "F64"}) {
      if (name == type)
        return constant_expr(Value::word(name[0] == 'F' ? lasting("f" + std::string(type.substr(1))) : type));
    }
    return std::nullopt;
  }

  Typed variable(const Node& node, std::string_view name) {
    if (auto found = find_variable(node, name)) return std::move(*found);
    unknown(node, "name", name);
  }

  [[noreturn]] void unknown(const Node& node, std::string_view what, std::string_view name) const {
    std::vector<std::string_view> known = scope_.names();
    for (const Local& local : locals_) known.push_back(local.name);
    for (const auto& function : functions_) known.push_back(function.first);
    for (const Primitive& primitive : all_primitives()) known.push_back(primitive.spelling);
    at(node).fail(std::ranges::count(known, name) != 0 && what == "name"
                      ? fmt::format("'{}' has no value here", name)
                      : fmt::format("unknown {} '{}'{}", what, name, did_you_mean(name, known)));
  }

  Typed member(const Node& node) {
    const bool is_call = node[1].is(Syntax::kCall);
    const std::string name = "." + (is_call ? node[1][0].text : node[1].text);
    if (node[0].is(Syntax::kName) && !find_variable(node[0], node[0].text)) {
      return is_call ? call(node, node[0].text + name, arguments(node[1]))
                     : variable(node, node[0].text + name);
    }
    std::vector<Typed> object;
    object.push_back(check(node[0]));
    return call(node, name, arguments(node[1], std::move(object)));
  }

  void require_count(const Node& node, std::string_view name, size_t wanted, size_t given) const {
    if (wanted == given) return;
    at(node).fail(
        fmt::format("'{}' takes {} argument{}, not {}", name, wanted, wanted == 1 ? "" : "s", given));
  }

  Typed call(const Node& node, std::string_view name, std::vector<Typed> given) {
    if (const auto function = functions_.find(name); function != functions_.end()) {
      require_count(node, name, (*function->second.node)[1].children.size(), given.size());
      return inlined(function->second, std::move(given));
    }
    if (auto found = scope_.call(at(node), name, given)) return std::move(*found);
    const Primitive* found = find_primitive(name);
    if (found == nullptr) unknown(node.is(Syntax::kCall) ? node[0] : node, "function", name);
    return primitive(node, *found, std::move(given));
  }

  Typed primitive(const Node& node, const Primitive& primitive, std::vector<Typed> given) {
    require_count(node, primitive.spelling, primitive.arity, given.size());
    std::vector<Expr> exprs;
    for (size_t i = 0; i < given.size(); ++i) {
      const Node argument{.source = file_->contains(given[i].expr.source.begin()) ? given[i].expr.source
                                                                                  : node.source};
      require_type(at(argument), given[i], signature_type(primitive.signature[i]));
      exprs.push_back(std::move(given[i].expr));
    }
    Typed result{apply(primitive, std::move(exprs)), signature_type(primitive.signature.back())};
    const MatchRole& role = given[0].inferred.role;
    if (primitive.name == "logical_not") result.inferred.if_true = role.if_false();
    // The tree knows a constant by both of its readings.
    if (role.kind == MatchRole::kNumber &&
        (primitive.spelling == "signed" || primitive.spelling == "unsigned"))
      result.inferred.role = role;
    return result;
  }

  // What stands for `value` at each of its uses.
  Typed shared(Typed value, Lets& lets) {
    if (value.expr.arguments.empty() && value.expr.kind != Expr::kHostCall) return value;
    lets.emplace_back(scope_.new_slot(), std::move(value.expr));
    return variable_expr(lets.back().first, value.type, std::move(value.inferred));
  }

  static Typed under(Lets lets, Typed body) {
    for (size_t i = lets.size(); i-- > 0;) {
      body.expr = compound(Expr::kLet, std::move(lets[i].second), std::move(body.expr));
      body.expr.slot = lets[i].first;
    }
    return body;
  }

  Typed let(const Node& node) {
    Lets lets;
    Typed value = shared(check(node[1]), lets);
    locals_.push_back({node[0].text, std::move(value)});
    Typed body = check(node[2]);
    locals_.pop_back();
    return under(std::move(lets), std::move(body));
  }

  Typed unary(const Node& node) {
    const std::string& spelling = node[0].text;
    std::vector<Typed> operand;
    operand.push_back(check(node[1]));
    if (spelling == "!") scope_.to_condition(operand[0]);
    const bool is_value = operand[0].type == Type::kValue;
    if (spelling == "|") return call(node, is_value ? "magnitude" : "abs", std::move(operand));
    if (spelling == "-" && is_value) return call(node, "negated", std::move(operand));
    return primitive(node,
                     *find_primitive(spelling == "-"   ? "neg"
                                     : spelling == "!" ? "logical_not"
                                                       : "bit_not"),
                     std::move(operand));
  }

  Typed equality(const Node& node, Typed left, Typed right) {
    if (auto own = scope_.equality(at(node), left, right)) return std::move(*own);
    if (left.type != Type::kAny && right.type != Type::kAny && left.type != right.type) {
      at(node).fail(fmt::format("cannot compare {} with {}", type_name(left.type), type_name(right.type)));
    }
    Inference inferred = infer_equality(left.inferred.role, right.expr.constant);
    return {primitive_expr("eq", {std::move(left.expr), std::move(right.expr)}), Type::kBool,
            std::move(inferred)};
  }

  static Typed logical(Expr::Kind kind, Typed left, Typed right) {
    if (is_known_bool(left.expr)) {
      Typed& chosen = left.expr.constant.is_true() == (kind == Expr::kOr) ? left : right;
      return {std::move(chosen.expr), Type::kBool, std::move(chosen.inferred)};
    }
    Constraints& implied = left.inferred.if_true;
    kind == Expr::kOr ? void(implied = either(implied, right.inferred.if_true))
                      : implied.add(right.inferred.if_true);
    return {compound(kind, std::move(left.expr), std::move(right.expr)),
            Type::kBool,
            {.if_true = std::move(implied)}};
  }

  Typed membership(const Node& node) {
    if (!node[2].is(Syntax::kList)) at(node[2]).fail("expected a list such as [1, 2]");
    Lets lets;
    const Typed sought = shared(check(node[0]), lets);
    if (node[2].children.size() > kMaxDepth)
      at(node[2]).fail(fmt::format("a list here has at most {} items", kMaxDepth));
    Typed any = constant_expr(Value::boolean(false));
    for (const Node& item : node[2].children)
      any = logical(Expr::kOr, std::move(any), equality(item, sought, check(item)));
    return under(std::move(lets), std::move(any));
  }

  Typed binary(const Node& node) {
    const std::string& spelling = node[1].text;
    if (spelling == "in") return membership(node);
    if (spelling == "&&" || spelling == "||") {
      Typed left = check_as(node[0], Type::kBool);
      if (is_known_bool(left.expr) && left.expr.constant.is_true() == (spelling == "||")) return left;
      return logical(spelling == "&&" ? Expr::kAnd : Expr::kOr, std::move(left),
                     check_as(node[2], Type::kBool));
    }
    std::vector<Typed> sides;
    sides.push_back(check(node[0]));
    sides.push_back(check(node[2]));
    if (spelling == "+" && sides[0].type == Type::kValue) return call(node, "displaced", std::move(sides));
    if (spelling != "==" && spelling != "!=")
      return primitive(node, *find_primitive(operator_primitive(spelling)), std::move(sides));
    Typed equal = equality(node, std::move(sides[0]), std::move(sides[1]));
    if (spelling == "==") return equal;
    return {primitive_expr("logical_not", {std::move(equal.expr)}),
            Type::kBool,
            {.if_true = equal.inferred.role.if_false()}};
  }

  Typed conditional(const Node& node) {
    Typed condition = check_as(node[0], Type::kBool);
    if (is_known_bool(condition.expr)) return check(node[condition.expr.constant.is_true() ? 1 : 2]);
    Typed chosen = check(node[1]);
    const auto is_operand = [](Type type) { return type == Type::kNumber || type == Type::kValue; };
    Typed otherwise = check_as(node[2], is_operand(chosen.type) ? Type::kAny : chosen.type);
    // Either may be an operand of a new instruction.
    if (chosen.type != otherwise.type && is_operand(chosen.type) && is_operand(otherwise.type))
      chosen.type = otherwise.type = Type::kAny;
    require_type(at(node[2]), otherwise, chosen.type);
    return {compound(Expr::kIf, std::move(condition.expr), std::move(chosen.expr), std::move(otherwise.expr)),
            chosen.type == Type::kAny ? otherwise.type : chosen.type};
  }

  const SourceFile* file_;
  Scope& scope_;
  const Functions& functions_;
  std::vector<Local> locals_;
  unsigned depth_ = 0;
  size_t nodes_ = 0;
};

}  // namespace

std::string_view type_name(Type type) {
  static constexpr std::array<std::string_view, 8> kNames{
      "anything",        "a condition",           "a number",         "a word",
      "a matched value", "a matched instruction", "a memory operand", "a list of values"};
  return kNames[static_cast<size_t>(type)];
}

void require_type(const Place& place, const Typed& actual, Type wanted) {
  if (wanted == Type::kAny || actual.type == Type::kAny || actual.type == wanted) return;
  place.fail(fmt::format("expected {}, but this is {}{}", type_name(wanted), type_name(actual.type),
                         actual.type == Type::kValue && wanted == Type::kNumber
                             ? "; match it as `const k` to have its number"
                             : ""));
}

Typed constant_expr(Value value) {
  return {{.constant = value},
          value.kind() == Value::kBool   ? Type::kBool
          : value.kind() == Value::kWord ? Type::kWord
                                         : Type::kNumber};
}

Typed variable_expr(uint32_t slot, Type type, Inference inferred) {
  return {{.kind = Expr::kVariable, .slot = slot}, type, std::move(inferred)};
}

Expr primitive_expr(std::string_view name, std::vector<Expr> arguments) {
  return apply(*find_primitive(name), std::move(arguments));
}

Typed check_expr(const SourceFile& file, const Node& node, Scope& scope, const Functions& functions) {
  return Checker(file, scope, functions).check(node);
}

Typed check_call(const FunctionDefinition& function, std::vector<Typed> arguments, Scope& scope,
                 const Functions& functions) {
  return Checker(*function.file, scope, functions).inlined(function, std::move(arguments));
}

}  // namespace remir
